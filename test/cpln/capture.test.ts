import { expect, it } from 'vitest';
import { git } from '../git/remote.ts';
import type { Json } from '../github/stand-in/description.ts';
import { describeInBothReadings, gvc, identity, secret, workload, yamlOf } from './project.ts';
import { Answer } from './stand-in/server.ts';

const SOURCE = `kind: workload
name: api
tags: {}
spec:
  identityLink: //identity/api   # ours
  containers:
    - name: main
      image: '/org/acme/image/api:1'
      cpu: 100m
      env:
        - name: ZONE
          value: eu
        - name: DB_PASSWORD
          value: cpln://secret/db.password
      ports: [{ number: 8080 }]
  firewallConfig:
    internal:
      inboundAllowWorkload:
        - //workload/web
---
kind: policy
name: db
origin: default
targetKind: secret
targetLinks:
  - //secret/z
  - //secret/a
bindings:
  - permissions: [view, reveal]
    principalLinks: [//gvc/prod/identity/api]
---
${yamlOf(gvc())}`;

const API = 'workload prod/api';
const main = ({ spec }: Json) => spec.containers[0];

describeInBothReadings('capture', ({ start, applied }) => {
  async function withSource() {
    const started = await start();
    started.project.write('app.yaml', SOURCE);
    await started.project.settle();
    return started;
  }

  it.each<[string, string, (object: Json) => unknown, string, string]>([
    ['a value', API, (it) => (main(it).cpu = '200m'), 'cpu: 100m', 'cpu: 200m'],
    ['a value that goes back to its default', API, (it) => delete main(it).cpu, 'cpu: 100m', 'cpu: 50m'],
    ['a default that changes', API, (it) => (main(it).memory = '256Mi'), '8080 }]\n', '8080 }]\n      memory: 256Mi\n'],
    [
      'one default among many',
      API,
      ({ spec }) => (spec.defaultOptions.autoscaling.maxScale = 9),
      '/web\n',
      '/web\n  defaultOptions:\n    autoscaling:\n      maxScale: 9\n',
    ],
    [
      'a short link',
      API,
      ({ spec }) => (spec.identityLink = '/org/acme/gvc/prod/identity/next'),
      '//identity/api ',
      '//identity/next ',
    ],
    ['a full link', API, (it) => (main(it).image = '/org/acme/image/api:2'), 'api:1', 'api:2'],
    [
      'one more link',
      API,
      ({ spec }) => spec.firewallConfig.internal.inboundAllowWorkload.unshift('/org/acme/gvc/prod/workload/job'),
      '/web\n',
      '/web\n        - //workload/job\n',
    ],
    [
      'a reference to a secret',
      API,
      (it) => (main(it).env[0].value = 'cpln://secret/db.next'),
      'db.password',
      'db.next',
    ],
    [
      'a new variable',
      API,
      (it) => main(it).env.push({ name: 'A', value: '1' }),
      '.password\n',
      ".password\n        - name: A\n          value: '1'\n",
    ],
    ['a variable that has gone', API, (it) => main(it).env.pop(), '        - name: ZONE\n          value: eu\n', ''],
    ['a tag', API, ({ tags }) => (tags['cpln/protected'] = true), 'tags: {}', 'tags:\n  cpln/protected: true'],
    [
      'a target of a policy',
      'policy db',
      (it) => it.targetLinks.push('/org/acme/secret/m'),
      '/a\n',
      '/a\n  - //secret/m\n',
    ],
    ['a permission', 'policy db', (it) => it.bindings[0].permissions.push('edit'), 'reveal]', 'reveal, edit]'],
  ])('writes %s, and nothing else', async (_, name, change, from, to) => {
    const { project, store } = await withSource();
    store.edit(name, change);
    await project.capture();
    expect([project.read('app.yaml'), await project.plan()]).toEqual([SOURCE.replace(from, to), []]);
  });

  it('names everybody who has edited it since the last apply, and does without the audit trail', async () => {
    const { project, cpln, store } = await withSource();
    store.edit(API, (it) => (main(it).cpu = '150m'), 'early@example.com');
    await project.settle();
    for (const by of ['ada@example.com', 'bob@example.com'])
      store.edit(API, (it) => (main(it).cpu = `${by.length}0m`), by);
    expect((await project.run('drift')).stdout).toContain('by bob@example.com, ada@example.com\n');
    cpln.intercept = (call) => (call.includes('/audit/') ? new Answer(403, 'no') : undefined);
    const { changes } = await project.json('drift');
    expect(changes.map(({ drift, changedBy }) => [drift, changedBy])).toEqual([['edited', undefined]]);
  });

  it('works with no state, against a baseline', async () => {
    const { project, store } = await withSource();
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Declare']]) git(project.folder, ...args);
    store.edit(API, (it) => (main(it).cpu = '200m'));
    const { changes } = await project.loseState().json('drift', '--baseline', 'HEAD');
    expect(changes).toMatchObject([
      { changedBy: 'ada@example.com', fields: [{ path: 'spec.containers[name=main].cpu' }] },
    ]);
    await project.capture('--baseline', 'HEAD');
    expect(project.read('app.yaml')).toBe(SOURCE.replace('100m', '200m'));
  });

  it('learns the defaults that it does not know from its own writes', async () => {
    const { project, store } = await start(gvc(), workload());
    store.surprise = ({ kind, spec }) =>
      kind === 'workload' && (spec.requestRetryPolicy ??= { attempts: 2, retryOn: ['reset'] });
    await project.settle();
    store.edit(API, ({ spec }) => (spec.requestRetryPolicy.attempts = 5));
    expect((await project.json('drift')).changes).toMatchObject([
      { fields: [{ path: 'spec.requestRetryPolicy.attempts', live: 5 }] },
    ]);
    await project.capture();
    await project.settle();
    expect(project.read('app.yaml')).not.toContain('retryOn');
  });

  it('sees a conflict where a field is declared for the first time, and had been set live', async () => {
    const { project, store } = await applied(gvc(), workload());
    project.declare(gvc(), workload('api', {}, { cpu: '100m', memory: '200Mi' }));
    store.edit(API, (it) => (main(it).memory = '512Mi'));
    expect((await project.change('workload[prod/api]@org')).fields.map(({ side }) => side)).toEqual(['source', 'both']);
  });

  it('prunes the document of what was deleted, and shows no secret beside it', async () => {
    const { project, store } = await applied(gvc(), secret('db', { user: 'abc', pin: 'wxyz' }), identity());
    store.remove('identity prod/api');
    expect((await project.capture('--prune')).output).not.toMatch(/abc|wxyz/);
    expect(project.read('app.yaml')).toBe(yamlOf(gvc(), secret('db', { user: 'abc', pin: 'wxyz' })));
  });
});

