import type { Destination } from '../../engine/survey.ts';
import type { Context } from '../../model/context.ts';
import { messageOf } from '../../model/diagnostic.ts';
import type { Connection, Sighting, Watch, Watching, WatchListener } from '../../model/platform.ts';
import type { Clock } from '../../support/clock.ts';
import { lastingContext } from './lasting-context.ts';

const [SHORTEST_RETRY_MS, LONGEST_RETRY_MS] = [1000, 300_000];
/** A connection reads its credentials when it opens, so after this long a run's newer ones take over. */
const [LIFE_MS, TROUBLED_LIFE_MS] = [3_600_000, 60_000];

interface Tap {
  readonly subject: string;
  readonly sighting: Sighting;
  readonly listener: WatchListener;
  end?: (() => void) | undefined;
}

/** A long-lived connection to a target, which the stacks that reach it alike share. */
export class Line {
  readonly key: string;
  readonly #destination: Destination;
  readonly #watching: Watching;
  readonly #clock: Clock;
  readonly #stop = new AbortController();
  readonly #context: Context;
  readonly #taps = new Set<Tap>();
  #expiresAt: number;
  #opening: Promise<void>;
  #link: Connection | undefined;
  #watch: Watch | undefined;
  #failure: string | undefined;
  #cancelRetry: (() => void) | undefined;

  constructor(key: string, destination: Destination, watching: Watching, run: Context, clock: Clock) {
    this.key = key;
    this.#destination = destination;
    this.#watching = watching;
    this.#clock = clock;
    this.#context = lastingContext(run, this.#stop.signal, clock);
    this.#expiresAt = clock.now() + LIFE_MS;
    this.#opening = this.#open(SHORTEST_RETRY_MS);
  }

  get isIdle(): boolean {
    return this.#taps.size === 0;
  }

  get isExpired(): boolean {
    return this.#clock.now() >= this.#expiresAt;
  }

  /** Gives the function that ends it. */
  add(subject: string, sighting: Sighting, { edited, troubled }: WatchListener): () => void {
    const listener: WatchListener = {
      edited,
      troubled: (reason) => {
        if (reason !== undefined) this.#expiresAt = Math.min(this.#expiresAt, this.#clock.now() + TROUBLED_LIFE_MS);
        troubled(reason && this.#context.secrets.scrub(reason));
      },
    };
    const tap: Tap = { subject, sighting, listener };
    this.#taps.add(tap);
    if (this.#failure !== undefined) listener.troubled(this.#failure);
    tap.end = this.#watch?.add(subject, sighting, listener);
    return () => {
      this.#taps.delete(tap);
      tap.end?.();
    };
  }

  /** Never rejects. */
  async close(): Promise<void> {
    this.#stop.abort();
    this.#cancelRetry?.();
    this.#watch?.close();
    // One that is still opening closes itself.
    await Promise.allSettled([this.#link?.close(), this.#opening]);
  }

  async #open(retryMs: number): Promise<void> {
    let link: Connection | undefined;
    try {
      link = await this.#destination.platform.connect(this.#destination, this.#context);
      const watch = await this.#watching.open(link);
      if (this.#stop.signal.aborted) return watch.close();
      [this.#link, this.#watch] = [link, watch];
      this.#report(undefined);
      for (const tap of this.#taps) tap.end = watch.add(tap.subject, tap.sighting, tap.listener);
    } catch (error) {
      if (this.#stop.signal.aborted) return;
      this.#report(messageOf(error));
      this.#cancelRetry = this.#clock.at(this.#clock.now() + retryMs, () => {
        this.#opening = this.#open(Math.min(2 * retryMs, LONGEST_RETRY_MS));
      });
    } finally {
      if (link !== this.#link) await link?.close().catch(() => {});
    }
  }

  #report(failure: string | undefined): void {
    if (failure === this.#failure) return;
    this.#failure = failure;
    for (const { listener } of this.#taps) listener.troubled(failure);
  }
}
