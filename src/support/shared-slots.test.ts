import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { SharedSlots } from './shared-slots.ts';

it("runs all of a key's jobs in one slot, and passes it on once they have ended and the key is idle", async () => {
  const log: string[] = [];
  const slots = new SharedSlots(1, async (key) => void log.push(`idle ${key}`));
  const job = (key: string, name: string) =>
    slots.run(key, async () => {
      log.push(name);
      await sleep(1);
    });

  await Promise.all([job('a', 'a1').then(() => job('a', 'a3')), job('b', 'b1'), job('a', 'a2')]);

  expect(log).toEqual(['a1', 'a2', 'a3', 'idle a', 'b1']);
});

it('passes a slot on when a job or the idle call fails', async () => {
  const slots = new SharedSlots(1, () => Promise.reject(new Error('idle')));

  await expect(slots.run('a', () => Promise.reject(new Error('job')))).rejects.toThrow('job');
  expect(await slots.run('b', async () => 'ran')).toBe('ran');
});
