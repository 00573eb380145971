import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ANSIBLE_INVENTORY } from '../../scripts/ansible.js';
import { yaml } from '../formats/stack-harness.ts';
import { lacksFile } from '../needs.ts';
import { expectSameAsAnsible } from './compare-with-ansible.ts';

const INI = yaml`
  # Hosts before any section have no group.
  lone ansible_host=192.0.2.1
  both
  ; Another kind of comment.
  [web]   # and one after a heading
  web[08:11].example.com:2222 zone=a
  db-[a:f:2]
  r[1:2]n[:1]
  both:23
  192.0.2.[1:3]:24
  2001:db8::1
  [2001:db8::2]:25
  [2001:db8::[3:4]]:26
  [x:z]-end
  quoted a="two words" b='it''s' c=d#e f=1
  typed n=12 m=-1.5 t=True l=true s="'7'" list="['a', 2]" pair=1,2 eq=a=b e= back=a\ b	tab="\"x\""

  [web:vars]
  spaced = two words
  commented=text # stays
  number=5 # goes
  text="a # b" # goes
  list=["a", 'b',]
  ansible_user=deploy

  [prod:children]
  web  # a comment
  later
  [later]
  last ansible_ssh_host=old ansible_host=new
  [all:vars]
  zone=z
  [ungrouped:vars]
  alone=1
`;

const YAML = yaml`
  all:
    hosts:
      lone: { ansible_host: 192.0.2.1 }
      both:
    vars: &common { zone: z, tls: yes, debug: Off, quoted: "no", ratio: 1.5 }
    children:
      web:
        hosts:
          web[08:11]:2222: { zone: a, <<: *common }
          "[2001:db8::2]:25":
          both: { ansible_port: "23" }
        vars: { zones: [a, b] }
      empty:
  prod:
    children: web
    hosts: single
  hosts:
    hosts: { odd: }
`;

const GROUPS = ['all', 'g0', 'g1', 'g2', 'g3', 'g4'];
const HOSTS = ['h0', 'h1', 'h2', 'h3'];
const VARIABLES = ['a', 'b', 'c', 'ansible_user'];

/** Groups, hosts and variables at random, in each place that Ansible ranks. Every value names its place. */
const plan = fc.record({
  groups: fc.tuple(
    ...GROUPS.map((name, index) =>
      fc.record({
        name: fc.constant(name),
        children: fc.subarray(GROUPS.slice(index + 1)),
        hosts: fc.subarray(HOSTS, { maxLength: 2 }),
        priority: fc.constantFrom(1, 1, 0, 5),
        isYaml: fc.boolean(),
      }),
    ),
  ),
  picks: fc.infiniteStream(fc.subarray(VARIABLES, { maxLength: 2 })),
});

/** Many plans in one inventory, each under names of its own, as Ansible takes long to start. */
function filesOf(seed: number): Record<string, string> {
  const files: Record<string, string> = {};
  const ini: string[] = [];
  const tree: Record<string, unknown> = {};
  for (const [number, { groups, picks }] of fc.sample(plan, { seed, numRuns: 30 }).entries()) {
    const own = (name: string) => (name === 'all' ? name : `p${number}${name}`);
    const variables = (place: string): Record<string, string> =>
      Object.fromEntries((picks.next().value as string[]).map((name) => [name, place]));
    const assignments = (place: string) => Object.entries(variables(place)).map((pair) => pair.join('='));
    for (const { name, children, hosts, priority, isYaml } of number === 0 ? groups : groups.slice(1)) {
      const group = own(name);
      ini.push(`[${group}]`);
      if (isYaml) {
        tree[group] = {
          hosts: Object.fromEntries(hosts.map((host) => [own(host), variables(`yaml_host_${name}`)])),
          children: Object.fromEntries(children.map((child) => [own(child), null])),
          vars: { ...variables(`yaml_${name}`), ansible_group_priority: priority },
        };
      } else {
        ini.push(...hosts.map((host) => [own(host), ...assignments(`ini_host_${name}`)].join(' ')));
        ini.push(`[${group}:children]`, ...children.map(own));
        ini.push(`[${group}:vars]`, ...assignments(`ini_${name}`), `ansible_group_priority=${priority}`);
      }
      if (number % 2 === 1) continue;
      files[`one/group_vars/${group}.yml`] = JSON.stringify(variables(`one_${name}`));
      for (const part of ['a.yml', 'b']) {
        files[`two/group_vars/${group}/${part}`] = JSON.stringify(variables(`two_${name}_${part}`));
      }
    }
    for (const host of HOSTS) files[`one/host_vars/${own(host)}.json`] = JSON.stringify(variables('host_file'));
  }
  return { ...files, 'one/hosts': ini.join('\n'), 'two/hosts.json': JSON.stringify(tree) };
}

describe.skipIf(lacksFile(ANSIBLE_INVENTORY, 'Ansible'))('an inventory is read as ansible-inventory reads it', () => {
  it('in INI, with any line ends', async () => {
    expect(await expectSameAsAnsible({ hosts: INI }, ['hosts'])).toBe(26);
    expect(await expectSameAsAnsible({ 'hosts.ini': INI.replaceAll('\n', '\r\n') }, ['hosts.ini'])).toBe(26);
  });

  it('in YAML, with or without an ending', async () => {
    expect(await expectSameAsAnsible({ 'hosts.yml': YAML }, ['hosts.yml'])).toBe(9);
    expect(await expectSameAsAnsible({ hosts: `# Hosts\n---\n${YAML}` }, ['hosts'])).toBe(9);
  });

  it.each([1, 2, 3])('with the same precedence of variables, for seed %i', async (seed) => {
    expect(await expectSameAsAnsible(filesOf(seed), ['one/hosts', 'two'])).toBeGreaterThan(50);
  });
});
