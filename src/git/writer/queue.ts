import type { Contributor, Offer, Refreshed, Resync, Resynced } from './model.ts';
import type { Tree } from './tree.ts';
import type { Waiting } from './windows.ts';

export type Job =
  | { readonly kind: 'offer'; readonly contributor: Contributor<unknown>; readonly offer: Offer<unknown> }
  | ResyncJob
  | { readonly kind: 'request' | 'withdrawal'; readonly waiting: Waiting }
  | {
      readonly kind: 'refresh';
      /** Whose changes are pushed first. */
      readonly settles?: Contributor<unknown> | undefined;
      readonly look: ((tree: Tree) => Promise<void>) | undefined;
      readonly resolve: (refreshed: Refreshed) => void;
      readonly reject: (error: unknown) => void;
    };

export interface ResyncJob {
  readonly kind: 'resync';
  readonly contributor: Contributor<unknown>;
  readonly resync: Resync;
  readonly answer: (outcome: Resynced) => void;
}

export interface Queued {
  readonly job: Job;
  /** By `performance.now`. */
  readonly at: number;
}

function bytesOf(job: Job): number {
  if (job.kind === 'offer') return job.offer.bytes;
  return job.kind === 'request' ? job.waiting.request.message.length : 0;
}

/** A branch's jobs in their order. Each is charged from when it comes until it has been handled. */
export class Queue {
  readonly #items: Queued[] = [];
  /** Snapshots may be larger than any budget, so they are counted apart. */
  snapshotBytes = 0;
  bytes = 0;

  get first(): Queued | undefined {
    return this.#items[0];
  }

  get length(): number {
    return this.#items.length;
  }

  add(job: Job): void {
    this.#charge(job, 1);
    const index = job.kind === 'resync' ? this.#placeOfEarlier(job) : -1;
    const earlier = this.#items[index];
    if (earlier?.job.kind !== 'resync') return void this.#items.push({ job, at: performance.now() });
    this.#items[index] = { job, at: earlier.at };
    this.#charge(earlier.job, -1);
    earlier.job.answer({ result: 'superseded' });
  }

  /** Takes the first job out, and has it handled. */
  async handle(handler: (queued: Queued) => Promise<void>): Promise<void> {
    const queued = this.#items.shift();
    if (queued) await handler(queued).finally(() => this.#charge(queued.job, -1));
  }

  #charge(job: Job, sign: number): void {
    this.bytes += sign * bytesOf(job);
    if (job.kind === 'resync') this.snapshotBytes += sign * job.resync.bytes;
  }

  /** A newer snapshot must not get ahead of a change that is older than it. */
  #placeOfEarlier({ contributor, resync: { scopes } }: ResyncJob): number {
    const covered = new Set(scopes);
    const isCovered = (scope: string): boolean => covered.has(scope);
    const index = this.#items.findLastIndex(({ job }) => {
      if (job.kind === 'offer') return job.contributor === contributor && isCovered(job.offer.scope);
      return job.kind === 'resync' && job.contributor === contributor && job.resync.scopes.some(isCovered);
    });
    const last = this.#items[index]?.job;
    return last?.kind === 'resync' && last.resync.scopes.every(isCovered) && last.resync.scopes.length === covered.size
      ? index
      : -1;
  }
}
