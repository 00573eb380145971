/** Commit requests. The cluster says who sent one: the sender's own word counts for nothing. */
import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { type Attribution, NOT_ATTEMPTED } from '../../git/identity.ts';
import type { RequestOutcome } from '../../git/writer/model.ts';
import type { Context } from '../../model/context.ts';
import { messageOf } from '../../model/diagnostic.ts';
import { KnownSecrets } from '../../model/secrets.ts';
import { openApi } from '../../platforms/kubernetes/client/connect.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { bearerOf, HttpError, readJson } from '../../support/http-server.ts';
import { isLoopback } from '../../support/loopback.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import { actorOf, type Claims } from '../audit/events.ts';
import type { Cluster, Mirror } from '../mirror.ts';
import type { Target } from '../target.ts';
import { selfReview } from './self-review.ts';

export interface RequestBody {
  readonly message: string;
  readonly target?: string | undefined;
  readonly commitEmpty?: boolean | undefined;
  readonly delayMs?: number | undefined;
  /** For a sender with no token: what was in the query of their SelfSubjectReview. */
  readonly nonce?: string | undefined;
}

export interface RequestAnswer extends RequestOutcome {
  readonly formatVersion: number;
  readonly target: string;
  readonly branch: string;
}

const MOST_BODY_BYTES = 2 ** 18;
const USUAL_DELAY_MS = 2000;

const BODY = z.strictObject({
  message: z.string().regex(/\S/, 'must not be blank').max(65_536),
  target: z.string().optional(),
  commitEmpty: z.boolean().optional(),
  delayMs: z.number().min(0).max(300_000).optional(),
  nonce: z.string().min(16).max(128).optional(),
});

export interface Desk {
  readonly mirror: Mirror;
  readonly context: Context;
  readonly claims: Claims;
}

export async function takeRequest(desk: Desk, request: IncomingMessage, signal: AbortSignal): Promise<RequestAnswer> {
  // A web page can reach a port on loopback too.
  if (request.headers.origin !== undefined || !request.headers['content-type']?.startsWith('application/json')) {
    throw new HttpError(415, 'a request is JSON, and does not come from a browser');
  }
  const given = await readJson(request, MOST_BODY_BYTES);
  const [fault] = schemaProblems(BODY, given, 'the request');
  if (fault) throw new HttpError(400, fault.message);
  const {
    message,
    target: name,
    commitEmpty = false,
    delayMs = USUAL_DELAY_MS,
    nonce,
  } = given as unknown as RequestBody;
  const target = targetNamed(desk.mirror.targets, name);
  const author = await submitterOf(request, nonce, desk.mirror.clusters.get(target.config.cluster) as Cluster, desk);
  const outcome = await target.request({ author, message, commitEmpty, delayMs, signal });
  return { formatVersion: FORMAT_VERSION, target: target.config.name, branch: target.config.branch, ...outcome };
}

function targetNamed(targets: readonly Target[], name: string | undefined): Target {
  const [found, other] = targets.filter(({ config }) => (name ?? config.name) === config.name);
  if (found && !other) return found;
  throw new HttpError(404, `name one of the mirror's targets: ${targets.map(({ config }) => config.name).join(', ')}`);
}

/** Without an audit no window has an author, so a request is anonymous as well. */
async function submitterOf(
  request: IncomingMessage,
  nonce: string | undefined,
  { access, facts }: Cluster,
  { context, claims }: Desk,
): Promise<Attribution> {
  const token = bearerOf(request);
  // Over plain HTTP a token is not sent, and the answer would be about a proxy's account.
  if (token !== undefined && access.cluster.entry.server?.startsWith('http://') === false) {
    const api = openApi(
      { ...access, user: { ...access.user, entry: { token }, label: 'the sender' } },
      { ...context, secrets: new KnownSecrets() },
    );
    const userInfo = await selfReview(api)
      .catch((error: unknown) => Promise.reject(new HttpError(401, messageOf(error))))
      .finally(() => api.close());
    const actor = actorOf(userInfo, claims);
    if (actor) return facts ? actor : NOT_ATTEMPTED;
  } else if (facts && nonce !== undefined) {
    const reviewer = await facts.reviewer(nonce);
    if (reviewer.outcome === 'resolved') return reviewer;
    throw new HttpError(
      401,
      'you have no token, and the audit did not show your SelfSubjectReview: its policy must log selfsubjectreviews',
    );
  } else if (!facts && isLoopback(request.socket.remoteAddress ?? '')) return NOT_ATTEMPTED;
  throw new HttpError(401, 'the cluster did not say who you are: log in to it with a token');
}
