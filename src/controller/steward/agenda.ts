/** What is due for a stack, and when. */
import type { Timing } from '../../model/lifecycle.ts';
import type { Memory } from './memory.ts';
import { nextAfter } from './schedule.ts';
import { OPERATIONS, type Operation } from '../status.ts';
import { joined, type Task } from '../run/task.ts';

export interface Work {
  readonly operation: Operation;
  readonly cause: string;
  readonly task: Task;
}

/** It goes by the name of the weightier. */
export function together(a: Work | undefined, b: Work): Work {
  const lead = a && OPERATIONS.indexOf(a.operation) < OPERATIONS.indexOf(b.operation) ? a : b;
  return { ...lead, task: joined(a?.task, b.task) };
}

export class Agenda {
  readonly #memory: Memory;
  readonly #syncs: readonly (readonly [group: string, at: number])[];

  constructor(memory: Memory, timings: ReadonlyMap<string, Timing>) {
    this.#memory = memory;
    this.#syncs = [...timings].flatMap(([group, each]) => {
      const last = memory.syncedAt.get(group);
      return last === undefined ? [] : [[group, nextAfter(last, each)]];
    });
  }

  /** Infinite if there is none, as is `nextRetry`. */
  get nextSync(): number {
    return earliest(this.#syncs.map(([, at]) => at));
  }

  /** While a plan waits for approval, what it repeats is part of that plan. */
  get nextRetry(): number {
    const { setback, failures, pending } = this.#memory;
    return earliest([setback, ...(pending ? [] : failures.values())].map((each) => each?.nextAt));
  }

  dueAt(now: number): Work | undefined {
    const { setback, failures } = this.#memory;
    const isDue = (at: number | undefined): boolean => at !== undefined && at <= now;
    const groups = this.#syncs.filter(([, at]) => isDue(at)).map(([group]) => group);
    let work: Work | undefined =
      groups.length > 0 ? { operation: 'routine', cause: 'its schedule', task: { groups } } : undefined;
    if (!isDue(this.nextRetry)) return work;
    const due = [...failures].filter(([, { nextAt }]) => isDue(nextAt));
    const retried = due.map(([address]) => address);
    const [, first] = due.find(([, { operation }]) => operation === 'retry') ?? due[0] ?? [];
    if (first)
      work = together(work, { operation: first.operation, cause: `retry ${first.count + 1}`, task: { retried } });
    if (setback === undefined || !isDue(setback.nextAt)) return work;
    const task = { ...setback.task, isRepeat: true };
    return together(work, { operation: setback.operation, cause: `retry ${setback.count + 1}`, task });
  }
}

function earliest(times: readonly (number | undefined)[]): number {
  return times.reduce<number>((least, time) => Math.min(least, time ?? least), Number.POSITIVE_INFINITY);
}
