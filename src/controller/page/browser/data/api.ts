import { signOut, token } from './token.ts';

/** Beside the page, wherever a proxy has put that. */
const BASE = `${location.origin}${location.pathname.replace(/\/?$/, '/')}api/v1/`;

/** A number that a double may not hold. */
const LONG_NUMBER = /[:,[]-?\d{16}/;

export function stackPath(stack: string, rest: string): string {
  return `stacks/${encodeURIComponent(stack)}/${rest}`;
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return parse(await (await send(path, { signal })).text()) as T;
}

export async function post<T>(path: string, body: object, signal?: AbortSignal): Promise<T> {
  return parse(await (await send(path, { method: 'POST', body: JSON.stringify(body), signal })).text()) as T;
}

export async function send(path: string, init: RequestInit): Promise<Response> {
  const sent = token.value;
  const headers = { authorization: `Bearer ${sent}`, ...(init.body ? { 'content-type': 'application/json' } : {}) };
  const response = await fetch(BASE + path, { ...init, headers, cache: 'no-store' }).catch((cause: unknown) => {
    throw new Error('the server did not answer', { cause });
  });
  if (response.ok) return response;
  if (response.status === 401 && token.value === sent) signOut('The server does not accept that token.');
  // A proxy's error is not JSON.
  const { error, hint } = (await response.json().catch(() => ({}))) as { error?: string; hint?: string };
  throw new Error([error ?? `the server answered with status ${response.status}`, hint].filter(Boolean).join('. '));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Long numbers keep their digits, or two that differ would look the same. */
function parse(text: string): unknown {
  const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };
  if (!rawJSON || !LONG_NUMBER.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, context?: { source: string }) =>
    context && Number.isInteger(value) && !Number.isSafeInteger(value) ? rawJSON(context.source) : value,
  );
}
