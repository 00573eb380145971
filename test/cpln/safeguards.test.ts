import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { gvc, identity, secret, startingWith, workload, yamlOf } from './project.ts';
import { Answer } from './stand-in/server.ts';

const { start, applied, cloned } = startingWith();
const API = 'workload prod/api';
const anywhere = (name: string) => workload(name, {}, {}, { gvc: null });
const user = workload('api', { identityLink: '//identity/api' }, { env: [{ name: 'A', value: 'cpln://secret/db.a' }] });

describe('a prune', () => {
  it.each([
    ['on its own', 'cpln'],
    ['as an include', 'trueup.yaml'],
  ])('waits for --allow-delete while a link in a folder %s leads nowhere', async (_, file) => {
    const { project } = await start();
    project.file = file;
    project.write('trueup.yaml', 'version: 1\ninclude: { app: { path: cpln } }\n');
    project.write('cpln/gvc.yaml', yamlOf(gvc()));
    project.write('common/db.yaml', yamlOf(secret()));
    symlinkSync('../common', project.path('cpln/common'));
    await project.apply();
    project.remove('common');

    expect(await project.plan()).toEqual([expect.stringMatching(/^blocked .*secret.* \(needs-allow-delete\)$/)]);
    expect((await project.run('plan')).stdout).toContain('the link common leads nowhere; give --allow-delete');
    expect(await project.plan('--allow-delete')).toEqual([expect.stringMatching(/^delete .*secret/)]);
    project.write('cpln/.trueupignore', 'common\n');
    expect(await project.plan()).toEqual([expect.stringMatching(/^delete .*secret/)]);
  });

  it('spares a copy that has the tags of its original', async () => {
    const { project, store } = await cloned(gvc(), workload(), secret());
    store.add('workload prod/canary', { spec: workload().spec, tags: store.get(API).tags });
    store.add('secret backup', { type: 'opaque', tags: store.get('secret db').tags });
    expect(await project.plan('--allow-delete')).toEqual([]);
    project.declare(gvc(), workload(), secret(), workload('canary'));
    expect(await project.plan('--owned')).toEqual(['blocked workload[prod/canary]@org (filtered)']);
  });

  it('takes only what is sure to be of this repository', async () => {
    const { project, store } = await cloned(gvc(), identity());
    const planIn = async (url: string) =>
      (await project.cloneOf(url).plan('--allow-delete')).filter((line) => !line.startsWith('adopt'));
    project.declare(gvc()).loseState();
    expect(await planIn('https://ci:key@example.com/Acme/shop')).toEqual([
      'delete identity[prod/api]@org (undeclared)',
    ]);
    for (const url of ['git@example.com:acme/blog', 'git@alias:acme/shop', '../shop', ''])
      expect(await planIn(url)).toEqual([]);
    expect((await project.must('plan')).stdout).toContain('it may be of another repository');

    // Nor does declaring it for a while make it this one's.
    await project.declare(gvc(), identity('api', { description: 'New' })).settle();
    await project.declare(gvc()).settle('--allow-delete');
    expect(store.get('identity prod/api').tags['trueup/repository']).toBe('example.com/acme/shop');
    project.cloneOf('git@example.com:acme/blog').declare(gvc(), identity());
    expect((await project.change('identity[prod/api]@org')).detail).toContain('of example.com/acme/shop manages it');
  });

  it('waits while a declaration uses the object, and then for the change to that', async () => {
    const { project, cpln } = await cloned(gvc(), user, secret(), identity());
    const expectBlocked = async () => {
      const { changes } = await project.json('plan', '--allow-delete');
      const held = changes.filter(({ detail }) => detail.endsWith('still used by workload[prod/api]@org'));
      expect(held.map(({ action }) => action)).toEqual(['blocked', 'blocked']);
    };
    project.declare(gvc(), user);
    await expectBlocked();
    project.loseState();
    await expectBlocked();
    const writes = await cpln.writesOf(() => project.declare(gvc(), workload()).settle('--allow-delete'));
    expect(writes.map((call) => call.split(' ')[0])).toEqual(['PATCH', 'DELETE', 'DELETE']);
    expect(cpln.calls.findLastIndex((call) => call.endsWith('/deployment'))).toBeLessThan(
      cpln.calls.findIndex((call) => call.startsWith('DELETE')),
    );
  });
});

