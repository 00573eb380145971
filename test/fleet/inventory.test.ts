import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/model/limits.ts';
import { loadStack, yaml } from '../formats/stack-harness.ts';
import { Fleet } from './fleet.ts';
import { loadInventory } from './inventories.ts';

const PASSWORD = 'hunter2-hunter2';

describe("trueup's own inventory", () => {
  const hosts = yaml`
    defaults: { user: deploy, identityFile: key, labels: { zone: a } }
    hosts:
      web[08:10]: { labels: { role: web } }
      db1:
      web09: { port: 2222, user: null, labels: { canary: true } }
  `;

  it('lays entries over the defaults and over one another, and keeps the order of first mention', async () => {
    const { names, hosts: found, problems } = await loadInventory({ 'fleet/hosts.yaml': hosts });
    expect(problems).toEqual([]);
    expect(names).toEqual(['web08', 'web09', 'web10', 'db1']);
    expect(found.db1).toEqual({ user: 'deploy', identityFile: 'fleet/key', labels: { zone: 'a' } });
    expect(found.web09).toEqual({
      port: 2222,
      identityFile: 'fleet/key',
      labels: { zone: 'a', role: 'web', canary: true },
    });
  });

  it('goes under an entry of "targets", and gives way to the inventory of an environment', async () => {
    const more = yaml`
      targets: { db1: { sudo: true, labels: { zone: b } } }
      environments: { test: { inventory: test.json, targets: { db1: { port: 1 } } } }
    `;
    const files = { 'hosts.yaml': hosts, 'test.json': '{ "hosts": { "db1": { "address": "test-db" } } }' };
    const stack = await loadInventory(files, 'hosts.yaml', more);
    expect(stack.hosts.db1).toEqual({ user: 'deploy', identityFile: 'key', sudo: true, labels: { zone: 'b' } });
    const { targets } = await stack.load({ environment: 'test' });
    expect(targets.map(({ settings }) => settings)).toEqual([
      { address: 'test-db', sudo: true, port: 1, labels: { zone: 'b' } },
    ]);
  });

  it('gives every host labels, so that one can be tested for', async () => {
    const more = 'resources: { a: { type: demo.thing, target: [a, b], when: "${{ has(target.labels.x) }}" } }';
    const { addresses } = await loadInventory(
      { 'H.YAML': 'hosts: { a: {}, b: { labels: { x: 1 } } }' },
      'H.YAML',
      more,
    );
    expect(addresses).toEqual(['a@b']);
  });

  it("shares a folder with Ansible's files, and is laid over them", async () => {
    const { hosts: found, problems } = await loadInventory(
      {
        'inv/1.yaml': 'hosts: { web1: { port: 2 } }',
        'inv/more/2': '[web]\nweb1:1 ansible_user=ann',
        'inv/README.md': 'Not an inventory: at all',
        'inv/script.py': '#!/usr/bin/python3',
        'inv/group_vars/web.yml': 'zone: a',
      },
      '[inv, "!inv/script.py"]',
    );
    expect(problems).toEqual([]);
    expect(found).toEqual({ web1: { port: 2, user: 'ann', labels: { group: ['all', 'web'], zone: 'a' } } });
  });
});

