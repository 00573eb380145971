/** What the server's validation refuses to change in place. */
import { type FieldPath, formatPath, isWithin, valueAt } from '../../model/field-path.ts';
import type { Present } from '../../model/resource-type.ts';
import { equal, member, type PlainMap, type ValueMap } from '../../model/value.ts';
import { listAt, textAt } from '../../support/pick.ts';
import type { Schema } from './schema.ts';

const SELECTOR = ['spec.selector'];
const ROLE_REF = ['roleRef'];
const inSpec = (...names: string[]): string[] => names.map((name) => `spec.${name}`);

/** In a kind's usual use. `EXCEPTIONS` has the rest. */
const IMMUTABLE: Readonly<Record<string, readonly string[]>> = {
  Secret: ['type'],
  PersistentVolumeClaim: inSpec('accessModes', 'selector', 'volumeMode', 'dataSource', 'dataSourceRef'),
  PersistentVolume: inSpec('volumeMode', 'nodeAffinity', 'hostPath', 'local', 'nfs', 'iscsi', 'fc', 'csi'),
  ResourceQuota: inSpec('scopes'),
  'Deployment.apps': SELECTOR,
  'DaemonSet.apps': SELECTOR,
  'ReplicaSet.apps': SELECTOR,
  'StatefulSet.apps': inSpec('selector', 'serviceName', 'volumeClaimTemplates', 'podManagementPolicy'),
  'Job.batch': inSpec(
    'selector',
    'template',
    'completions',
    'completionMode',
    'podFailurePolicy',
    'successPolicy',
    'backoffLimitPerIndex',
    'managedBy',
  ),
  'RoleBinding.rbac.authorization.k8s.io': ROLE_REF,
  'ClusterRoleBinding.rbac.authorization.k8s.io': ROLE_REF,
  'StorageClass.storage.k8s.io': ['provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode'],
  'CSIDriver.storage.k8s.io': inSpec('attachRequired', 'volumeLifecycleModes'),
  'PriorityClass.scheduling.k8s.io': ['value', 'preemptionPolicy'],
  'RuntimeClass.node.k8s.io': ['handler'],
  'IngressClass.networking.k8s.io': inSpec('controller'),
  'EndpointSlice.discovery.k8s.io': ['addressType'],
  'CustomResourceDefinition.apiextensions.k8s.io': inSpec('scope', 'names.kind'),
};

/** Of a pod's spec, only these can change. */
const POD_IN_PLACE =
  /^spec(?:$|\.(?:tolerations|activeDeadlineSeconds|schedulingGates|(?:initC|c)ontainers(?:$|\[[^\]]*\](?:$|\.image$))))/;

/** As far as can be told with no object at hand. */
export function isUsuallyFixed(kind: string, path: FieldPath): boolean {
  const printed = formatPath(path);
  if (kind === 'Pod') return path[0] === 'spec' && !POD_IN_PLACE.test(printed);
  return member(IMMUTABLE, kind)?.some((outer) => isWithin(printed, outer)) ?? false;
}

/** Says whether a field is fixed where that depends on the live object or on the rest of the change. */
type Exception = (field: string, object: PlainMap, declared: ValueMap) => boolean | undefined;

const isAmong = (field: string, ...outers: string[]): boolean => outers.some((outer) => isWithin(field, outer));
const specOf = (object: ValueMap, ...path: string[]) => valueAt(object, ['spec', ...path]);

const frozenData: Exception = (field, { immutable }) =>
  (immutable === true && isAmong(field, 'data', 'binaryData', 'immutable')) || undefined;

const SCHEDULING =
  /^spec\.template\.(?:metadata\.(?:labels|annotations)|spec\.(?:nodeSelector|tolerations|schedulingGates|affinity\.nodeAffinity))\b/;

const EXCEPTIONS: Readonly<Record<string, Exception>> = {
  ConfigMap: frozenData,
  Secret: frozenData,
  Service(field, object, declared) {
    const types = [object, declared].map((side) => specOf(side, 'type'));
    if (field === 'spec.loadBalancerClass') return types.every((type) => type === 'LoadBalancer');
    // An address that is left out is kept, and so would `None` be.
    const isChosen = Boolean(specOf(declared, 'clusterIP')) || specOf(object, 'clusterIP') === 'None';
    return field === 'spec.clusterIP' && isChosen && !types.includes('ExternalName');
  },
  PersistentVolumeClaim(field, object) {
    const setOnce = ['storageClassName', 'volumeName'].find((key) => field === `spec.${key}`);
    return setOnce === undefined ? undefined : specOf(object, setOnce) !== undefined;
  },
  PersistentVolume(field, object) {
    const setOnce = [['nodeAffinity'], ['csi', 'controllerExpandSecretRef']].find((path) =>
      isWithin(field, formatPath(['spec', ...path])),
    );
    return setOnce && specOf(object, ...setOnce) !== undefined;
  },
  'Job.batch'(field, object, declared) {
    if (SCHEDULING.test(field))
      return specOf(object, 'suspend') !== true || textAt(object, 'status', 'startTime') !== undefined;
    if (field !== 'spec.completions' || specOf(object, 'completionMode') !== 'Indexed') return undefined;
    return !equal(specOf(declared, 'completions'), specOf(declared, 'parallelism') ?? 1);
  },
  Pod(field, object, declared) {
    if (field !== 'spec.tolerations') return undefined;
    const keysIn = (pod: ValueMap) => listAt(pod, 'spec', 'tolerations').map((item) => textAt(item, 'key') ?? '');
    // They can be added and never removed. The server adds its own again.
    return keysIn(object).some((key) => !key.startsWith('node.kubernetes.io/') && !keysIn(declared).includes(key));
  },
};

export interface Fixable {
  readonly kind: string;
  readonly object: PlainMap;
  readonly declared: ValueMap;
  /** A custom resource's. */
  readonly schema: Schema | undefined;
  /** The object's view by the source alone, which has no default that the source does not state. */
  readonly bareView: () => PlainMap;
}

export function fixedIn({ kind, object, declared, schema, bareView }: Fixable): NonNullable<Present['isFixed']> {
  let bare: PlainMap | undefined;
  return (path, wanted) => {
    const isFixed = schema
      ? schema.fixes(path, object, declared)
      : (member(EXCEPTIONS, kind)?.(formatPath(path), object, declared) ?? isUsuallyFixed(kind, path));
    // A default that leaves the source is filled in again, so nothing changes.
    return isFixed && (wanted !== undefined || valueAt((bare ??= bareView()), path) !== undefined);
  };
}
