import { describe, expect, it } from 'vitest';
import type { Rollout } from '../../src/model/procedure.ts';
import { spread, ToyFleet } from '../toy/fleet.ts';

const HOSTS = ['a', 'b', 'c', 'd'];

const stack = (text: string) => ({
  health: spread('toy.job', 'health', HOSTS),
  conf: spread('toy.note', 'conf', HOSTS, { text }),
});

function fleetOf(rollout: Partial<Rollout>, resources: Record<string, unknown> = stack('one')) {
  const fleet = new ToyFleet(HOSTS, resources);
  fleet.extras = { health: { isCheck: true } };
  fleet.source = { procedure: { rollout: { targets: HOSTS, serial: [1], maxFailures: 0, ...rollout } } };
  return fleet;
}

const turns = (...hosts: string[]) => hosts.flatMap((host) => [`conf@${host}`, `health@${host}`]);

describe('a rollout', () => {
  it('starts a batch only when the checks of the last one have passed, and then has nothing left to do', async () => {
    const fleet = fleetOf({});

    expect((await fleet.written()).names).toEqual(turns(...HOSTS));
    expect(await fleet.plan()).toEqual([]);
    expect((await fleet.written()).names).toEqual([]);
  });

  it.each([
    [[2], ['a b', 'c d']],
    [[3], ['a b c', 'd']],
    [
      [1, { percent: 50 }],
      ['a', 'b c', 'd'],
    ],
    [[{ percent: 10 }], ['a', 'b', 'c', 'd']],
  ])('of serial %j has the batches %j', async (serial, expected) => {
    const { batches } = await fleetOf({ serial }).json('plan');

    expect(batches?.map((batch) => batch.join(' '))).toEqual(expected);
  });

  it('gives no turn and no check to a host that does not change', async () => {
    const fleet = fleetOf({});
    await fleet.apply();
    for (const name of ['b', 'd']) {
      const account = fleet.cloud.accounts.get(name)!;
      account.edit(account.named(`conf@${name}`), { text: 'edited' });
    }

    expect((await fleet.json('plan')).batches).toEqual([['b'], ['d']]);
    expect((await fleet.written()).names).toEqual(turns('b', 'd'));
  });

  it('stops at a failed check, and goes no further until that check passes', async () => {
    const fleet = fleetOf({});
    fleet.failing = ['run job health@b'];

    const first = await fleet.written();
    expect(first).toMatchObject({ status: 1, names: [...turns('a'), 'conf@b'] });
    expect(first.stderr.match(/the rollout stopped.*/g)).toEqual([
      'the rollout stopped after batch 2 of 4, as b failed',
    ]);
    expect(await fleet.written()).toMatchObject({ status: 1, names: [] });

    fleet.failing = [];
    expect(await fleet.written()).toMatchObject({ status: 0, names: ['health@b', ...turns('c', 'd')] });
  });

  it.each([
    [{ maxFailures: 1 }, turns('b')],
    [{ maxFailures: { percent: 25 } }, turns('b')],
    [{ maxFailures: { percent: 50 } }, turns('b', 'd')],
    [{ maxFailures: { percent: 50 }, serial: [2], isPerBatch: true }, ['conf@b', 'health@b', 'conf@d', 'health@d']],
    [{ maxFailures: { percent: 49 }, serial: [2], isPerBatch: true }, turns('b')],
  ])('with %j writes %j when a and c fail', async (limit, names) => {
    const fleet = fleetOf(limit);
    fleet.failing = ['create note conf@a', 'create note conf@c'];

    expect(await fleet.written()).toMatchObject({ status: 1, names });
  });

  it('brings forward what an earlier batch needs of a later host', async () => {
    const fleet = fleetOf(
      {},
      {
        conf: spread('toy.note', 'conf', HOSTS, {}, { dependsOn: 'schema' }),
        schema: spread('toy.job', 'schema', 'd'),
      },
    );

    expect((await fleet.written()).names).toEqual(['schema@d', 'conf@a', 'conf@b', 'conf@c', 'conf@d']);
  });

  it('checks a host on which something is only deleted', async () => {
    const fleet = fleetOf({}, { ...stack('one'), old: spread('toy.note', 'old', 'c') });
    await fleet.apply();
    fleet.redeclare(stack('one'));

    expect((await fleet.written()).names).toEqual(['old@c', 'health@c']);
  });

  it('checks the hosts of what is selected', async () => {
    expect((await fleetOf({}).written('--only', 'conf@b')).names).toEqual(turns('b'));
  });

  it('passes over a host that cannot be reached', async () => {
    const fleet = fleetOf({});
    fleet.failing = ['connect a'];

    expect(await fleet.written()).toMatchObject({ status: 1, names: turns('b', 'c', 'd') });
  });
});

describe('--parallel', () => {
  it.each(['connect', 'create'])('bounds how many targets are at a %s together', async (verb) => {
    const names = Array.from({ length: 12 }, (_, index) => `t${index}`);
    const fleet = new ToyFleet(names, { conf: spread('toy.note', 'conf', names) });
    let [now, most] = [0, 0];
    fleet.cloud.intercept = async (call) => {
      if (!call.startsWith(verb)) return;
      most = Math.max(most, ++now);
      await new Promise((resolve) => setTimeout(resolve, 20));
      now--;
    };

    expect((await fleet.written('--parallel', '3')).names).toHaveLength(12);
    expect(most).toBeLessThanOrEqual(3);
    expect(most).toBeGreaterThan(1);
  });
});
