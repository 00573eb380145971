import { notObserved, Unreachable } from '../../model/platform.ts';
import type { Handle, Observation, ReadRequest, StackFacts } from '../../model/resource-type.ts';
import { contains, equal, isList, type PlainMap, type ValueMap } from '../../model/value.ts';
import type { ApiResource } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { referencesIn } from './edges.ts';
import { namespaceOf } from './find.ts';
import { CRD } from './kinds.ts';
import { kindOf } from './manifest.ts';
import {
  apiVersionOf,
  identityOf,
  isBuiltIn,
  nameOf,
  type ObjectName,
  parseIdentity,
  splitApiVersion,
} from './names.ts';
import { observe } from './observe.ts';
import { listAt, textAt } from '../../support/pick.ts';
import { secretValuesIn } from './secret-values.ts';

export function readObjects(
  cluster: Cluster,
  requests: readonly ReadRequest[],
  stack: StackFacts,
): Promise<Observation[]> {
  for (const { spec } of requests) {
    const kind = spec && kindOf(spec);
    if (spec && kind === CRD) cluster.kinds.declare(spec);
    if (spec && kind === 'Namespace') cluster.declaredNamespaces.add(nameOf(spec).name);
  }
  return Promise.all(requests.map((request) => read(cluster, request, stack).catch(notObserved)));
}

/** A stack that is renamed goes on writing under the name that it began with. */
export function managerFor(cluster: Cluster, { data }: Handle): string {
  return textAt(data, 'manager') ?? cluster.manager;
}

async function read(cluster: Cluster, request: ReadRequest, stack: StackFacts): Promise<Observation> {
  const { spec, pending } = request;
  const named = parseIdentity(request.identity as string);
  const version = spec ? splitApiVersion(spec.apiVersion as string).version : textAt(request.data, 'version');
  const versioned = { group: named.group, version: version ?? '', kind: named.kind };
  const definition = spec && cluster.kinds.definitionOf(versioned);
  const resource = await servingResource(cluster, named, version, spec !== undefined && definition === undefined);

  const isNamespaced = resource?.isNamespaced ?? definition?.isNamespaced;
  const namespace = namespaceOf(named, isNamespaced === true, cluster.api);
  const object = resource && (await cluster.find({ resource, namespace, name: named.name }));
  const data = { manager: managerFor(cluster, request), version: version ?? resource?.version ?? null };
  const seen = {
    canonical: identityOf({ group: named.group, kind: named.kind, namespace, name: named.name }),
    within: isNamespaced && named.namespace === undefined ? `namespace ${namespace}` : undefined,
    data,
  };
  const problemsIn = async (declared: ValueMap) => [
    ...((await cluster.kinds.schemaOf(versioned))?.problemsOf(declared) ?? []),
  ];
  if (resource === undefined || object === undefined)
    return Object.assign({ status: 'absent', problems: spec && (await problemsIn(spec)) } as const, seen);

  cluster.secrets.add(secretValuesIn(object));
  const expectation = {
    declared: spec ?? request.recorded(),
    recorded: spec && (() => request.recorded()),
    isRecorded: request.id !== undefined,
    manager: data.manager,
    stack,
  };
  const present = await observe(cluster, resource, object, expectation);
  // The server stores no empty list, so the view cannot tell that one is misspelt.
  const isDoubtful =
    spec && (!equal(present.value, spec) || contains(spec, (part) => isList(part) && part.length === 0));
  if (present.authorOf) await learnSecretsOf(cluster, object, namespace);
  const problems = spec && isDoubtful ? await problemsIn(spec) : undefined;
  const attempt = pending && isAppliedBy(object, data.manager) ? ('finished' as const) : undefined;
  return Object.assign(present, seen, { problems, attempt });
}

/** A live edit may have copied a value from a Secret that the object uses and the stack does not declare. */
async function learnSecretsOf(
  { api, find, secrets }: Cluster,
  object: PlainMap,
  namespace: string | undefined,
): Promise<void> {
  const names = new Set(
    Array.from(referencesIn(object.spec), ({ kind, name }) => (kind === 'Secret' ? name : '')).filter(Boolean),
  );
  const learn = async (name: string): Promise<void> => {
    const resource = await api.discovery.resource('', 'v1', 'Secret');
    secrets.add(secretValuesIn((resource && (await find({ resource, namespace, name }))) ?? {}));
  };
  // The account need not have the right.
  if (namespace !== undefined) await Promise.allSettled(Array.from(names, learn));
}

function isAppliedBy(object: PlainMap, manager: string): boolean {
  return listAt(object, 'metadata', 'managedFields').some((entry) => textAt(entry, 'manager') === manager);
}

/** Any version shows the same objects. With none, there are no objects. */
export async function servingResource(
  { api, kinds }: Cluster,
  { group, kind }: ObjectName,
  version: string | undefined,
  isExact: boolean,
): Promise<ApiResource | undefined> {
  const exact = version === undefined ? undefined : await api.discovery.resource(group, version, kind);
  if (exact !== undefined && (isExact || kinds.isKept(exact))) return exact;
  const served = await api.discovery.versionsOf(group, kind);
  if (!isExact) return served.find((resource) => kinds.isKept(resource)) ?? served[0];

  const others = served.length > 0 || !isBuiltIn(group) ? served : await namesakes(api, kind);
  const remedy =
    others.length > 0
      ? `it serves ${others.map(apiVersionOf).join(' and ')}`
      : isBuiltIn(group)
        ? 'check the spelling'
        : 'declare its CRD, or install that first';
  const wanted = apiVersionOf({ group, version: version ?? '' });
  throw new Unreachable('unsupported-kind', `the cluster does not serve ${kind} in ${wanted}; ${remedy}`);
}

/** Several built-in kinds have moved to another group. */
async function namesakes({ discovery }: Cluster['api'], kind: string): Promise<ApiResource[]> {
  return (await discovery.all()).resources.filter((resource) => resource.kind === kind && isBuiltIn(resource.group));
}
