import { chmodSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import type { StatusRow } from '../../src/report/status.ts';
import { gvc, identity, secret, startingWith, workload } from './project.ts';
import { Answer } from './stand-in/server.ts';

const { start, applied, cloned } = startingWith();
const inTest = (name = 'api') => workload(name, {}, { image: '//image/api:2' }, { gvc: 'test' });
const unplaced = () => workload('api', {}, {}, { gvc: undefined });

describe('a read', () => {
  it('tells one name in two GVCs apart', async () => {
    const { project, store } = await applied(gvc(), gvc('test'), workload(), inTest());
    store.edit('workload prod/api', ({ spec }) => (spec.containers[0].cpu = '100m'));
    expect(await project.plan()).toEqual(['update workload[prod/api]@org (drift)']);
  });

  it("never takes another GVC's object, even one that does not say where it is", async () => {
    const { project, store } = await start(workload());
    for (const name of ['prod', 'test']) store.add(`gvc ${name}`);
    store.add('workload test/api', { spec: workload().spec }).links = [];
    expect(await project.plan()).toEqual(['create workload[prod/api]@org (new)']);
    store.add('workload prod/api', { spec: workload().spec }).links = [];
    expect(await project.plan()).toEqual(['adopt workload[prod/api]@org (exists)']);
  });

  it('follows every page, with one request for each kind and page', async () => {
    const { project, cpln } = await applied(gvc(), ...['a', 'b', 'c', 'd', 'e'].map((name) => workload(name)));
    const calls = await cpln.callsOf(async () => expect(await project.plan()).toEqual([]));
    expect(calls.filter((call) => call.includes('workload'))).toEqual(
      ['', '?from=2', '?from=4'].map((page) => `GET /org/acme/workload${page}`),
    );
    expect([new Set(calls).size, calls.filter((call) => !/^GET \/org\/acme\/\w+(?:\?|$)/.test(call))]).toEqual([
      calls.length,
      [],
    ]);
  });

  it.each([
    ['a 404', 'GET /org/acme/workload', new Answer(404, 'no such org'), 'read-failed'],
    ['a body with no items', 'GET /org/acme/workload', new Answer(200, { kind: 'list' }), 'read-failed'],
    ['a failed second page', 'GET /org/acme/workload?from=2', new Answer(400, 'no'), 'read-failed'],
    [
      'pages in a circle',
      'GET /org/acme/workload?from=2',
      new Answer(200, { items: [], links: [{ rel: 'next', href: '?from=2' }] }),
      'read-failed',
    ],
    ['a 403', 'GET /org/acme/workload', new Answer(403, 'Forbidden'), 'no-credentials'],
  ])('blocks that kind alone after %s', async (_, failing, answer, reason) => {
    const { project, cpln } = await applied(gvc(), workload('a'), workload('b'), workload('c'));
    cpln.intercept = (call) => (call === failing ? answer : undefined);
    expect(await project.declare(gvc(), secret(), workload('a'), workload('b'), workload('c')).plan()).toEqual([
      'create secret[db]@org (new)',
      ...['a', 'b', 'c'].map((name) => `blocked workload[prod/${name}]@org (${reason})`),
    ]);
  });

  it('asks whether the org is misspelt, where the server has none of that name', async () => {
    const { project } = await start(gvc());
    project.env.CPLN_ORG = 'acne';
    expect((await project.run('plan')).output).toContain('check that the org is called acne');
  });

  it.each([{ CPLN_TOKEN: undefined }, { CPLN_TOKEN: 'stale' }, { CPLN_ORG: undefined }])(
    'blocks everything with %j, and names the address',
    async (env) => {
      const { project, cpln } = await start(gvc(), secret());
      Object.assign(project.env, { PATH: '' }, env);
      const blocked = { action: 'blocked', reason: 'no-credentials', detail: expect.stringContaining(cpln.url) };
      expect((await project.json('plan')).changes).toMatchObject([blocked, blocked]);
    },
  );

  it('says once that a token is not accepted', async () => {
    const { project, cpln } = await start(gvc(), secret());
    project.env.CPLN_TOKEN = 'stale';
    expect((await project.run('plan')).stdout).toContain(
      `the token is not accepted by ${cpln.url}: Unauthorized\n    likewise secret[db]@org`,
    );
  });

  it("takes a token from the vendor's program if there is none", async () => {
    const { project, cpln } = await start(gvc());
    project.write('bin/cpln', `#!/bin/sh\n[ "$*" = "profile token ci" ] && echo ${cpln.token}\n`);
    chmodSync(project.path('bin/cpln'), 0o755);
    Object.assign(project.env, { CPLN_TOKEN: undefined, CPLN_PROFILE: 'ci', PATH: project.path('bin') });
    expect(await project.plan()).toEqual(['create gvc[prod]@org (new)']);
    project.edit('bin/cpln', 'token ci', 'token');
    project.env.CPLN_PROFILE = undefined;
    expect(await project.plan()).toEqual(['create gvc[prod]@org (new)']);
  });

  it('backs off after a 429 or a 503, but not for a quota', async () => {
    const { project, cpln } = await start(gvc());
    const answers = [
      new Answer(429, 'Too many requests', { 'retry-after': '0' }),
      new Answer(429, 'Slow down'),
      new Answer(503, 'Busy'),
    ];
    cpln.intercept = (call) => (call === 'GET /org/acme/gvc' ? answers.shift() : undefined);
    expect(await project.plan()).toEqual(['create gvc[prod]@org (new)']);
    cpln.intercept = (call) => (call.startsWith('POST') ? new Answer(429, 'Quota for gvc exceeded') : undefined);
    const writes = await cpln.writesOf(async () =>
      expect((await project.run('apply', '--yes')).output).toContain('Quota for gvc'),
    );
    expect(writes).toHaveLength(1);
  });

  it('does not take what a list hides for deleted', async () => {
    const { project, cpln } = await applied(secret());
    cpln.intercept = (call) =>
      call.endsWith('/secret')
        ? new Answer(200, { items: [] })
        : call.endsWith('/db')
          ? new Answer(403, 'no')
          : undefined;
    expect(await project.plan()).toEqual(['blocked secret[db]@org (no-credentials)']);
  });

  it('gives status the readiness, references and ownership of each object', async () => {
    const domain = { kind: 'domain', name: 'api.example.com', spec: { workloadLink: '//gvc/prod/workload/api' } };
    const policy = { kind: 'policy', name: 'dns', targetKind: 'domain', targetLinks: ['//domain/api.example.com'] };
    const uses = { env: [{ name: 'DB', value: 'cpln://secret/theirs.url' }] };
    const all = [
      gvc(),
      gvc('test'),
      identity(),
      workload('api', { identityLink: '//identity/api' }, uses),
      inTest(),
      domain,
      policy,
    ];
    const { project, store } = await cloned(...all);
    store.get('workload prod/api').health = { readiness: 'Degraded' };
    store.add('group theirs');
    project.declare(...all, { kind: 'group', name: 'theirs' }).loseState();
    const { resources } = await project.json<{ resources: StatusRow[] }>('status');
    const rows = Object.fromEntries(resources.map(({ address, ...row }) => [address.slice(0, -4), row]));
    expect(rows).toMatchObject({
      'workload[prod/api]': { ready: false, ownership: 'created', version: '0' },
      'workload[test/api]': { ready: true },
      'domain[api.example.com]': { references: ['workload[prod/api]@org'] },
      'policy[dns]': { references: ['domain[api.example.com]@org'] },
      'group[theirs]': { ownership: 'foreign' },
    });
    expect(rows['workload[prod/api]']?.references.toSorted()).toEqual([
      'gvc[prod]@org',
      'identity[prod/api]@org',
      'image api:1',
      'secret theirs',
    ]);
  });
});

describe('the GVC', () => {
  it('of a flag may not contradict a document, and that of CPLN_GVC is only a default', async () => {
    const { project, store } = await start(gvc(), gvc('test'), workload('web'), unplaced());
    expect((await project.run('plan', '--gvc', 'test')).stderr).toMatch(
      /app\.yaml:\d+:1: error: workload web is of GVC prod, and --gvc says test/,
    );
    expect(await project.plan()).toContain('blocked workload[api]@org (no-binding)');
    project.env.CPLN_GVC = 'test';
    await project.settle();
    expect(store.names).toEqual(['gvc prod', 'gvc test', 'workload prod/web', 'workload test/api']);
  });

  it('is the only one that is declared, and a switch to another deletes nothing', async () => {
    const { project, store } = await applied(gvc(), unplaced());
    expect(store.names).toContain('workload prod/api');
    expect(await project.plan('--gvc', 'test', '--allow-delete')).toEqual(['blocked workload[api]@org (retargeted)']);
    expect(await project.declare(gvc(), workload()).plan()).toEqual(['move workload[prod/api]@org (renamed)']);
  });
});
