import { setTimeout as sleep } from 'node:timers/promises';
import { Transient } from '../model/resource-type.ts';

const TRIES = 6;
const FIRST_DELAY_MS = 200;

/** Calls again after a `Transient` failure, with a growing delay, until the run is asked to stop. */
export async function retrying<T>(call: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let tried = 1; ; tried++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof Transient) || tried === TRIES) throw error;
      // The jitter keeps calls that were throttled together from coming back together.
      const delay = error.retryAfterMs ?? FIRST_DELAY_MS * 2 ** (tried - 1) * (0.5 + Math.random());
      await sleep(delay, undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
}
