import { randomBytes } from 'node:crypto';
import { describe, expect, it, onTestFinished } from 'vitest';
import { UserError } from '../../src/model/diagnostic.ts';
import type { Store } from '../../src/model/store.ts';

/**
 * Makes an empty place for one test's state. Each call of the function that it gives opens that place anew,
 * as another process would.
 */
export type StoreFactory = () => (() => Store) | Promise<() => Store>;

export const numbered = (count: number, from = 0) => Array.from({ length: count }, (_, n) => ({ n: from + n }));

/** A lease that is released when the test ends, if the test has not released it. */
export async function leaseOn(store: Store, holder = 'a test') {
  const lease = await store.lock(holder);
  onTestFinished(() => lease.release().catch(() => {}));
  return lease;
}

/** What every store must do. */
export function describeStore(name: string, newPlace: StoreFactory) {
  async function locked() {
    const open = await newPlace();
    const store = open();
    const lease = await leaseOn(store);
    return { open, store, lease, stored: async () => (await open().load()).entries };
  }

  describe(`${name}: the journal`, () => {
    it('is empty at first', async () => {
      const store = (await newPlace())();
      expect(await store.load()).toEqual({ entries: [] });
      expect(store.location).not.toBe('');
    });

    it('shows an acknowledged entry to a reader that has no lock', async () => {
      const { open, lease } = await locked();
      await lease.append(numbered(3));
      expect(await open().load()).toEqual({ entries: numbered(3) });
    });

    it("shows the lock's holder its own writes", async () => {
      const { store, lease } = await locked();
      await lease.append(numbered(1));
      expect((await store.load()).entries).toEqual(numbered(1));
      await lease.compact(numbered(2));
      expect((await store.load()).entries).toEqual(numbered(2));
    });

    it('shows a past holder what the next one wrote', async () => {
      const { open, store, lease } = await locked();
      await lease.release();
      await (await leaseOn(open())).append(numbered(1));
      expect((await store.load()).entries).toEqual(numbered(1));
    });

    it('keeps any JSON', async () => {
      const entries = [
        {},
        { text: 'a\nb\r\n\t"\\\0 \u2028 é 😀 \ud800', '': [null, true, -1.5e300, { deep: [[]] }] },
        { format: 'trueup-journal', version: 99 },
        { long: randomBytes(600_000).toString('hex') },
      ];
      const { lease, stored } = await locked();
      await lease.append(entries);
      expect(await stored()).toEqual(entries);
      await lease.compact(entries);
      expect(await stored()).toEqual(entries);
    });

    it('keeps an entry as it was when it was handed over', async () => {
      const { lease, stored } = await locked();
      const entry = { n: 0 };
      const appended = lease.append([entry]);
      entry.n = 1;
      await appended;
      expect(await stored()).toEqual([{ n: 0 }]);
    });

    it('accepts an append of nothing', async () => {
      const { lease, stored } = await locked();
      await lease.append([]);
      expect(await stored()).toEqual([]);
    });

    it('keeps the order of calls that overlap', async () => {
      const { lease, stored } = await locked();
      const appends = [];
      for (const entry of numbered(300)) {
        appends.push(lease.append([entry]));
        if (entry.n % 7 === 0) await new Promise(setImmediate);
      }
      await Promise.all(appends);
      expect(await stored()).toEqual(numbered(300));
    });

    it('goes on from one lease to the next', async () => {
      const { open, lease, stored } = await locked();
      await lease.append(numbered(2));
      await lease.release();
      await (await leaseOn(open())).append(numbered(2, 2));
      expect(await stored()).toEqual(numbered(4));
    });

    it('is replaced whole by a compaction, and appended to after it', async () => {
      const { lease, stored } = await locked();
      await lease.append(numbered(5, 100));
      await lease.compact(numbered(2));
      await lease.append(numbered(2, 2));
      expect(await stored()).toEqual(numbered(4));
      await lease.compact([]);
      expect(await stored()).toEqual([]);
    });

    it('keeps a compaction in its place among appends that overlap it', async () => {
      const { lease, stored } = await locked();
      await Promise.all([lease.append(numbered(1, 100)), lease.compact(numbered(2)), lease.append(numbered(1, 2))]);
      expect(await stored()).toEqual(numbered(3));
    });

    it('holds 10,000 entries', async () => {
      const { lease, stored } = await locked();
      await lease.compact(numbered(5000));
      await lease.append(numbered(5000, 5000));
      expect(await stored()).toEqual(numbered(10_000));
    });

    it('shows a reader a prefix, with all that was acknowledged, while it is written and compacted', async () => {
      const { lease, stored } = await locked();
      const progress = { acknowledged: 0, isOver: false };
      async function write() {
        for (let round = 1; round <= 40; round++) {
          await lease.append(numbered(25, progress.acknowledged));
          progress.acknowledged += 25;
          if (round % 5 === 0) await lease.compact(numbered(progress.acknowledged));
        }
      }
      async function read() {
        while (!progress.isOver) {
          const atLeast = progress.acknowledged;
          const entries = await stored();
          expect(entries).toEqual(numbered(Math.max(entries.length, atLeast)));
          await new Promise(setImmediate);
        }
      }
      await Promise.all([write().finally(() => (progress.isOver = true)), read()]);
    });
  });

  describe(`${name}: blobs`, () => {
    it('are missing until written, and after being deleted', async () => {
      const { open, lease } = await locked();
      expect(await open().readBlob('a')).toBeUndefined();
      await lease.writeBlob('a', Buffer.from('one'));
      expect(await open().readBlob('a')).toEqual(Buffer.from('one'));
      await lease.deleteBlob('a');
      expect(await open().readBlob('a')).toBeUndefined();
      await expect(lease.deleteBlob('a')).resolves.toBeUndefined();
    });

    it('are listed by name', async () => {
      const open = await newPlace();
      expect(await open().blobNames()).toEqual([]);
      const lease = await leaseOn(open());
      for (const blob of ['a', '..', 'gone']) await lease.writeBlob(blob, randomBytes(2000));
      await lease.deleteBlob('gone');
      expect((await open().blobNames()).toSorted()).toEqual(['..', 'a']);
    });

    it.each([0, 3_000_000])('keep %i bytes exactly, in place of what was there', async (size) => {
      const { open, lease } = await locked();
      const data = randomBytes(size);
      await lease.writeBlob('a', Buffer.from('earlier'));
      await lease.writeBlob('a', data);
      expect((await open().readBlob('a'))?.equals(data)).toBe(true);
    });

    it("may have any valid name, even that of one of the store's own parts", async () => {
      const names = ['.', '..', '-a_1.b', 'lock', 'journal', 'journal.jsonl', '.gitignore'];
      const { open, lease, stored } = await locked();
      await lease.append(numbered(1));
      await Promise.all(names.map((blob) => lease.writeBlob(blob, Buffer.from(blob))));
      expect(await Promise.all(names.map(async (blob) => String(await open().readBlob(blob))))).toEqual(names);
      expect(await stored()).toEqual(numbered(1));
    });

    it.each(['', 'a/b', '../a', 'a\n'])('may not be named %j', async (blob) => {
      const { store, lease } = await locked();
      await expect(lease.writeBlob(blob, Buffer.from('x'))).rejects.toThrow(Error);
      await expect(lease.deleteBlob(blob)).rejects.toThrow(Error);
      await expect(store.readBlob(blob)).rejects.toThrow(Error);
    });

    it('are whole after writes that overlap', async () => {
      const { open, lease } = await locked();
      const versions = ['a'.repeat(100_000), 'b'.repeat(10), 'c'.repeat(1000)];
      await Promise.all(versions.map((text) => lease.writeBlob('a', Buffer.from(text))));
      expect(versions).toContain(String(await open().readBlob('a')));
    });

    it('outlive a compaction and the lease', async () => {
      const { open, lease } = await locked();
      await lease.writeBlob('a', Buffer.from('one'));
      await lease.compact([]);
      await lease.release();
      await leaseOn(open());
      expect(await open().readBlob('a')).toEqual(Buffer.from('one'));
    });
  });

  describe(`${name}: the lock`, () => {
    it('names its holder to whoever else asks, and stays held', async () => {
      const open = await newPlace();
      const store = open();
      const lease = await leaseOn(store, 'apply by ada');
      for (const rival of [open(), store, open()]) {
        const attempt = rival.lock('destroy by bob');
        await expect(attempt).rejects.toThrow(UserError);
        await expect(attempt).rejects.toThrow('apply by ada');
      }
      await expect(lease.append(numbered(1))).resolves.toBeUndefined();
    });

    it('goes to exactly one of those who ask at once', async () => {
      const open = await newPlace();
      const attempts = await Promise.allSettled(numbered(8).map(() => leaseOn(open())));
      const refusals = attempts.filter((attempt) => attempt.status === 'rejected').map(({ reason }) => reason);
      expect(refusals).toEqual(numbered(7).map(() => expect.any(UserError)));
    });

    it('does not hold up another state', async () => {
      const [one, other] = [await locked(), await locked()];
      await one.lease.append(numbered(1));
      expect(await other.stored()).toEqual([]);
    });

    it('has a greater fence each time', async () => {
      const open = await newPlace();
      let last = -Infinity;
      for (let turn = 0; turn < 10; turn++) {
        const lease = await leaseOn(open());
        expect(lease.fence).toBeGreaterThan(last);
        last = lease.fence;
        await lease.compact([]);
        await lease.release();
      }
    });

    it('is released only once the writes under way are done', async () => {
      const { open, lease, stored } = await locked();
      const writes = [lease.append(numbered(2)), lease.writeBlob('a', Buffer.from('one'))];
      await lease.release();
      expect(await stored()).toEqual(numbered(2));
      expect(await open().readBlob('a')).toEqual(Buffer.from('one'));
      await Promise.all(writes);
    });

    it('allows no write once released', async () => {
      const { open, lease, stored } = await locked();
      await lease.writeBlob('a', Buffer.from('one'));
      await lease.release();
      await expect(lease.append(numbered(1))).rejects.toThrow(Error);
      await expect(lease.compact(numbered(1))).rejects.toThrow(Error);
      await expect(lease.writeBlob('a', Buffer.from('two'))).rejects.toThrow(Error);
      await expect(lease.deleteBlob('a')).rejects.toThrow(Error);
      expect(await stored()).toEqual([]);
      expect(await open().readBlob('a')).toEqual(Buffer.from('one'));
    });

    it('is not taken from the next holder by a second release', async () => {
      const { open, lease } = await locked();
      await lease.release();
      await leaseOn(open(), 'the next');
      await lease.release().catch(() => {});
      await expect(open().lock('a third')).rejects.toThrow('the next');
    });
  });
}
