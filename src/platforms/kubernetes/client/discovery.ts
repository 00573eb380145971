import { messageOf } from '../../../model/diagnostic.ts';
import { Unreachable } from '../../../model/platform.ts';
import { cached } from '../../../support/collections.ts';
import { BareRefusal } from './answer.ts';
import { type Api, ApiError, type ApiResource, type Discovery } from './api.ts';

interface ResourceList {
  readonly resources?:
    | readonly {
        readonly name: string;
        readonly kind: string;
        readonly namespaced?: boolean;
        readonly verbs?: readonly string[] | null;
        readonly shortNames?: readonly string[] | null;
      }[]
    | null;
}

interface GroupList {
  readonly groups?:
    | readonly {
        readonly name: string;
        readonly versions?: readonly { readonly version: string }[] | null;
        readonly preferredVersion?: { readonly version: string };
      }[]
    | null;
}

/** By kind. */
type Kinds = ReadonlyMap<string, ApiResource>;
/** Each group's versions, the preferred one first. */
type Groups = ReadonlyMap<string, readonly string[]>;

/** Asks for one group version at a time. That is a small answer, where the list of everything can take megabytes. */
export class LazyDiscovery implements Discovery {
  readonly #api: Pick<Api, 'server' | 'request'>;
  /** By group, then by version. */
  readonly #kinds = new Map<string, Map<string, Promise<Kinds>>>();
  #groups: Promise<Groups> | undefined;

  constructor(api: Pick<Api, 'server' | 'request'>) {
    this.#api = api;
  }

  async resource(group: string, version: string, kind: string): Promise<ApiResource | undefined> {
    return (await this.#kindsOf(group, version)).get(kind);
  }

  async versionsOf(group: string, kind: string): Promise<readonly ApiResource[]> {
    const versions = (await this.#allGroups()).get(group) ?? [];
    const found = await Promise.all(versions.map((version) => this.resource(group, version, kind)));
    return found.filter((resource) => resource !== undefined);
  }

  async all(): ReturnType<Discovery['all']> {
    const failed = new Map<string, string>();
    const kindsOrNone = (group: string, version: string): Promise<Kinds> =>
      this.#kindsOf(group, version).catch((error: unknown) => {
        failed.set(group, messageOf(error));
        return new Map();
      });
    const byGroup = Array.from(await this.#allGroups(), async ([group, versions]) => {
      const preferred = new Map<string, ApiResource>();
      for (const kinds of await Promise.all(versions.map((version) => kindsOrNone(group, version)))) {
        for (const [kind, resource] of kinds) if (!preferred.has(kind)) preferred.set(kind, resource);
      }
      return [...preferred.values()];
    });
    return { resources: (await Promise.all(byGroup)).flat(), failed };
  }

  forget(group: string): void {
    this.#kinds.delete(group);
    this.#groups = undefined;
  }

  #kindsOf(group: string, version: string): Promise<Kinds> {
    const versions = cached(this.#kinds, group, () => new Map<string, Promise<Kinds>>());
    return cached(versions, version, () => this.#fetchKinds(group, version));
  }

  #allGroups(): Promise<Groups> {
    this.#groups ??= this.#fetchGroups();
    return this.#groups;
  }

  async #fetchKinds(group: string, version: string): Promise<Kinds> {
    const kinds = new Map<string, ApiResource>();
    // Such a path would be answered by a list of groups or versions.
    if (version === '') return kinds;
    const path = `${group === '' ? '/api' : `/apis/${encodeURIComponent(group)}`}/${encodeURIComponent(version)}`;
    let list: ResourceList;
    try {
      list = await this.#get(path, 'APIResourceList');
    } catch (error) {
      if (await this.#meansNotServed(error, group, version)) return kinds;
      throw undiscovered(`what ${group === '' ? version : `${group}/${version}`} serves`, error);
    }
    for (const { name: plural, kind, namespaced: isNamespaced = false, verbs, shortNames } of list.resources ?? []) {
      if (plural.includes('/') || kinds.has(kind)) continue;
      kinds.set(kind, { group, version, kind, plural, isNamespaced, verbs: verbs ?? [], shortNames: shortNames ?? [] });
    }
    return kinds;
  }

  /**
   * Behind a wrong URL or a broken gateway everything is a 404, so one counts only where the list of groups can be
   * read. If that still names the version, the 404 must be the API server's own.
   */
  async #meansNotServed(error: unknown, group: string, version: string): Promise<boolean> {
    if (!(error instanceof ApiError) || error.status !== 404) return false;
    const isListed = (await this.#allGroups()).get(group)?.includes(version) ?? false;
    return !isListed || (group !== '' && (error.body !== undefined || error instanceof BareRefusal));
  }

  async #fetchGroups(): Promise<Groups> {
    const list: GroupList = await this.#get('/apis', 'APIGroupList').catch((error: unknown) => {
      throw undiscovered('which API groups are served', error);
    });
    const groups = new Map([['', ['v1']]]);
    for (const { name, versions, preferredVersion } of list.groups ?? []) {
      const ordered = [preferredVersion ?? [], versions ?? []].flat().map(({ version }) => version);
      groups.set(name, [...new Set(ordered)].filter(Boolean));
    }
    return groups;
  }

  async #get(path: string, kind: string): Promise<object> {
    const { body } = await this.#api.request({ path });
    // Some aggregated servers leave out the kind.
    if (body.kind === kind || (body.kind === undefined && 'groupVersion' in body)) return body;
    throw new Error(`${this.#api.server} did not answer with an ${kind}`);
  }
}

/** Never an `ApiError`, so that no caller takes a 404 from discovery for a missing object. */
function undiscovered(question: string, error: unknown): Unreachable {
  if (error instanceof Unreachable) return error;
  return new Unreachable('read-failed', `cannot tell ${question}: ${messageOf(error)}`);
}
