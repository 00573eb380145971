import type { Clock } from '../support/clock.ts';
import { OPERATIONS, type Operation, type QueueEntry } from './status.ts';

interface Job {
  readonly stack: string;
  readonly operation: Operation;
  readonly since: number;
  /** Never rejects. */
  readonly start: () => Promise<void>;
}

/** One start in this many goes to the job that has waited longest, once that is this long. */
const FAIR_TURN = 4;
const STARVING_MS = 60_000;

/** Gives slots to stacks: the weightiest operation first, and then the oldest. A stack has one place in it. */
export class Queue {
  readonly #clock: Clock;
  readonly #slots: number;
  /** Each in the order of arrival. */
  readonly #lanes = new Map(OPERATIONS.map((operation) => [operation, new Map<string, Job>()]));
  readonly #running = new Set<Job>();
  #starts = 0;
  #isWaking = false;

  constructor(slots: number, clock: Clock) {
    this.#slots = slots;
    this.#clock = clock;
  }

  /** A stack that waits already keeps its age. */
  put(stack: string, operation: Operation, start: Job['start']): void {
    const lane = this.#lanes.get(operation) as Map<string, Job>;
    const since = (lane.get(stack) ?? this.remove(stack))?.since ?? this.#clock.now();
    lane.set(stack, { stack, operation, since, start });
    this.#wake();
  }

  remove(stack: string): Job | undefined {
    for (const lane of this.#lanes.values()) {
      const job = lane.get(stack);
      if (lane.delete(stack)) return job;
    }
    return undefined;
  }

  get entries(): { running: QueueEntry[]; queued: QueueEntry[] } {
    const entryOf = ({ stack, operation, since }: Job): QueueEntry => ({
      stack,
      operation,
      since: new Date(since).toISOString(),
    });
    return {
      running: Array.from(this.#running, entryOf),
      queued: [...this.#lanes.values()].flatMap((lane) => Array.from(lane.values(), entryOf)),
    };
  }

  /** All that comes in one turn of the event loop is weighed together. */
  #wake(): void {
    if (this.#isWaking) return;
    this.#isWaking = true;
    setImmediate(() => {
      this.#isWaking = false;
      for (let job = this.#next(); job; job = this.#next()) void this.#run(job);
    });
  }

  #next(): Job | undefined {
    if (this.#running.size >= this.#slots) return undefined;
    // The last slot is kept from routine syncs, so that a new commit need not wait for slow ones.
    const routines = [...this.#running].filter(({ operation }) => operation === 'routine').length;
    const heads = [...this.#lanes.values()]
      .flatMap((lane) => lane.values().next().value ?? [])
      .filter(({ operation }) => operation !== 'routine' || routines < Math.max(this.#slots - 1, 1));
    const [oldest] = heads.toSorted((a, b) => a.since - b.since);
    if (oldest === undefined) return undefined;
    const isFairTurn = ++this.#starts % FAIR_TURN === 0 && this.#clock.now() - oldest.since >= STARVING_MS;
    return isFairTurn ? oldest : heads[0];
  }

  async #run(job: Job): Promise<void> {
    const started = { ...job, since: this.#clock.now() };
    this.remove(job.stack);
    this.#running.add(started);
    await job.start();
    this.#running.delete(started);
    this.#wake();
  }
}
