/** Against other sites' pages, which a browser lets reach any address, loopback too. */
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { HttpError } from '../../support/http-server.ts';

export const SECURITY_HEADERS: Readonly<Record<string, string>> = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

/** Anybody can make a name of theirs resolve to this server. An IP address is nobody's to point elsewhere. */
export function checkHost({ headers }: IncomingMessage, allowed: readonly string[]): void {
  const [, bracketed, written = bracketed ?? ''] = /^(?:\[(.*)\]|([^:]*?)\.?)(?::\d+)?$/.exec(headers.host ?? '') ?? [];
  const name = written.toLowerCase();
  const fits = (pattern: string): boolean =>
    pattern.startsWith('*.') ? name.endsWith(pattern.slice(1)) : name === pattern;
  if (isIP(name) === 0 && name !== 'localhost' && !allowed.some((pattern) => fits(pattern.toLowerCase())))
    throw new HttpError(403, 'this server does not go by that name: allow it with --allow-host');
}

export function checkSite({ headers }: IncomingMessage, publicUrl: string | undefined): void {
  const { origin, host, 'sec-fetch-site': site } = headers;
  // Browsers send the first only to an address that they trust, so not over plain HTTP to another machine.
  const isOwn =
    site === undefined
      ? origin === undefined || URL.parse(origin)?.host === host || origin === URL.parse(publicUrl ?? '')?.origin
      : site === 'same-origin' || site === 'none';
  if (!isOwn) throw new HttpError(403, 'a request from another site is refused');
}
