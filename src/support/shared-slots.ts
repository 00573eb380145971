import { cached } from './collections.ts';
import { Limiter } from './limiter.ts';

interface Tenancy {
  jobs: number;
  /** Resolves, once it has a slot, to what gives the slot back. */
  readonly admitted: Promise<() => void>;
}

/** Lets a fixed number of keys have jobs running at a time. All jobs of one key share its slot. */
export class SharedSlots {
  readonly #slots: Limiter;
  readonly #onIdle: (key: string) => Promise<void>;
  readonly #tenancies = new Map<string, Tenancy>();

  /** `onIdle` is awaited before a key's slot goes to another. */
  constructor(slots: number, onIdle: (key: string) => Promise<void>) {
    this.#slots = new Limiter(slots);
    this.#onIdle = onIdle;
  }

  /** Not an async function, as each job that waits would then hold a frame. */
  run<T>(key: string, job: () => Promise<T>): Promise<T> {
    const tenancy = cached(this.#tenancies, key, () => ({ jobs: 0, admitted: this.#admit() }));
    tenancy.jobs++;
    return tenancy.admitted.then((leave) =>
      job().finally(() => {
        // A job's end often starts the key's next one, which should not have to queue again.
        if (--tenancy.jobs === 0) setImmediate(() => this.#endIfIdle(key, tenancy, leave));
      }),
    );
  }

  #admit(): Tenancy['admitted'] {
    return new Promise((admit) => void this.#slots.run(() => new Promise<void>((leave) => admit(leave))));
  }

  #endIfIdle(key: string, tenancy: Tenancy, leave: () => void): void {
    if (tenancy.jobs > 0 || this.#tenancies.get(key) !== tenancy) return;
    this.#tenancies.delete(key);
    this.#onIdle(key).then(leave, leave);
  }
}
