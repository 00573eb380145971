import { valueAt } from '../../model/field-path.ts';
import type { Plain, PlainMap } from '../../model/value.ts';
import type { ApiResource } from './client/api.ts';
import { CRD } from './kinds.ts';
import { groupKind, isBuiltIn } from './names.ts';
import { listAt, numberAt, textAt } from '../../support/pick.ts';

/** Why an object is not ready. */
export interface Unreadiness {
  readonly text: string;
  /** Waiting will not help. */
  readonly isFinal?: boolean;
}

type Check = (object: PlainMap) => Unreadiness | undefined;

const conditionOf = (object: PlainMap, type: string): Plain | undefined =>
  listAt(object, 'status', 'conditions').find((condition) => textAt(condition, 'type') === type);

const holds = (object: PlainMap, type: string): boolean => textAt(conditionOf(object, type), 'status') === 'True';

function because(text: string, condition: Plain | undefined): string {
  const reason = textAt(condition, 'message') || textAt(condition, 'reason');
  return reason ? `${text}: ${reason}` : text;
}

const needs =
  (type: string): Check =>
  (object) =>
    holds(object, type) ? undefined : { text: because(`it is not ${type}`, conditionOf(object, type)) };

const failsOn =
  (type: string): Check =>
  (object) =>
    holds(object, type) ? { text: because(`it is ${type}`, conditionOf(object, type)), isFinal: true } : undefined;

const wantedReplicas = (object: PlainMap): number => numberAt(object, 'spec', 'replicas') ?? 1;
const scheduledPods = (object: PlainMap): number => numberAt(object, 'status', 'desiredNumberScheduled') ?? 0;

const counts =
  (field: string, word: string, wantedIn = wantedReplicas): Check =>
  (object) => {
    const [count, wanted] = [numberAt(object, 'status', field) ?? 0, wantedIn(object)];
    const text = because(`${count} of ${wanted} pods are ${word}`, conditionOf(object, 'ReplicaFailure'));
    return count >= wanted ? undefined : { text };
  };

const isSeen: Check = (object) =>
  (numberAt(object, 'status', 'observedGeneration') ?? 0) >= (numberAt(object, 'metadata', 'generation') ?? 0)
    ? undefined
    : { text: 'its controller has not seen the change' };

/** Some controllers, such as cert-manager, say so in the condition alone. */
const isReadinessCurrent: Check = (object) => {
  const observedGeneration = numberAt(conditionOf(object, 'Ready'), 'observedGeneration');
  return observedGeneration === undefined ? undefined : isSeen({ ...object, status: { observedGeneration } });
};

const makesProgress: Check = (object) => {
  const progress = conditionOf(object, 'Progressing');
  const isOver = textAt(progress, 'reason') === 'ProgressDeadlineExceeded';
  return isOver ? { text: because('its rollout has stalled', progress), isFinal: true } : undefined;
};

const hasNoOldPods: Check = (object) => {
  const old = (numberAt(object, 'status', 'replicas') ?? 0) - (numberAt(object, 'status', 'updatedReplicas') ?? 0);
  return old > 0 ? { text: `old pods are still running: ${old}` } : undefined;
};

const unless =
  (isExempt: (object: PlainMap) => boolean, ...checks: Check[]): Check =>
  (object) =>
    isExempt(object) ? undefined : firstOf(checks, object);

const isRolledByHand = (object: PlainMap): boolean => textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete';
const unpartitioned = (object: PlainMap): number =>
  wantedReplicas(object) - (numberAt(object, 'spec', 'updateStrategy', 'rollingUpdate', 'partition') ?? 0);
const isSet = (field: string) => (object: PlainMap) => valueAt(object, ['spec', field]) === true;

/** A volume claim is not here: it may stay unbound until a pod uses it, and that pod is waited for. */
const CHECKS = new Map<string, readonly Check[]>([
  [
    'Deployment.apps',
    [
      unless(
        isSet('paused'),
        isSeen,
        makesProgress,
        counts('updatedReplicas', 'updated'),
        hasNoOldPods,
        counts('availableReplicas', 'available'),
      ),
    ],
  ],
  [
    'StatefulSet.apps',
    [
      isSeen,
      unless(isRolledByHand, counts('updatedReplicas', 'updated', unpartitioned)),
      counts('readyReplicas', 'ready'),
    ],
  ],
  [
    'DaemonSet.apps',
    [
      isSeen,
      unless(isRolledByHand, counts('updatedNumberScheduled', 'updated', scheduledPods)),
      counts('numberAvailable', 'available', scheduledPods),
    ],
  ],
  ['ReplicaSet.apps', [isSeen, counts('readyReplicas', 'ready')]],
  ['ReplicationController', [isSeen, counts('readyReplicas', 'ready')]],
  ['Job.batch', [failsOn('Failed'), unless(isSet('suspend'), needs('Complete'))]],
  [
    'Pod',
    [
      (pod) => (textAt(pod, 'status', 'phase') === 'Failed' ? { text: 'it has failed', isFinal: true } : undefined),
      unless((pod) => textAt(pod, 'status', 'phase') === 'Succeeded', needs('Ready')),
    ],
  ],
  [
    'Service',
    [
      (service) =>
        textAt(service, 'spec', 'type') === 'LoadBalancer' &&
        listAt(service, 'status', 'loadBalancer', 'ingress').length === 0
          ? { text: 'its load balancer has no address' }
          : undefined,
    ],
  ],
  [CRD, [needs('Established')]],
  ['APIService.apiregistration.k8s.io', [needs('Available')]],
]);

/** A custom resource that reports nothing may have no controller at all, so it counts as ready. */
const CUSTOM: readonly Check[] = [
  unless(
    (object) => numberAt(object, 'status', 'observedGeneration') === undefined || isSet('suspend')(object),
    isSeen,
  ),
  unless(isSet('suspend'), isReadinessCurrent),
  failsOn('Stalled'),
  unless((object) => conditionOf(object, 'Ready') === undefined || isSet('suspend')(object), needs('Ready')),
];

/** Undefined if it is ready. */
export function unreadiness(resource: ApiResource, object: PlainMap): Unreadiness | undefined {
  return firstOf(CHECKS.get(groupKind(resource)) ?? (isBuiltIn(resource.group) ? [] : CUSTOM), object);
}

function firstOf(checks: readonly Check[], object: PlainMap): Unreadiness | undefined {
  return checks.reduce<Unreadiness | undefined>((found, check) => found ?? check(object), undefined);
}
