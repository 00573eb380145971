import type { Context } from '../../../model/context.ts';
import { Limiter } from '../../../support/limiter.ts';
import { pause, timeText } from '../../../support/time.ts';

export type Headers = Readonly<Record<string, string | undefined>>;

const READS_AT_ONCE = 16;
const MINUTE_MS = 60_000;

/** How long GitHub wants to be left alone, or undefined if the refusal is not about a rate limit. */
export function waitAskedBy(status: number, headers: Headers, message: string, waitsSoFar = 0): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const retryAfter = Number(headers['retry-after']);
  if (retryAfter >= 0) return retryAfter * 1000;
  // By GitHub's own clock, which tells whole seconds.
  const untilReset = Number(headers['x-ratelimit-reset']) * 1000 - (Date.parse(headers.date ?? '') || Date.now());
  if (headers['x-ratelimit-remaining'] === '0' && !Number.isNaN(untilReset)) return Math.max(untilReset, 0) + 1000;
  return status === 429 || /rate limit|abuse detection/i.test(message) ? MINUTE_MS * 2 ** waitsSoFar : undefined;
}

/** Keeps all requests of one credential within its limits, whichever target they are for. */
export class Pace {
  readonly #context: Context;
  readonly #reads = new Limiter(READS_AT_ONCE);
  readonly #writes = new Limiter(1);
  #notBefore = 0;
  #nextWrite = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  read<T>(send: () => Promise<T>): Promise<T> {
    return this.#reads.run(send);
  }

  write<T>(pauseMs: number, send: () => Promise<T>): Promise<T> {
    return this.#writes.run(async () => {
      // A change that is under way is finished, and at this pace, even when the run is asked to stop.
      while (performance.now() < this.#nextWrite)
        await pause(this.#nextWrite - performance.now(), new AbortController().signal);
      return send().finally(() => (this.#nextWrite = performance.now() + pauseMs));
    });
  }

  holdFor(milliseconds: number): void {
    const { notice, now } = this.#context;
    const until = timeText(new Date(now().getTime() + milliseconds).toISOString());
    if (this.#notBefore <= performance.now()) notice?.(`GitHub's rate limit is reached; waiting until ${until}`);
    this.#notBefore = Math.max(this.#notBefore, performance.now() + milliseconds);
  }

  async whenAllowed(): Promise<void> {
    const { signal } = this.#context;
    while (performance.now() < this.#notBefore) {
      if (signal.aborted) throw new Error("it was interrupted while waiting for GitHub's rate limit");
      await pause(this.#notBefore - performance.now(), signal);
    }
  }
}
