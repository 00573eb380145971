import { describe, expect, it } from 'vitest';
import { DriftProject, FILE, replaced, SOURCE, uniqueName, WEB } from './drifting.ts';

const IT = 'deployment/web';
const MODE = '            - name: MODE\n              value: live\n';
const ZONE = '            - name: ZONE\n              value: a\n';
const MIGRATE = '        - name: migrate\n          image: shop/migrate:v1\n';
const WARM = '        - name: warm\n          image: shop/warm:v1\n';

async function podOf(project: DriftProject) {
  return (await project.get('deployment', 'web')).spec.template.spec;
}
const listed = (items: { name: string; value?: string }[]) =>
  items.map(({ name, value }) => (value ? `${name}=${value}` : name));

it('names the manager and the time of an edit', async () => {
  const project = await DriftProject.applied(WEB);
  await project.kubectl('set', 'image', IT, 'app=shop/web:v2');
  const { managedFields } = (await project.get('deployment', 'web')).metadata;
  const { time } = managedFields.find(({ manager }: { manager: string }) => manager === 'kubectl-set');
  const { status, stdout } = await project.run('drift', ...SOURCE);
  expect(status).toBe(2);
  expect(stdout).toContain(`by kubectl-set at ${time.replace('T', ' ').replace('Z', ' UTC')}`);
});

it('says that a removed field is put back', async () => {
  const project = await DriftProject.applied(WEB);
  await project.kubectl('label', IT, 'tier-');
  expect((await project.deploy()).stdout).toContain('metadata.labels.tier: "front"  (removed live; put back)');
});

describe('a source change and a live edit in one list', () => {
  async function diverged() {
    const project = await DriftProject.applied(WEB);
    project.edit(FILE, MODE, '            - name: FIRST\n              value: x\n');
    project.edit(FILE, 'value: a', 'value: b');
    await project.kubectl('set', 'env', IT, '--containers=app', 'LEVEL=debug', 'HOT=fix');
    return project;
  }
  const BOTH = ['FIRST=x', 'LEVEL=debug', 'ZONE=b', 'HOT=fix'];

  it.each(['capture', 'report', 'sync'])('both survive %s', async (way) => {
    const project = await diverged();
    if (way === 'capture') await project.captured();
    if (way === 'sync') await project.must('sync', '--yes', '--no-wait', ...SOURCE, '--on-drift', 'capture');
    else await project.deploy('--on-drift', 'report');
    expect(listed((await podOf(project)).containers[0].env)).toEqual(BOTH);
    await project.captured();
    expect(await project.work()).toEqual([]);
  });

  it('conflict where the source adds a field to an item that is gone', async () => {
    const project = await DriftProject.applied(WEB);
    project.edit(FILE, WARM, `${WARM}          args: [--all]\n`);
    await project.patch(IT, [{ op: 'remove', path: '/spec/template/spec/initContainers/1' }]);
    expect(await project.work('--on-drift', 'report')).toEqual(['blocked Deployment[web]@cluster (conflict)']);
    expect((await project.run('capture', '--yes', ...SOURCE)).status).toBe(1);
    expect(project.read(FILE)).toContain('--all');
    await project.deploy();
    expect((await podOf(project)).initContainers[1]).toMatchObject({ image: 'shop/warm:v1', args: ['--all'] });
  });

  it('conflict where the source drops an item that was added to', async () => {
    const project = await DriftProject.applied(WEB);
    project.edit(FILE, WARM, '');
    await project.patch(IT, [{ op: 'add', path: '/spec/template/spec/initContainers/1/args', value: ['--all'] }]);
    expect(await project.work('--on-drift', 'report')).toEqual(['blocked Deployment[web]@cluster (conflict)']);
    expect((await project.run('capture', '--yes', ...SOURCE)).status).toBe(1);
    await project.deploy();
    expect(listed((await podOf(project)).initContainers)).toEqual(['migrate']);
  });
});

it('applies an order that only the source has changed', async () => {
  const project = await DriftProject.applied(WEB);
  project.write(
    FILE,
    replaced(WEB, [
      [MODE, ''],
      [ZONE, ZONE + MODE],
      [MIGRATE + WARM, WARM + MIGRATE],
    ]),
  );
  expect(await project.drift()).toEqual([]);
  await project.deploy('--on-drift', 'report');
  const { containers, initContainers } = await podOf(project);
  expect(listed([...initContainers, ...containers[0].env])).toEqual([
    'warm',
    'migrate',
    'LEVEL=info',
    'ZONE=a',
    'MODE=live',
  ]);
  expect(await project.work()).toEqual([]);
});

