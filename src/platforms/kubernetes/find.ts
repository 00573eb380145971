import { isList, type PlainMap } from '../../model/value.ts';
import { batcher } from '../../support/batcher.ts';
import { groupBy } from '../../support/collections.ts';
import { type Api, ApiError, type ApiRequest, type ApiResource, isExpired, isForbidden } from './client/api.ts';
import { apiVersionOf, localName, type ObjectName } from './names.ts';
import { numberAt, textAt } from '../../support/pick.ts';

/** Where one object is. */
export interface Spot {
  readonly resource: ApiResource;
  /** Undefined for a kind that has none. */
  readonly namespace: string | undefined;
  readonly name: string;
}

/** Undefined only if the server says that there is no such object. Calls made together share their lists. */
export type Finder = (spot: Spot) => Promise<PlainMap | undefined>;

const PAGE = 500;
/** Up to this many objects of a kind are asked for by name. */
const FEW = 12;
/** A request by name costs about as much as this many objects in a list. */
const OBJECTS_A_REQUEST = 10;

export function groupPath(versioned: Pick<ApiResource, 'group' | 'version'>): string {
  return `/${versioned.group === '' ? 'api' : 'apis'}/${apiVersionOf(versioned)}`;
}

export function collectionPath(resource: ApiResource, namespace: string | undefined): string {
  const scope = namespace === undefined ? '' : `/namespaces/${encodeURIComponent(namespace)}`;
  return `${groupPath(resource)}${scope}/${resource.plural}`;
}

/** A kind that has no namespace ignores the one that is written, and one that has takes the target's by default. */
export function namespaceOf({ namespace }: ObjectName, isNamespaced: boolean, api: Api): string | undefined {
  return isNamespaced ? (namespace ?? api.namespace) : undefined;
}

export function spotFor(named: ObjectName, resource: ApiResource, api: Api): Spot {
  return { resource, namespace: namespaceOf(named, resource.isNamespaced, api), name: named.name };
}

export function objectPath({ resource, namespace, name }: Spot): string {
  return `${collectionPath(resource, namespace)}/${encodeURIComponent(name)}`;
}

export function nameIn(object: PlainMap): Pick<Spot, 'namespace' | 'name'> {
  return { namespace: textAt(object, 'metadata', 'namespace'), name: textAt(object, 'metadata', 'name') ?? '' };
}

export interface Page {
  readonly objects: readonly PlainMap[];
  /** How many are still to come, if the server says. */
  readonly remaining: number | undefined;
  readonly isLast: boolean;
  /** That of the whole list, from which a watch goes on. */
  readonly resourceVersion: string;
}

export async function* pagesOf(
  api: Api,
  resource: ApiResource,
  namespace: string | undefined,
  { query, accept }: Pick<ApiRequest, 'query' | 'accept'> = {},
): AsyncGenerator<Page> {
  const path = collectionPath(resource, namespace);
  const typed = { apiVersion: apiVersionOf(resource), kind: resource.kind };
  let token: string | undefined;
  do {
    const paging = { limit: String(PAGE), ...query, continue: token };
    const { body } = await api.request({ path, query: paging, ...(accept && { accept }) });
    const items = body.items === null ? [] : body.items;
    if (!isList(items)) throw new Error(`${api.server} did not answer with a list of ${resource.plural}`);
    token = textAt(body, 'metadata', 'continue') || undefined;
    // The items of a list do not say what they are.
    const objects = items.map((item) => Object.assign(item as PlainMap, typed));
    const resourceVersion = textAt(body, 'metadata', 'resourceVersion') ?? '';
    const remaining = numberAt(body, 'metadata', 'remainingItemCount');
    yield { objects, remaining, isLast: token === undefined, resourceVersion };
  } while (token !== undefined);
}

