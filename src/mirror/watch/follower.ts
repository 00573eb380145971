import { messageOf } from '../../model/diagnostic.ts';
import type { PlainMap } from '../../model/value.ts';
import { ApiError, type WatchingApi } from '../../platforms/kubernetes/client/api.ts';
import { collectionPath, pagesOf } from '../../platforms/kubernetes/find.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { pause } from '../../support/time.ts';
import { collectionName } from '../model.ts';
import type { Chosen } from './selection.ts';
import { type LeftOut, type Listed, type Seen, Tracker } from './tracker.ts';
import type { Applier } from './writers.ts';

export interface Trouble {
  readonly reason: string;
  /** Nothing asked for this very type, and the account may not read it. */
  readonly isExpected: boolean;
}

export interface FollowerListener {
  relisted(listed: Listed): void;
  seen(seen: Seen): void;
  leftOut(object: LeftOut): void;
  /** With none, it works again. */
  troubled(what: string, trouble: Trouble | undefined): void;
}

const [SHORTEST_RETRY_MS, LONGEST_RETRY_MS] = [200, 30_000];
/** Gone, and the answer to a version that the server has not reached, as after a restore. */
const STALE_VERSION = [410, 504];

/** Lists one collection and then watches it, for as long as it takes. */
export class Follower {
  readonly chosen: Chosen;
  readonly #api: WatchingApi;
  readonly #listener: FollowerListener;
  readonly #tracker: Tracker;
  readonly #stop = new AbortController();
  /** Where the watch goes on. Undefined while a list is due. */
  #version: string | undefined;

  constructor(api: WatchingApi, chosen: Chosen, applier: Applier | undefined, listener: FollowerListener) {
    this.chosen = chosen;
    this.#api = api;
    this.#listener = listener;
    this.#tracker = new Tracker(chosen, applier);
  }

  /** Undefined unless the whole list was had. */
  async list(): Promise<Listed | undefined> {
    try {
      const listed = await this.#tracker.list(
        pagesOf(this.#api, this.chosen.resource, this.chosen.collection.namespace),
      );
      this.#version = listed.resourceVersion;
      this.#report(undefined);
      return listed;
    } catch (error) {
      this.#report(error);
      return undefined;
    }
  }

  /** Never rejects. */
  async follow(): Promise<void> {
    const { signal } = this.#stop;
    for (let retryMs = this.#version === undefined ? SHORTEST_RETRY_MS : 0; !signal.aborted; ) {
      if (retryMs > 0) await pause(retryMs, signal);
      const listed = this.#version === undefined && !signal.aborted ? await this.list() : undefined;
      if (signal.aborted) return;
      if (listed) this.#listener.relisted(listed);
      const [start, from] = [performance.now(), this.#version];
      if (from !== undefined) await this.#watch(from).catch((error: unknown) => this.#failed(error));
      const hasWorked = performance.now() - start > LONGEST_RETRY_MS || (this.#version ?? from) !== from;
      retryMs = hasWorked ? 0 : Math.min(Math.max(2 * retryMs, SHORTEST_RETRY_MS), LONGEST_RETRY_MS);
    }
  }

  stop(): void {
    this.#report(undefined);
    this.#stop.abort();
  }

  async #watch(resourceVersion: string): Promise<void> {
    const { resource, collection } = this.chosen;
    const request = {
      path: collectionPath(resource, collection.namespace),
      query: { resourceVersion, allowWatchBookmarks: 'true' },
    };
    for await (const event of this.#api.watch(request, this.#stop.signal)) {
      if (this.#stop.signal.aborted) return;
      if (event.type === 'OPENED') this.#report(undefined);
      else this.#take(event);
    }
  }

  #take(event: PlainMap): void {
    const object = mapAt(event, 'object');
    this.#version = textAt(object, 'metadata', 'resourceVersion') ?? this.#version;
    if (event.type === 'BOOKMARK') return;
    const { seen, leftOut } = this.#tracker.see(object, event.type === 'DELETED');
    if (leftOut) this.#listener.leftOut(leftOut);
    if (seen) this.#listener.seen(seen);
  }

  #failed(error: unknown): void {
    if (error instanceof ApiError && STALE_VERSION.includes(error.status)) this.#version = undefined;
    else this.#report(error);
  }

  #report(error: unknown): void {
    if (this.#stop.signal.aborted) return;
    const isExpected = !this.chosen.isNamed && error instanceof ApiError && error.status === 403;
    const reason = isExpected ? 'the account may not read it' : messageOf(error);
    this.#listener.troubled(
      collectionName(this.chosen.collection),
      error === undefined ? undefined : { reason, isExpected },
    );
  }
}