it('prunes the document of a deleted object, and only when asked', async () => {
  const project = await DriftProject.applied(
    `${WEB}---\n# Settings.\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n`,
  );
  await project.kubectl('delete', 'configmap', 'a');
  expect(await project.drift()).toEqual(['ConfigMap[a]@cluster deleted']);
  expect((await project.run('capture', '--yes', ...SOURCE)).output).toContain('Give --prune');
  expect(await project.captured('--prune')).toBe(WEB);
  await project.deploy();
  expect(await project.work()).toEqual([]);
  expect(await project.exists('configmap', 'a')).toBe(false);
});

it("captures a Service's edits without what the server allocates", async () => {
  const manifest =
    'apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  selector: {app: a}\n  ports:\n    - name: http\n      port: 80\n';
  const project = await DriftProject.applied(manifest);
  const edit = () => project.patch('service/a', { spec: { type: 'NodePort', ports: [{ name: 'tls', port: 443 }] } });
  await edit();
  await project.deploy();
  expect((await project.get('service', 'a')).spec).toMatchObject({ type: 'ClusterIP', ports: [{ port: 80 }] });
  await edit();
  expect(await project.captured()).toBe(`${manifest}    - port: 443\n      name: tls\n  type: NodePort\n`);
  await project.deploy();
  expect(await project.work()).toEqual([]);
});

describe('a custom resource', () => {
  async function widget(maker: string) {
    const group = `${uniqueName()}.example.com`;
    const manifest = `apiVersion: ${group}/v1
kind: Widget
metadata: {name: a}
spec:
  rules:
    - host: a
  parts:
    - name: lid
  slots:
    - id: 1
  free:
    depth: {a: 1}
`;
    const list = (key: string, more = '') =>
      `{type: array, ${more}items: {type: object, required: [${key}], properties: {${key}: {x-kubernetes-int-or-string: true}, weight: {type: integer, default: 1}}}}`;
    const project = new DriftProject({ [FILE]: manifest });
    await project.kubectl('create', '-f', '-', {
      input: `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.${group}}
spec:
  group: ${group}
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer, default: 3}
                retry: {type: object, default: {}, properties: {times: {type: integer, default: 2}}}
                rules: ${list('host')}
                parts: ${list('name')}
                slots: ${list('id', 'x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], ')}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
`,
    });
    await expect.poll(() => project.kubectl('get', '--raw', `/openapi/v3/apis/${group}/v1`)).toContain('retry');
    await (maker === 'trueup' ? project.deploy() : project.kubectl(...maker.split(' '), '-f', FILE));
    return { project, manifest, name: `widgets.${group}/a` };
  }

  it.each(['trueup', 'create', 'apply'])('made by %s drifts by edits, and not by defaults', async (maker) => {
    const { project, manifest, name } = await widget(maker);
    expect(await project.clone().drift('--baseline', 'HEAD')).toEqual([]);
    await project.deploy();
    const original = JSON.parse(await project.kubectl('get', name, '--output=json')).spec;
    const edit = () =>
      project.patch(name, [
        { op: 'add', path: '/spec/size', value: 4 },
        { op: 'add', path: '/spec/rules/0/weight', value: 5 },
        { op: 'add', path: '/spec/parts/-', value: { name: 'base' } },
        { op: 'add', path: '/spec/slots/-', value: { id: 2 } },
        { op: 'add', path: '/spec/free/depth', value: { b: false } },
      ]);
    await edit();
    await project.deploy();
    expect(JSON.parse(await project.kubectl('get', name, '--output=json')).spec).toEqual(original);
    expect(await project.work()).toEqual([]);

    await edit();
    const lines = [
      ['host: a\n', 'host: a\n      weight: 5\n'],
      ['name: lid\n', 'name: lid\n    - name: base\n'],
      ['id: 1\n', 'id: 1\n    - id: 2\n'],
      ['{a: 1}\n', '{b: false}\n  size: 4\n'],
    ] as const;
    expect(await project.captured()).toBe(replaced(manifest, lines));
    await project.deploy();
    expect(await project.work()).toEqual([]);
  });
});