describe('a bad inventory', () => {
  it.each([
    ['h.yaml', 'hosts:\n  web[1:3]: { usr: a }', '2: a host has no key "usr". Did you mean "user"?'],
    ['h.yaml', 'default: {}\nhosts: { a: }', '1: an inventory has no key "default"'],
    ['h.yaml', 'hosts: [a, b]', '1: "hosts" must be a map'],
    ['h.yaml', 'hosts:\n  a: { user: "${{ params.a }}" }', '2: an inventory cannot hold expressions'],
    ['h.yaml', 'hosts:\n  local: { address: 10.0.0.1 }', '2: "local" is the name of the machine that runs trueup'],
    ['h.yaml', 'all:\n  hosts: [a]', '2: "hosts" must be a map'],
    ['h.yaml', 'a:\n  children:\n    a:', '3: these groups contain one another in a circle: a -> a'],
    ['h.yaml', 'plugin: amazon.aws.aws_ec2', '1: inventory plugins are not supported'],
    ['h', '#!/bin/sh\necho {}', '1: inventory scripts are not supported'],
    ['h', '$ANSIBLE_VAULT;1.1;AES256\n6162', '1: encrypted inventories are not supported'],
    ['h.toml', '[web.hosts]', '1: TOML inventories are not supported'],
    ['h', '[a:children]\nb\n[b:children]\na', '2: these groups contain one another in a circle: a -> b -> a'],
    ['h', '[web]\na\n[wbe:vars]\nx=1', '3: there is no group "wbe". Did you mean "web"?'],
    ['h', '[web:childs]', '1: there is no kind of section ":childs"'],
    ['h', '[web servers]', '1: this is not the heading of a section'],
    ['h', `a x="${PASSWORD}`, '1: a quote is never closed'],
    ['h', `a x=1 ${PASSWORD}`, '1: a variable must be written as name=value'],
    ['h', `[a]\nansible_password=${PASSWORD}`, '2: this cannot be the name of a host'],
    ['h', 'web[5:1]', '1: the range does not count upwards'],
    ['h', 'web[1:5:0]', '1: the range does not count upwards'],
    ['h', 'web[01:100]', '1: the two ends of a padded range differ in length'],
    ['h', 'web[1-5]', '1: the brackets in this name hold no range'],
    ['h', 'web[1:99999999999999999999]', `1: the inventory would pass the limit of ${LIMITS.hosts} hosts`],
    ['h', 'a[1:9999]b[1:9999]c[1:9999]', `1: the inventory would pass the limit of ${LIMITS.hosts} hosts`],
    ['h', `a[1:${LIMITS.hosts}]\nb`, `2: the inventory would pass the limit of ${LIMITS.hosts} hosts`],
  ])('%s: %j is one error, with its line', async (name, text, explanation) => {
    const { problems } = await loadInventory({ [name]: text });
    expect(problems).toEqual([expect.stringContaining(`${name}:${explanation}`)]);
    expect(problems.join()).not.toContain(PASSWORD);
  });
});

