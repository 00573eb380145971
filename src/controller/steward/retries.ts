/** What a run's end means for the retries of a stack and of its resources. */
import { type Change, isUnobserved } from '../../engine/plan.ts';
import type { Diagnostic } from '../../model/diagnostic.ts';
import type { StackSettings } from '../definition.ts';
import type { Memory } from './memory.ts';
import type { Backoff, Rights, Task } from '../run/task.ts';

/** How a resource came out of a run that selected it. `waiting`: it has work that the run was not to do. */
export type Fate =
  { readonly is: 'settled' | 'waiting' } | { readonly is: 'failed' | 'unread'; readonly rights: Rights };

const READ_FAILURES = new Set(['no-credentials', 'no-binding', 'read-failed', 'unsupported-kind']);

export function isUnread(change: Change): boolean {
  return isUnobserved(change) && READ_FAILURES.has(change.reason);
}

/** Doubling goes no further, so that any limit gives a time that a date can hold. */
const LONGEST_DELAY_MS = 30 * 86_400_000;

export class Retries {
  readonly #memory: Memory;
  readonly #settings: StackSettings;
  readonly #now: number;

  constructor(memory: Memory, settings: StackSettings, now: number) {
    this.#memory = memory;
    this.#settings = settings;
    this.#now = now;
  }

  /** `fates` has every address that the run selected. */
  afterPlan(task: Task, fates: ReadonlyMap<string, Fate>, isWhole: boolean): void {
    const { failures } = this.#memory;
    const retried = new Set(task.retried);
    if (task.fresh) failures.clear();
    if (isWhole) for (const address of failures.keys()) if (!fates.has(address)) failures.delete(address);
    for (const [address, fate] of fates) {
      const failure = failures.get(address);
      if (fate.is === 'settled' || (fate.is === 'waiting' && retried.has(address))) failures.delete(address);
      else if ('rights' in fate) {
        const isUnread = fate.is === 'unread';
        const first = { ...this.#backoff(task.fresh ? 'retry' : 'retry-sync', 0), rights: fate.rights };
        const next = failure && retried.has(address) && this.#backoff(failure.operation, failure.count + 1);
        // A target that has gone silent does not lift the wait of a write that failed.
        failures.set(address, { ...(failure ?? first), ...next, isUnread: isUnread && (failure?.isUnread ?? true) });
      } else if (failure?.isUnread) {
        // Its target is back, so what could not be done for want of it need wait no longer.
        if (failure.operation === 'retry') failures.set(address, { ...failure, nextAt: this.#now });
        else failures.delete(address);
      }
    }
  }

  /** A routine sync that works does not stand in for fresh work that failed. */
  afterSuccess(task: Task): void {
    const { setback } = this.#memory;
    if (setback === undefined) return;
    const isMadeGood = task.isRepeat || task.fresh || (setback.operation === 'retry-sync' && task.groups?.length);
    if (isMadeGood) this.#memory.setback = undefined;
    // A restart is how a missing variable or credential is mended.
    else if (!setback.hadOpened && (task.look || setback.nextAt === undefined))
      this.#memory.setback = { ...setback, nextAt: this.#now };
  }

  afterFailure(task: Task, repeated: Task, problems: readonly Diagnostic[], hadOpened: boolean): void {
    const { setback, failures } = this.#memory;
    const operation = repeated.fresh ? 'retry' : 'retry-sync';
    const isNew = setback === undefined || (task.fresh && !task.isRepeat);
    const backoff = isNew
      ? this.#backoff(operation, 0)
      : task.isRepeat
        ? this.#backoff(operation, setback.count + 1)
        : setback;
    this.#memory.setback = { ...backoff, task: repeated, problems, hadOpened };
    for (const address of task.retried ?? []) {
      const failure = failures.get(address);
      if (failure) failures.set(address, { ...failure, ...this.#backoff(failure.operation, failure.count + 1) });
    }
  }

  #backoff(operation: Backoff['operation'], count: number): Backoff {
    const { retryDelayMs, retryLimit } = this.#settings;
    const delay = Math.min(retryDelayMs * 2 ** count, LONGEST_DELAY_MS);
    return { operation, count, nextAt: count < retryLimit ? this.#now + delay : undefined };
  }
}
