/** What has tripped up other tools that apply manifests. */
import { describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import {
  configMap,
  deployment,
  edited,
  ManifestProject,
  manifest,
  service,
  widget,
  widgetCrd,
  widgets,
} from './declaring.ts';

const containerIn = async (project: ManifestProject) =>
  (await project.get('deployment', 'web')).spec.template.spec.containers[0];

async function expectSettled(project: ManifestProject) {
  expect(await project.steps()).toEqual([]);
  expect(await project.run('drift')).toMatchObject({ status: 0 });
}

it('takes cpu: 0.5 and memory: 1024Mi as the server respells them, and a change to them as the source’s', async () => {
  const project = new ManifestProject();
  const web = (cpu: number | string, memory: string) => deployment('web', { resources: { limits: { cpu, memory } } });
  await project.deploy(web(0.5, '1024Mi'));
  expect((await containerIn(project)).resources.limits).toEqual({ cpu: '500m', memory: '1Gi' });
  await expectSettled(project);

  project.declare(web('500m', '1Gi'));
  expect(await project.steps()).toEqual([]);
  project.declare(web(1.5, '2048Mi'));
  expect(await project.steps('--on-drift=report')).toEqual(['update Deployment[web] (source-changed)']);
  await project.apply('--no-wait');
  expect((await containerIn(project)).resources.limits).toEqual({ cpu: '1500m', memory: '2Gi' });
  await expectSettled(project);
});

describe.each(['trueup', 'kubectl create'])('made by %s', (maker) => {
  async function made(...objects: PlainMap[]) {
    const project = new ManifestProject();
    project.declare(...objects);
    if (maker !== 'trueup') await project.kubectl('create', '-f', 'k8s');
    await project.apply('--no-wait');
    await expectSettled(project);
    return project;
  }

  it('keeps two ports with one number apart, as they come and go', async () => {
    const dns = (...protocols: string[]) => [
      deployment('web', { ports: protocols.map((protocol) => ({ containerPort: 53, protocol })) }),
      service('web', { ports: protocols.map((protocol) => ({ name: protocol.toLowerCase(), port: 53, protocol })) }),
    ];
    const project = await made(...dns('TCP', 'UDP'));
    for (const protocols of [['UDP'], ['UDP', 'TCP'], ['TCP'], ['UDP']]) {
      project.declare(...dns(...protocols));
      expect(await project.steps('--on-drift=report')).toEqual([
        'update Deployment[web] (source-changed)',
        'update Service[web] (source-changed)',
      ]);
      expect((await project.apply('--no-wait')).output).not.toContain('overwritten');
      const wanted = protocols.map((protocol) => ({ protocol }));
      expect((await containerIn(project)).ports).toMatchObject(wanted);
      expect((await project.get('service', 'web')).spec.ports).toMatchObject(wanted);
      await expectSettled(project);
    }
  });

  it('writes an env name twice, changes it, and takes the duplicate away', async () => {
    const envOf = (text: string) => text.split(' ').map((pair) => ({ name: pair[0]!, value: pair.slice(2) }));
    const project = await made(deployment('web', { env: envOf('A=1 B=2 A=3') }));
    expect((await containerIn(project)).env).toEqual(envOf('A=1 B=2 A=3'));
    for (const env of ['A=1 B=2 A=4', 'A=1 A=4', 'A=1 C=5', 'A=1 C=5 C=6', 'D=7'].map(envOf)) {
      project.declare(deployment('web', { env }));
      expect(await project.steps('--on-drift=report')).toEqual(['update Deployment[web] (source-changed)']);
      await project.apply('--no-wait');
      expect((await containerIn(project)).env).toEqual(env);
      await expectSettled(project);
    }
  });

  it('removes a key that is dropped from stringData', async () => {
    const secret = (stringData: PlainMap) => manifest('v1', 'Secret', 'db', { stringData });
    const project = await made(secret({ user: 'shop', password: 'Tr0ub4dor&3' }));
    await project.deploy(secret({ user: 'shop' }));
    expect((await project.get('secret', 'db')).data).toEqual({ user: btoa('shop') });
    await expectSettled(project);
  });
});

it('applies and changes a CRD of 300 kB', async () => {
  const project = new ManifestProject();
  const field = { type: 'string', description: 'A field with much to say. '.repeat(12) };
  const fields = Object.fromEntries(Array.from({ length: 900 }, (_, index) => [`field${index}`, field]));
  expect(JSON.stringify(fields).length).toBeGreaterThan(300_000);
  project.declare(widgetCrd(project, fields), widget(project, 'one', { field899: 'x' }));
  await project.apply();
  await expectSettled(project);
  project.declare(widgetCrd(project, { ...fields, last: field }), widget(project, 'one', { last: 'y' }));
  const { output } = await project.apply();
  expect(output.length).toBeLessThan(5000);
  expect((await project.get(widgets(project), 'one')).spec).toEqual({ last: 'y' });
  await expectSettled(project);
});

describe('an object that is stuck on a finalizer', () => {
  const held = edited(configMap('held'), { 'metadata.finalizers': ['example.com/hold'] });
  const release = (project: ManifestProject) => project.patch('configmap', 'held', { metadata: { finalizers: null } });

  it('fails its delete by the finalizer’s name, and stays recorded until it has gone', async () => {
    const project = new ManifestProject();
    await project.deploy(held, configMap('other'));
    project.declare(configMap('other'));
    const ran = await project.run('apply', '--yes', '--timeout=1s');
    expect(ran).toMatchObject({ status: 1, output: expect.stringContaining('the finalizer example.com/hold') });
    expect(await project.steps()).toEqual(['delete ConfigMap[held] (undeclared)']);
    await release(project);
    await project.apply();
    await expectSettled(project);
  });

  it('is not written to while it is declared, and is made again once it has gone', async () => {
    const project = new ManifestProject();
    await project.deploy(held);
    await project.kubectl('delete', 'configmap', 'held', '--wait=false');
    expect(await project.change('ConfigMap[held]@cluster')).toMatchObject({
      action: 'blocked',
      detail: expect.stringContaining('example.com/hold'),
    });
    await release(project);
    expect(await project.steps()).toEqual(['create ConfigMap[held] (drift)']);
  });
});

describe('a version that the cluster does not serve', () => {
  it.each([
    ['policy/v1beta1', 'PodDisruptionBudget', 'it serves policy/v1'],
    ['extensions/v1beta1', 'Ingress', 'it serves networking.k8s.io/v1'],
  ])('blocks %s %s alone, and names the one to use', async (apiVersion, kind, remedy) => {
    const project = new ManifestProject();
    project.declare(manifest(apiVersion, kind, 'old'), configMap('other'));
    const ran = await project.run('apply', '--yes');
    expect(ran).toMatchObject({ status: 1, output: expect.stringContaining(remedy) });
    expect(await project.steps()).toEqual([`blocked ${kind}[old] (unsupported-kind)`]);
  });

  it('is left behind with no replacement, and does not keep an object from being pruned', async () => {
    const project = new ManifestProject();
    const crd = widgetCrd(project, undefined, ['v2', 'v1']);
    project.declare(crd, widget(project, 'kept'), widget(project, 'pruned'));
    await project.apply();
    const uid = await project.uid(widgets(project), 'kept');
    project.declare(widgetCrd(project, undefined, ['v2']), widget(project, 'kept', { size: 2 }, 'v2'));
    await project.apply();
    expect(await project.get(widgets(project), 'kept')).toMatchObject({ metadata: { uid }, spec: { size: 2 } });
    expect(await project.exists(widgets(project), 'pruned')).toBe(false);
    await expectSettled(project);
  });
});
