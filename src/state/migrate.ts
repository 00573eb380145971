import { sha256 } from '../model/bytes.ts';
import type { Environment } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import type { Lease, Store, StoredEntry } from '../model/store.ts';
import type { Entry } from './entries.ts';
import { requireSharedKey, unwrapKey } from './keys.ts';
import { type State, stateOf } from './state.ts';

export interface Place {
  /** `local`, or a URL. */
  readonly address: string;
  readonly store: Store;
}

export interface Migrated {
  readonly records: number;
  readonly blobs: number;
}

interface Locked extends Place {
  readonly lease: Lease;
  readonly state: State;
}

/**
 * Moves a state, with its blobs. Never are both places usable, and after a kill the same call goes on:
 *
 * 1. The destination is marked as arriving, filled, and read back.
 * 2. The source is marked as moved.
 * 3. The destination loses its mark.
 * 4. The source loses all but its mark.
 */
export async function migrateState(from: Place, to: Place, env: Environment, holder: string): Promise<Migrated> {
  if (from.address === to.address)
    fail(`${from.address} is given twice`, 'Name where the state is, then where it is to go.');
  // A mistyped source is not even locked.
  if ((await from.store.load()).entries.length === 0) refuseEmpty(from);
  return withLock(from, holder, async (source) => {
    await checkSource(source, to, env);
    return withLock(to, holder, async (destination) => {
      const isHandedOver = source.state.movedTo !== undefined;
      if (isHandedOver) checkHandedOver(source, destination);
      else await copy(source, destination);
      const moved: Entry = { op: 'moved', to: to.address };
      if (!isHandedOver) await source.lease.append([moved]);
      const arrived = await stateOf(destination.store);
      if (arrived.arrival) await destination.lease.compact(arrived.snapshot() as StoredEntry[]);
      for (const name of await source.store.blobNames()) await source.lease.deleteBlob(name);
      await source.lease.compact([moved]);
      return { records: arrived.records.size, blobs: (await destination.store.blobNames()).length };
    });
  });
}

async function withLock<T>(place: Place, holder: string, work: (locked: Locked) => Promise<T>): Promise<T> {
  const lease = await place.store.lock(holder);
  try {
    return await work({ ...place, lease, state: await stateOf(place.store) });
  } finally {
    await lease.release();
  }
}

function refuseEmpty({ store }: Place): never {
  return fail(`there is no state in ${store.location}`, 'Check the address, and -f and --env.');
}

/** Whoever moves a state to a shared place must have the key that it will need there. */
async function checkSource({ store, state }: Locked, to: Place, env: Environment): Promise<void> {
  const { envelope, movedTo, arrival } = state;
  if (arrival)
    fail(`the state in ${store.location} has not arrived from ${arrival.from} yet`, 'Finish that move first.');
  if (movedTo !== undefined && movedTo !== to.address)
    fail(`the state in ${store.location} has been moved to ${movedTo}`, 'Move it on from there.');
  for (const { isShared, location } of [store, to.store]) if (isShared) requireSharedKey(location, env, envelope);
  if (envelope) await unwrapKey(envelope, `the state in ${store.location}`, env);
}

function idOf({ envelope }: State): string {
  return sha256(envelope?.wrapped ?? '');
}

/** What is left of the source goes only if the destination holds that very state. */
function checkHandedOver(source: Locked, { store, state }: Locked): void {
  const isThere = state.envelope && state.movedTo === undefined;
  // A bare signpost has nothing to lose, and no say in what is arriving from elsewhere.
  if (isThere && (source.state.envelope ? idOf(state) === idOf(source.state) : !state.arrival)) return;
  fail(
    `the state in ${source.store.location} was moved to ${store.location}, which holds ${isThere ? 'another' : 'none'} now`,
    'Nothing was changed. Check the account or the cluster that you are using.',
  );
}

async function copy(source: Locked, { store, lease, state: found }: Locked): Promise<void> {
  const id = idOf(source.state);
  // A state that was moved away, and not cleared yet, may be the only copy.
  if (found.arrival ? found.arrival.id !== id : found.envelope !== undefined)
    fail(`there is a state in ${store.location} already`, 'Nothing was changed. Choose an empty place.');
  const arriving: Entry = { op: 'arriving', arrival: { from: source.store.location, id } };
  const entries = [...source.state.snapshot().filter(({ op }) => store.isShared || op !== 'applied'), arriving];
  await lease.compact([arriving]);
  for (const name of await store.blobNames()) await lease.deleteBlob(name);

  const digests = new Map<string, string>();
  for (const name of await source.store.blobNames()) {
    const data = (await source.store.readBlob(name)) as Buffer;
    digests.set(name, sha256(data));
    await lease.writeBlob(name, data);
  }
  await lease.compact(entries as StoredEntry[]);

  const differs = (what: string): never =>
    fail(`${what} in ${store.location} is not what was written`, 'The state is still where it was. Try again.');
  if (JSON.stringify((await store.load()).entries) !== JSON.stringify(entries)) differs('the journal');
  for (const [name, digest] of digests) {
    const data = await store.readBlob(name);
    if (data === undefined || sha256(data) !== digest) differs(`"${name}"`);
  }
}
