/** Gathers changes into commits: one author and one contributor at a time, until it is quiet or a request says so. */
import { type Attribution, isSameActor } from '../identity.ts';
import type { BranchSettings, CommitRequest, Contributor, Offer, RequestOutcome } from './model.ts';

/** Somebody who never pauses gets a commit all the same. */
const LONGEST_WINDOW_MS = 60_000;

export interface Waiting {
  readonly contributor: Contributor<unknown>;
  readonly request: CommitRequest;
  readonly dueAt: number;
  answer(outcome: RequestOutcome): void;
}

/** A window that has closed, or with no changes a request that found none. */
export interface Closed {
  readonly contributor: Contributor<unknown>;
  readonly author: Attribution;
  readonly changes: readonly unknown[];
  readonly waiting: Waiting | undefined;
}

interface Open {
  readonly contributor: Contributor<unknown>;
  readonly author: Attribution;
  readonly changes: Map<string, { readonly change: unknown; readonly bytes: number }>;
  readonly firstAt: number;
  lastAt: number;
  waiting?: Waiting | undefined;
}

/** It goes by when each thing was queued, so that a backlog makes the same commits as there would have been. */
export class Windows {
  readonly #settings: BranchSettings;
  #open: Open | undefined;
  /** The requests that have no window yet. */
  #unattached: Waiting[] = [];
  bytes = 0;

  constructor(settings: BranchSettings) {
    this.#settings = settings;
  }

  /** When something next closes by itself. */
  get dueAt(): number {
    return this.#unattached.reduce((first, { dueAt }) => Math.min(first, dueAt), this.#closesAt);
  }

  get #closesAt(): number {
    if (this.#open === undefined) return Infinity;
    const { firstAt, lastAt, waiting } = this.#open;
    const { windowMs } = this.#settings;
    return waiting?.dueAt ?? Math.min(lastAt + windowMs, firstAt + Math.max(LONGEST_WINDOW_MS, windowMs));
  }

  /** What has closed by this time. */
  advance(time: number): Closed[] {
    const due = this.#unattached.filter(({ dueAt }) => dueAt <= time);
    this.#unattached = this.#unattached.filter(({ dueAt }) => dueAt > time);
    return [
      ...(this.#closesAt <= time ? this.close() : []),
      ...due.map((waiting) => ({
        contributor: waiting.contributor,
        author: waiting.request.submitter ?? waiting.request.author,
        changes: [],
        waiting,
      })),
    ];
  }

  add(contributor: Contributor<unknown>, { key, author, bytes, change }: Offer<unknown>, at: number): Closed[] {
    const last = this.#open;
    const fits =
      last?.contributor === contributor && last.author.outcome === author.outcome && isSameActor(last.author, author);
    const closed = fits ? [] : this.close();
    const open: Open = (this.#open ??= { contributor, author, changes: new Map(), firstAt: at, lastAt: at });
    const earlier = open.changes.get(key);
    const merged = {
      change: earlier ? contributor.merge(earlier.change, change) : change,
      bytes: Math.max(bytes, earlier?.bytes ?? 0),
    };
    open.changes.set(key, merged);
    open.lastAt = at;
    this.bytes += merged.bytes - (earlier?.bytes ?? 0);
    this.#attach();
    // The other half is for what is queued behind it.
    return this.bytes < this.#settings.budgetBytes / 2 ? closed : [...closed, ...this.close()];
  }

  request(waiting: Waiting): void {
    this.#unattached.push(waiting);
    this.#attach();
  }

  /** False if it has been acted on. */
  withdraw(waiting: Waiting): boolean {
    const isWaiting = this.#unattached.includes(waiting) || this.#open?.waiting === waiting;
    this.#unattached = this.#unattached.filter((other) => other !== waiting);
    if (this.#open?.waiting === waiting) this.#open.waiting = undefined;
    this.#attach();
    return isWaiting;
  }

  /** Given a contributor, only a window of theirs. */
  close(only?: Contributor<unknown>): Closed[] {
    if (this.#open === undefined || (only ?? this.#open.contributor) !== this.#open.contributor) return [];
    const { contributor, author, changes, waiting } = this.#open;
    [this.#open, this.bytes] = [undefined, 0];
    return [{ contributor, author, changes: Array.from(changes.values(), ({ change }) => change), waiting }];
  }

  #attach(): void {
    const open = this.#open;
    if (open === undefined || open.waiting !== undefined) return;
    const index = this.#unattached.findIndex(
      ({ contributor, request }) => contributor === open.contributor && isSameActor(request.author, open.author),
    );
    if (index >= 0) [open.waiting] = this.#unattached.splice(index, 1);
  }
}
