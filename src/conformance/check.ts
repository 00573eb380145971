/** One demand of a contract. */
export interface Check {
  readonly name: string;
  /** Rejects if the demand is not met. If the fixture cannot try it, resolves to the reason. */
  run(this: void): Promise<string | undefined>;
}

export type Later<T> = T | Promise<T>;

/** Has something done when the check ends, the last first. */
export type Defer = (cleanUp: () => Later<unknown>) => void;

export function check(name: string, work: (defer: Defer) => Later<string | void>): Check {
  return {
    name,
    async run() {
      const cleanUps: (() => Later<unknown>)[] = [];
      try {
        return (await work((cleanUp) => cleanUps.unshift(cleanUp))) ?? undefined;
      } finally {
        for (const cleanUp of cleanUps) await cleanUp();
      }
    },
  };
}
