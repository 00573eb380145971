import type { ServerResponse } from 'node:http';
import { describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { confine } from '../../src/workflows/confine.ts';
import type { StackRequest } from '../../src/workflows/locate.ts';
import { Bed, definitionOf, ENV, gitSource } from '../controller/bed.ts';
import { expectEdits, survivorsOf, Watching } from '../controller/watching.ts';
import { configMap, MANIFESTS, deployment, ManifestProject, service, widget, widgetCrd, widgets } from './declaring.ts';
import { refuseWith, relayFor } from './relay.ts';

const file = 'k8s';
const WATCH = /^GET .*watch=true/;

/** As `Watching`, with an address cut down to its object's name. */
class Named extends Watching {
  override note(stack: string, address: string) {
    super.note(stack, /\[(.+)\]/.exec(address)?.[1] ?? address);
  }
}

async function deployed(...objects: PlainMap[]) {
  const project = new ManifestProject();
  await project.deploy(...objects);
  let count = 0;
  const touch = (kind: string, name: string) =>
    project.patch(kind, name, { metadata: { labels: { touched: String(++count) } } });
  return { project, watching: new Named(), touch };
}

const paint = (project: ManifestProject, name: string, colour: string | null, ...flags: string[]) =>
  project.patch('configmap', name, { data: { colour } }, ...flags);

describe('watches on a cluster', () => {
  it("tell of people's edits, and not of the reverts or of controllers' writes", async () => {
    const { project, watching, touch } = await deployed(configMap('app'), configMap('last'));
    const parts = await watching.follow(project, { file });
    const expectOnly = async (...edits: string[]) => {
      await touch('configmap', 'last');
      await expectEdits(watching, ...edits, 'app last');
    };
    // To take a label off within a second of the stack's last write names no author, and so counts as an edit.
    const revert = () => project.apply('--only', 'ConfigMap[app]');
    await expectOnly();
    for (const edit of [
      () => paint(project, 'app', 'blue'),
      () => paint(project, 'app', null),
      () => paint(project, 'app', null, '--field-manager=rival-controller'),
      () => project.kubectl('delete', 'configmap', 'app'),
    ]) {
      await edit();
      await expectEdits(watching, 'app app');
      await revert();
      await expectOnly();
    }
    for (const beat of ['1', '2', '3', '4'])
      await project.patch('configmap', 'app', { data: { beat } }, '--field-manager=beat-controller');
    await project.kubectl('create', 'configmap', 'undeclared');
    await expectOnly();
    for (const colour of ['green', 'white']) {
      await paint(project, 'app', colour);
      await expectEdits(watching, 'app app');
    }
    await revert();
    await project.patch('configmap', 'app', { data: { more: 'x' } }, '--field-manager=trueup/another');
    await expectEdits(watching, 'app app');
    expect(watching.troubles).toEqual([]);
    await expect.poll(() => survivorsOf(parts)).toEqual([]);
  });

  it('tell of each scale, and of no status', async () => {
    const { project, watching, touch } = await deployed(deployment('web'), deployment('last'), service('front'));
    const meanwhile = () =>
      Promise.all([
        touch('deployment', 'web'),
        touch('deployment', 'last'),
        // Within a second of a person's edit, a kind with no generation cannot tell who wrote.
        project.kubectl('label', 'service', 'front', 'a=b', '--field-manager=label-controller'),
      ]);
    await watching.follow(project, { file, meanwhile });
    await expectEdits(watching, 'app web', 'app last', 'app front');
    for (const count of [1, 2, 3]) {
      await project.patch('deployment', 'web', { status: { collisionCount: count } }, '--subresource=status');
      const status = { loadBalancer: {}, conditions: [{ type: 'Beat', status: 'True', message: String(count) }] };
      await project.patch('service', 'front', { status }, '--subresource=status');
    }
    await touch('deployment', 'last');
    await expectEdits(watching, 'app last');
    for (const replicas of [2, 3]) {
      await project.kubectl('scale', 'deployment', 'web', `--replicas=${replicas}`);
      await expectEdits(watching, 'app web');
    }
  });

  it('share one watch among stacks of one scope, and miss no edit before a stack joins', async () => {
    const { project, watching, touch } = await deployed(configMap('a'), configMap('b'), configMap('c'));
    const relay = await relayFor(project);
    const watches = () => relay.requests.filter((line) => WATCH.test(line));
    const meanwhile = () => Promise.all([paint(project, 'a', 'blue'), project.kubectl('delete', 'configmap', 'b')]);
    await watching.follow(project, { file, stack: 'one', meanwhile });
    await expectEdits(watching, 'one a', 'one b');

    const seenByOne = async () => {
      await touch('configmap', 'c');
      await expectEdits(watching, 'one c');
    };
    await watching.follow(project, { file, stack: 'two', meanwhile: seenByOne });
    await expectEdits(watching, 'two b', 'two c');
    const asked = relay.requests.length;
    await touch('configmap', 'a');
    await expectEdits(watching, 'one a', 'two a');
    expect(relay.requests).toHaveLength(asked);
    expect(watches()).toHaveLength(1);

    await watching.follow(project, { file, stack: 'three', scope: 'another' });
    await expect.poll(watches).toHaveLength(2);
  });

  it('catch up after an outage and an expired version, and say so once', async () => {
    const { project, watching } = await deployed(configMap('a'), configMap('b'), configMap('c'));
    const relay = await relayFor(project);
    relay.meddlers.set(WATCH, refuseWith(503, 'etcd is away'));
    await watching.follow(project, { file });
    await expect.poll(() => relay.requests.filter((line) => WATCH.test(line)).length).toBeGreaterThan(1);
    await Promise.all([paint(project, 'a', 'blue'), project.kubectl('delete', 'configmap', 'b')]);
    relay.meddlers.set(WATCH, (response: ServerResponse) => {
      relay.meddlers.clear();
      response.end(`${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410, message: 'too old' } })}\n`);
    });
    await expectEdits(watching, 'app a', 'app b');
    await paint(project, 'c', 'blue');
    await expectEdits(watching, 'app c');
    expect(watching.troubles).toEqual([expect.stringMatching(/^app: live edits wait .*etcd is away/)]);
  });

  it('leave a forbidden kind to the period, quietly', async () => {
    const { project, watching, touch } = await deployed(configMap('app'), service('front'));
    const relay = await relayFor(project);
    const forbidden = /^GET .*configmaps\?.*watch=true/;
    const tries = () => relay.requests.filter((line) => forbidden.test(line));
    relay.meddlers.set(forbidden, refuseWith(403, 'configmaps is forbidden'));
    await watching.follow(project, { file });
    await expect.poll(tries).toHaveLength(1);
    await touch('configmap', 'app');
    await touch('service', 'front');
    await expectEdits(watching, 'app front');
    expect([watching.troubles.length, tries().length]).toEqual([0, 1]);
  });

  it('take up a kind that comes after them', async () => {
    const [project, watching] = [new ManifestProject(), new Named()];
    project.declare(widgetCrd(project), widget(project, 'small'));
    await watching.follow(project, { file });
    await project.apply('--no-wait');
    await project.patch(widgets(project), 'small', { spec: { size: 2 } });
    await expect.poll(() => watching.edits).toContain('app small');
    expect(watching.troubles).toEqual([]);
  });

  it("move to a run's newer connection, and keep a confined run's kubeconfig", async () => {
    const { project, watching, touch } = await deployed(configMap('app'));
    const relay = await relayFor(project);
    const kubeconfig = { file: project.env.KUBECONFIG as string, isTrusted: false };
    const adapt = (request: StackRequest) => confine(request, project.folder, { ownEnv: {}, kubeconfig });
    project.env.KUBECONFIG = project.kubeconfig;
    const parts = await watching.follow(project, { file, adapt });
    const watches = () => relay.requests.filter((line) => WATCH.test(line));
    await expect.poll(watches).toHaveLength(1);
    await expect.poll(() => survivorsOf(parts)).toEqual([]);
    watching.skippedMs += 3_600_000;
    await watching.follow(project, { file, adapt });
    await expect.poll(watches).toHaveLength(2);
    await touch('configmap', 'app');
    await expectEdits(watching, 'app app');
  });
});

describe('a controller', () => {
  it('reverts an edit with no time passing, on one watch for all its stacks', async () => {
    const [project, bed] = [new ManifestProject(), new Bed()];
    const relay = await relayFor(project);
    const variables = () => ({ ...ENV, KUBECONFIG: project.env.KUBECONFIG });
    const names = ['a', 'b', 'c'];
    for (const name of names) {
      project.declare(configMap(name));
      bed.remote.push({ [`${name}.yaml`]: project.read(MANIFESTS) });
    }
    for (const name of names) {
      const request = { file: `${name}.yaml`, params: {}, defaults: {} };
      bed.controller.set(definitionOf(name, gitSource(bed.remote.url), { watch: true, request, variables }));
    }
    await bed.settle();
    for (const name of ['a', 'b']) {
      await paint(project, name, 'blue');
      await expect.poll(async () => (await project.get('configmap', name)).data.colour).toBe('red');
      await bed.settle();
    }
    const watched = bed.runs.filter(({ operation }) => operation === 'watch');
    expect(watched.filter(({ done }) => done.update).map(({ stack }) => stack)).toEqual(['a', 'b']);
    expect(relay.requests.filter((line) => WATCH.test(line))).toHaveLength(1);
  });
});
