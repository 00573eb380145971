import { describe, expect, it } from 'vitest';
import type { Plain, PlainMap } from '../../src/model/value.ts';
import {
  CONTAINER,
  configMap,
  deployment,
  edited,
  job,
  ManifestProject,
  manifest,
  POD,
  podSpec,
  service,
  workload,
} from './declaring.ts';

const HTTP = { httpGet: { path: '/health', port: 80 } };
const [A, B] = [
  { name: 'A', value: '1' },
  { name: 'B', value: '2' },
];
const withVolume = (name: string, source: PlainMap) =>
  deployment(
    name,
    { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
    { volumes: [{ name: 'data', ...source }] },
  );

/** Each is changed in place, and must then be just what its new manifest would have made. */
const CASES: [before: PlainMap, edits: Record<string, Plain | undefined>][] = [
  [configMap('key', { a: '1', b: '2' }), { 'data.b': undefined }],
  [configMap('all-data'), { data: undefined }],
  [edited(configMap('label'), { 'metadata.labels': { a: '1', b: '2' } }), { 'metadata.labels.b': undefined }],
  [edited(configMap('annotations'), { 'metadata.annotations': { a: '1' } }), { 'metadata.annotations': undefined }],
  [edited(deployment('replicas'), { 'spec.replicas': 3 }), { 'spec.replicas': undefined }],
  [deployment('env-item', { env: [A, B] }), { [`${CONTAINER}.env`]: [B] }],
  [deployment('env-order', { env: [A, B] }), { [`${CONTAINER}.env`]: [B, A] }],
  [deployment('env-all', { env: [A, B] }), { [`${CONTAINER}.env`]: undefined }],
  [deployment('env-emptied', { env: [A, B] }), { [`${CONTAINER}.env`]: [] }],
  [
    deployment('env-from', { env: [A] }),
    { [`${CONTAINER}.env`]: [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] },
  ],
  [
    deployment('env-value', { env: [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] }),
    { [`${CONTAINER}.env`]: [A] },
  ],
  [deployment('args', { args: ['-a', '-b'] }), { [`${CONTAINER}.args`]: ['-b'] }],
  [deployment('limits', { resources: { limits: { cpu: 1 } } }), { [`${CONTAINER}.resources`]: undefined }],
  [deployment('renamed'), { [`${POD}.containers`]: [{ name: 'main', image: 'shop/app:v1' }] }],
  [deployment('port', { ports: [{ containerPort: 80 }] }), { [`${CONTAINER}.ports`]: [{ containerPort: 81 }] }],
  [
    deployment('probe-handler', { livenessProbe: HTTP }),
    { [`${CONTAINER}.livenessProbe`]: { tcpSocket: { port: 80 } } },
  ],
  [deployment('probe-gone', { livenessProbe: HTTP }), { [`${CONTAINER}.livenessProbe`]: undefined }],
  [deployment('account', {}, { serviceAccountName: 'shop' }), { [`${POD}.serviceAccountName`]: undefined }],
  [deployment('node', {}, { nodeSelector: { a: '1', b: '2' } }), { [`${POD}.nodeSelector.b`]: undefined }],
  [withVolume('from-empty', { emptyDir: {} }), { [`${POD}.volumes`]: [{ name: 'data', configMap: { name: 'x' } }] }],
  [withVolume('to-empty', { configMap: { name: 'x' } }), { [`${POD}.volumes`]: [{ name: 'data', emptyDir: {} }] }],
  [
    withVolume('no-volume', { emptyDir: {} }),
    { [`${POD}.volumes`]: undefined, [`${CONTAINER}.volumeMounts`]: undefined },
  ],
  [deployment('recreate'), { 'spec.strategy': { type: 'Recreate' } }],
  [
    edited(deployment('surge'), { 'spec.strategy': { type: 'RollingUpdate', rollingUpdate: { maxSurge: 2 } } }),
    { 'spec.strategy': { type: 'Recreate' } },
  ],
  [edited(deployment('rolling'), { 'spec.strategy': { type: 'Recreate' } }), { 'spec.strategy': undefined }],
  [workload('StatefulSet', 'on-delete'), { 'spec.updateStrategy': { type: 'OnDelete' } }],
  [service('to-node-port'), { 'spec.type': 'NodePort' }],
  [service('from-node-port', { type: 'NodePort' }), { 'spec.type': undefined }],
  [
    service('from-balancer', { type: 'LoadBalancer', externalTrafficPolicy: 'Local' }),
    { 'spec.type': 'ClusterIP', 'spec.externalTrafficPolicy': undefined },
  ],
  [service('to-external'), { spec: { type: 'ExternalName', externalName: 'db.example.com' } }],
  [service('renumbered'), { 'spec.ports': [{ port: 81 }] }],
  [service('affinity', { sessionAffinity: 'ClientIP' }), { 'spec.sessionAffinity': undefined }],
  [
    manifest('rbac.authorization.k8s.io/v1', 'Role', 'rule', {
      rules: ['pods', 'secrets'].map((kind) => ({ apiGroups: [''], resources: [kind], verbs: ['get'] })),
    }),
    { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] },
  ],
];

