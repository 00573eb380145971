export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Calls back once, at that time or as soon as may be. Gives the function that calls it off. */
  at(time: number, callback: () => void): () => void;
}

/** Node fires a timer of more than 24.8 days at once, and its timers stand still while the machine sleeps. */
const LONGEST_STEP_MS = 60_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  at(time, callback) {
    const wait = (): NodeJS.Timeout =>
      setTimeout(
        () => {
          if (Date.now() >= time) callback();
          else timer = wait();
        },
        Math.max(0, Math.min(time - Date.now(), LONGEST_STEP_MS)),
      );
    let timer = wait();
    return () => clearTimeout(timer);
  },
};
