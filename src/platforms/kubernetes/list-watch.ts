import type { PlainMap } from '../../model/value.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { pause } from '../../support/time.ts';
import { ApiError, type ApiRequest, type ApiResource, type WatchingApi } from './client/api.ts';
import { collectionPath, type Page, pagesOf } from './find.ts';

export interface Scope {
  readonly resource: ApiResource;
  /** Undefined for all namespaces, and for a kind that has none. */
  readonly namespace: string | undefined;
  /** Such as a `labelSelector`. */
  readonly query?: ApiRequest['query'];
  /** Asks for each object's `metadata` alone. */
  readonly isMetadataOnly?: boolean;
}

export interface ListWatchListener<Listed> {
  /** Reads all the pages. If they throw, that list must leave no trace. */
  gather(pages: AsyncIterable<Page>): Promise<Listed>;
  /** What `follow` has listed: at the start unless `list` has, and whenever events were lost. */
  relisted(listed: Listed): void;
  seen(object: PlainMap, isDeleted: boolean): void;
  /** With no error, it works. It may give the least wait before the next try, in milliseconds. */
  troubled(error: unknown): number | void;
}

const [SHORTEST_RETRY_MS, LONGEST_RETRY_MS] = [200, 30_000];
/** Gone, and the answer to a version that the server has not reached, as after a restore. */
const STALE_VERSION = [410, 504];

/** A server that cannot cut objects down sends them whole. */
export const metadataAs = (kind: string): string => `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;

/** Lists one collection and then watches it, for as long as it takes. */
export class ListWatch<Listed> {
  readonly #api: WatchingApi;
  readonly #scope: Scope;
  readonly #listener: ListWatchListener<Listed>;
  readonly #stop = new AbortController();
  #watching = new AbortController();
  /** Where the watch goes on. Undefined while a list is due. */
  #version: string | undefined;
  /** The least wait after the last attempt. */
  #restMs = 0;

  constructor(api: WatchingApi, scope: Scope, listener: ListWatchListener<Listed>) {
    this.#api = api;
    this.#scope = scope;
    this.#listener = listener;
  }

  /** Undefined unless the whole list was had. */
  async list(): Promise<Listed | undefined> {
    const { resource, namespace, query = {}, isMetadataOnly } = this.#scope;
    const accept = isMetadataOnly && { accept: metadataAs('PartialObjectMetadataList') };
    let version: string | undefined;
    async function* noting(pages: AsyncIterable<Page>): AsyncGenerator<Page> {
      for await (const page of pages) {
        version = page.resourceVersion;
        yield page;
      }
    }
    try {
      const listed = await this.#listener.gather(noting(pagesOf(this.#api, resource, namespace, { query, ...accept })));
      this.#version = version;
      this.#report(undefined);
      return listed;
    } catch (error) {
      this.#report(error);
      return undefined;
    }
  }

  /** Resolves once it is stopped. */
  async follow(): Promise<void> {
    const { signal } = this.#stop;
    for (let retryMs = this.#restMs; !signal.aborted; ) {
      if (retryMs > 0) await pause(Math.max(retryMs, this.#restMs), signal);
      const listed = this.#version === undefined && !signal.aborted ? await this.list() : undefined;
      if (signal.aborted) return;
      if (listed !== undefined) this.#listener.relisted(listed);
      const [start, from] = [performance.now(), this.#version];
      if (from !== undefined) await this.#watch(from).catch((error: unknown) => this.#failed(error));
      const isCut = from !== undefined && this.#watching.signal.aborted;
      const hasWorked = isCut || performance.now() - start > LONGEST_RETRY_MS || (this.#version ?? from) !== from;
      retryMs = hasWorked ? 0 : Math.min(Math.max(2 * retryMs, SHORTEST_RETRY_MS), LONGEST_RETRY_MS);
    }
  }

  /** Ends the watch, and lists again. */
  relist(): void {
    this.#version = undefined;
    this.#watching.abort();
  }

  /** The listener hears no more. */
  stop(): void {
    this.#stop.abort();
    this.#watching.abort();
  }

  async #watch(resourceVersion: string): Promise<void> {
    const { resource, namespace, query, isMetadataOnly } = this.#scope;
    const request = {
      path: collectionPath(resource, namespace),
      query: { ...query, resourceVersion, allowWatchBookmarks: 'true' },
      ...(isMetadataOnly && { accept: metadataAs('PartialObjectMetadata') }),
    };
    const { signal } = (this.#watching = new AbortController());
    for await (const event of this.#api.watch(request, signal)) {
      if (signal.aborted) return;
      if (event.type === 'OPENED') this.#report(undefined);
      else this.#take(event);
    }
  }

  #take(event: PlainMap): void {
    const object = mapAt(event, 'object');
    this.#version = textAt(object, 'metadata', 'resourceVersion') ?? this.#version;
    if (event.type !== 'BOOKMARK') this.#listener.seen(object, event.type === 'DELETED');
  }

  #failed(error: unknown): void {
    if (error instanceof ApiError && STALE_VERSION.includes(error.status)) this.#version = undefined;
    else if (!this.#watching.signal.aborted) this.#report(error);
  }

  #report(error: unknown): void {
    if (this.#stop.signal.aborted) return;
    this.#restMs = this.#listener.troubled(error) || (error === undefined ? 0 : SHORTEST_RETRY_MS);
  }
}
