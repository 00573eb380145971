import { describe, expect, it } from 'vitest';
import type { Format } from '../../src/model/format.ts';
import type { Procedure } from '../../src/model/procedure.ts';
import { loadStack, registryOf, yaml } from '../formats/stack-harness.ts';
import { Fleet } from './fleet.ts';

const hosts = '[web]\nweb[1:5]\n[idle]\nidle1';

function fleetOf(rollout: string) {
  const stack = yaml`
    inventory: hosts
    rollout:
      ${rollout}
      checks:
        - name: well
          command: echo #{{ target.name }} >>../checked; test -f a; test ! -e sick
    resources:
      a: { type: host.file, target: { labels: { group: web } }, tags: [app], spec: { path: a, content: one } }
  `;
  const fleet = new Fleet(stack, { hosts, checked: '' });
  const done = () => [1, 2, 3, 4, 5].filter((number) => fleet.has(`web${number}/a`));
  const checked = () => fleet.read('checked').split('\n').filter(Boolean);
  return { fleet, done, checked };
}

describe('a rollout', () => {
  it('shows its batches, checks each changed host, and then has nothing to do', async () => {
    const { fleet, checked } = fleetOf('serial: [1, 60%]');
    const { stdout } = await fleet.apply();
    expect(stdout).toContain('rollout[well]@web1');
    expect(stdout).toContain('Rolls out in 3 batches:\n    1. web1\n    2. web[2:4]\n    3. web5\n');
    expect([checked()[0], checked().slice(1, 4).sort(), checked()[4]]).toEqual([
      'web1',
      ['web2', 'web3', 'web4'],
      'web5',
    ]);
    expect(await fleet.plan()).toEqual([]);
    fleet.write('web3/a', 'edited');
    await fleet.apply();
    expect(checked().slice(5)).toEqual(['web3']);
  });

  it('stops at a failed check, and checks that host again before it goes on', async () => {
    const { fleet, done, checked } = fleetOf('serial: 1');
    fleet.write('web2/sick', '');
    for (const expected of [
      ['web1', 'web2'],
      ['web1', 'web2', 'web2'],
    ]) {
      const { status, output } = await fleet.run('apply', '--yes');
      expect([status, done(), checked()]).toEqual([1, [1, 2], expected]);
      expect(output).toContain('the rollout stopped');
    }
    fleet.remove('web2/sick');
    await fleet.apply();
    expect(checked().slice(3)).toEqual(['web2', 'web3', 'web4', 'web5']);
    expect(await fleet.plan()).toEqual([]);
  });

  it('goes on while no more hosts have failed than it allows', async () => {
    const { fleet, done } = fleetOf('serial: 1\n      maxFailures: 20%');
    for (const host of ['web1', 'web3']) fleet.write(`${host}/sick`, '');
    expect([(await fleet.run('apply', '--yes')).status, done()]).toEqual([1, [1, 2, 3]]);
  });

  it.each([
    ['--only', 'a'],
    ['--tag', 'app'],
  ])('keeps its checks under %s', async (...selector) => {
    const { fleet, done } = fleetOf('serial: 2');
    fleet.write('web1/sick', '');
    expect([(await fleet.run('apply', '--yes', ...selector)).status, done()]).toEqual([1, [1, 2]]);
  });

  it('forgets its checks when it goes, with no leave to delete', async () => {
    const { fleet } = fleetOf('serial: 2');
    await fleet.apply();
    fleet.write('trueup.yaml', fleet.read().replace(/rollout:[^]*(?=resources:)/, ''));
    await fleet.apply();
    expect(await fleet.plan()).toEqual([]);
  });

  it('is over hosts alone, and has checks only where there are resources', async () => {
    const body = yaml`
      inventory: hosts
      targets: { cloud: { type: demo }, last: { type: host } }
      rollout:
        serial: 25%
        checks: [ready, { name: db, command: ping, retries: 2, target: { labels: { group: db } } }]
      resources:
        a: { type: demo.thing, target: [local, cloud, db1, web1] }
    `;
    const { source, addresses, at } = await loadStack(body, { files: { hosts: 'web[1:2]\n[db]\ndb[1:2]' } });
    const targets = ['web1', 'web2', 'db1', 'db2', 'last'];
    expect(source.procedure?.rollout).toEqual({ targets, serial: [{ percent: 25 }], maxFailures: 0 });
    expect(addresses.slice(4)).toEqual(['rollout[1]@web1', 'rollout[1]@db1', 'rollout[db]@db1']);
    expect(at('rollout[db]@db1')).toMatchObject({ isCheck: true, spec: { command: 'ping', retries: 2 } });
  });
});

describe('the procedure of an include', () => {
  /** Each of its files holds a procedure, as JSON. */
  const format: Format = {
    name: 'procedure',
    detect: async (path) => path.endsWith('.procedure'),
    async load({ path, context }) {
      const procedure = JSON.parse(await context.files.text(path)) as Procedure;
      const lists = { declarations: [], targets: [], moves: [], environments: [], includes: [], switchedOff: [] };
      return { ...lists, name: '', outputs: {}, incomplete: [], diagnostics: [], procedure };
    },
  };
  const load = (serial: number, own = '') => {
    const file = (name: string, size: number) =>
      JSON.stringify({ hooks: [{ name }], rollout: { targets: [name], serial: [size], maxFailures: 0 } });
    const files = { 'a.procedure': file('a', 1), 'b.procedure': file('b', serial) };
    const body = `include: { a: { path: a.procedure }, b: { path: b.procedure } }\n${own}`;
    return loadStack(body, { files, registry: registryOf(format) });
  };

  it('is joined with those of the others', async () => {
    const { source } = await load(1);
    expect(source.procedure).toMatchObject({ hooks: [{ name: 'a' }, { name: 'b' }], rollout: { targets: ['a', 'b'] } });
  });

  it('needs a rollout of the including file if their paces differ', async () => {
    expect((await load(2)).problems).toEqual([expect.stringContaining('includes "a" and "b" roll out differently')]);
    const { source, problems } = await load(2, 'rollout: { serial: 3 }');
    expect([problems, source.procedure?.rollout?.serial, source.procedure?.hooks?.length]).toEqual([[], [3], 2]);
  });
});
