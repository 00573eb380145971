/** All custom resources as last seen, how they are related, and which shard each belongs to. */
import { fail, messageOf } from '../../model/diagnostic.ts';
import { ApiError, type WatchingApi } from '../../platforms/kubernetes/client/api.ts';
import { ListWatch } from '../../platforms/kubernetes/list-watch.ts';
import { cached } from '../../support/collections.ts';
import type { Host, Kind } from './kind.ts';
import { collectionOf, GROUP, keyOf, type Reference, type Resource, resourceOf } from './resource.ts';
import { shardOf } from './shards.ts';

export interface CacheListener {
  /** It, or one that it is related to, has changed or gone. */
  touched(key: string): void;
  /** A shard has gained or lost a resource. */
  reweighed(): void;
}

export class Cache {
  readonly #kinds: ReadonlyMap<string, Kind>;
  readonly #listener: CacheListener;
  /** By key, as are the next two. */
  readonly #resources = new Map<string, Resource>();
  readonly #dependants = new Map<string, Set<string>>();
  readonly #shards = new Map<string, number>();
  /** For each shard, the shard key of each resource in it. */
  readonly #members = new Map<number, Map<string, string>>();
  readonly #byKind = new Map<string, Map<string, Resource>>();
  readonly #watches: ListWatch<Resource[]>[] = [];

  constructor(kinds: readonly Kind[], listener: CacheListener) {
    this.#kinds = new Map(kinds.map((kind) => [kind.kind, kind]));
    this.#listener = listener;
  }

  /** Resolves once everything is listed. With no namespaces, it follows all. */
  async follow(api: WatchingApi, namespaces: readonly string[], log: Host['log']): Promise<void> {
    const scopes = namespaces.length === 0 ? [undefined] : [...new Set(namespaces)];
    const kinds = [...this.#kinds.values()];
    await Promise.all(kinds.flatMap((kind) => scopes.map((namespace) => this.#list(api, kind, namespace, log))));
    for (const watch of this.#watches) void watch.follow();
  }

  stop(): void {
    for (const watch of this.#watches) watch.stop();
  }

  get(key: string): Resource | undefined {
    return this.#resources.get(key);
  }

  all(kind: string): Resource[] {
    return [...(this.#byKind.get(kind)?.values() ?? [])];
  }

  dependants(key: string): Resource[] {
    return [...(this.#dependants.get(key) ?? [])].flatMap((other) => this.get(other) ?? []);
  }

  /** Those whose home it is. */
  residents(key: string): Resource[] {
    return this.dependants(key).filter((other) => {
      const home = this.#kinds.get(other.kind)?.home?.(other);
      return home !== undefined && keyOf(home) === key;
    });
  }

  shard(key: string): number | undefined {
    return this.#shards.get(key);
  }

  keysIn(shard: number): Iterable<string> {
    return this.#members.get(shard)?.keys() ?? [];
  }

  /** Resources that have to stay together count as one. */
  weights(): Map<number, number> {
    return new Map(Array.from(this.#members, ([shard, members]) => [shard, new Set(members.values()).size]));
  }

  /** Takes the answer to a read or a write, which may be ahead of the watch or behind it. */
  update(resource: Resource): void {
    if (this.get(keyOf(resource))) this.#put(resource);
  }

  /** It takes away no later resource of the same name. */
  remove({ uid, ...reference }: Resource): void {
    if (this.get(keyOf(reference))?.uid === uid) this.#replace(reference, undefined);
  }

  async #list(api: WatchingApi, kind: Kind, namespace: string | undefined, log: Host['log']): Promise<void> {
    const what = `${kind.plural}.${GROUP}${namespace === undefined ? '' : ` in ${namespace}`}`;
    let [trouble, isFollowing]: [unknown, boolean] = [undefined, false];
    const relisted = (listed: readonly Resource[]): void => {
      const uids = new Set(listed.map(({ uid }) => uid));
      for (const known of this.all(kind.kind)) {
        if ((namespace ?? known.namespace) === known.namespace && !uids.has(known.uid)) this.remove(known);
      }
      // After a restore of the cluster, versions may have gone back.
      for (const resource of listed) this.#replace(resource, resource);
    };
    const watch = new ListWatch<Resource[]>(
      api,
      { resource: collectionOf(kind), namespace },
      {
        async gather(pages) {
          const listed: Resource[] = [];
          for await (const { objects } of pages) listed.push(...objects.map((one) => resourceOf(kind.kind, one)));
          return listed;
        },
        relisted,
        seen: (object, isDeleted) => {
          if (isDeleted) this.remove(resourceOf(kind.kind, object));
          else this.#put(resourceOf(kind.kind, object));
        },
        troubled(error) {
          if (isFollowing && error !== undefined && trouble === undefined)
            log('warning', `cannot follow ${what}: ${messageOf(error)}`);
          trouble = error;
        },
      },
    );
    this.#watches.push(watch);
    const listed = await watch.list();
    if (listed === undefined) {
      const isRefused = trouble instanceof ApiError && trouble.status < 500;
      const hint = isRefused ? 'Install the definitions and roles of deploy/.' : 'Check that the cluster is up.';
      fail(`cannot list ${what}: ${messageOf(trouble)}`, hint);
    }
    relisted(listed);
    isFollowing = true;
  }

  #put(resource: Resource): void {
    const known = this.get(keyOf(resource));
    if (!known || BigInt(resource.resourceVersion) > BigInt(known.resourceVersion)) this.#replace(resource, resource);
  }

  #replace(reference: Reference, resource: Resource | undefined): void {
    const key = keyOf(reference);
    const [before, after] = [this.#needsOf(this.get(key)), this.#needsOf(resource)];
    for (const index of [this.#resources, cached(this.#byKind, reference.kind, () => new Map<string, Resource>())]) {
      if (resource) index.set(key, resource);
      else index.delete(key);
    }
    for (const needed of before) {
      const dependants = this.#dependants.get(needed);
      if (dependants?.delete(key) && dependants.size === 0) this.#dependants.delete(needed);
    }
    for (const needed of after) cached(this.#dependants, needed, () => new Set<string>()).add(key);
    this.#place(key);
    for (const other of [key, ...before, ...after, ...(this.#dependants.get(key) ?? [])]) this.#listener.touched(other);
  }

  #needsOf(resource: Resource | undefined): string[] {
    return (resource && this.#kinds.get(resource.kind)?.needs?.(resource))?.map(keyOf) ?? [];
  }

  #place(key: string): void {
    const [resource, from] = [this.get(key), this.#shards.get(key)];
    const shardKey = resource && this.#shardKey(resource);
    const old = from === undefined ? undefined : this.#members.get(from);
    if (shardKey === old?.get(key)) return;
    if (from !== undefined && old?.delete(key) && old.size === 0) this.#members.delete(from);
    if (shardKey === undefined) this.#shards.delete(key);
    else {
      this.#shards.set(key, shardOf(shardKey));
      cached(this.#members, shardOf(shardKey), () => new Map<string, string>()).set(key, shardKey);
    }
    this.#listener.reweighed();
    this.#listener.touched(key);
    for (const resident of this.residents(key)) this.#place(keyOf(resident));
  }

  #shardKey(reference: Reference): string {
    const [resource, kind] = [this.get(keyOf(reference)), this.#kinds.get(reference.kind)];
    const home = resource && kind?.home?.(resource);
    return home ? this.#shardKey(home) : ((resource && kind?.shardKey?.(resource)) ?? keyOf(reference));
  }
}
