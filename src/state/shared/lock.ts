import { randomUUID } from 'node:crypto';
import { problem, UserError } from '../../model/diagnostic.ts';
import { LockTaken } from '../../model/store.ts';
import { type Clock, systemClock } from '../../support/clock.ts';
import { Limiter } from '../../support/limiter.ts';
import { type Claim, encodeHead, type FoundHead, type Head, readHead } from './format.ts';
import { Hiccup, patiently, type Shelf } from './shelf.ts';

export interface Timing {
  /** Only spans of its time count, so it need not agree with any other. */
  readonly clock?: Clock | undefined;
  /** How long a lock lasts that is not renewed. */
  readonly lockMs?: number | undefined;
}

const DEFAULT_LOCK_MS = 30_000;

/** As shares of the lock's length. A holder that cannot renew gives up before anybody may take over. */
const RENEWS_AFTER = 1 / 3;
const RENEWS_AGAIN_AFTER = 1 / 30;
const GIVES_UP_AFTER = 1 / 2;
const IS_FRESH_FOR = 1 / 2;

/** By location, since when this process has seen another's lock go unrenewed. */
const sightings = new WeakMap<Clock, Map<string, { readonly stamp: string; readonly at: number }>>();

/** The right to replace the head. Each write renews it. */
export class Lock {
  readonly #shelf: Shelf;
  readonly #clock: Clock;
  readonly #claim: Claim;
  readonly #turns = new Limiter(1);
  readonly #lost = new AbortController();
  #head: Head;
  #version: string;
  /** When the last write that landed was sent. */
  #renewedAt = 0;
  #timers: (() => void)[] = [];
  #isReleased = false;

  private constructor(shelf: Shelf, clock: Clock, claim: Claim, { head, version }: Omit<FoundHead, 'ageMs'>) {
    this.#shelf = shelf;
    this.#clock = clock;
    this.#claim = claim;
    this.#head = head;
    this.#version = version;
  }

  static async take(shelf: Shelf, holder: string, timing: Timing): Promise<Lock> {
    const { clock = systemClock, lockMs = DEFAULT_LOCK_MS } = timing;
    const askedAt = clock.now();
    const claim = { token: randomUUID(), holder, since: new Date(askedAt).toISOString(), lengthMs: lockMs };
    const taken = await patiently(async () => {
      const found = await readHead(shelf);
      if (found?.head.lock?.token === claim.token) return found;
      if (found) refuseIfHeld(shelf, found, clock);
      const { pieces = [], tail = '', fence = 0, lock, isUntidy } = found?.head ?? {};
      const head: Head = {
        stamp: randomUUID(),
        // The count keeps fences rising if clocks differ, and the clock if the state is removed and made again.
        fence: Math.max(fence + 1, Math.floor(askedAt)),
        lock: claim,
        isUntidy: isUntidy || lock !== undefined,
        pieces,
        tail,
      };
      const version = await shelf.swapHead(encodeHead(head), found?.version);
      if (version === undefined) throw new Hiccup(shelf.location, 'others keep taking its lock first');
      return { head, version };
    });
    sightings.get(clock)?.delete(shelf.location);
    const lock = new Lock(shelf, clock, claim, taken);
    lock.#noteRenewal(askedAt);
    return lock;
  }

  get head(): Head {
    return this.#head;
  }

  /** Its reason says why. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** After a failure nobody knows what the head holds, so the lock is given up. */
  commit(change: Partial<Head>): Promise<void> {
    return this.#turns.run(() => this.#swap(change).catch((error: unknown) => Promise.reject(this.giveUp(error))));
  }

