import { didYouMean, fail, messageOf } from '../../model/diagnostic.ts';
import { withValueAt } from '../../model/field-path.ts';
import type { Discovered, Found, LeftOut, Search } from '../../model/platform.ts';
import type { StackFacts } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { ApiError, type ApiResource } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { nameIn, objectsOf } from './find.ts';
import { isListable, isMadeByController, spelledAsIn } from './inventory.ts';
import { deployerOf } from './managers.ts';
import { apiVersionOf, groupKind, identityOf, isBuiltIn, OBJECT_TYPE } from './names.ts';
import { endingOf, observe } from './observe.ts';
import { mapAt } from '../../support/pick.ts';
import { secretValuesIn } from './secret-values.ts';

const isSecret = (resource: ApiResource): boolean => groupKind(resource) === 'Secret';

/** The objects that somebody would write a manifest for, and that the stack does not declare. */
export async function discoverObjects(cluster: Cluster, search: Search, stack: StackFacts): Promise<Discovered> {
  const { resources, failed } = await cluster.api.discovery.all();
  const kinds = chosenKinds(resources.filter(isListable), search.kinds);
  const namespaces = search.allNamespaces
    ? [undefined]
    : search.namespaces.length > 0
      ? search.namespaces
      : [cluster.api.namespace];
  const unread =
    search.kinds.length > 0 ? [] : Array.from(failed, ([group, reason]) => ({ what: `the group ${group}`, reason }));
  const list = async (resource: ApiResource, labels: readonly string[]): Promise<PlainMap[]> => {
    const query = { labelSelector: labels.join() || undefined };
    const lists: PlainMap[][] = [];
    for (const namespace of resource.isNamespaced ? new Set(namespaces) : [undefined])
      lists.push(await objectsOf(cluster.api, resource, namespace, { query }));
    return lists.flat();
  };

  // So that a value of theirs is recognised in any other object. The account need not have the right.
  for (const secrets of resources.filter(isSecret))
    cluster.secrets.add((await list(secrets, []).catch(() => [])).map(secretValuesIn));

  const found: Found[] = [];
  const leftOut: LeftOut[] = [];
  const listings = await Promise.all(
    kinds.map((resource) =>
      list(resource, search.labels).catch((error: unknown) => {
        if (error instanceof ApiError && error.status === 400)
          fail(`--label is not valid: ${error.message}`, 'Write it as app=web.');
        if (!isSecret(resource) || search.kinds.length > 0)
          unread.push({ what: groupKind(resource), reason: messageOf(error) });
        return [];
      }),
    ),
  );
  for (const [index, resource] of kinds.entries()) {
    for (const object of listings[index] ?? []) {
      const name = { group: resource.group, kind: resource.kind, ...nameIn(object) };
      if (search.names.length > 0 && !search.names.includes(name.name)) continue;
      const identity = identityOf(name);
      const reason = stack.names(spelledAsIn(stack, name, cluster.api.namespace))
        ? 'declared already'
        : objectionTo(cluster, resource, object);
      if (reason !== undefined) leftOut.push({ what: identity, reason });
      else found.push({ type: OBJECT_TYPE, identity, spec: await manifestOf(cluster, resource, object, stack) });
    }
  }
  return { found, leftOut, unread };
}

/** As kubectl reads a kind's name. With none given, all that live in namespaces. */
function chosenKinds(resources: readonly ApiResource[], given: readonly string[]): ApiResource[] {
  if (given.length === 0) return resources.filter(({ isNamespaced }) => isNamespaced);
  const namesOf = ({ kind, plural, shortNames, group }: ApiResource): string[] =>
    [kind.toLowerCase(), plural, ...shortNames].flatMap((name) => (group === '' ? [name] : [name, `${name}.${group}`]));
  const chosen = given
    .flatMap((text) => text.split(','))
    .map((text) => {
      const named = resources.filter((resource) => namesOf(resource).includes(text.toLowerCase()));
      const hint = didYouMean(text.toLowerCase(), resources.flatMap(namesOf)) ?? '`kubectl api-resources` lists them.';
      return named.find(({ group }) => isBuiltIn(group)) ?? named[0] ?? fail(`the cluster has no kind "${text}"`, hint);
    });
  return [...new Set(chosen)];
}

function objectionTo({ controllers }: Cluster, resource: ApiResource, object: PlainMap): string | undefined {
  if (isMadeByController(resource, object, controllers)) return 'made by a controller';
  if (isSecret(resource)) return "a Secret's values are never written to a file";
  return endingOf(object) === undefined ? undefined : 'being deleted';
}

async function manifestOf(
  cluster: Cluster,
  resource: ApiResource,
  object: PlainMap,
  stack: StackFacts,
): Promise<PlainMap> {
  const { name, namespace } = nameIn(object);
  const declared = {
    apiVersion: apiVersionOf(resource),
    kind: resource.kind,
    metadata: { name, ...(namespace && { namespace }) },
  };
  const { value } = await observe(cluster, resource, object, {
    declared,
    isRecorded: false,
    manager: cluster.manager,
    stack,
  });
  if (deployerOf(object) === undefined) return value;
  const { 'app.kubernetes.io/managed-by': deployer, ...labels } = mapAt(value, 'metadata', 'labels');
  return withValueAt(value, ['metadata', 'labels'], Object.keys(labels).length > 0 ? labels : undefined) as PlainMap;
}
