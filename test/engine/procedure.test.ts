import { describe, expect, it } from 'vitest';
import type { RunHook } from '../../src/model/procedure.ts';
import { hook, spread, ToyFleet } from '../toy/fleet.ts';

const BOTH = ['a', 'b'];
const note = (id: string, text = 'one', keys = {}) => spread('toy.note', id, BOTH, { text }, keys);
const job = (id: string, keys = {}) => spread('toy.job', id, BOTH, {}, keys);

describe('a declaration that follows another', () => {
  async function drifted() {
    const fleet = new ToyFleet(BOTH, {
      first: note('first'),
      second: note('second', 'one', { dependsOn: 'first' }),
      third: job('third', { dependsOn: 'second' }),
      watcher: job('watcher', { triggers: 'second' }),
    });
    fleet.extras = { second: { follows: ['first'] }, third: { follows: ['second'] } };
    await fleet.apply();
    expect(await fleet.plan()).toEqual([]);
    const account = fleet.cloud.accounts.get('a')!;
    account.edit(account.named('first@a'), { text: 'edited' });
    return fleet;
  }

  it('is applied again on every target and down the chain, which writes no object and fires no trigger', async () => {
    const fleet = await drifted();

    expect((await fleet.plan()).sort()).toEqual([
      'run third@a (propagated)',
      'run third@b (propagated)',
      'update first@a (drift)',
      'update second@a (propagated)',
      'update second@b (propagated)',
    ]);
    expect((await fleet.written()).names.sort()).toEqual(['first@a', 'third@a', 'third@b']);
    expect(await fleet.plan()).toEqual([]);
  });

  it('is no drift', async () => {
    const { changes } = await (await drifted()).json('drift');

    expect(changes.map(({ address }) => address)).toEqual(['first@a']);
  });

  it('stays due when the run leaves it out', async () => {
    const fleet = await drifted();
    await fleet.apply('--only', 'first');

    expect((await fleet.written()).names.sort()).toEqual(['third@a', 'third@b']);
    expect(await fleet.plan()).toEqual([]);
  });

  it('is adopted if it matches and has no record', async () => {
    const fleet = new ToyFleet(['a'], {
      first: spread('toy.note', 'first', 'a'),
      second: spread('toy.note', 'second', 'a'),
    });
    fleet.extras = { second: { follows: ['first'] } };
    fleet.cloud.add(fleet.cloud.accounts.get('a')!, 'note', { name: 'second@a' });

    expect(await fleet.plan()).toEqual(['create first@a (new)', 'adopt second@a (exists)']);
    await fleet.apply();
    expect(await fleet.plan()).toEqual([]);
  });
});

describe("a declaration's hooks", () => {
  function hooked() {
    const fleet = new ToyFleet(['a'], { conf: spread('toy.note', 'conf', 'a') });
    fleet.extras = { conf: { before: hook('pre'), after: hook('post') } };
    return fleet;
  }

  it('are named by the plan, and run around a write and at no other time', async () => {
    const fleet = hooked();

    expect((await fleet.change('conf@a')).hooks).toEqual(['pre', 'post']);
    expect(fleet.cloud.writes).toEqual([]);
    expect((await fleet.written()).names).toEqual(['pre', 'conf@a', 'post']);
    expect((await fleet.written()).names).toEqual([]);
  });

  it('run once for the declarations that share them', async () => {
    const fleet = new ToyFleet(['a'], { one: spread('toy.note', 'one', 'a'), two: spread('toy.note', 'two', 'a') });
    const hooks = { before: hook('pre'), after: hook('post') };
    fleet.extras = { one: hooks, two: hooks };

    expect((await fleet.written()).names).toEqual(['pre', 'one@a', 'two@a', 'post']);
    expect(await fleet.plan()).toEqual([]);
  });

  it('stop the write if the first fails', async () => {
    const fleet = hooked();
    fleet.failing = ['run job pre'];

    expect(await fleet.written()).toMatchObject({
      status: 1,
      names: [],
      stderr: expect.stringContaining('pre: it broke'),
    });
  });

  it('stay due until the second has passed', async () => {
    const fleet = hooked();
    fleet.failing = ['run job post'];
    expect(await fleet.written()).toMatchObject({ status: 1, names: ['pre', 'conf@a'] });
    expect(await fleet.written()).toMatchObject({ status: 1, names: ['pre'] });

    fleet.failing = [];
    expect(await fleet.written()).toMatchObject({ status: 0, names: ['pre', 'post'] });
    expect(await fleet.plan()).toEqual([]);
  });

  it('make a saved plan stale when they change', async () => {
    const fleet = hooked();
    await fleet.must('plan', '--out', 'saved');
    fleet.extras = { conf: { before: hook('other') } };

    expect(await fleet.written('saved')).toMatchObject({ status: 1, names: [] });
  });
});

