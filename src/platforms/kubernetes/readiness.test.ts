import { expect, it } from 'vitest';
import type { PlainMap } from '../../model/value.ts';
import { parseGroupKind } from './names.ts';
import { unreadiness } from './readiness.ts';

function check(kind: string, spec: PlainMap, status: PlainMap) {
  const resource = {
    ...parseGroupKind(kind),
    version: 'v1',
    plural: '',
    shortNames: [],
    isNamespaced: true,
    verbs: [],
  };
  return unreadiness(resource, { metadata: { generation: 2 }, spec, status });
}

const having = (type: string, status = 'True', more = {}) => ({ conditions: [{ type, status, ...more }] });
const SEEN = { observedGeneration: 2 };
const ROLLED = { ...SEEN, replicas: 2, updatedReplicas: 2, availableReplicas: 2, readyReplicas: 2 };
const TWO = { replicas: 2 };
const STALLED = having('Progressing', 'False', { reason: 'ProgressDeadlineExceeded' });
const WIDGET = 'Widget.example.com';

it.each<[string, PlainMap, PlainMap]>([
  ['ConfigMap', {}, {}],
  ['PersistentVolumeClaim', {}, { phase: 'Pending' }],
  ['Deployment.apps', TWO, ROLLED],
  ['Deployment.apps', { replicas: 0 }, SEEN],
  ['Deployment.apps', { paused: true }, {}],
  ['StatefulSet.apps', { ...TWO, updateStrategy: { type: 'OnDelete' } }, { ...ROLLED, updatedReplicas: 0 }],
  [
    'StatefulSet.apps',
    { ...TWO, updateStrategy: { rollingUpdate: { partition: 1 } } },
    { ...ROLLED, updatedReplicas: 1 },
  ],
  ['DaemonSet.apps', {}, SEEN],
  ['Job.batch', {}, having('Complete')],
  ['Job.batch', { suspend: true }, {}],
  ['Pod', {}, { phase: 'Succeeded' }],
  ['Service', { type: 'NodePort' }, {}],
  [WIDGET, {}, {}],
  [WIDGET, {}, { ...SEEN, ...having('Ready') }],
])('%s with %j and %j is ready', (kind, spec, status) => {
  expect(check(kind, spec, status)).toBeUndefined();
});

it.each<[string, PlainMap, PlainMap, string]>([
  ['Deployment.apps', TWO, { ...ROLLED, ...STALLED, observedGeneration: 1 }, 'its controller has not seen the change'],
  ['Deployment.apps', TWO, { ...ROLLED, updatedReplicas: 1 }, '1 of 2 pods are updated'],
  ['Deployment.apps', TWO, { ...ROLLED, replicas: 3 }, 'old pods are still running: 1'],
  [
    'Deployment.apps',
    {},
    { ...SEEN, ...having('ReplicaFailure', 'True', { message: 'no quota' }) },
    '0 of 1 pods are updated: no quota',
  ],
  ['StatefulSet.apps', TWO, { ...ROLLED, readyReplicas: 1 }, '1 of 2 pods are ready'],
  [
    'DaemonSet.apps',
    {},
    { ...SEEN, desiredNumberScheduled: 3, updatedNumberScheduled: 3 },
    '0 of 3 pods are available',
  ],
  ['Service', { type: 'LoadBalancer' }, {}, 'its load balancer has no address'],
  [WIDGET, {}, having('Ready', 'False', { reason: 'Issuing' }), 'it is not Ready: Issuing'],
  [WIDGET, {}, { observedGeneration: 1, ...having('Ready') }, 'its controller has not seen the change'],
  [WIDGET, {}, having('Ready', 'True', { observedGeneration: 1 }), 'its controller has not seen the change'],
])('%s with %j and %j is waited for', (kind, spec, status, text) => {
  expect(check(kind, spec, status)).toEqual({ text });
});

it.each<[string, PlainMap]>([
  ['Deployment.apps', { ...SEEN, ...STALLED }],
  ['Job.batch', having('Failed')],
  ['Pod', { phase: 'Failed' }],
  [WIDGET, having('Stalled')],
])('%s with %j will never be ready', (kind, status) => {
  expect(check(kind, {}, status)?.isFinal).toBe(true);
});
