import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { LockTaken, type Store } from '../../src/model/store.ts';
import type { Timing } from '../../src/state/shared/lock.ts';
import type { Clock } from '../../src/support/clock.ts';
import { describeStore, leaseOn, numbered } from './store.ts';

/** An empty place on a server, for one test's state. */
export interface SharedPlace {
  open(this: void, timing: Timing): Store;
  /** How many objects the server holds for it. */
  objects(this: void): Promise<number>;
}

/** No test takes so long that the server's own clock would end a lock. */
export const LOCK_MS = 3_600_000;

/** Its time moves only when it is told to, and its timers fire only when it is woken, as in a paused process. */
export class PausedClock implements Clock {
  time: number;
  readonly #timers = new Set<{ time: number; callback: () => void }>();

  constructor(time = Date.parse('2030-01-01T00:00:00Z')) {
    this.time = time;
  }

  /** How long until its next timer. */
  get nextIn() {
    return Math.min(...Array.from(this.#timers, ({ time }) => time - this.time));
  }

  now() {
    return this.time;
  }

  at(time: number, callback: () => void) {
    const timer = { time, callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  wakeAfter(ms: number) {
    this.time += ms;
    for (const timer of this.#timers) if (timer.time <= this.time && this.#timers.delete(timer)) timer.callback();
  }
}

/** Sees the lock go unrenewed for its whole length, and takes it. */
export async function takeOver(open: SharedPlace['open'], holder = 'the successor') {
  const clock = new PausedClock(0);
  const store = open({ clock, lockMs: LOCK_MS });
  await expect(store.lock(holder)).rejects.toThrow(LockTaken);
  clock.time += LOCK_MS;
  return leaseOn(store, holder);
}

/** Entries of about a kilobyte each, which do not compress well. */
export const bulky = (count: number, from = 0) =>
  numbered(count, from).map((entry) => ({ ...entry, text: `é${randomBytes(750).toString('base64')}` }));

/** What a store must do that several machines use. */
export function describeSharedStore(name: string, newPlace: () => Promise<SharedPlace> | SharedPlace) {
  describeStore(name, async () => {
    const { open } = await newPlace();
    return () => open({ lockMs: LOCK_MS });
  });

  async function locked() {
    const { open, objects } = await newPlace();
    const clock = new PausedClock();
    const lease = await leaseOn(open({ clock, lockMs: LOCK_MS }), 'the first');
    return { open, objects, clock, lease, stored: async () => (await open({}).load()).entries };
  }

  describe(`${name}: a lock that runs out`, () => {
    it("says how long is left of its holder's length, whatever the asker's clock shows", async () => {
      const { open } = await locked();
      const clock = new PausedClock(Date.parse('2040-01-01T00:00:00Z'));
      const store = open({ clock, lockMs: 1 });
      await expect(store.lock('a rival')).rejects.toThrow('locked by the first (since 2030-01-01T00:00:00.000Z)');
      clock.time += LOCK_MS - 2000;
      await expect(store.lock('a rival')).rejects.toMatchObject({
        diagnostics: [{ hint: expect.stringContaining('runs out in 2 s') }],
      });
    });

    it("is taken over, by the server's clock, by somebody who has not seen it before", async () => {
      const { open } = await newPlace();
      const dead = await leaseOn(open({ clock: new PausedClock(), lockMs: 500 }));
      await dead.append(numbered(1));
      const take = () => leaseOn(open({ clock: new PausedClock(0), lockMs: LOCK_MS }));
      await expect.poll(async () => (await take()).fence, { interval: 250 }).toBeGreaterThan(dead.fence);
      expect((await open({}).load()).entries).toEqual(numbered(1));
    });

    it('is renewed while its holder has nothing to write', async () => {
      const { open, clock, lease } = await locked();
      const rival = { clock: new PausedClock(0) };
      for (let turn = 0; turn < 4; turn++) {
        await expect(open(rival).lock('a rival')).rejects.toThrow(LockTaken);
        clock.wakeAfter(LOCK_MS / 2);
        // The timer that would give up is replaced by the next renewal's, once this one has landed.
        await expect.poll(() => clock.nextIn).toBe(LOCK_MS / 3);
        rival.clock.time += LOCK_MS / 2;
      }
      await lease.release();
      expect(clock.nextIn).toBe(Infinity);
    });

    it('is kept through a pause of any length in which nobody took it', async () => {
      const { clock, lease, stored } = await locked();
      clock.wakeAfter(LOCK_MS * 10);
      await lease.append(numbered(1));
      expect([await stored(), lease.lost?.aborted]).toEqual([numbered(1), false]);
    });

    it.each([
      ['an append', (lease) => lease.append(numbered(1, 100))],
      ['a long append', (lease) => lease.append(bulky(100))],
      ['a compaction', (lease) => lease.compact([])],
      ['a blob', (lease) => lease.writeBlob('a', randomBytes(5000))],
      ['the deletion of a blob', (lease) => lease.deleteBlob('a')],
      ['a confirmation', (lease) => lease.confirm?.()],
    ] satisfies [string, (lease: Awaited<ReturnType<Store['lock']>>) => unknown][])(
      'refuses %s of a holder that has been replaced and does not know it',
      async (_, write) => {
        const { open, lease, stored } = await locked();
        const [entries, blob] = [bulky(50), randomBytes(5000)];
        await lease.append(entries);
        await lease.writeBlob('a', blob);
        const next = await takeOver(open);

        await expect(write(lease)).rejects.toThrow('is lost: it ran out, and the successor took it');
        expect(lease.lost?.aborted).toBe(true);
        await lease.release();
        await expect(open({}).lock('a third')).rejects.toThrow('the successor');
        await next.append(numbered(1));
        expect([await stored(), await open({}).readBlob('a')]).toEqual([[...entries, ...numbered(1)], blob]);
      },
    );

    it('is found to be lost when its holder wakes, even if the successor has come and gone', async () => {
      const { open, clock, lease } = await locked();
      await (await takeOver(open)).release();
      clock.wakeAfter(LOCK_MS);
      await expect.poll(() => lease.lost?.aborted).toBe(true);
      await expect(lease.append(numbered(1))).rejects.toThrow('is lost');
    });
  });

  describe(`${name}: what the server holds`, () => {
    it('is nothing after a read, and one object for a small state', async () => {
      const { open, objects } = await newPlace();
      await Promise.all([open({}).load(), open({}).readBlob('a')]);
      expect(await objects()).toBe(0);
      const lease = await leaseOn(open({ lockMs: LOCK_MS }));
      await lease.append(numbered(100));
      await lease.writeBlob('a', randomBytes(500));
      expect(await objects()).toBe(1);
    });

    it('follows the size of the state, up and down', async () => {
      const { open, objects, lease, stored } = await locked();
      const [entries, blob] = [bulky(1500), randomBytes(8 * 1024 * 1024 + 28)];
      for (let from = 0; from < entries.length; from += 150) await lease.append(entries.slice(from, from + 150));
      expect([await stored(), await objects()]).toEqual([entries, 1 + 3]);
      await lease.writeBlob('a', blob);
      expect((await open({}).readBlob('a'))?.equals(blob)).toBe(true);
      await lease.writeBlob('a', randomBytes(5000));
      await lease.compact(numbered(1));
      expect(await objects()).toBe(1 + 1);
      await lease.deleteBlob('a');
      expect(await objects()).toBe(1);
    });

    it('is rid of what a replaced holder left behind', async () => {
      const { open, objects, lease } = await locked();
      const next = await takeOver(open);
      await expect(lease.writeBlob('a', randomBytes(5000))).rejects.toThrow('is lost');
      expect(await objects()).toBe(2);
      await next.compact([]);
      expect(await objects()).toBe(1);
    });

    it('shows a reader a prefix, and whole blobs, while their pieces are replaced', async () => {
      const { open, lease, stored } = await locked();
      const entries = bulky(400);
      const progress = { acknowledged: 0, isOver: false };
      await lease.writeBlob('a', Buffer.alloc(5000));
      async function write() {
        for (let round = 1; round <= 10; round++) {
          await lease.append(entries.slice(progress.acknowledged, round * 40));
          progress.acknowledged = round * 40;
          await lease.writeBlob('a', Buffer.alloc(5000, round));
          if (round % 3 === 0) await lease.compact(entries.slice(0, progress.acknowledged));
        }
      }
      async function read() {
        while (!progress.isOver) {
          const atLeast = progress.acknowledged;
          const found = await stored();
          expect(found).toEqual(entries.slice(0, Math.max(found.length, atLeast)));
          const blob = await open({}).readBlob('a');
          expect(blob?.equals(Buffer.alloc(5000, blob[0]))).toBe(true);
        }
      }
      await Promise.all([write().finally(() => (progress.isOver = true)), read(), read()]);
    });
  });
}
