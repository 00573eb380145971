/** Talks to a running mirror. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { json } from 'node:stream/consumers';
import { withoutCredentials } from '../../git/url.ts';
import type { Context } from '../../model/context.ts';
import { fail, messageOf } from '../../model/diagnostic.ts';
import { findAccess } from '../../platforms/kubernetes/client/access.ts';
import { openApi } from '../../platforms/kubernetes/client/connect.ts';
import { isLoopback } from '../../support/loopback.ts';
import { systemReason } from '../../support/source-files.ts';
import type { MirrorStatus } from '../status.ts';
import type { RequestAnswer, RequestBody } from './requests.ts';
import { selfReview } from './self-review.ts';

export const USUAL_ADDRESS = '127.0.0.1:9467';

export function mirrorUrl(given: string = USUAL_ADDRESS): URL {
  const url = URL.parse(given.includes('://') ? given : `http://${given}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  return fail(`"${withoutCredentials(given)}" is not the URL of a mirror`, `Write it like http://${USUAL_ADDRESS}.`);
}

export function fetchStatus(url: URL, context: Context): Promise<MirrorStatus> {
  return ask(url, 'status', context) as Promise<MirrorStatus>;
}

/** It waits for as long as the push takes. Giving up withdraws the request. */
export async function sendRequest(
  url: URL,
  body: RequestBody,
  context: Context,
  kubeContext: string | undefined,
): Promise<RequestAnswer> {
  const nonce = randomUUID();
  const token = await proveIdentity(context, kubeContext, nonce).catch((error: unknown) =>
    fail(messageOf(error), 'The cluster has to say who you are.'),
  );
  const isPrivate = url.protocol === 'https:' || isLoopback(url.hostname);
  const headers = {
    'content-type': 'application/json',
    ...(token && isPrivate && { authorization: `Bearer ${token}` }),
  };
  return ask(url, 'commit', context, { headers, body: JSON.stringify({ ...body, nonce }) }) as Promise<RequestAnswer>;
}

async function proveIdentity(
  context: Context,
  kubeContext: string | undefined,
  nonce: string,
): Promise<string | undefined> {
  const target = {
    name: 'cluster',
    settings: { ...(kubeContext && { context: kubeContext }) },
    folder: context.cwd,
    root: context.cwd,
    stack: 'mirror',
  };
  const api = openApi(await findAccess(target, context), context);
  try {
    await selfReview(api, nonce);
    return await api.bearerToken();
  } finally {
    await api.close();
  }
}

/** Not `fetch`, which gives up on an answer after five minutes. */
async function ask(
  base: URL,
  route: string,
  { signal }: Context,
  sent?: { headers: Record<string, string>; body: string },
): Promise<unknown> {
  const url = new URL(`${base.pathname.replace(/\/?$/, '/')}${route}`, base);
  const outgoing = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    method: sent ? 'POST' : 'GET',
    headers: sent?.headers ?? {},
    signal,
    agent: false,
  });
  const [response] = (await once(outgoing.end(sent?.body), 'response').catch((error: unknown) => {
    if (signal.aborted) fail('the request is withdrawn, unless the mirror had already acted on it');
    fail(
      `cannot reach the mirror at ${url.origin}: ${systemReason(error)}`,
      'Start `trueup mirror`, or give its address with --mirror.',
    );
  })) as [IncomingMessage];
  const answer = (await json(response).catch(() => undefined)) as
    | { formatVersion?: number; error?: string }
    | undefined;
  if (response.statusCode === 200 && answer?.formatVersion !== undefined) return answer;
  return fail(
    answer?.error
      ? `the mirror refuses: ${answer.error}`
      : `${url.origin} answered ${response.statusCode}, and not as a mirror does`,
  );
}
