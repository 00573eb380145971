import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { ANSIBLE_INVENTORY } from '../../scripts/ansible.js';
import { mapValues, type PlainMap } from '../../src/model/value.ts';
import { scratchFolder } from '../scratch.ts';
import { loadInventory } from './inventories.ts';

type Listing = Record<string, { hosts?: string[]; children?: string[]; hostvars?: Record<string, PlainMap> }>;

/** Each host with its variables and all its groups, as `ansible-inventory --list` has them. */
async function hostsByAnsible(paths: readonly string[]) {
  const home = scratchFolder();
  const env = { HOME: home, LC_ALL: 'C.UTF-8', ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'true' };
  const args = [...paths.flatMap((path) => ['-i', path]), '--list'];
  const { stdout } = await promisify(execFile)(ANSIBLE_INVENTORY, args, { cwd: home, env, maxBuffer: 2 ** 26 });
  const { _meta, ...groups } = JSON.parse(stdout) as Listing;
  const hosts: Record<string, { variables: PlainMap; groups: Set<string> }> = {};
  const visit = (name: string, above: readonly string[]) => {
    for (const host of groups[name]?.hosts ?? []) {
      hosts[host] ??= { variables: _meta?.hostvars?.[host] ?? {}, groups: new Set() };
      for (const group of [...above, name]) hosts[host].groups.add(group);
    }
    for (const child of groups[name]?.children ?? []) visit(child, [...above, name]);
  };
  visit('all', []);
  return hosts;
}

/** Holds trueup's hosts, groups, addresses and labels against Ansible's. Returns the number of hosts. */
export async function expectSameAsAnsible(files: Record<string, string>, paths: readonly string[]) {
  const { folder, hosts, source } = await loadInventory(files, JSON.stringify(paths));
  expect(source.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  const theirs = await hostsByAnsible(paths.map((path) => join(folder, path)));
  const expected = mapValues(theirs, ({ variables, groups }) => ({
    address: variables.ansible_ssh_host ?? variables.ansible_host,
    user: variables.ansible_ssh_user ?? variables.ansible_user,
    port: Number(variables.ansible_ssh_port ?? variables.ansible_port ?? 22),
    groups,
    labels: Object.fromEntries(Object.entries(variables).filter(([name]) => !name.startsWith('ansible_'))),
  }));
  const found = mapValues(hosts, ({ address, user, port = 22, labels }) => {
    const { group, ...rest } = labels as PlainMap;
    return { address, user, port, groups: new Set(group as string[]), labels: rest };
  });
  expect(found).toEqual(expected);
  return Object.keys(found).length;
}
