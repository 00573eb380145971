import { UNKNOWN, type Unknown } from '../../model/value.ts';

/**
 * Lets code that cannot wait ask what takes time. A question with no answer yet is noted, and gives `UNKNOWN`;
 * `settle` gets the answers and has the work done again.
 */
export class Answers {
  readonly #known = new Map<string, { value: unknown } | { error: unknown }>();
  #open = new Map<string, () => Promise<unknown>>();

  ask<T>(key: string, fetch: () => Promise<T>): T | Unknown {
    const answer = this.#known.get(key);
    if (answer === undefined) this.#open.set(key, fetch);
    else if ('error' in answer) throw answer.error;
    return answer ? (answer.value as T) : UNKNOWN;
  }

  async settle<T>(work: () => T): Promise<T> {
    for (;;) {
      const result = work();
      const open = [...this.#open];
      if (open.length === 0) return result;
      this.#open = new Map();
      await Promise.all(
        open.map(async ([key, fetch]) =>
          this.#known.set(
            key,
            await fetch().then(
              (value) => ({ value }),
              (error: unknown) => ({ error }),
            ),
          ),
        ),
      );
    }
  }
}
