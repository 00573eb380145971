import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { ManualClock, MINUTE } from '../../test/controller/clock.ts';
import { Queue } from './queue.ts';
import { OPERATIONS, type Operation } from './status.ts';

function queueOf(slots: number) {
  const clock = new ManualClock();
  const queue = new Queue(slots, clock);
  const started: string[] = [];
  const ends: (() => void)[] = [];
  const put = (stack: string, operation: Operation) =>
    queue.put(stack, operation, () => new Promise((end) => started.push(stack) && ends.push(end)));
  const endOne = async () => {
    ends.shift()?.();
    await nextTurn();
    await nextTurn();
  };
  return { clock, queue, started, put, endOne };
}

it('starts changes, then retries, deletions and routine syncs, and of each the oldest', async () => {
  const { started, put, endOne } = queueOf(1);
  for (const operation of OPERATIONS.toReversed()) put(operation, operation);
  put('later change', 'change');
  for (let turn = 0; turn <= OPERATIONS.length; turn++) await endOne();
  expect(started).toEqual(['request', 'change', 'later change', 'retry', 'retry-sync', 'destroy', 'watch', 'routine']);
});

it('has one place for a stack, and fills no more than its slots', async () => {
  const { queue, started, put, endOne } = queueOf(2);
  for (const stack of ['a', 'b', 'c']) put(stack, 'retry');
  put('c', 'change');
  await endOne();
  expect([started, queue.entries.queued.map(({ stack }) => stack)]).toEqual([['c', 'a'], ['b']]);
});

it('keeps a slot from routine syncs for a commit', async () => {
  const { started, put } = queueOf(3);
  for (const stack of ['a', 'b', 'c']) put(stack, 'routine');
  await nextTurn();
  put('commit', 'change');
  await nextTurn();
  expect(started).toEqual(['a', 'b', 'commit']);
});

it('starves nothing under an endless stream of changes', async () => {
  const { clock, started, put, endOne } = queueOf(1);
  put('routine', 'routine');
  put('deletion', 'destroy');
  await clock.advance(MINUTE);
  for (let turn = 0; turn < 8; turn++) {
    put(`change ${turn}`, 'change');
    await endOne();
  }
  expect(started.filter((stack) => !stack.startsWith('change'))).toHaveLength(2);
});
