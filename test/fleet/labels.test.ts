import { describe, expect, it } from 'vitest';
import { loadStack, yaml } from '../formats/stack-harness.ts';
import { Fleet } from './fleet.ts';

const hosts = yaml`
  [web]
  web1 zone=a port=80
  web2 zone=b port=80
  [db]
  db1 zone=a
  [prod:children]
  web
  db
`;

const on = (labels: string, more = '') => `inventory: hosts
targets: { spare: { type: host, labels: { zone: c, port: "80" } } }
resources:
  a: { type: host.file, target: { labels: ${labels} }, spec: { path: a, content: "one\\n" }${more} }
`;

describe('targets chosen by labels', () => {
  it.each([
    ['{ group: prod }', 'web1 web2 db1'],
    ['{ group: web, zone: a }', 'web1'],
    ['{ zone: [c, b, nowhere] }', 'web2 spare'],
    ['{ port: 80 }', 'web1 web2 spare'],
    [`{ group: "\${{ 'd' + 'b' }}" }`, 'db1'],
  ])('%s are %s', async (labels, names) => {
    const { source, problems } = await loadStack(on(labels), { files: { hosts } });
    expect(problems).toEqual([]);
    expect(source.declarations.map(({ address }) => address.target).join(' ')).toBe(names);
  });

  it.each([
    ['{ group: wbe }', 'no target has the label group=wbe. Did you mean "web"?'],
    ['{ zoen: a }', 'no target has the label "zoen". Did you mean "zone"?'],
    ['{ group: db, zone: b }', 'no target has all of these labels'],
  ])('%s match nothing, which is an error unless the resource is off', async (labels, message) => {
    const { problems } = await loadStack(on(labels), { files: { hosts } });
    expect(problems).toEqual([expect.stringContaining(`trueup.yaml:5: ${message}`)]);
    const off = await loadStack(on(labels, ', when: false'), { files: { hosts } });
    expect([off.problems, off.source.switchedOff]).toEqual([[], [{ scope: [], id: 'a' }]]);
  });

  it('serve an include, and a module may choose among the hosts of the file that includes it', async () => {
    const module = yaml`
      version: 1
      resources:
        given: { type: demo.thing, dependsOn: chosen }
        chosen: { type: demo.thing, target: { labels: { zone: a } } }
    `;
    const body = 'inventory: hosts\ninclude: { m: { path: m.yaml, target: { labels: { group: web } } } }';
    const { addresses, problems } = await loadStack(body, { files: { hosts, 'm.yaml': module } });
    expect([problems, addresses]).toEqual([[], ['m/given@web1', 'm/given@web2', 'm/chosen@web1', 'm/chosen@db1']]);
  });

  it('may wait for the outputs of a resource, but their labels may not', async () => {
    const body = (label: string) => yaml`
      targets: { vm: { type: host, address: "#{{ resources.a.outputs.id }}", labels: { role: "${label}" } } }
      resources:
        b: { type: demo.thing, target: { labels: { role: web } } }
        a: { type: demo.thing }
    `;
    expect((await loadStack(body('web'))).addresses).toEqual(['b@vm', 'a']);
    expect((await loadStack(body('#{{ resources.a.outputs.id }}'))).problems).toEqual([
      expect.stringContaining('label "role" of target "vm" must be known at plan time'),
    ]);
  });

  it('take overrides, which may name a host that does not match now but not one that does not exist', async () => {
    const overrides = (name: string) => on('{ group: web }', `, overrides: { web2: { mode: "0600" }, ${name}: {} }`);
    const { source, problems } = await loadStack(overrides('db1'), { files: { hosts } });
    expect([problems, source.declarations.map(({ spec }) => spec.mode)]).toEqual([[], [undefined, '0600']]);
    expect((await loadStack(overrides('wbe1'), { files: { hosts } })).problems).toEqual([
      expect.stringContaining('is not on target "wbe1". Did you mean "web1"?'),
    ]);
  });

  it('need --allow-delete once they stop matching, and can be picked with --target', async () => {
    const fleet = new Fleet(on('{ zone: a }'), { hosts });
    expect(await fleet.plan('--target', 'group=db')).toEqual(['create a@db1 (new)']);
    await fleet.apply();
    fleet.edit('hosts', 'db1 zone=a', 'db1 zone=b');
    expect(await fleet.plan()).toEqual(['blocked a@db1 (needs-allow-delete)']);
    await fleet.apply('--allow-delete');
    expect([fleet.has('web1/a'), fleet.has('db1/a')]).toEqual([true, false]);
  });
});

describe('capture on hosts chosen by labels', () => {
  async function drifted(content: string, live: string) {
    const fleet = new Fleet(on('{ group: web }').replace('one\\n', content), { hosts });
    await fleet.apply();
    fleet.write('web2/a', live);
    return fleet;
  }

  it('writes an override with --per-target', async () => {
    const fleet = await drifted('one', 'two');
    await fleet.capture('--per-target');
    expect(fleet.read()).toMatch(/overrides: \{ ?web2: \{ ?content: "?two/);
    expect(await fleet.plan()).toEqual([]);
  });

  it('gives all hosts the value with --from', async () => {
    const fleet = await drifted('one', 'two');
    await fleet.capture('--from', 'web2');
    await fleet.apply();
    expect(fleet.read('web1/a')).toBe('two');
  });

  it("refuses a value that comes from a label, with the label's line, and --per-target settles it", async () => {
    const fleet = await drifted('zone ${{ target.labels.zone }}', 'zone x');
    const { status, output } = await fleet.run('capture', '--yes');
    expect([status, fleet.read('hosts')]).toEqual([1, hosts]);
    expect(output).toMatch(/hosts:3[^]*comes from target\.labels\.zone/);
    await fleet.capture('--per-target');
    expect(await fleet.plan()).toEqual([]);
  });

  it('does not prune one of them', async () => {
    const fleet = await drifted('one', '');
    fleet.remove('web2/a');
    const { status, output } = await fleet.run('capture', '--yes', '--prune', '--per-target');
    expect([status, output]).toEqual([1, expect.stringContaining('gets its targets by their labels')]);
  });
});
