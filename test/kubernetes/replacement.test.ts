import { expect, it } from 'vitest';
import type { Plain, PlainMap } from '../../src/model/value.ts';
import {
  CONTAINER,
  claim,
  configMap,
  deployment,
  edited,
  job,
  ManifestProject,
  manifest,
  POD,
  podSpec,
  service,
  widget,
  widgetCrd,
  workload,
} from './declaring.ts';

type Case = [before: PlainMap, edits: Record<string, Plain | undefined>];

const RBAC = 'rbac.authorization.k8s.io';
const IMAGE = { [`${CONTAINER}.image`]: 'shop/app:v2' };
const NARROWER = { 'spec.selector.matchLabels.tier': 'web' };
const BALANCER = { type: 'LoadBalancer', loadBalancerClass: 'example.com/a' };
const secret = (name: string, body: PlainMap) => manifest('v1', 'Secret', name, { stringData: { a: 'b' }, ...body });
const pod = (name: string, container: PlainMap = {}, spec: PlainMap = {}) =>
  manifest('v1', 'Pod', name, { spec: podSpec(container, spec) });
const frozen = (name: string) => edited(configMap(name), { immutable: true });
const stateful = (name: string, spec: PlainMap) =>
  edited(
    workload('StatefulSet', name),
    Object.fromEntries(Object.entries(spec).map(([key, value]) => [`spec.${key}`, value])),
  );
const templates = (spec: PlainMap = {}) => [{ metadata: { name: 'data' }, spec: claim('', spec).spec! }];
const binding = (name: string, roleRef: PlainMap = {}) =>
  manifest(`${RBAC}/v1`, 'RoleBinding', name, { roleRef: { apiGroup: RBAC, kind: 'Role', name: 'a', ...roleRef } });
const tolerating = (key: string) => ({ tolerations: [{ key, operator: 'Exists' }] });

