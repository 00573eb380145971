import type { Clock } from '../../support/clock.ts';

/** Two edits, and the echoes of their reverts. */
const CALLS_AT_ONCE = 4;
const [SHORTEST_GAP_MS, LONGEST_GAP_MS] = [1000, 300_000];
/** A rival undoes a revert within this time. */
const CALM_MS = 20_000;

/** Passes calls on at once, and with a doubling gap while they keep coming. The last one is never lost. */
export class Damper {
  readonly #clock: Clock;
  readonly #pass: () => void;
  #streak = 0;
  #lastAt = -Infinity;
  #cancel: (() => void) | undefined;

  constructor(clock: Clock, pass: () => void) {
    this.#clock = clock;
    this.#pass = pass;
  }

  call(): void {
    if (this.#cancel) return;
    const now = this.#clock.now();
    const excess = this.#streak - CALLS_AT_ONCE;
    const dueAt = this.#lastAt + (excess < 0 ? 0 : Math.min(SHORTEST_GAP_MS * 2 ** excess, LONGEST_GAP_MS));
    if (now > dueAt + CALM_MS) this.#streak = 0;
    if (now >= dueAt || excess < 0) this.#fire();
    else this.#cancel = this.#clock.at(dueAt, () => this.#fire());
  }

  stop(): void {
    this.#cancel?.();
  }

  #fire(): void {
    this.#cancel = undefined;
    this.#streak++;
    this.#lastAt = this.#clock.now();
    this.#pass();
  }
}
