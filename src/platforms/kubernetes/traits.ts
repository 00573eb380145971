import { type FieldPath, formatPath } from '../../model/field-path.ts';
import type { FieldTraits } from '../../model/resource-type.ts';
import { member, type PlainMap } from '../../model/value.ts';
import { isOrdered, itemKeyOf } from './lists.ts';
import { mapAt } from './pick.ts';

const SELECTOR = ['spec.selector'];
const ROLE_REF = ['roleRef'];
const inSpec = (...names: string[]): string[] => names.map((name) => `spec.${name}`);

/** What the server's validation refuses to change, in a kind's usual use. */
const IMMUTABLE: Readonly<Record<string, readonly string[]>> = {
  Secret: ['type'],
  Service: inSpec('loadBalancerClass'),
  PersistentVolumeClaim: inSpec('accessModes', 'selector', 'volumeMode', 'dataSource', 'dataSourceRef'),
  PersistentVolume: inSpec('volumeMode', 'hostPath', 'local', 'nfs', 'iscsi', 'fc', 'csi.driver', 'csi.volumeHandle'),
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

export function traitsOf(path: FieldPath, kind = ''): FieldTraits {
  const printed = formatPath(path);
  const isFixed =
    kind === 'Pod' ? path[0] === 'spec' && !POD_IN_PLACE.test(printed) : member(IMMUTABLE, kind)?.includes(printed);
  const isSecret = kind === 'Secret' && path.length > 1 && (path[0] === 'data' || path[0] === 'stringData');
  return {
    keyedBy: [itemKeyOf(path)],
    ordered: isOrdered(path),
    ...(isFixed && { replace: true }),
    ...(isSecret && { secret: true }),
  };
}

/** Fields that can be set once, and then only to what they are. Leaving one out keeps it. */
const SET_ONCE: Readonly<Record<string, readonly string[]>> = {
  Service: ['clusterIP'],
  PersistentVolumeClaim: ['storageClassName', 'volumeName'],
};

/** What cannot change in this one object, beyond what its kind says. */
export function fixedIn(kind: string, object: PlainMap, spec: PlainMap): FieldPath[] {
  if ((kind === 'ConfigMap' || kind === 'Secret') && object.immutable === true)
    return [['data'], ['binaryData'], ['immutable']];
  const [live, declared] = [mapAt(object, 'spec'), mapAt(spec, 'spec')];
  const isSet = (key: string): boolean => live[key] !== undefined && (Boolean(declared[key]) || live[key] === 'None');
  return (member(SET_ONCE, kind) ?? []).filter(isSet).map((key) => ['spec', key]);
}