function casesFor(project: ManifestProject): Case[] {
  const own = (name: string) => `${project.namespace}-${name}`;
  const storage = (name: string, body: PlainMap = {}) =>
    manifest('storage.k8s.io/v1', 'StorageClass', own(name), { provisioner: 'example.com/a', ...body });
  const priority = (name: string, body: PlainMap = {}) =>
    manifest('scheduling.k8s.io/v1', 'PriorityClass', own(name), { value: 1, ...body });
  const driver = (name: string, spec: PlainMap) => manifest('storage.k8s.io/v1', 'CSIDriver', own(name), { spec });
  const volume = (name: string, spec: PlainMap) =>
    manifest('v1', 'PersistentVolume', own(name), {
      spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, ...spec },
    });
  const csi = { csi: { driver: 'example.com', volumeHandle: 'a' } };
  const onNode = (name: string) => ({
    required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'node', operator: 'In', values: [name] }] }] },
  });
  // With no other change, the object would simply be as declared.
  const dropping = (path: string) => ({ [path]: undefined, 'metadata.annotations': { changed: 'too' } });
  return [
    [deployment('selector'), NARROWER],
    [workload('DaemonSet', 'selector'), NARROWER],
    [workload('ReplicaSet', 'own-selector'), NARROWER],
    [stateful('selector', {}), NARROWER],
    [stateful('service', { serviceName: 'a' }), { 'spec.serviceName': 'b' }],
    [stateful('parallel', {}), { 'spec.podManagementPolicy': 'Parallel' }],
    [stateful('ordered-again', { podManagementPolicy: 'Parallel' }), { 'spec.podManagementPolicy': undefined }],
    [stateful('default-dropped', { podManagementPolicy: 'OrderedReady' }), dropping('spec.podManagementPolicy')],
    [stateful('default-added', {}), { 'spec.podManagementPolicy': 'OrderedReady' }],
    [
      stateful('claims', { volumeClaimTemplates: templates() }),
      { 'spec.volumeClaimTemplates': templates({ volumeMode: 'Block' }) },
    ],
    [
      stateful('claim-default', { volumeClaimTemplates: templates({ volumeMode: 'Filesystem' }) }),
      { 'spec.volumeClaimTemplates': templates() },
    ],
    [stateful('history', {}), { 'spec.revisionHistoryLimit': 3 }],
    [job('image'), IMAGE],
    [job('completions', { completions: 2 }), { 'spec.completions': 3 }],
    [job('parallelism'), { 'spec.parallelism': 2, 'spec.completions': 1 }],
    [job('backoff'), { 'spec.backoffLimit': 1 }],
    [job('managed'), { 'spec.managedBy': 'example.com/queue' }],
    [
      job('elastic', { completionMode: 'Indexed', completions: 2, parallelism: 2 }),
      { 'spec.completions': 3, 'spec.parallelism': 3 },
    ],
    [job('default-dropped', { completionMode: 'NonIndexed' }), dropping('spec.completionMode')],
    [
      edited(job('pull-default'), { [`${CONTAINER}.imagePullPolicy`]: 'IfNotPresent' }),
      dropping(`${CONTAINER}.imagePullPolicy`),
    ],
    [job('running-moved'), { [`${POD}.nodeSelector`]: { a: 'b' } }],
    [job('suspended-moved', { suspend: true }), { [`${POD}.nodeSelector`]: { a: 'b' } }],
    [job('suspended-image', { suspend: true }), IMAGE],
    [pod('image'), { 'spec.containers[name=app].image': 'shop/app:v2' }],
    [pod('args'), { 'spec.containers[name=app].args': ['-v'] }],
    [pod('default-dropped', {}, { restartPolicy: 'Always' }), dropping('spec.restartPolicy')],
    [pod('intolerant', {}, tolerating('a')), { 'spec.tolerations': tolerating('b').tolerations }],
    [frozen('data'), { 'data.colour': 'blue' }],
    [frozen('thawed'), { immutable: undefined }],
    [frozen('labelled'), { 'metadata.labels': { a: 'b' } }],
    [configMap('freezing'), { immutable: true, 'data.colour': 'blue' }],
    [secret('frozen', { immutable: true }), { 'stringData.a': 'c' }],
    [secret('type', {}), { type: 'example.com/a' }],
    [secret('default-dropped', { type: 'Opaque' }), dropping('type')],
    [
      service('from-external', { type: 'ExternalName', externalName: 'db.example.com' }),
      { 'spec.type': undefined, 'spec.externalName': undefined, 'spec.clusterIP': 'None' },
    ],
    [service('headless'), { 'spec.clusterIP': 'None' }],
    [
      service('headless-external', { clusterIP: 'None' }),
      { spec: { type: 'ExternalName', externalName: 'db.example.com' } },
    ],
    [service('class', BALANCER), { 'spec.loadBalancerClass': 'example.com/b' }],
    [service('class-gained'), { 'spec.type': BALANCER.type, 'spec.loadBalancerClass': BALANCER.loadBalancerClass }],
    [service('class-lost', BALANCER), { 'spec.type': undefined, 'spec.loadBalancerClass': undefined }],
    [binding('role'), { 'roleRef.name': 'b' }],
    [binding('default-dropped'), dropping('roleRef.apiGroup')],
    [claim('bound'), { 'spec.volumeName': 'a' }],
    [claim('rebound', { volumeName: 'a' }), { 'spec.volumeName': 'b' }],
    [claim('modes'), { 'spec.accessModes': ['ReadWriteMany'] }],
    [claim('class', { storageClassName: 'a' }), { 'spec.storageClassName': 'b' }],
    [claim('class-gained'), { 'spec.storageClassName': 'b' }],
    [claim('class-lost', { storageClassName: 'a' }), { 'spec.storageClassName': undefined }],
    [claim('class-emptied', { storageClassName: 'a' }), { 'spec.storageClassName': '' }],
    [claim('default-dropped', { volumeMode: 'Filesystem' }), dropping('spec.volumeMode')],
    [volume('path', { hostPath: { path: '/a' } }), { 'spec.hostPath.path': '/b' }],
    [volume('attributes', csi), { 'spec.csi.volumeAttributes': { a: 'b' } }],
    [volume('expandable', csi), { 'spec.csi.controllerExpandSecretRef': { name: 'a', namespace: 'a' } }],
    [volume('node', { ...csi, nodeAffinity: onNode('a') }), { 'spec.nodeAffinity': onNode('b') }],
    [volume('capacity', csi), { 'spec.capacity.storage': '2Gi' }],
    [
      manifest('v1', 'ResourceQuota', 'scopes', { spec: { scopes: ['Terminating'] } }),
      { 'spec.scopes': ['BestEffort'] },
    ],
    [storage('provisioner'), { provisioner: 'example.com/b' }],
    [storage('parameters'), { parameters: { a: 'b' } }],
    [storage('retain'), { reclaimPolicy: 'Retain' }],
    [storage('binding'), { volumeBindingMode: 'WaitForFirstConsumer' }],
    [storage('expansion'), { allowVolumeExpansion: true }],
    [storage('default-dropped', { reclaimPolicy: 'Delete' }), dropping('reclaimPolicy')],
    [priority('value'), { value: 2 }],
    [priority('never'), { preemptionPolicy: 'Never' }],
    [driver('attach', { attachRequired: true }), { 'spec.attachRequired': false }],
    [driver('default-dropped', { attachRequired: true, podInfoOnMount: true }), dropping('spec.attachRequired')],
    [manifest('node.k8s.io/v1', 'RuntimeClass', own('handler'), { handler: 'a' }), { handler: 'b' }],
    [
      manifest('networking.k8s.io/v1', 'IngressClass', own('controller'), { spec: { controller: 'example.com/a' } }),
      { 'spec.controller': 'example.com/b' },
    ],
    [manifest('discovery.k8s.io/v1', 'EndpointSlice', 'family', { addressType: 'IPv4' }), { addressType: 'IPv6' }],
    [widget(project, 'rule', { size: 1, zone: 'a' }), { 'spec.zone': 'b' }],
    [widget(project, 'rule-dropped', { size: 1, zone: 'a' }), { 'spec.zone': undefined }],
    [widget(project, 'rule-added'), { 'spec.zone': 'a' }],
  ];
}

