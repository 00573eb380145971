import { hash, timingSafeEqual } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fail } from '../../model/diagnostic.ts';
import { listAt, textAt } from '../../support/pick.ts';
import { bearerOf, HttpError, type Listening, readJson, type Server, serve } from '../../support/http-server.ts';
import { Limiter } from '../../support/limiter.ts';
import { systemReason } from '../../support/source-files.ts';
import { type Claims, type Fact, factsIn } from './events.ts';
import type { Facts } from './facts.ts';
import { FACT_LIST, type Peers, relayTo } from './peers.ts';

export interface Audited {
  readonly tokenFile: string;
  readonly facts: Facts;
}

const MOST_BODY_BYTES = 32 * 2 ** 20;
const BODIES_AT_ONCE = 4;
const SHORTEST_TOKEN = 16;

function readToken(path: string): string {
  const hint = `Put at least ${SHORTEST_TOKEN} random characters in it, as from \`openssl rand -hex 32\`.`;
  let token: string;
  try {
    token = readFileSync(path, 'utf8').trim();
  } catch (error) {
    return fail(`cannot read ${path}: ${systemReason(error)}`, hint);
  }
  return token.length < SHORTEST_TOKEN ? fail(`the audit token in ${path} is too short`, hint) : token;
}

/** Takes each cluster's audit events at `/audit/NAME`, from whoever has that cluster's token. */
export function receiveAudit(
  settings: Listening & Claims,
  clusters: ReadonlyMap<string, Audited>,
  peers?: Peers,
): Promise<Server> {
  for (const { tokenFile } of clusters.values()) readToken(tokenFile);
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  const limiter = new Limiter(BODIES_AT_ONCE);
  const relay = peers && relayTo(peers, settings.certificate ?? '');
  return serve(settings, async (request) => {
    const cluster = clusters.get(/^\/audit\/([^/?]+)/.exec(request.url ?? '')?.[1] ?? '');
    if (!cluster || !timingSafeEqual(digest(bearerOf(request) ?? ''), digest(readToken(cluster.tokenFile)))) {
      throw new HttpError(401, 'the path names no cluster whose token this is');
    }
    if (request.method !== 'POST') throw new HttpError(405, 'events are sent with POST');
    const list = await limiter.run(() => readJson(request, MOST_BODY_BYTES));
    const [kind, items] = [textAt(list, 'kind'), listAt(list, 'items')];
    const isRelayed = relay !== undefined && kind === FACT_LIST;
    if (kind !== 'EventList' && !isRelayed) throw new HttpError(400, 'the body is not an EventList');
    const facts = isRelayed ? (items as unknown as Fact[]) : items.flatMap((event) => factsIn(event, settings));
    cluster.facts.add(facts);
    // A replica that is down must not hold up the next batch.
    if (!isRelayed && facts.length > 0) void relay?.(request, facts);
    return { body: {} };
  });
}
