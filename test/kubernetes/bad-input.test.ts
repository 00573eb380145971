import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import {
  CONTAINER,
  configMap,
  deployment,
  edited,
  MANIFESTS,
  ManifestProject,
  manifest,
  service,
  widget,
  widgetCrd,
} from './declaring.ts';
import { refuseWith, relayFor } from './relay.ts';

const configMaps = (count: number, prefix = 'app') =>
  Array.from({ length: count }, (_, index) => configMap(`${prefix}-${index}`));
const kindsOfStep = (steps: string[]) => [...new Set(steps.map((step) => step.replace(/\[.*\]/, '')))];

describe('a read that fails', () => {
  it('is not observed, and never absent', async () => {
    const project = new ManifestProject();
    const { meddlers } = await relayFor(project);
    await project.deploy(...configMaps(20), service('web'));
    project.declare(...configMaps(19), service('web'));
    const failures: Record<string, Parameters<typeof meddlers.set>[1]> = {
      forbidden: refuseWith(403, 'configmaps is forbidden'),
      'a gateway’s 404': (response) => response.writeHead(404).end('<html>'),
      'no list': (response) => response.end('{"kind":"Status"}'),
      cut: async (response, ask) => {
        const body = await ask();
        response
          .writeHead(200, { 'content-length': body.length })
          .write(body.subarray(0, 99), () => response.destroy());
      },
      'ended early': async (response, ask) => response.end((await ask()).subarray(0, 99)),
      silent: () => {},
    };
    for (const [name, meddler] of Object.entries(failures)) {
      meddlers.clear();
      meddlers.set(/^GET .*\/configmaps/, meddler);
      project.env.TRUEUP_REQUEST_TIMEOUT = name === 'silent' ? '2' : undefined;
      const steps = (await project.steps()).filter((step) => step.includes('ConfigMap'));
      expect.soft([steps.length, ...kindsOfStep(steps)], name).toEqual([20, 'blocked ConfigMap (read-failed)']);
    }
  });

  it('on a later page leaves the rest not observed', async () => {
    const project = new ManifestProject();
    const { meddlers } = await relayFor(project);
    await project.deploy(...configMaps(20));
    meddlers.set(/continue=/, refuseWith(500, 'etcd is unavailable'));
    meddlers.set(/configmaps\?/, async (response, ask) => {
      const { items } = JSON.parse(String(await ask()));
      response.end(JSON.stringify({ items: items.slice(0, 5), metadata: { continue: 'more' } }));
    });
    expect(kindsOfStep(await project.steps())).toEqual(['blocked ConfigMap (read-failed)']);
  });

  it('for one API group blocks only its own kinds', async () => {
    const project = new ManifestProject();
    const { meddlers } = await relayFor(project);
    meddlers.set(/^GET \/apis\/apps\//, refuseWith(503, 'the service is unavailable'));
    project.declare(deployment('web'), configMap('app'));
    expect(await project.run('apply', '--yes')).toMatchObject({ status: 1 });
    expect(await project.steps()).toEqual(['blocked Deployment[web] (read-failed)']);
  });
});

it('plans with a read-only account, which cannot see Secrets or write', async () => {
  const project = new ManifestProject();
  const secret = manifest('v1', 'Secret', 'db');
  await project.deploy(configMap('app'), configMap('old'), secret);
  project.actAs('viewer');
  project.declare(configMap('app', { colour: 'green' }), deployment('web'), secret);
  const steps = [
    'blocked Secret[db] (read-failed)',
    'create Deployment[web] (new)',
    'delete ConfigMap[old] (undeclared)',
    'update ConfigMap[app] (source-changed)',
  ];
  expect((await project.steps()).toSorted()).toEqual(steps);
  expect(await project.run('apply', '--yes')).toMatchObject({
    status: 1,
    output: expect.stringContaining('forbidden'),
  });
  expect((await project.steps()).toSorted()).toEqual(steps);
});

describe('a switched context', () => {
  it('to another cluster blocks updates and deletes', async () => {
    const project = new ManifestProject();
    await project.deploy(configMap('app'), configMap('old'));
    project.declare(configMap('app'));
    const { meddlers, requests } = await relayFor(project);
    expect(await project.steps()).toEqual(['delete ConfigMap[old] (undeclared)']);
    meddlers.set(/namespaces\/kube-system$/, (response) => response.end('{"metadata":{"uid":"another"}}'));
    expect(kindsOfStep(await project.steps())).toEqual(['blocked ConfigMap (retargeted)']);

    project.declare(configMap('app'), configMap('new'));
    expect(await project.run('apply', '--yes')).toMatchObject({
      status: 1,
      output: expect.stringContaining('--retarget'),
    });
    expect(requests.filter((line) => !line.startsWith('GET'))).toEqual([]);
  });

  it('to another default namespace blocks what names none', async () => {
    const [project, other] = [new ManifestProject(), new ManifestProject()];
    await project.deploy(configMap('app'), configMap('old'), configMap(`${project.namespace}/named`));
    project.declare(configMap('app'), configMap(`${project.namespace}/named`), configMap('new'));
    writeFileSync(project.kubeconfig, readFileSync(other.kubeconfig));
    expect(await project.steps()).toEqual(
      ['app', 'new', 'old'].map((name) => `blocked ConfigMap[${name}] (retargeted)`),
    );
    await project.apply('--retarget');
    expect(await other.exists('configmap', 'app')).toBe(true);
  });
});

describe('a manifest that the schema refuses', () => {
  async function expectRefused(project: ManifestProject, text: string, message: string) {
    const line =
      project
        .read(MANIFESTS)
        .split('\n')
        .findIndex((one) => one.includes(text)) + 1;
    const { status, output } = await project.run('apply', '--yes');
    expect(output).toContain(`${MANIFESTS}:${line}:`);
    expect(output).toContain(message);
    expect([status, await project.exists('configmap', 'first')]).toEqual([1, false]);
  }

  it.each(['new', 'existing'])('is refused by file and line before anything changes, for a %s object', async (age) => {
    const project = new ManifestProject();
    if (age === 'existing') await project.deploy(deployment('web'));
    for (const [edit, text, message] of [
      [{ [`${CONTAINER}.imagePulPolicy`]: 'Always' }, 'imagePulPolicy', 'imagePullPolicy'],
      [{ [`${CONTAINER}.env`]: [{ name: 'A', value: 8080 }] }, '8080', 'Put it in quotes'],
      [{ [`${CONTAINER}.volumeMount`]: [] }, 'volumeMount', 'volumeMounts'],
      [{ 'metadata.lables': { a: 'b' } }, 'lables', 'labels'],
    ] as const) {
      project.declare(configMap('first'), edited(deployment('web'), edit));
      await expectRefused(project, text, message);
    }
  });

  it('is held against a CRD that the same run would make', async () => {
    const project = new ManifestProject();
    project.declare(configMap('first'), widgetCrd(project), widget(project, 'one', { sise: 1 }));
    await expectRefused(project, 'sise', '"size"');
    project.declare(
      configMap('first'),
      widgetCrd(project),
      edited(widget(project, 'one'), { 'metadata.lables': { a: 'b' } }),
    );
    await expectRefused(project, 'lables', '"labels"');
  });
});

it.each([false, true])('refuses one object in two documents (one with its namespace: %s)', async (isSpelt) => {
  const project = new ManifestProject();
  project.declare(configMap('app'));
  project.write('k8s/twin.json', JSON.stringify(configMap(isSpelt ? `${project.namespace}/app` : 'app')));
  const { status, output } = await project.run('apply', '--yes');
  for (const file of [MANIFESTS, 'k8s/twin.json']) expect(output).toContain(file);
  expect([status, await project.exists('configmap', 'app')]).toEqual([1, false]);
});

it('applies and records the others when the server rejects one', async () => {
  const project = new ManifestProject();
  project.declare(configMap('before'), service('web', { ports: [{ port: 70_000 }] }), configMap('after'));
  expect(await project.run('apply', '--yes')).toMatchObject({
    status: 1,
    output: expect.stringContaining('between 1 and 65535'),
  });
  expect(await project.steps()).toEqual(['create Service[web] (new)']);
  expect(await project.steps('--destroy')).toHaveLength(2);
});

describe('the cost', () => {
  it('of an apply with nothing to do is one list a kind, and no write', async () => {
    const project = new ManifestProject();
    const { requests } = await relayFor(project);
    await project.deploy(...configMaps(30), deployment('web'));
    requests.length = 0;
    await project.apply();
    expect(requests.filter((line) => !line.startsWith('GET'))).toEqual([]);
    expect(requests.filter((line) => line.includes('configmaps'))).toHaveLength(1);
  });

  it('of ten objects among many is not that of the rest', async () => {
    const [project, neighbour] = [new ManifestProject(), new ManifestProject()];
    await neighbour.deploy(...configMaps(300, `${project.namespace}/aaa`));
    const { requests } = await relayFor(project);
    await project.deploy(...configMaps(10));
    expect(requests.filter((line) => /configmaps(?:\?|$)/.test(line))).toEqual([]);

    project.declare(...configMaps(15));
    requests.length = 0;
    expect(await project.steps()).toHaveLength(5);
    expect(requests.filter((line) => line.includes('continue='))).toEqual([]);
  });
});
