import { describe, expect, it } from 'vitest';
import { runUntilCrash } from '../engine/crashing-store.ts';
import { configMap, deployment, edited, ManifestProject, service } from './declaring.ts';
import { relayFor } from './relay.ts';

const GREEN = configMap('app', { colour: 'green' });
const dataOf = async (project: ManifestProject) => (await project.get('configmap', 'app')).data;
const failure = (text: string) => ({ status: 1, output: expect.stringContaining(text) });

async function deployed() {
  const project = new ManifestProject();
  await project.deploy(configMap('app'));
  return project;
}

describe('between the plan and the write', () => {
  it.each([
    ['an edit', { colour: 'blue' }, 'data.colour'],
    ['an added key', { size: 'large' }, 'data.size'],
    ['a removed key', { colour: null }, 'data.colour'],
  ])('%s fails an update and a delete', async (_, data, field) => {
    for (const next of [GREEN, configMap('other')]) {
      const project = await deployed();
      project.declare(next);
      const ran = await project.applyAfter(() => project.patch('configmap', 'app', { data }));
      expect(ran).toMatchObject(failure(`${field} has changed live since the plan`));
      expect((await dataOf(project))?.colour).not.toBe('green');
    }
  });

  it.each([
    ['a ConfigMap', configMap('app')],
    ['a Deployment with an env name twice', deployment('app', { env: [{ name: 'A' }, { name: 'A' }] })],
  ])('a create fails the create of %s, and the object is not trueup’s', async (_, object) => {
    const project = new ManifestProject();
    project.declare(object);
    const ran = await project.applyAfter(() => project.kubectl('create', '--filename=k8s', '--validate=false'));
    expect(ran).toMatchObject(failure('created by somebody else since the plan'));
    expect(await project.steps()).toEqual([`adopt ${object.kind as string}[app] (exists)`]);
  });

  it('a delete fails an update, which does not bring the object back', async () => {
    const project = await deployed();
    project.declare(GREEN);
    expect(await project.applyAfter(() => project.kubectl('delete', 'configmap', 'app'))).toMatchObject(
      failure('deleted since the plan'),
    );
    expect(await project.exists('configmap', 'app')).toBe(false);
  });

  it('a new status fails nothing', async () => {
    const project = new ManifestProject();
    const web = service('web', { type: 'LoadBalancer' });
    await project.deploy(web);
    project.declare(edited(web, { 'spec.selector.app': 'other' }));
    const status = { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } };
    expect(
      await project.applyAfter(() => project.patch('service', 'web', { status }, '--subresource=status')),
    ).toMatchObject({ status: 0 });
    expect(await project.steps()).toEqual([]);
  });
});

describe('at the last moment before the write', () => {
  async function racedBy(...command: string[]) {
    const project = await deployed();
    const { meddlers } = await relayFor(project);
    project.declare(GREEN);
    const ran = await project.applyAfter(async () =>
      meddlers.set(/^GET .*\/configmaps\/app$/, async (response, ask) => {
        meddlers.clear();
        const stale = await ask();
        await project.kubectl(...command);
        response.end(stale);
      }),
    );
    return { project, ran };
  }

  it('an edit is not overwritten', async () => {
    const { project, ran } = await racedBy('patch', 'configmap', 'app', '--patch={"data":{"colour":"blue"}}');
    expect(ran).toMatchObject(failure('data.colour has changed live since the plan'));
    expect(await dataOf(project)).toEqual({ colour: 'blue' });
  });

  it('a delete is not undone', async () => {
    const { project, ran } = await racedBy('delete', 'configmap', 'app');
    expect(ran).toMatchObject(failure('deleted since the plan'));
    expect(await project.exists('configmap', 'app')).toBe(false);
  });
});

describe('a saved plan', () => {
  it('is applied, whatever status has done since', async () => {
    const project = new ManifestProject();
    const web = service('web', { type: 'LoadBalancer' });
    await project.deploy(web, configMap('old'));
    project.declare(edited(web, { 'spec.selector.app': 'other' }), GREEN);
    await project.must('plan', '--out=saved.json');
    await project.patch(
      'service',
      'web',
      { status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } },
      '--subresource=status',
    );
    await project.apply('saved.json');
    expect(await project.steps()).toEqual([]);
  });

  it('is refused after a live edit', async () => {
    const project = await deployed();
    project.declare(GREEN);
    await project.must('plan', '--out=saved.json');
    await project.patch('configmap', 'app', { data: { colour: 'blue' } });
    expect(await project.run('apply', 'saved.json', '--yes')).toMatchObject(failure('ConfigMap[app]'));
    expect(await dataOf(project)).toEqual({ colour: 'blue' });
  });
});

describe('a crash', () => {
  const frozen = (colour: string) => edited(configMap('app', { colour }), { immutable: true });

  it.each([
    ['a create', [], [GREEN]],
    ['an update', [configMap('app')], [GREEN]],
    ['a replacement', [frozen('red')], [frozen('green')]],
    ['a delete', [GREEN, configMap('old')], [GREEN]],
  ])('at any point of %s loses nothing', async (_, before, after) => {
    let crashes = 0;
    for (let crashed = true; crashed; crashes++) {
      const project = new ManifestProject();
      if (before.length > 0) await project.deploy(...before);
      project.declare(...after);
      ({ crashed } = await runUntilCrash(project, { after: crashes, when: 'before-the-next' }, 'apply', '--yes'));
      await project.apply('--on-drift=report');
      expect(await dataOf(project)).toEqual({ colour: 'green' });
      expect(await project.exists('configmap', 'old')).toBe(false);
      expect(await project.steps('--destroy')).toEqual(['delete ConfigMap[app] (destroyed)']);
    }
    expect(crashes).toBeGreaterThan(2);
  });

  it('of the connection, once the server has the create, leaves the object trueup’s own', async () => {
    const project = new ManifestProject();
    const { meddlers } = await relayFor(project);
    meddlers.set(/^PATCH/, (response, ask) => ask().then(() => response.destroy()));
    project.declare(GREEN);
    expect(await project.run('apply', '--yes')).toMatchObject({ status: 1 });
    expect(await project.steps('--destroy')).toEqual(['delete ConfigMap[app] (destroyed)']);
  });
});