  /** An answer may be old by the time that it is read, as after a pause. Then the server is asked again. */
  async keepFresh(): Promise<void> {
    for (let renewals = 0; ; renewals++) {
      const elapsed = this.#clock.now() - this.#renewedAt;
      if (elapsed >= 0 && elapsed < this.#claim.lengthMs * IS_FRESH_FOR) return;
      if (renewals === 2) throw this.giveUp(this.#loss('it could not be renewed in time'));
      await this.commit({});
    }
  }

  /** False from the time at which a holder that cannot renew gives up. */
  get isSure(): boolean {
    const elapsed = this.#clock.now() - this.#renewedAt;
    return !this.lost.aborted && elapsed >= 0 && elapsed < this.#claim.lengthMs * (RENEWS_AFTER + GIVES_UP_AFTER);
  }

  /** Gives the first reason that there was. */
  giveUp(reason: unknown): unknown {
    this.#stopTimers();
    this.#lost.abort(reason);
    return this.lost.reason;
  }

  /** It does not fail: a lock that cannot be handed back runs out. */
  async release(isUntidy: boolean): Promise<void> {
    this.#isReleased = true;
    this.#stopTimers();
    const handBack = async (): Promise<void> => {
      if (!this.lost.aborted) return this.#swap({ lock: undefined, isUntidy });
      const found = await readHead(this.#shelf);
      if (found?.head.lock?.token !== this.#claim.token) return;
      const head = { ...found.head, stamp: randomUUID(), lock: undefined, isUntidy: true };
      await this.#shelf.swapHead(encodeHead(head), found.version);
    };
    await this.#turns.run(handBack).catch(() => {});
  }

  async #swap(change: Partial<Head>): Promise<void> {
    const head = { ...this.#head, ...change, stamp: randomUUID() };
    const sentAt = this.#clock.now();
    this.#version = await patiently(async () => {
      this.lost.throwIfAborted();
      const version = await this.#shelf.swapHead(encodeHead(head), this.#version);
      if (version !== undefined) return version;
      const found = await readHead(this.#shelf);
      if (found?.head.stamp === head.stamp) return found.version;
      if (found?.head.lock?.token !== this.#claim.token) {
        const successor = found?.head.lock?.holder ?? 'another run';
        const loss = this.#loss(found ? `it ran out, and ${successor} took it` : 'the state has been removed');
        throw this.#isReleased ? loss : this.giveUp(loss);
      }
      // A renewal of its own has landed unanswered, or the server met two requests at once.
      this.#version = found.version;
      throw new Hiccup(this.#shelf.location, 'the server keeps reporting a conflict');
    });
    this.#head = head;
    this.#noteRenewal(sentAt);
  }

  #noteRenewal(sentAt: number): void {
    this.#renewedAt = sentAt;
    this.#stopTimers();
    this.#after(sentAt, RENEWS_AFTER, () => {
      this.#after(this.#clock.now(), GIVES_UP_AFTER, () => this.giveUp(this.#loss('it could not be renewed in time')));
      this.#renew();
    });
  }

  #renew(): void {
    this.#turns
      .run(() => this.#swap({}))
      .catch(() => this.#after(this.#clock.now(), RENEWS_AGAIN_AFTER, () => this.#renew()));
  }

  #after(start: number, share: number, callback: () => void): void {
    if (this.#isReleased || this.lost.aborted) return;
    this.#timers.push(this.#clock.at(start + this.#claim.lengthMs * share, callback));
  }

  #stopTimers(): void {
    for (const cancel of this.#timers) cancel();
    this.#timers = [];
  }

  #loss(why: string): UserError {
    const hint = 'Nothing more was started. The next run settles what was under way.';
    return new UserError([problem(`the lock on the state in ${this.#shelf.location} is lost: ${why}`, hint)]);
  }
}

/** No two clocks are compared: the server's tells the head's age, or this one how long it has been seen unchanged. */
function refuseIfHeld({ location }: Shelf, { head: { lock, stamp }, ageMs }: FoundHead, clock: Clock): void {
  if (lock === undefined) return;
  const seen = sightings.get(clock) ?? new Map<string, { stamp: string; at: number }>();
  const earlier = seen.get(location);
  const at = earlier?.stamp === stamp ? earlier.at : clock.now();
  sightings.set(clock, seen.set(location, { stamp, at }));
  const leftMs = lock.lengthMs - Math.max(ageMs, clock.now() - at);
  if (leftMs <= 0) return;
  throw new LockTaken(
    `the state in ${location} is locked by ${lock.holder} (since ${lock.since})`,
    `Wait for that run to finish. If it was killed, its lock runs out in ${Math.ceil(leftMs / 1000)} s, so there is nothing to remove.`,
  );
}
