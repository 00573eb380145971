// No autoscaler or injector runs in the bed. kubectl stands in for them, under their field managers.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { bedFile } from './cluster.ts';
import { DriftProject, FILE, replaced, uniqueName, WEB } from './drifting.ts';

const IT = 'deployment/web';
const UNSCALED = replaced(WEB, [['  replicas: 2 # one a zone\n', '']]);
const AUTOSCALER = `---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 9
`;

/** Neither drift nor work, with the record and with a baseline in its place. */
async function expectAgreed(project: DriftProject) {
  expect(await project.drift()).toEqual([]);
  expect(await project.work()).toEqual([]);
  const clone = project.clone();
  expect(await clone.drift('--baseline', 'HEAD')).toEqual([]);
}

describe.each([
  ['declared', WEB],
  ['not declared', UNSCALED],
])("an autoscaler's replicas, %s,", (_, manifest) => {
  it('are no drift, and outlast an apply', async () => {
    const project = await DriftProject.applied(manifest + AUTOSCALER);
    const scale = (replicas: number) =>
      project.patch(
        IT,
        { spec: { replicas } },
        '--subresource=scale',
        '--type=merge',
        '--field-manager=kube-controller-manager',
      );
    await scale(7);
    await expectAgreed(project);
    for (const [replicas, from, to] of [
      [7, 'web:v1', 'web:v2'],
      [4, 'web:v2', 'web:v3'],
    ] as const) {
      await scale(replicas);
      project.edit(FILE, from, to);
      await project.deploy();
      expect((await project.get('deployment', 'web')).spec.replicas).toBe(replicas);
      await expectAgreed(project);
    }
  });
});

it("leaves status, finalizers, a restart and a controller's annotations alone", async () => {
  const project = await DriftProject.applied(WEB);
  await project.patch(IT, { status: { collisionCount: 3 } }, '--subresource=status');
  const metadata = { finalizers: ['example.com/backup'], annotations: { 'example.com/seen': 'yes' } };
  await project.patch(IT, { metadata }, '--field-manager=backup-operator');
  await project.kubectl('rollout', 'restart', IT);
  await expectAgreed(project);

  project.edit(FILE, 'web:v1', 'web:v2');
  await project.kubectl('annotate', IT, 'note=mine');
  await project.patch(IT, { spec: { template: { metadata: { annotations: { note: 'mine' } } } } });
  await project.deploy();
  const live = await project.get('deployment', 'web');
  expect(live.metadata).toMatchObject(metadata);
  expect(Object.keys(live.spec.template.metadata.annotations)).toEqual(['kubectl.kubernetes.io/restartedAt']);
  await expectAgreed(project);
});

it('leaves a finalizer whose manager has no telling name', async () => {
  const project = await DriftProject.applied(WEB);
  const metadata = { finalizers: ['example.com/backup'] };
  await project.patch(IT, { metadata }, '--field-manager=Go-http-client');
  await expectAgreed(project);
  project.edit(FILE, 'web:v1', 'web:v2');
  await project.deploy();
  expect((await project.get('deployment', 'web')).metadata).toMatchObject(metadata);
});

it("keeps a controller's finalizer beside a declared one", async () => {
  const project = await DriftProject.applied(
    replaced(WEB, [['  labels:', '  finalizers: [example.com/own]\n  labels:']]),
  );
  await project.patch(
    IT,
    [{ op: 'add', path: '/metadata/finalizers/-', value: 'example.com/backup' }],
    '--field-manager=backup-operator',
  );
  await expectAgreed(project);
  project.edit(FILE, 'web:v1', 'web:v2');
  await project.deploy();
  expect((await project.get('deployment', 'web')).metadata.finalizers).toEqual([
    'example.com/own',
    'example.com/backup',
  ]);
});

