import { expect, it } from 'vitest';
import { describeInBothReadings, gvc, identity, secret, workload } from './project.ts';
import { Answer } from './stand-in/server.ts';

const volumeset = (fileSystemType: string) => ({
  kind: 'volumeset',
  name: 'data',
  gvc: 'prod',
  spec: { fileSystemType, initialCapacity: 10 },
});
const once = <T>(answer: T) => {
  const answers = [answer];
  return () => answers.shift();
};

describeInBothReadings('a write', ({ start, applied }) => {
  it('comes after what it links to, and a workload after the policy for its identity', async () => {
    const policy = {
      kind: 'policy',
      name: 'db',
      targetKind: 'secret',
      targetLinks: ['/org/acme/secret/db'],
      bindings: [{ permissions: ['reveal'], principalLinks: ['//gvc/prod/identity/api'] }],
    };
    const peers = {
      identityLink: '//identity/api',
      firewallConfig: { internal: { inboundAllowWorkload: ['//workload/api'] } },
    };
    const { project, cpln } = await start(workload('api', peers), policy, identity(), secret(), gvc());
    const kinds = (calls: string[], index: number) =>
      calls.map((call) => call.split('/').at(index)).filter((kind) => kind !== 'secret');
    const made = await cpln.writesOf(() => project.settle());
    expect(kinds(made, -1)).toEqual(['gvc', 'identity', 'policy', 'workload']);
    expect(made.indexOf('POST /org/acme/secret')).toBeLessThan(made.indexOf('POST /org/acme/policy'));
    expect(kinds(await cpln.writesOf(() => project.must('destroy', '--yes')), -2)).toEqual([
      'workload',
      'policy',
      'identity',
      'gvc',
    ]);
    expect(cpln.store.names).toEqual([]);
  });

  it('removes what the source removed, and leaves the tags of tools', async () => {
    const env = (...names: string[]) => ({ env: names.map((name) => ({ name, value: '1' })) });
    const group = (...names: string[]) => ({
      kind: 'group',
      name: 'ops',
      memberLinks: names.map((name) => `//serviceaccount/${name}`),
    });
    const { project, store } = await applied(
      gvc(),
      workload(
        'api',
        { securityOptions: { runAsUser: 1 } },
        { cpu: '100m', ...env('B', 'A') },
        { description: 'Ours', tags: { a: 1, b: 2 } },
      ),
      identity('api', { aws: { roleName: 'api' } }),
      group('b', 'a'),
    );
    store.edit('workload prod/api', ({ tags }) => (tags['cpln/deployTimestamp'] = 'now'));
    await project.declare(gvc(), workload('api', {}, env('B'), { tags: { b: 2 } }), identity(), group('b')).settle();
    const { description, tags, spec } = store.get('workload prod/api');
    expect([description, spec.securityOptions, tags.a, store.get('identity prod/api').aws]).toEqual([
      'api',
      undefined,
      undefined,
      undefined,
    ]);
    expect([tags, spec.containers[0]]).toMatchObject([
      { b: 2, 'cpln/deployTimestamp': 'now' },
      { cpu: '50m', ...env('B') },
    ]);
    expect(store.get('group ops').memberLinks).toEqual(['/org/acme/serviceaccount/b']);
  });

  it('is not needed for another form of a link, another order of a set, or a default that is spelt out', async () => {
    const placed = (...locationLinks: string[]) => ({ ...gvc(), spec: { staticPlacement: { locationLinks } } });
    const { project, cpln } = await applied(
      placed('//location/b', '//location/a'),
      workload('api', { identityLink: '//identity/api' }),
    );
    const spelt = workload(
      'api',
      { identityLink: '/org/acme/gvc/prod/identity/api', type: 'serverless' },
      { cpu: '0.05', args: [] },
    );
    expect(
      await cpln.writesOf(() => project.declare(placed('/org/acme/location/a', '//location/b'), spelt).settle()),
    ).toEqual([]);
    project.declare(
      placed('//location/a', '//location/b'),
      workload('api', { identityLink: '//gvc/prod/identity/api' }),
    );
    expect(await cpln.writesOf(() => project.settle())).toEqual([]);
  });

  it('replaces where a field is fixed, and asks leave where that loses data', async () => {
    const { project, store } = await applied(gvc(), workload(), volumeset('ext4'));
    const before = store.get('workload prod/api').id;
    expect(await project.declare(gvc(), workload('api', { type: 'standard' }), volumeset('xfs')).plan()).toEqual([
      'replace workload[prod/api]@org (source-changed)',
      'blocked volumeset[prod/data]@org (needs-allow-delete)',
    ]);
    await project.settle('--allow-delete');
    expect([
      store.get('workload prod/api').id === before,
      store.get('volumeset prod/data').spec.fileSystemType,
    ]).toEqual([false, 'xfs']);
    expect(await project.declare(gvc(), workload(), volumeset('xfs')).plan()).toEqual([
      'replace workload[prod/api]@org (source-changed)',
    ]);
  });

  it.each(['update', 'delete', 'create'])('to %s overwrites nothing that has moved since the plan', async (action) => {
    const { project, cpln, store } = await applied(gvc(), ...(action === 'create' ? [] : [identity()]));
    const race = once(() => store.add('identity prod/api', { description: 'Theirs' }));
    cpln.intercept = (call) => {
      if (call.endsWith('/identity/api')) race()?.();
    };
    project.declare(gvc(), ...(action === 'delete' ? [] : [identity('api', { description: 'Ours' })]));
    expect((await project.run('apply', '--yes')).output).toContain('since the plan');
    expect(store.get('identity prod/api').description).toBe('Theirs');
  });

  it.each(['intercept', 'spoil'] as const)('is made once if a 502 comes in place of its answer (%s)', async (hook) => {
    const { project, cpln, store } = await start();
    for (const [method, documents] of [
      ['POST', [gvc()]],
      ['PATCH', [{ ...gvc(), description: 'New' }]],
      ['DELETE', []],
    ] as const) {
      const failure = once(new Answer(502, 'Bad gateway'));
      cpln[hook] = (call) => (call.startsWith(method) ? failure() : undefined);
      await project.declare(...documents).settle();
    }
    expect([store.names, store.events.map(({ action }) => action.type)]).toEqual([[], ['create', 'edit']]);
  });

  it('waits for the rollout in every location that is not suspended', async () => {
    const two = { ...gvc(), spec: { staticPlacement: { locationLinks: ['//location/a', '//location/b'] } } };
    const { project, cpln } = await start(
      two,
      workload('api', { localOptions: [{ location: '//location/b', suspend: true }] }),
    );
    const stages = [{ lastProcessedVersion: -1 }, {}, { versions: [{ workload: 0, ready: false }] }, { ready: false }];
    cpln.rollout = (_, location) => (location === 'b' ? { ready: false } : stages.shift());
    const calls = await cpln.callsOf(() => project.settle());
    expect(calls.filter((call) => call.endsWith('/deployment'))).toHaveLength(7);

    cpln.rollout = () => ({ ready: false, message: 'cannot pull the image' });
    const failed = await project.declare(two, workload()).run('apply', '--yes', '--timeout', '0.2s');
    expect([failed.status, failed.output]).toEqual([
      1,
      expect.stringContaining('a is not ready: cannot pull the image'),
    ]);
    await project.declare(two, workload('api', {}, { cpu: '75m' })).settle('--no-wait');
  });

  it('of a secret is the only call that has its values, and leaves them when only its tags change', async () => {
    const { project, cpln, store } = await applied(secret());
    const runs = [await project.declare(secret('db', { password: 'second-second', pin: 'abcd' })).settle()];
    store.edit('secret db', ({ data }) => (data.password = 'rotated-by-hand'));
    runs.push(
      await project.declare({ ...secret('db', { password: 'second-second', pin: 'abcd' }), tags: { a: 1 } }).settle(),
    );
    expect(store.get('secret db').data).toEqual({ password: 'rotated-by-hand', pin: 'abcd' });
    store.edit('secret db', ({ tags }) => (tags.a = 2));
    runs.push(
      await project.run('drift'),
      await project.capture(),
      await project.run('render'),
      await project.run('state', 'show', 'secret'),
    );
    cpln.intercept = (call) => (call.startsWith('PATCH') ? new Answer(400, '"wxyz" is too short') : undefined);
    runs.push(await project.declare(secret('db', { pin: 'wxyz' })).run('apply', '--yes'));
    expect(runs.map(({ output }) => output).join()).not.toMatch(/hunter2|second-second|rotated|abcd|wxyz/);
  });

  it('is refused in the plan where the server would refuse it', async () => {
    const { project, store } = await applied(
      { ...gvc(), tags: { 'cpln/protected': true } },
      { kind: 'auditctx', name: 'pay' },
    );
    project.declare({ kind: 'user', name: 'u1' }, { kind: 'secret', name: 'db', type: 'opaque' });
    expect(await project.plan()).toEqual([
      'blocked user[u1]@org (refused)',
      'blocked secret[db]@org (refused)',
      'forget auditctx[pay]@org (kept)',
      'blocked gvc[prod]@org (refused)',
    ]);
    expect(store.names).toHaveLength(2);
  });

  it('edits the org, an image and a user, which no manifest makes', async () => {
    const documents = [
      { kind: 'org', name: 'acme' },
      { kind: 'image', name: 'api:1' },
      { kind: 'user', name: 'u1' },
    ];
    const { project, store } = await start(...documents.map((each) => ({ ...each, tags: { seen: 'yes' } })));
    store.save('/org/acme', documents[0], 'ada');
    store.add('image api:1', { digest: 'sha256:0' });
    store.add('user u1', { email: 'ada@example.com' });
    await project.settle();
    await project.must('destroy', '--yes');
    expect([...store.objects.values()].map(({ tags }) => tags.seen)).toEqual(['yes', 'yes', 'yes']);
  });

  it("from a stack file takes the resource's id for a name, and gives outputs", async () => {
    const { project, store } = await start();
    const { name, gvc: _, ...api } = workload('api', { identityLink: '${{ resources.me.outputs.link }}' });
    const outputs = { url: '${{ resources.api.outputs.endpoint }}', boot: '${{ resources.office.outputs.bootstrap }}' };
    project.stack(
      { api, prod: gvc(), me: { kind: 'identity' }, office: { kind: 'agent' } },
      { outputs, targets: { org: { type: 'cpln', gvc: 'prod' } } },
    );
    expect((await project.settle()).output).not.toContain('told-only-once');
    expect(store.get('workload prod/api').spec.identityLink).toBe('/org/acme/gvc/prod/identity/me');
    expect(await project.json('output', '--reveal')).toEqual({
      url: 'https://api.prod.example.com',
      boot: { registrationToken: 'told-only-once' },
    });
  });
});
