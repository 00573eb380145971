import { expect, it } from 'vitest';
import type { StatusRow } from '../../src/report/status.ts';
import { describeInBothReadings, gvc, identity, secret, workload, yamlOf } from './project.ts';

describeInBothReadings('ownership', ({ start, applied, cloned }) => {
  it('finds leftovers with no state, and prunes them only with leave and in order', async () => {
    const old = workload('old', { identityLink: '//identity/api' });
    const { project, cpln, store } = await cloned(gvc(), workload(), identity(), old, secret());
    store.add('workload prod/theirs', { spec: workload().spec });
    project.declare(gvc(), workload()).loseState();
    expect((await project.plan()).filter((line) => !line.startsWith('adopt')).toSorted()).toEqual([
      'blocked identity[prod/api]@org (needs-allow-delete)',
      'blocked secret[db]@org (needs-allow-delete)',
      'blocked workload[prod/old]@org (needs-allow-delete)',
    ]);
    expect([(await project.run('drift')).status, await project.plan('--only', 'gvc')]).toEqual([
      0,
      ['adopt gvc[prod]@org (exists)'],
    ]);
    await project.must('plan', '--allow-delete', '--out', 'saved');
    const writes = await cpln.writesOf(() => project.must('apply', 'saved', '--yes'));
    expect(writes.filter((call) => call.includes('/gvc/')).map((call) => call.split('/').at(-2))).toEqual([
      'workload',
      'identity',
    ]);
    expect([store.names, await project.plan()]).toEqual([
      ['gvc prod', 'workload prod/api', 'workload prod/theirs'],
      [],
    ]);
    expect(await project.declare(gvc()).plan()).toEqual(['delete workload[prod/api]@org (undeclared)']);
  });

  it('spares what a stack of the same name has made for another GVC, and lists it', async () => {
    const { project, store } = await cloned(gvc(), workload(), secret());
    await project.declare(gvc('test')).loseState().settle('--allow-delete');
    expect(store.names).toEqual(['gvc prod', 'gvc test', 'secret db', 'workload prod/api']);
    const { resources } = await project.json<{ resources: StatusRow[] }>('status');
    expect(resources.filter(({ declared }) => !declared)).toHaveLength(3);
    expect((await project.must('plan')).stdout).toMatch(
      /it is of no GVC that the stack uses[^]*3 left over, 1 unchanged/,
    );
  });

  it('spares what was adopted, and what was set to be kept even after it was made', async () => {
    const { project, store } = await start();
    store.add('secret theirs', { type: 'opaque' });
    const theirs = { kind: 'secret', type: 'opaque', description: 'Used here' };
    const entries = (keys: object) => ({
      prod: gvc(),
      theirs,
      a: { ...identity('a'), with: keys },
      b: { ...identity('b'), with: { protect: true } },
    });
    await project.stack(entries({})).settle();
    expect(await project.stack(entries({ onRemove: 'keep' })).plan()).toEqual(['update a@org (outdated)']);
    await project.settle();
    await project.stack({ prod: gvc() }).loseState().settle('--allow-delete');
    expect(store.names).toEqual(['gvc prod', 'identity prod/a', 'identity prod/b', 'secret theirs']);
  });

  it('goes by the environment too', async () => {
    const { project, store } = await start();
    store.add('gvc prod');
    const declare = (name: string) =>
      project.stack(
        { [name]: identity(name, { description: '${{ params.text }}' }) },
        { params: { text: 'a' }, environments: { dev: { params: { text: 'b' } } } },
      );
    await declare('a').apply('--env', 'dev');
    expect(await project.plan()).toEqual(['blocked a@org (managed-elsewhere)']);
    await declare('b').settle('--allow-delete');
    expect(store.get('identity prod/a').tags).toEqual({
      'trueup/stack': 'shop',
      'trueup/environment': 'dev',
      'trueup/object': 'identity prod/a',
      'trueup/origin': 'created',
    });
  });

  it("does not take one target's objects for another's leftovers", async () => {
    const { project, store } = await start();
    const targets = { org: { type: 'cpln', gvc: 'prod' }, again: { type: 'cpln' } };
    await project.stack({ prod: gvc(), a: { kind: 'identity' } }, { targets }).settle();
    project.stack(
      { prod: gvc(), a: { kind: 'identity' }, b: { ...identity('b'), with: { target: 'again' } } },
      { targets },
    );
    await project.settle('--allow-delete');
    await project.loseState().settle('--allow-delete');
    expect(store.names).toHaveLength(3);
  });

  it.each([{ 'cpln/release': 'shop' }, { 'cpln/managedByTerraform': 'true' }, { 'trueup/stack': 'other' }])(
    'leaves what has %j to its manager',
    async (tags) => {
      const { project, store } = await start({ kind: 'group', name: 'ops', description: 'Ours' });
      store.add('group ops', { tags });
      expect(await project.plan()).toEqual(['blocked group[ops]@org (managed-elsewhere)']);
      await project.settle('--adopt');
      expect(store.get('group ops').tags['trueup/origin']).toBe('adopted');
    },
  );

  it('limits a read under --owned, and never makes a create of that', async () => {
    const { project, store } = await applied(gvc(), identity());
    store.add('identity prod/theirs');
    project.declare(gvc(), identity(), identity('theirs'), identity('new')).loseState();
    expect(await project.plan('--owned')).toEqual([
      'adopt gvc[prod]@org (exists)',
      'adopt identity[prod/api]@org (exists)',
      'blocked identity[prod/theirs]@org (filtered)',
      'create identity[prod/new]@org (new)',
    ]);
    expect((await project.run('status', '--owned')).stdout).toMatch(/theirs.*not-observed/);
  });

  it('never deletes a GVC with a foreign child, even one that comes after the plan', async () => {
    const { project, cpln, store } = await applied(gvc(), identity());
    store.add('identity prod/theirs');
    project.write('app.yaml', yamlOf(secret()));
    expect((await project.change('gvc[prod]@org', '--allow-delete')).detail).toContain('it holds identity prod/theirs');
    store.remove('identity prod/theirs');
    cpln.spoil = (call) => {
      if (call.startsWith('DELETE')) store.add('workload prod/late');
    };
    expect((await project.run('destroy', '--yes', '--allow-delete')).output).toContain(
      'it still holds workload prod/late',
    );
    expect(store.names).toEqual(['gvc prod', 'workload prod/late']);
  });
});
