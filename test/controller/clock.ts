import type { Clock } from '../../src/support/clock.ts';

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** Stands still until it is moved. */
export class ManualClock implements Clock {
  #now: number;
  readonly #timers = new Set<{ time: number; callback: () => void }>();

  constructor(start = '2027-01-04T12:00:00Z') {
    this.#now = Date.parse(start);
  }

  now() {
    return this.#now;
  }

  at(time: number, callback: () => void) {
    const timer = { time, callback };
    this.#timers.add(timer);
    if (time <= this.#now) setImmediate(() => this.#timers.delete(timer) && callback());
    return () => this.#timers.delete(timer);
  }

  get timers() {
    return this.#timers.size;
  }

  /** Goes to each timer's time in turn, and waits for `settle` after it. */
  async advance(ms: number, settle: () => Promise<unknown> = async () => {}) {
    const end = this.#now + ms;
    for (;;) {
      const [next] = [...this.#timers].filter(({ time }) => time <= end).toSorted((a, b) => a.time - b.time);
      if (next === undefined) break;
      this.#now = Math.max(this.#now, next.time);
      const due = [...this.#timers].filter(({ time }) => time <= this.#now);
      for (const timer of due) if (this.#timers.delete(timer)) timer.callback();
      await settle();
    }
    this.#now = end;
  }
}