describe("a run's hooks", () => {
  function hooked() {
    const fleet = new ToyFleet(BOTH, { conf: note('conf') });
    const at = (when: RunHook['when']): RunHook => ({
      ...hook(when),
      when,
      target: 'a',
      specFor: (tally) => ({ name: `${when} ${Object.values(tally).join(' ')}` }),
    });
    const whens = ['before', 'after', 'always', 'success', 'failure', 'drift'] as const;
    fleet.source = { procedure: { hooks: whens.map(at) } };
    return fleet;
  }

  it('tell how each target fared', async () => {
    const fleet = hooked();
    fleet.failing = ['create note conf@b'];

    const { names } = await fleet.written();

    expect(names).toEqual(['before', 'conf@a', 'always', 'after', 'success a 1 0 0 0', 'failure b 0 1 0 0']);
  });

  it('change nothing if the first fails, and only warn if a later one does', async () => {
    const fleet = hooked();
    fleet.failing = ['run job before'];
    expect(await fleet.written()).toMatchObject({ status: 1, names: [] });

    fleet.failing = ['run job after'];
    expect(await fleet.written()).toMatchObject({ status: 0, stderr: expect.stringContaining('after: it broke') });
  });

  it('run only the checks when there is nothing to do, and none without approval', async () => {
    const fleet = hooked();
    await fleet.run('apply');
    expect(fleet.cloud.writes).toEqual([]);
    await fleet.apply();

    expect((await fleet.written()).names).toEqual(['always']);
  });

  it('report drift', async () => {
    const fleet = hooked();
    await fleet.apply();
    fleet.cloud.accounts.get('b')!.items.clear();
    fleet.cloud.calls.length = 0;

    expect((await fleet.run('drift')).status).toBe(2);
    expect(fleet.cloud.writes).toEqual(['run job drift b 0 0 1 1']);
  });
});

describe('a source that goes in sequence', () => {
  const resources = { one: note('one'), two: job('two'), three: note('three') };

  it.each([
    [false, ['one@a', 'three@a']],
    [true, ['one@a']],
  ])(
    'with stopsAtFailure %s writes %j where the second fails, and all on the other target',
    async (stopsAtFailure, onA) => {
      const fleet = new ToyFleet(BOTH, resources);
      fleet.source = { procedure: { isSequential: true, stopsAtFailure } };
      fleet.cloud.intercept = async (call) => {
        if (call === 'run job two@a') throw new Error('it broke');
        if (call.includes('one@')) await new Promise((resolve) => setTimeout(resolve, 30));
      };

      const { names } = await fleet.written();

      expect(names.filter((name) => name.endsWith('@a'))).toEqual(onA);
      expect(names.filter((name) => name.endsWith('@b'))).toEqual(['one@b', 'two@b', 'three@b']);
    },
  );
});

describe('a declaration with an obstacle', () => {
  it('is blocked with what depends on it, keeps its object, and lets the rest go on', async () => {
    const fleet = new ToyFleet(['a'], { conf: spread('toy.note', 'conf', 'a') });
    await fleet.apply();
    fleet.redeclare({
      conf: spread('toy.note', 'conf', 'a'),
      user: spread('toy.note', 'user', 'a', {}, { dependsOn: 'conf' }),
      other: spread('toy.note', 'other', 'a'),
    });
    fleet.extras = { conf: { type: 'odd.thing', obstacle: { reason: 'refused', detail: 'odd things are refused' } } };

    expect((await fleet.run('validate')).status).toBe(0);
    expect(await fleet.written()).toMatchObject({
      status: 1,
      names: ['other@a'],
      stdout: expect.stringContaining('odd things are refused'),
    });
  });
});

describe('a source that keeps what it no longer declares', () => {
  it('leaves a dropped object and a renamed one, and still destroys what it declares', async () => {
    const fleet = new ToyFleet(['a'], { one: spread('toy.note', 'one', 'a'), two: spread('toy.note', 'two', 'a') });
    fleet.source = { guards: [{ keepsUndeclared: true }] };
    await fleet.apply();
    fleet.redeclare({ two: spread('toy.note', 'new', 'a') });

    expect((await fleet.written()).names).toEqual(['new@a']);
    await fleet.must('destroy', '--yes');
    expect(
      fleet.cloud.accounts
        .get('a')!
        .ofKind('note')
        .map(({ name }) => name),
    ).toEqual(['one@a', 'two@a']);
  });
});