it('plans a replacement exactly where the server refuses the change in place', async () => {
  const project = new ManifestProject();
  const zone = { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] };
  const crd = widgetCrd(project, { size: { type: 'integer' }, zone });
  const cases = casesFor(project);
  await project.deploy(crd, ...cases.map(([before]) => before));
  const { manager } = (await project.get('configmap', 'data')).metadata.managedFields[0];

  project.declare(crd, ...cases.map(([before, edits]) => edited(before, edits)));
  const accepted: string = await project
    .kubectl(
      'apply',
      '--filename=k8s',
      '--server-side',
      '--dry-run=server',
      '--force-conflicts',
      '--validate=false',
      '--output=name',
      `--field-manager=${manager}`,
    )
    .catch(({ stdout }) => stdout);
  const { changes } = await project.json('plan', '--allow-delete');
  const wrong = changes.filter(
    ({ identity = '', action }) => accepted.split('\n').includes(identity.toLowerCase()) === (action === 'replace'),
  );
  expect.soft(wrong.map(({ action, identity }) => `${action} ${identity}`)).toEqual([]);

  // No controller in the bed lets a volume go.
  for (const { identity = '', action } of changes) {
    if (action === 'replace' && identity.startsWith('PersistentVolume/'))
      await project.patch('pv', identity.split('/')[1]!, { metadata: { finalizers: null } });
  }
  const { output } = await project.apply('--no-wait', '--allow-delete', '--timeout=30s');
  expect(output).not.toContain('overwritten');
  expect(await project.steps()).toEqual([]);
});

it('replaces a headless Service that is to have an address, which the server would leave as it is', async () => {
  const project = new ManifestProject();
  await project.deploy(service('db', { clusterIP: 'None' }));
  project.declare(service('db'));
  expect(await project.steps()).toEqual(['replace Service[db] (source-changed)']);
  await project.apply();
  expect((await project.get('service', 'db')).spec.clusterIP).toMatch(/^10\./);
});

it('keeps the old object if the new one would be refused', async () => {
  const project = new ManifestProject();
  await project.deploy(deployment('web'));
  const uid = await project.uid('deployment', 'web');
  project.declare(edited(deployment('web'), { 'spec.selector.matchLabels.app': 'other' }));
  const ran = await project.run('apply', '--yes');
  expect(ran).toMatchObject({
    status: 1,
    output: expect.stringContaining('it stays, as its replacement would be refused'),
  });
  expect(await project.uid('deployment', 'web')).toBe(uid);
  project.declare(deployment('web'));
  expect(await project.steps()).toEqual([]);
});

it('replaces an object that it did not make only with --on-remove delete', async () => {
  const project = new ManifestProject();
  project.declare(job('migrate'));
  await project.kubectl('create', '--filename=k8s', '--validate=false');
  await project.apply();
  const uid = await project.uid('job', 'migrate');
  project.declare(edited(job('migrate'), IMAGE));
  expect(await project.run('apply', '--yes')).toMatchObject({
    status: 1,
    output: expect.stringContaining('--on-remove delete'),
  });
  expect(await project.uid('job', 'migrate')).toBe(uid);
  await project.apply('--no-wait', '--on-remove=delete');
  expect(await project.uid('job', 'migrate')).not.toBe(uid);
  expect(await project.steps()).toEqual([]);
});