/** A whole list. If it expires between two pages, it is asked for again in one piece. */
export async function objectsOf(
  ...[api, resource, namespace, asking = {}]: Parameters<typeof pagesOf>
): Promise<PlainMap[]> {
  const gather = async (query: ApiRequest['query'] = {}): Promise<PlainMap[]> => {
    const pages: Page['objects'][] = [];
    for await (const { objects } of pagesOf(api, resource, namespace, { ...asking, query })) pages.push(objects);
    return pages.flat();
  };
  return gather(asking.query).catch((error: unknown) =>
    isExpired(error) ? gather({ ...asking.query, limit: undefined }) : Promise.reject(error),
  );
}

/** Whether the API server itself says that the object is not there, rather than a proxy, or that the path is not. */
export function isNotFound(error: unknown, { name }: Spot): boolean {
  return error instanceof ApiError && error.status === 404 && textAt(error.body, 'details', 'name') === name;
}

type Answers = Map<Spot, Promise<PlainMap | undefined>>;

export function finderFor(api: Api): Finder {
  const findAll = batcher(async (spots: readonly Spot[]) => {
    const answers: Answers = new Map();
    const byKind = groupBy(spots, ({ resource }) => collectionPath(resource, undefined));
    await Promise.all([...byKind.values()].map((alike) => findAlike(api, alike, answers)));
    return spots.map((spot) => ({ answer: answers.get(spot) }));
  });
  return async (spot) => (await findAll(spot)).answer;
}

async function findAlike(api: Api, spots: readonly [Spot, ...Spot[]], answers: Answers): Promise<void> {
  const settle = (spot: Spot, answer: Promise<PlainMap | undefined>): void => {
    // Its caller comes for it later, and until then a failure would count as unhandled.
    answer.catch(() => {});
    answers.set(spot, answer);
  };
  const byNamespace = groupBy(spots, ({ namespace }) => namespace);
  const scan = async (some: readonly Spot[], namespace: string | undefined): Promise<void> => {
    for await (const [spot, object] of scanFor(api, some, namespace)) settle(spot, Promise.resolve(object));
  };
  // An account that is confined to namespaces may not list across them.
  if (byNamespace.size > FEW) await scan(spots, undefined).catch(() => {});
  const inOne = async ([namespace, all]: [string | undefined, Spot[]]): Promise<void> => {
    const open = (): Spot[] => all.filter((spot) => !answers.has(spot));
    try {
      if (open().length > FEW) await scan(open(), namespace);
    } catch (error) {
      if (!isForbidden(error) && !isExpired(error)) for (const spot of open()) settle(spot, Promise.reject(error));
    }
    for (const spot of open()) settle(spot, findOne(api, spot));
  };
  await Promise.all([...byNamespace].map(inOne));
}

/** Lists for as long as that is cheaper than asking by name. Only a list that was read to its end shows an absence. */
async function* scanFor(
  api: Api,
  spots: readonly Spot[],
  namespace: string | undefined,
): AsyncGenerator<[Spot, PlainMap | undefined]> {
  const sought = groupBy(spots, localName);
  const query = { limit: String(Math.min(PAGE, spots.length * 4)) };
  for await (const { objects, remaining = 0, isLast } of pagesOf(api, (spots[0] as Spot).resource, namespace, {
    query,
  })) {
    for (const object of objects) {
      const name = localName(nameIn(object));
      for (const spot of sought.get(name) ?? []) yield [spot, object];
      sought.delete(name);
    }
    if (!isLast && (sought.size === 0 || remaining > sought.size * OBJECTS_A_REQUEST)) return;
  }
  for (const spot of [...sought.values()].flat()) yield [spot, undefined];
}

/** An account may have the right to get or the right to list, and either will do. */
export async function findOne(api: Api, spot: Spot): Promise<PlainMap | undefined> {
  try {
    return (await api.request({ path: objectPath(spot) })).body;
  } catch (error) {
    if (isNotFound(error, spot)) return undefined;
    if (!isForbidden(error)) throw error;
  }
  const query = { fieldSelector: `metadata.name=${spot.name.replace(/[\\,=]/g, '\\$&')}` };
  for await (const { objects } of pagesOf(api, spot.resource, spot.namespace, { query })) {
    const found = objects.find((object) => nameIn(object).name === spot.name);
    if (found) return found;
  }
  return undefined;
}
