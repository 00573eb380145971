import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import type { Lease, Store } from '../../src/model/store.ts';
import { Ledger } from '../../src/state/ledger.ts';
import { localStore } from '../../src/state/local-store.ts';
import { migrateState, type Place } from '../../src/state/migrate.ts';
import { TEST_KEY } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { memoryPlace } from './memory-shelf.ts';

const env = { TRUEUP_STATE_KEY: TEST_KEY };
const BLOBS = { small: Buffer.from('one'), large: randomBytes(5000) };
const hold = { until: '2030-01-01T00:00:00Z', by: 'ada' };

const local = (): Place => ({ address: 'local', store: localStore(scratchFolder()) });
const shared = (address = 'memory://one'): Place => ({ address, store: memoryPlace(address).open() });

async function filled(place: Place) {
  const ledger = await Ledger.open(place.store, env, 'a test');
  await ledger.record([{ op: 'hold', address: 'a', hold }]);
  for (const [name, data] of Object.entries(BLOBS)) await ledger.writeBlob(name, data);
  await ledger.close();
  return place;
}

/** What a command would find there. */
async function found({ store }: Place) {
  const ledger = await Ledger.open(store, env).catch(() => undefined);
  if (ledger?.state.envelope === undefined) return ledger ? 'empty' : 'refused';
  const blobs = { small: await ledger.readBlob('small'), large: await ledger.readBlob('large') };
  expect([ledger.state.holds.get('a'), blobs]).toEqual([hold, BLOBS]);
  return 'whole';
}

function withLease(place: Place, change: (lease: Lease) => Partial<Lease>): Place {
  const lock: Store['lock'] = (holder) => place.store.lock(holder).then((lease) => ({ ...lease, ...change(lease) }));
  return { ...place, store: { ...place.store, lock } };
}

const migrate = (from: Place, to: Place, variables = env) => migrateState(from, to, variables, 'a test');

describe('a state that is moved', () => {
  it.each([
    ['local to shared', local, shared],
    ['shared to local', shared, local],
    ['shared to shared', shared, () => shared('memory://two')],
  ])('from %s is never in two places, and arrives however it is cut short', async (_, source, destination) => {
    const seen = new Set<string>();
    for (let [writes, isDone] = [0, false]; !isDone; writes++) {
      const [from, to] = [await filled(source()), destination()];
      let left = writes;
      const dying = (place: Place) =>
        withLease(place, (lease) => {
          const orDie = (write: () => Promise<void>) => (left-- > 0 ? write() : Promise.reject(new Error('killed')));
          return {
            append: (entries) => orDie(() => lease.append(entries)),
            compact: (entries) => orDie(() => lease.compact(entries)),
            writeBlob: (name, data) => orDie(() => lease.writeBlob(name, data)),
            deleteBlob: (name) => orDie(() => lease.deleteBlob(name)),
          };
        });
      isDone = (await migrate(dying(from), dying(to)).catch(() => undefined)) !== undefined;
      seen.add(`${await found(from)} ${await found(to)}`);

      expect(await migrate(from, to)).toEqual({ records: 0, blobs: 2 });
      expect([await found(from), await found(to), await from.store.blobNames()]).toEqual(['refused', 'whole', []]);
      expect((await from.store.load()).entries).toEqual([{ op: 'moved', to: to.address }]);
    }
    expect([...seen]).toEqual(['whole empty', 'whole refused', 'refused refused', 'refused whole']);
  });

  it('can come back, and is not fetched from where it has left', async () => {
    const [from, to] = [await filled(local()), shared()];
    await migrate(from, to);
    await expect(migrate(from, shared('memory://two'))).rejects.toThrow('has been moved to memory://one');
    await migrate(to, from);
    expect([await found(from), await found(to)]).toEqual(['whole', 'refused']);
  });

  it('is not put to use by an old signpost while it arrives from elsewhere', async () => {
    const [first, second, third] = [await filled(local()), shared(), shared('memory://two')];
    await migrate(first, second);
    await migrate(second, third);
    const dying = withLease(third, () => ({ append: () => Promise.reject(new Error('killed')) }));
    await expect(migrate(dying, second)).rejects.toThrow('killed');
    await expect(migrate(first, second)).rejects.toThrow('holds another now');
    expect([await found(second), await found(third)]).toEqual(['refused', 'whole']);
  });

  it('stays where it is if the destination has a state, is locked or garbles a blob, or the key is wrong', async () => {
    const [from, taken, locked] = [await filled(local()), await filled(shared()), shared()];
    await expect(migrate(from, taken)).rejects.toThrow('already');
    const lease = await locked.store.lock('another run');
    await expect(migrate(from, locked)).rejects.toThrow('another run');
    await lease.release();
    const garbling = withLease(shared(), (real) => ({
      writeBlob: (name, data) => real.writeBlob(name, data.subarray(1)),
    }));
    await expect(migrate(from, garbling)).rejects.toThrow('is not what was written');
    await expect(migrate(from, shared(), { TRUEUP_STATE_KEY: '' })).rejects.toThrow('needs TRUEUP_STATE_KEY');
    await expect(migrate(from, shared(), { TRUEUP_STATE_KEY: `${TEST_KEY}!` })).rejects.toThrow(
      'needs the key with id',
    );
    await expect(migrate(from, from)).rejects.toThrow('given twice');
    expect([await found(from), await found(taken)]).toEqual(['whole', 'whole']);

    await expect(migrate(await filled(local()), garbling)).rejects.toThrow('already');
    await expect(migrate(shared(), local())).rejects.toThrow('there is no state');
  });
});
