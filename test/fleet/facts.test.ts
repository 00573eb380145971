import { describe, expect, it, vi } from 'vitest';
import type { LoadRequest } from '../../src/model/format.ts';
import { loadStack, yaml } from '../formats/stack-harness.ts';
import { Fleet } from './fleet.ts';

const hosts = 'web[1:3]';
const ALL = '{ labels: { group: all } }';

function fleetOf(resources: string, files = {}, head = '') {
  const entries = resources.replace(/^(\w+): \{/gm, `  $1: { type: host.file, target: ${ALL},`);
  const fleet = new Fleet(`inventory: hosts\n${head}\nresources:\n${entries}`, { hosts, ...files });
  fleet.facts.set('web2', { os: 'fedora' });
  return fleet;
}

describe('facts', () => {
  const byOs = yaml`
    apt: { when: "#{{ target.os == 'debian' }}", spec: { path: a, content: apt } }
    dnf: { when: "#{{ target.os != 'debian' }}", spec: { path: a, content: dnf } }
    named: { spec: { path: "#{{ target.os }}", content: "#{{ target.arch }}" } }
    filed: { tags: ["#{{ target.os }}"], spec: { path: f, contentFile: "#{{ target.os }}.txt" } }
    whole: { spec: "#{{ params.specs[target.os] }}" }
  `;
  const files = { 'debian.txt': 'deb', 'fedora.txt': 'rpm' };
  const params = 'params: { specs: { debian: { path: w, content: d }, fedora: { path: w, content: f } } }';

  it('decide specs, files and conditions, over the one login that the run goes on to use', async () => {
    const fleet = fleetOf(byOs, files, params);
    await fleet.apply();
    expect(fleet.logins).toEqual(['web1', 'web2', 'web3']);
    const read = (host: string, names: string[]) => names.map((name) => fleet.read(`${host}/${name}`));
    expect(read('web1', ['a', 'debian', 'f', 'w'])).toEqual(['apt', 'x86_64', 'deb', 'd']);
    expect(read('web2', ['a', 'fedora', 'f', 'w'])).toEqual(['dnf', 'x86_64', 'rpm', 'f']);
    expect(await fleet.plan()).toEqual([]);
  });

  it('that cannot be read block that host alone, and nothing of it counts as gone', async () => {
    const fleet = fleetOf(byOs, files, params);
    await fleet.apply();
    fleet.down.add('web2');
    fleet.edit('trueup.yaml', 'content: apt', 'content: apt2');
    const blocked = ['apt', 'dnf', 'named', 'filed', 'whole'].map((id) => `blocked ${id}@web2 (read-failed)`);
    expect((await fleet.plan()).filter((line) => line.includes('web2')).sort()).toEqual(blocked.sort());
    expect((await fleet.run('apply', '--yes', '--allow-delete')).status).toBe(1);
    expect([fleet.read('web1/a'), fleet.read('web2/a')]).toEqual(['apt2', 'dnf']);
    fleet.down.clear();
    expect(await fleet.plan()).toEqual([]);
  });

  it('are not asked for offline, where the stack still loads', async () => {
    const fleet = fleetOf(byOs, files, params);
    for (const command of ['validate', 'render', 'lint', 'graph']) await fleet.must(command);
    const { changes } = await fleet.json('plan', '--offline');
    expect([new Set(changes.map(({ action }) => action)), fleet.logins]).toEqual([new Set(['blocked']), []]);
  });

  it('leave a spec unjudged on a host where it may be off, unless it is wrong on all', async () => {
    const resource = `a: { when: "\${{ target.os == 'debian' }}", spec: { path: "\${{ target.labels.x }}" } }`;
    const fleet = fleetOf(resource, { hosts: 'web1 x=a\nweb2' });
    await fleet.must('validate');
    fleet.down.add('web2');
    expect(await fleet.plan()).toEqual(['create a@web1 (new)', 'blocked a@web2 (read-failed)']);
    fleet.edit('trueup.yaml', 'labels.x', 'labels.y');
    expect((await fleet.run('validate')).stderr).toContain('target.labels has no key "y"');
  });

  it.each(['when: "${{ target.os != \'\' }}"', 'spec: { x: "${{ target.os }}" }'])(
    'are asked of all hosts at once for %s, and only if they are used',
    async (keys) => {
      const waiting: (() => void)[] = [];
      // No host answers before all have been asked.
      const factsOf = vi.fn<NonNullable<LoadRequest['factsOf']>>(async () => {
        await new Promise<void>((resume) => {
          if (waiting.push(resume) === 3) for (const each of waiting) each();
        });
        return { status: 'read', values: { os: 'debian' } };
      });
      const body = (more: string) =>
        `inventory: hosts\nresources: { a: { type: demo.thing, target: ${ALL}, ${more} } }`;
      await loadStack(body('spec: { x: "${{ target }}" }'), { files: { hosts }, factsOf });
      expect(factsOf).not.toHaveBeenCalled();
      const { addresses } = await loadStack(body(keys), { files: { hosts }, factsOf });
      expect([addresses.length, factsOf.mock.calls.length]).toEqual([3, 3]);
    },
  );

  it('are an error where they are misspelt, or the target is not known yet', async () => {
    const { problems } = await loadStack(yaml`
      targets: { vm: { type: host, address: "#{{ resources.a.outputs.id }}" } }
      resources:
        a: { type: demo.thing, spec: { x: "#{{ target.osFamly }}" } }
        b: { type: demo.thing, target: vm, spec: { x: "#{{ target.os }}" } }
    `);
    expect(problems).toEqual([
      expect.stringContaining('4: target has no key "osFamly". Did you mean "osFamily"?'),
      expect.stringContaining('5: target "vm" has no facts, as its settings come from the outputs of a resource'),
    ]);
  });
});

describe('capture beside a fact', () => {
  const resource = 'a: { spec: { path: a, templateFile: a.tpl } }';
  const template = 'os ${{ target.os }}\nport ${{ params.port }}\nlevel info\n';

  it('edits the template, and keeps the fact', async () => {
    const fleet = fleetOf(resource, { 'a.tpl': template }, 'params: { port: 80 }');
    await fleet.apply();
    fleet.edit('web2/a', 'info', 'debug');
    await fleet.capture('--from', 'web2');
    expect(fleet.read('a.tpl')).toBe(template.replace('info', 'debug'));
  });

  it('sees that a param would move in another environment, and edits its own', async () => {
    const head = 'params: { port: 80 }\nenvironments: { prod: {}, test: {} }';
    const fleet = fleetOf(resource, { 'a.tpl': template, hosts: 'web1' }, head);
    await fleet.apply('--env', 'prod');
    fleet.edit('web1/a', '80', '81');
    await fleet.capture('--env', 'prod');
    expect(fleet.read()).toMatch(/params: \{ port: 80 \}\nenvironments: \{ prod: \{ ?params: \{ ?port: 81/);
    expect(await fleet.plan('--env', 'prod')).toEqual([]);
  });

  it('refuses a change to the fact itself', async () => {
    const fleet = fleetOf(resource, { 'a.tpl': template, hosts: 'web1' }, 'params: { port: 80 }');
    await fleet.apply();
    fleet.edit('web1/a', 'debian', 'other');
    expect((await fleet.run('capture', '--yes')).output).toContain('the value comes from target.os');
  });
});