describeInBothReadings('import', ({ start }) => {
  async function withLive() {
    const started = await start();
    const { store } = started;
    for (const name of ['prod', 'test']) store.add(`gvc ${name}`, gvc(name));
    for (const name of ['db', 'unused']) store.add(`secret ${name}`, secret(name));
    store.add('identity prod/api');
    store.add('identity test/api');
    store.add('identity prod/helm', { tags: { 'cpln/release': 'shop' } });
    const env = [{ name: 'DB_PASSWORD', value: 'cpln://secret/db.password' }];
    store.add(API, { spec: workload('api', { identityLink: '//gvc/prod/identity/api' }, { env }).spec });
    store.add('policy db', {
      targetKind: 'secret',
      target: 'all',
      bindings: [{ permissions: ['reveal'], principalLinks: ['//gvc/prod/identity/api'] }],
    });
    store.add('group superusers', { origin: 'builtin' });
    return started;
  }

  it('writes a GVC and what belongs with it, with no default and no value of a secret', async () => {
    const { project, cpln } = await withLive();
    project.file = 'cpln';
    expect(await cpln.writesOf(() => project.must('import', '--yes', '--gvc', 'prod'))).toEqual([]);
    const { changes } = await project.json('plan');
    expect(changes.map(({ action, address }) => `${action} ${address}`).toSorted()).toEqual(
      ['gvc[prod]', 'identity[prod/api]', 'policy[db]', 'secret[db]', 'workload[prod/api]'].map(
        (name) => `none ${name}@org`,
      ),
    );
    expect(project.read('cpln/secret-db.yaml')).toBe('kind: secret\nname: db\ntype: dictionary\n');
    expect(project.read('cpln/prod/workload-api.yaml')).not.toMatch(/cpu|defaultOptions|\/org\//);
  });

  it('adds to a stack file, by kind', async () => {
    const { project } = await withLive();
    await project.stack({ prod: gvc() }).must('import', '--yes', '--kind', 'identities', '--kind', 'gvc');
    expect([project.read().match(/type: cpln\.\w+/g)?.length, await project.plan()]).toEqual([
      4,
      ['adopt prod@org (exists)'],
    ]);
  });
});