const ALLOCATED = new Set(['clusterIP', 'clusterIPs', 'nodePort']);
const BOOKKEEPING = /kubernetes\.io\//;

/** By name, less what the server hands out to each object for itself. */
async function contentsOf(project: ManifestProject) {
  const text = await project.kubectl('get', '--filename=k8s', '--output=json');
  const { items } = JSON.parse(text, (key, value) => (ALLOCATED.has(key) || BOOKKEEPING.test(key) ? undefined : value));
  return Object.fromEntries(
    items.map(
      ({
        metadata: { name, labels = {}, annotations = {} },
        status,
        ...body
      }: Record<string, PlainMap> & { metadata: PlainMap }) => [name, { labels, annotations, ...body }],
    ),
  );
}

describe.each([
  ['trueup', undefined],
  ['kubectl apply', ['apply']],
  ['kubectl create', ['create']],
  ['kubectl apply --server-side', ['apply', '--server-side']],
])('objects that %s made', (_, command) => {
  it('end as if their changed manifests had made them', async () => {
    const [project, model] = [new ManifestProject(), new ManifestProject()];
    const after = CASES.map(([before, edits]) => edited(before, edits));
    project.declare(...CASES.map(([before]) => before));
    if (command) await project.kubectl(...command, '--filename=k8s', '--validate=false');
    await project.apply('--no-wait');

    project.declare(...after);
    const steps = await project.steps('--on-drift=report');
    expect.soft(steps.filter((step) => !/^update .* \(source-changed\)$/.test(step))).toEqual([]);
    expect.soft(steps).toHaveLength(CASES.length);
    const { output } = await project.run('apply', '--yes', '--no-wait');
    expect.soft(output.split('\n').filter((line) => /failed/.test(line))).toEqual([]);

    model.declare(...after);
    await model.kubectl('create', '--filename=k8s', '--validate=false');
    expect.soft(await contentsOf(project)).toEqual(await contentsOf(model));
    expect.soft(await project.steps()).toEqual([]);
  });
});

it('removes what kubectl apply wrote and the source has dropped, with no record to go by', async () => {
  const project = new ManifestProject();
  project.declare(deployment('web', { env: [A, B], livenessProbe: HTTP }));
  await project.kubectl('apply', '--filename=k8s', '--validate=false');
  await project.deploy(deployment('web', { env: [A] }));
  const [container] = (await project.get('deployment', 'web')).spec.template.spec.containers;
  expect([container.env, container.livenessProbe]).toEqual([[A], undefined]);
  expect(await project.steps()).toEqual([]);
});

it('reverts edits to objects that have only a name, for which the server notes no managers', async () => {
  const project = new ManifestProject();
  const space = `${project.namespace}-own`;
  await project.deploy(manifest('v1', 'Namespace', space), manifest('v1', 'ServiceAccount', 'shop'));
  await project.kubectl('label', 'namespace', space, 'edited=live');
  await project.patch('serviceaccount', 'shop', { imagePullSecrets: [{ name: 'registry' }] });
  expect(await project.steps()).toEqual([`update Namespace[${space}] (drift)`, 'update ServiceAccount[shop] (drift)']);
  await project.apply();
  expect((await project.get('namespace', space)).metadata.labels).not.toHaveProperty('edited');
  expect(await project.get('serviceaccount', 'shop')).not.toHaveProperty('imagePullSecrets');
  expect(await project.steps()).toEqual([]);

  await project.kubectl('label', 'namespace', space, 'edited=again');
  expect(await project.steps()).toEqual([`update Namespace[${space}] (drift)`]);
});

it('updates objects in which the server or admission filled in what the source leaves open', async () => {
  const project = new ManifestProject();
  const objects = [
    service('empty-address', { clusterIP: '' }),
    service('node-port', { type: 'NodePort' }),
    manifest('v1', 'Pod', 'tolerant', { spec: podSpec({}, { tolerations: [{ key: 'a', operator: 'Exists' }] }) }),
    manifest('v1', 'Pod', 'mounting', {
      spec: podSpec({ volumeMounts: [{ name: 'a', mountPath: '/a' }] }, { volumes: [{ name: 'a', emptyDir: {} }] }),
    }),
    job('migrate'),
  ];
  await project.deploy(...objects);
  const before = await contentsOf(project);
  project.declare(...objects.map((object) => edited(object, { 'metadata.annotations': { a: 'b' } })));
  expect((await project.steps()).filter((step) => !step.startsWith('update'))).toEqual([]);
  await project.apply('--no-wait');
  await project.deploy(...objects);
  expect(await contentsOf(project)).toEqual(before);
  project.remove('.trueup');
  expect((await project.steps()).filter((step) => !step.startsWith('adopt'))).toEqual([]);
});
