import type { Losses, StackFacts } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { groupBy } from '../../support/collections.ts';
import type { ApiResource } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { nameIn, objectsOf } from './find.ts';
import { isByProduct, isListable, spelledAsIn } from './inventory.ts';
import { CRD } from './kinds.ts';
import { groupKind, localName, type ObjectName } from './names.ts';
import { listAt, textAt } from '../../support/pick.ts';

const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';
const NAMES_SHOWN = 5;

/** Undefined for an object that takes along only what its own controller made. */
export function lossesOf(
  cluster: Cluster,
  resource: ApiResource,
  object: PlainMap,
  stack: StackFacts,
): (() => Promise<Losses>) | undefined {
  const { discovery } = cluster.api;
  switch (groupKind(resource)) {
    case 'Namespace':
      return async () => {
        const { resources, failed } = await discovery.all();
        const kinds = resources.filter((kind) => kind.isNamespaced && isListable(kind));
        return contents(cluster, kinds, nameIn(object).name, [...failed.keys()], stack);
      };
    case CRD:
      return async () => {
        const [group = '', kind = ''] = [textAt(object, 'spec', 'group'), textAt(object, 'spec', 'names', 'kind')];
        const served = (await discovery.versionsOf(group, kind)).slice(0, 1);
        return contents(cluster, served, undefined, served.length > 0 ? [] : [kind], stack);
      };
    case 'PersistentVolumeClaim':
      return async () => ({ summary: await dataOf(cluster, object), identities: [], isPartial: false });
    case 'StatefulSet.apps': {
      const policy = textAt(object, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted');
      if (policy !== 'Delete' || listAt(object, 'spec', 'volumeClaimTemplates').length === 0) return undefined;
      const summary = 'the volume claims of its pods (whenDeleted: Delete)';
      return async () => ({ summary, identities: [], isPartial: false });
    }
    case 'PersistentVolume':
      return async () => ({ summary: 'the way to its data', identities: [], isPartial: false });
    default:
      return undefined;
  }
}

async function contents(
  { api }: Cluster,
  kinds: readonly ApiResource[],
  namespace: string | undefined,
  unknown: readonly string[],
  stack: StackFacts,
): Promise<Losses> {
  const unlisted = [...unknown];
  const asDeclared = (name: ObjectName): string => spelledAsIn(stack, name, api.namespace);
  const list = async (kind: ApiResource): Promise<ObjectName[]> => {
    const names: ObjectName[] = [];
    try {
      for (const object of await objectsOf(api, kind, namespace, { accept: METADATA_ONLY })) {
        const name = { group: kind.group, kind: kind.kind, ...nameIn(object) };
        if (namespace === undefined || !isByProduct(kind, object) || stack.names(asDeclared(name))) names.push(name);
      }
    } catch {
      unlisted.push(kind.kind);
    }
    return names;
  };
  const found = (await Promise.all(kinds.map(list))).flat();
  const parts = Array.from(
    groupBy(found, ({ kind }) => kind),
    ([kind, objects]) =>
      `${kind} ${some(objects.map((name) => (namespace === undefined ? localName(name) : name.name)))}`,
  );
  if (unlisted.length > 0) parts.push(`whatever there is of ${some(unlisted.toSorted())}, which cannot be listed`);
  return {
    summary: parts.join('; ') || 'no other object',
    identities: found.map(asDeclared),
    isPartial: unlisted.length > 0,
  };
}

function some(names: readonly string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

async function dataOf({ api, find }: Cluster, claim: PlainMap): Promise<string> {
  const name = textAt(claim, 'spec', 'volumeName');
  if (!name) return 'the data of any volume that is bound to it by then';
  const resource = await api.discovery.resource('', 'v1', 'PersistentVolume');
  const volume = resource && (await find({ resource, namespace: undefined, name }).catch(() => undefined));
  return textAt(volume, 'spec', 'persistentVolumeReclaimPolicy') === 'Retain'
    ? `its hold on the volume ${name}, whose data is retained`
    : `the volume ${name} and its data`;
}
