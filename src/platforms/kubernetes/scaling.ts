import type { PlainMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import type { ApiResource } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { nameIn, objectsOf } from './find.ts';
import { groupKind } from './names.ts';
import type { Ownership } from './ownership.ts';
import { numberAt, textAt } from '../../support/pick.ts';

const SCALABLE = new Set(['Deployment.apps', 'StatefulSet.apps', 'ReplicaSet.apps', 'ReplicationController']);

const autoscaled = new WeakMap<Cluster, Map<string | undefined, Promise<ReadonlySet<string> | undefined>>>();

/**
 * The server names no manager for a `scale` of replicas that had none. Then it was a person, unless an autoscaler
 * points at the object, or that cannot be read.
 */
export async function wasScaledByHand(cluster: Cluster, resource: ApiResource, object: PlainMap): Promise<boolean> {
  const { namespace, name } = nameIn(object);
  const known = cached(
    autoscaled,
    cluster,
    () => new Map<string | undefined, Promise<ReadonlySet<string> | undefined>>(),
  );
  const targets = await cached(known, namespace, () => autoscaledIn(cluster, namespace).catch(() => undefined));
  return targets?.has(`${resource.kind}/${name}`) === false;
}

/** A stack's own claim does not count: an apply that leaves the drift writes the number that it finds. */
export function hasUnclaimedReplicas(
  resource: ApiResource,
  object: PlainMap,
  ownership: Ownership,
  own: string,
): boolean {
  if (!SCALABLE.has(groupKind(resource)) || numberAt(object, 'spec', 'replicas') === 1) return false;
  const replicas = ownership.field('spec').field('replicas');
  return !replicas.isInherited && replicas.managers.every(({ name }) => name === own);
}

async function autoscaledIn({ api }: Cluster, namespace: string | undefined): Promise<Set<string>> {
  const [resource] = await api.discovery.versionsOf('autoscaling', 'HorizontalPodAutoscaler');
  const autoscalers = resource ? await objectsOf(api, resource, namespace) : [];
  return new Set(
    autoscalers.map(
      ({ spec }) => `${textAt(spec, 'scaleTargetRef', 'kind')}/${textAt(spec, 'scaleTargetRef', 'name')}`,
    ),
  );
}
