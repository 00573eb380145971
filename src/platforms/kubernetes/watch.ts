import { messageOf } from '../../model/diagnostic.ts';
import type { Sighting, Watch, WatchListener } from '../../model/platform.ts';
import type { PlainMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { pause } from '../../support/time.ts';
import { ApiError, type ApiResource } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { isEdit, mayHoldEdit, type Trace, traceOf } from './edits.ts';
import { nameIn, type Page } from './find.ts';
import { ListWatch } from './list-watch.ts';
import { groupKind, type ObjectName, parseIdentity } from './names.ts';

/** Rights are seldom granted, and each refusal is a line in the cluster's audit log. */
const REFUSED_RETRY_MS = 300_000;
const REFUSALS = [403, 405];
const [SHORTEST_LOOKUP_MS, LONGEST_LOOKUP_MS] = [500, 60_000];

/** Holds one watch for each kind and namespace in which somebody follows an object. */
export class ClusterWatch implements Watch {
  readonly #cluster: Cluster;
  readonly #collections = new Map<string, Collection>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  add(subject: string, sighting: Sighting, listener: WatchListener): () => void {
    const named = parseIdentity(subject);
    const key = `${groupKind(named)}/${named.namespace ?? ''}`;
    const collection = cached(this.#collections, key, () => new Collection(this.#cluster, named));
    collection.add(named.name, sighting, listener);
    return () => {
      collection.remove(named.name, listener);
      if (!collection.isIdle) return;
      collection.stop();
      this.#collections.delete(key);
    };
  }

  close(): void {
    for (const collection of this.#collections.values()) collection.stop();
    this.#collections.clear();
  }
}

interface Known {
  readonly trace: Trace;
  /** The last version that may have been an edit. Undefined if a stack made the object, and none followed. */
  readonly editedAt: string | undefined;
}

class Collection {
  readonly #cluster: Cluster;
  readonly #named: Omit<ObjectName, 'name'>;
  readonly #stop = new AbortController();
  /** By name. The first list is held against the sightings. */
  readonly #listeners = new Map<string, Map<WatchListener, Sighting>>();
  /** Of all its objects, so that one which is added later needs no request. */
  #known: Map<string, Known> | undefined;
  #loop: ListWatch<Map<string, Trace>> | undefined;
  #trouble: string | undefined;

  constructor(cluster: Cluster, named: ObjectName) {
    this.#cluster = cluster;
    this.#named = named;
    void this.#follow();
  }

  get isIdle(): boolean {
    return this.#listeners.size === 0;
  }

  add(name: string, sighting: Sighting, listener: WatchListener): void {
    cached(this.#listeners, name, () => new Map<WatchListener, Sighting>()).set(listener, sighting);
    if (this.#trouble !== undefined) listener.troubled(this.#trouble);
    if (this.#known && isMissed(sighting, this.#known.get(name))) listener.edited();
  }

  remove(name: string, listener: WatchListener): void {
    const listeners = this.#listeners.get(name);
    listeners?.delete(listener);
    if (listeners?.size === 0) this.#listeners.delete(name);
  }

  stop(): void {
    this.#stop.abort();
    this.#loop?.stop();
  }

  /** A kind may come after the watch has started, and may go or move to another version while it runs. */
  async #follow(): Promise<void> {
    const { signal } = this.#stop;
    const { discovery } = this.#cluster.api;
    const { group, kind } = this.#named;
    for (let waitMs = SHORTEST_LOOKUP_MS; !signal.aborted; waitMs = Math.min(2 * waitMs, LONGEST_LOOKUP_MS)) {
      try {
        const [resource] = await discovery.versionsOf(group, kind);
        this.#report(undefined);
        if (resource?.verbs.includes('watch') && !signal.aborted) await this.#followAs(resource);
      } catch (error) {
        this.#report(error);
      }
      if (!signal.aborted) discovery.forget(group);
      await pause(waitMs, signal);
    }
  }

  #followAs(resource: ApiResource): Promise<void> {
    this.#loop = new ListWatch(
      this.#cluster.api,
      { resource, namespace: this.#named.namespace, isMetadataOnly: true },
      {
        gather: (pages) => this.#gather(pages),
        relisted: (traces) => this.#relisted(traces),
        seen: (object, isDeleted) => this.#seen(object, isDeleted),
        troubled: (error) => {
          const status = error instanceof ApiError ? error.status : 0;
          if (status === 404) this.#loop?.stop();
          this.#report(status === 404 || REFUSALS.includes(status) ? undefined : error);
          return REFUSALS.includes(status) ? REFUSED_RETRY_MS : 0;
        },
      },
    );
    return this.#loop.follow();
  }

  async #gather(pages: AsyncIterable<Page>): Promise<Map<string, Trace>> {
    const traces = new Map<string, Trace>();
    for await (const { objects } of pages)
      for (const object of objects) traces.set(nameIn(object).name, traceOf(object, this.#cluster.controllers));
    return traces;
  }

  #relisted(traces: ReadonlyMap<string, Trace>): void {
    const [before, known] = [this.#known, new Map<string, Known>()];
    for (const [name, trace] of traces) {
      const was = before?.get(name);
      known.set(name, { trace, editedAt: was && !mayHoldEdit(was.trace, trace) ? was.editedAt : trace.version });
    }
    this.#known = known;
    for (const [name, listeners] of this.#listeners) {
      const [was, now] = [before?.get(name), known.get(name)];
      const hasMoved = was && now ? was.editedAt !== now.editedAt : was !== now;
      for (const [listener, sighting] of listeners) if (before ? hasMoved : isMissed(sighting, now)) listener.edited();
    }
  }

  #seen(object: PlainMap, isDeleted: boolean): void {
    const { name } = nameIn(object);
    const [was, trace] = [this.#known?.get(name), traceOf(object, this.#cluster.controllers)];
    const isEdited = isDeleted || isEdit(was?.trace, trace);
    if (isDeleted) this.#known?.delete(name);
    else this.#known?.set(name, { trace, editedAt: isEdited ? trace.version : was?.editedAt });
    if (isEdited) for (const listener of this.#listeners.get(name)?.keys() ?? []) listener.edited();
  }

  #report(error: unknown): void {
    if (this.#stop.signal.aborted || (error === undefined) === (this.#trouble === undefined)) return;
    this.#trouble = error === undefined ? undefined : messageOf(error);
    for (const listeners of this.#listeners.values())
      for (const listener of listeners.keys()) listener.troubled(this.#trouble);
  }
}

/** Whether an edit has come after the read. The versions of one kind are rising numbers, except on some aggregated servers. */
function isMissed({ isPresent, isWritten, version = '' }: Sighting, known: Known | undefined): boolean {
  if (known === undefined) return isPresent || isWritten;
  const { editedAt } = known;
  if (editedAt === undefined || editedAt === version) return false;
  return !/^\d+ \d+$/.test(`${editedAt} ${version}`) || BigInt(editedAt) > BigInt(version);
}