describe("Ansible's connection variables", () => {
  it.each([
    ['ansible_host=10.0.0.1 ansible_port="22" ansible_user=ann', { address: '10.0.0.1', port: 22, user: 'ann' }],
    [
      'ansible_ssh_host=old ansible_host=new ansible_ssh_port=1 ansible_ssh_user=b',
      { address: 'old', port: 1, user: 'b' },
    ],
    ['ansible_ssh_private_key_file=~/k ansible_become=yes', { identityFile: '~/k', sudo: true }],
    ['ansible_become=False ansible_become_user=root ansible_become_method=sudo', { sudo: false }],
    ['ansible_connection=local ansible_host=x ansible_password=y', { connection: 'local' }],
    ['ansible_connection=ansible.builtin.ssh ansible_python_interpreter=/bin/python', {}],
    [
      `ansible_ssh_common_args='-C -F conf -o ProxyJump=a@b:2 -oControlPersist=1m'`,
      { sshConfig: 'conf', jump: 'a@b:2' },
    ],
    [`ansible_ssh_common_args='-o ProxyCommand="ssh -p 2 -W %h:%p -q a@b"'`, { jump: 'a@b:2' }],
  ])('%s', async (variables, settings) => {
    const { hosts, refusals, problems } = await loadInventory({ hosts: `web1 ${variables}` });
    expect([refusals, problems]).toEqual([{}, []]);
    expect(hosts.web1).toEqual({ ...settings, labels: { group: ['all', 'ungrouped'] } });
  });

  it.each([
    [`ansible_password=${PASSWORD}`, 'ansible_password is not supported'],
    [`ansible_ssh_pass=${PASSWORD}`, 'ansible_ssh_pass is not supported'],
    [`ansible_become_pass=${PASSWORD}`, 'ansible_become_pass is not supported'],
    ['ansible_become_user=postgres', 'ansible_become_user is not supported'],
    ['ansible_become_method=doas', 'ansible_become_method is not supported'],
    ['ansible_connection=winrm', 'ansible_connection is neither ssh nor local'],
    [`ansible_host="{{ '${PASSWORD}' }}"`, 'ansible_host is a Jinja template'],
    ['ansible_host=-v', 'ansible_host does not fit: "address" must be a host name'],
    ['ansible_become=maybe', 'ansible_become does not fit: "sudo" must be true or false'],
    [`ansible_ssh_common_args='-o ProxyCommand="nc ${PASSWORD}"'`, 'ansible_ssh_common_args has ProxyCommand, which'],
    [
      `ansible_ssh_extra_args='-o ProxyCommand="ssh -i k -W %h:%p b"'`,
      'ansible_ssh_extra_args has ProxyCommand, which',
    ],
    ['ansible_user=a ansible_ssh_args="-l b"', 'ansible_ssh_args gives a second "user"'],
  ])('%s refuses that host alone', async (variables, reason) => {
    const { refusals, problems, source } = await loadInventory({ hosts: `web1\nweb2 ${variables}` });
    expect(refusals).toEqual({ web2: expect.stringContaining(reason) });
    expect(problems).toEqual([expect.stringContaining(`hosts:2: hosts are refused: ${reason}`)]);
    expect(JSON.stringify([source.targets, problems])).not.toContain(PASSWORD);
  });

  it('never switch off the check of host keys, and say so once', async () => {
    const text = `web[1:3]\n[all:vars]\nansible_ssh_common_args='-o StrictHostKeyChecking=no'`;
    const { refusals, problems } = await loadInventory({ hosts: text });
    expect(refusals).toEqual({});
    expect(problems).toEqual([
      expect.stringMatching(/^hosts:3: StrictHostKeyChecking .* host keys are always checked/),
    ]);
  });

  it('are refused when encrypted, unless the stack makes up for them or leaves the file out', async () => {
    const files = {
      hosts: 'web1\n[db]\ndb1',
      'host_vars/web1.yml': 'ansible_user: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  6162\n',
      'group_vars/db/vault.yml': '$ANSIBLE_VAULT;1.1;AES256\n6162\n',
    };
    expect((await loadInventory(files)).refusals).toEqual({
      web1: 'ansible_user is encrypted (host_vars/web1.yml:1)',
      db1: 'a file of variables is encrypted, and may say how to reach the host (group_vars/db/vault.yml:1)',
    });
    const mended = await loadInventory(files, '[hosts, "!group_vars/db/vault.yml"]', 'targets: { web1: { user: a } }');
    expect([mended.refusals, mended.problems]).toEqual([{}, []]);
  });

  it('keep trueup away from a refused host, even to remove what it made there', async () => {
    const resource = (id: string) => `  ${id}: { type: host.file, target: [web1, web2], spec: { path: ${id} } }\n`;
    const fleet = new Fleet(`inventory: hosts\nresources:\n${resource('a')}${resource('b')}`, { hosts: 'web1\nweb2' });
    await fleet.apply();
    fleet.write('hosts', `web1\nweb2 ansible_host="{{ elsewhere }}" ansible_password=${PASSWORD}`);
    fleet.edit('trueup.yaml', resource('b'), '');
    fleet.logins.length = 0;
    const { status, output } = await fleet.run('apply', '--yes');
    expect([status, fleet.logins, fleet.has('web1/b'), fleet.has('web2/b')]).toEqual([1, ['web1'], false, true]);
    expect(output).toContain('ansible_host is a Jinja template (hosts:2); ansible_password is not supported (hosts:2)');
    expect(output).not.toContain(PASSWORD);
  });
});

describe("Ansible's other variables", () => {
  const files = {
    hosts: 'web1',
    'group_vars/all.yml': yaml`
      port: 80
      mode: 0640
      tls: yes
      zones: [a, b]
      password_login: no
      text: "#{{ 1 }}"
      db_pass: ${PASSWORD}
      apiKey: ${PASSWORD}
      url: postgres://app:${PASSWORD}@db/app
      sealed: !vault 6162
      nested: { a: 1 }
    `,
  };

  it('become labels if they are plain and look like no credential', async () => {
    const labels = { port: 80, mode: '0640', tls: true, zones: ['a', 'b'], password_login: false };
    expect((await loadInventory(files)).hosts.web1).toEqual({ labels: { group: ['all', 'ungrouped'], ...labels } });
  });

  it.each([
    [
      'target: web1, spec: { content: "${{ target.labels.db_pass }}" }',
      '"db_pass" is no label: it looks like a credential',
    ],
    ['target: web1, when: "${{ has(target.labels.sealed) }}"', '"sealed" is no label: it is encrypted'],
    ['target: { labels: { text: a } }', '"text" is no label: it is a Jinja template'],
  ])('are otherwise refused by name where they are used: %s', async (keys, reason) => {
    const { problems } = await loadStack(`inventory: hosts\nresources: { a: { type: host.file, ${keys} } }`, { files });
    expect(problems).toEqual([expect.stringMatching(`^trueup.yaml:3: variable ${reason}. It is set at .*all.yml:\\d`)]);
  });
});
