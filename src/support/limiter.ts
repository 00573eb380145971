/** Lets a fixed number of jobs run at a time, in the order in which they came. */
export class Limiter {
  #free: number;
  #waiting: (() => void)[] = [];
  #next = 0;

  constructor(slots: number) {
    this.#free = slots;
  }

  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((start) => this.#waiting.push(start));
    try {
      return await job();
    } finally {
      this.#handOver();
    }
  }

  #handOver(): void {
    const start = this.#waiting[this.#next++];
    if (start !== undefined) return start();
    [this.#waiting, this.#next] = [[], 0];
    this.#free++;
  }
}
