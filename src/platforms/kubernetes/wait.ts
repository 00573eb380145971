import { messageOf } from '../../model/diagnostic.ts';
import type { Operation } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { ApiError } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import type { Spot } from './find.ts';
import { endingOf, outputsOf } from './observe.ts';
import { textAt } from '../../support/pick.ts';
import { type Unreadiness, unreadiness } from './readiness.ts';

/** Asks again and again until nothing is amiss. A failed read is one more reason to wait. */
export async function waitUntil(
  cluster: Cluster,
  { timeoutMs, signal }: Pick<Operation, 'timeoutMs' | 'signal'>,
  goal: string,
  amiss: () => Promise<Unreadiness | undefined>,
): Promise<void> {
  const start = Date.now();
  for (;;) {
    await cluster.nextPoll(Date.now() - start);
    const found = await amiss().catch((error: unknown): Unreadiness => ({ text: messageOf(error) }));
    if (found === undefined) return;
    if (found.isFinal) throw new Error(`not ${goal}: ${found.text}`);
    if (signal.aborted) throw new Error(`not ${goal} yet: ${found.text}`);
    if (Date.now() - start >= timeoutMs) throw new Error(`not ${goal} after ${timeoutMs / 1000}s: ${found.text}`);
  }
}

/** Gives its outputs. */
export async function awaitReady(cluster: Cluster, spot: Spot, operation: Operation): Promise<PlainMap> {
  let outputs: PlainMap = {};
  await waitUntil(cluster, operation, 'ready', async () => {
    const object = await cluster.find(spot);
    // A Job may be set to go as soon as it has ended.
    if (object === undefined) return spot.resource.kind === 'Job' ? undefined : { text: 'it is gone', isFinal: true };
    outputs = outputsOf(object);
    return unreadiness(spot.resource, object);
  }).catch((error: unknown) => {
    throw new Error(`it is applied, but ${messageOf(error)}`, { cause: error });
  });
  return outputs;
}

export function awaitGone(cluster: Cluster, spot: Spot, uid: string | undefined, operation: Operation): Promise<void> {
  return waitUntil(cluster, operation, 'gone', async () => {
    const object = await cluster.find(spot).catch((error: unknown) => {
      // Its kind has gone, and so has it.
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    });
    const isThere = object !== undefined && textAt(object, 'metadata', 'uid') === uid;
    return isThere ? { text: endingOf(object) ?? 'it is still there' } : undefined;
  });
}