it.each(['', ', caBundle: Cg=='])('keeps an injected CA bundle%s', async (placeholder) => {
  const name = uniqueName();
  const project = await DriftProject.applied(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ${name}
  annotations: {cert-manager.io/inject-ca-from: shop/webhook}
webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    clientConfig: {service: {name: a, namespace: a}${placeholder}}
`);
  onTestFinished(async () => {
    await project.kubectl('delete', '-f', FILE);
  });
  const value = readFileSync(bedFile('tls.crt'), 'base64');
  const injection = [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value }];
  await project.patch(`validatingwebhookconfiguration/${name}`, injection, '--field-manager=cert-manager-cainjector');
  await expectAgreed(project);
  project.edit(FILE, 'timeoutSeconds: 5', 'timeoutSeconds: 6');
  await project.deploy();
  expect((await project.get('validatingwebhookconfiguration', name)).webhooks).toMatchObject([
    { timeoutSeconds: 6, clientConfig: { caBundle: value } },
  ]);
  await expectAgreed(project);
});

interface PodSpec {
  containers: { name: string; image: string }[];
  tolerations?: { key: string; operator: string }[];
}

/** Adds a sidecar and a toleration, and sends images to a mirror. */
function mutated({ containers, tolerations = [] }: PodSpec) {
  const sidecar = containers.some(({ name }) => name === 'mesh') ? [] : [{ name: 'mesh', image: 'mesh:v1' }];
  const toleration = tolerations.some(({ key }) => key === 'mesh') ? [] : [{ key: 'mesh', operator: 'Exists' }];
  return {
    containers: [...sidecar, ...containers].map((one) => ({
      ...one,
      image: one.image.replace(/^shop/, 'mirror/shop'),
    })),
    tolerations: [...tolerations, ...toleration],
  };
}

/** A real webhook, for the Deployments of one namespace. */
async function mutatingProject(manifest: string) {
  const project = new DriftProject({ [FILE]: manifest });
  const [key, cert] = [readFileSync(bedFile('tls.key')), readFileSync(bedFile('tls.crt'))];
  const server = createServer({ key, cert }, (incoming, answer) => {
    void json(incoming).then((review) => {
      const { request, ...head } = review as {
        request: { uid: string; object: { spec: { template: { spec: PodSpec } } } };
      };
      const operations = Object.entries(mutated(request.object.spec.template.spec)).map(([field, value]) => ({
        op: 'add',
        path: `/spec/template/spec/${field}`,
        value,
      }));
      const response = {
        uid: request.uid,
        allowed: true,
        patchType: 'JSONPatch',
        patch: btoa(JSON.stringify(operations)),
      };
      return answer.setHeader('content-type', 'application/json').end(JSON.stringify({ ...head, response }));
    });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const input = `apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: ${project.namespace}}
webhooks:
  - name: mesh.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: "https://127.0.0.1:${(server.address() as AddressInfo).port}", caBundle: ${cert.toString('base64')}}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ${project.namespace}}}
    rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]
`;
  await project.kubectl('create', '-f', '-', { input });
  onTestFinished(async () => {
    await project.kubectl('delete', '-f', '-', { input });
    server.close().closeAllConnections();
  });
  await expect.poll(() => project.kubectl('create', '-f', FILE, '--dry-run=server', '--output=yaml')).toContain('mesh');
  return project;
}

describe("a webhook's mutations", () => {
  it('are no drift, and stay out of a capture', async () => {
    const project = await mutatingProject(WEB);
    await project.deploy();
    expect(await project.drift()).toEqual([]);
    expect(await project.work()).toEqual([]);

    project.edit(FILE, 'web:v1', 'web:v2');
    await project.deploy();
    expect(await project.work()).toEqual([]);
    const source = project.read(FILE);
    await project.kubectl('set', 'env', IT, '--containers=app', 'LEVEL=debug');
    expect(await project.captured()).toBe(replaced(source, [['value: info', 'value: debug']]));
    await project.deploy();
    expect(await project.work()).toEqual([]);
  });

  it('do not hide an edit to a mutated field', async () => {
    const project = await mutatingProject(WEB);
    await project.deploy();
    await project.kubectl('set', 'image', IT, 'app=other/web:v9');
    await project.patch(IT, [{ op: 'add', path: '/spec/template/spec/tolerations/0/effect', value: 'NoSchedule' }]);
    expect(await project.drift()).toEqual([
      'tolerations by kubectl-patch',
      'containers[name=app].image by kubectl-set',
    ]);
    await project.deploy();
    expect(await project.work()).toEqual([]);
  });

  it("are no drift against a baseline, where a deployer's apply brought them", async () => {
    const project = await mutatingProject(WEB);
    await project.kubectl('apply', '-f', FILE, '--server-side', '--field-manager=kustomize-controller');
    expect(await project.clone().drift('--baseline', 'HEAD')).toEqual([]);
  });

  it('are no drift against a baseline, where trueup applied', async () => {
    const project = await mutatingProject(WEB);
    await project.deploy();
    expect(await project.clone().drift('--baseline', 'HEAD')).toEqual([]);
  });
});