describe('a secret', () => {
  it('is written again after a write of which nothing is known, though the source went back', async () => {
    const { project, cpln, store } = await applied(secret('db', { a: 'first' }));
    for (const data of [{ a: 'second' }, { a: 'first', b: 'more' }]) {
      cpln.spoil = (call) => (call.startsWith('PATCH') ? new Answer(502, 'Bad gateway') : undefined);
      expect((await project.declare(secret('db', data)).run('apply', '--yes')).status).toBe(1);
      cpln.spoil = () => {};
      await project.declare(secret('db', { a: 'first' })).settle();
      expect(store.get('secret db').data).toEqual({ a: 'first' });
    }
  });

  it('that exists with no record is a conflict, and no drift', async () => {
    const { project, store } = await start(secret('db', { a: 'ours' }));
    store.add('secret db', { type: 'dictionary', data: { a: 'theirs', b: 'theirs' } });
    expect(await project.plan('--on-drift', 'capture')).toEqual(['blocked secret[db]@org (conflict)']);
    expect((await project.must('plan')).stdout).toMatch(/cannot be undone[^]*the live value is not known/);
    await project.must('drift');
    await project.capture();
    await project.settle('--on-drift', 'report', '--prefer', 'live');
    expect(store.get('secret db').data).toEqual({ a: 'theirs', b: 'theirs' });
    await project.loseState().settle('--on-drift', 'report', '--prefer', 'source');
    expect(store.get('secret db').data).toEqual({ a: 'ours' });
  });

  it('gets its values back with its type', async () => {
    const { project, store } = await applied(secret());
    store.edit('secret db', (it) => Object.assign(it, { type: 'opaque', data: { payload: 'other' } }));
    await project.settle();
    expect(store.get('secret db')).toMatchObject({ type: 'dictionary', data: secret().data });
  });
});

describe('a workload', () => {
  it('whose rollout failed is waited for again, with no further write', async () => {
    const { project, cpln } = await start(gvc(), workload());
    cpln.rollout = () => ({ ready: false, message: 'it crashes' });
    const attempt = async () => {
      const { status, output } = await project.run('apply', '--yes', '--timeout', '0.1s');
      expect([status, output]).toEqual([1, expect.stringContaining('it crashes')]);
    };
    await attempt();
    expect(await cpln.writesOf(attempt)).toEqual([]);
    cpln.rollout = () => ({});
    await project.settle();
    expect((await cpln.callsOf(() => project.plan())).join()).not.toContain('deployment');
  });

  it('shows its default GVC, and is found by its record once there is none', async () => {
    const { project, store } = await start(gvc(), anywhere('api'), anywhere('old'));
    expect((await project.settle()).stdout).toContain('workload api in GVC prod');
    expect((await project.declare(gvc(), gvc('test'), workload()).plan()).toSorted()).toEqual([
      'create gvc[test]@org (new)',
      'delete workload[old]@org (undeclared)',
      'move workload[prod/api]@org (renamed)',
    ]);
    await project.settle();
    expect(store.names).toEqual(['gvc prod', 'gvc test', API]);
  });

  it('whose create was cut short still has its unknown defaults learnt', async () => {
    const { project, cpln, store } = await applied(gvc());
    store.surprise = ({ spec }) => (spec.requestRetryPolicy ??= { attempts: 2 });
    cpln.intercept = (call) => (store.get(API) && call.endsWith('/api') ? new Answer(403, 'no') : undefined);
    expect((await project.declare(gvc(), workload()).run('apply', '--yes')).status).toBe(1);
    cpln.intercept = () => {};
    expect(await cpln.writesOf(() => project.settle())).toEqual([]);
    expect((await project.must('drift')).stdout).toContain('No drift');
  });

  it("is not deleted for a mistyped type, and loses a tag that only looks like a tool's", async () => {
    const { project, store } = await applied(gvc(), workload('api', {}, {}, { tags: { 'cpln/awsNote': 'a' } }));
    expect(
      await project.declare(gvc(), workload('api', { type: 'standrd' })).change('workload[prod/api]@org'),
    ).toMatchObject({
      action: 'blocked',
      detail: expect.stringContaining('none of: serverless, standard'),
    });
    store.edit(API, ({ tags }) => (tags['cpln/awsRole'] = 'theirs'));
    await project.declare(gvc(), workload()).settle();
    expect(Object.keys(store.get(API).tags).filter((tag) => tag.startsWith('cpln/'))).toEqual(['cpln/awsRole']);
  });

  it('keeps the author of the drift that writes leave in place', async () => {
    const { project, store } = await applied(gvc(), workload());
    store.edit(API, ({ tags }) => (tags.hot = 'fix'));
    for (const cpu of ['60m', '70m'])
      await project.declare(gvc(), workload('api', {}, { cpu })).apply('--on-drift', 'report');
    expect((await project.json('drift')).changes).toMatchObject([{ changedBy: 'ada@example.com' }]);
  });
});
