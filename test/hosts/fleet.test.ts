import { describe, expect, it } from 'vitest';
import { yaml } from '../formats/stack-harness.ts';
import { onHost, sharingConfig } from './bed.ts';
import { Deployment } from './deployment.ts';

async function fleetOf(stack: (remote: string) => string) {
  const fleet = await Deployment.of((remote) => `version: 1\ninventory: hosts.ini\n${stack(remote)}`);
  fleet.write('hosts.ini', '[web]\nweb1 ansible_host=host1\nweb2 ansible_host=host2\n');
  fleet.write('group_vars/web.yml', `ansible_ssh_common_args: -F ${sharingConfig()}\nzone: a\n`);
  return fleet;
}

describe("a fleet from Ansible's inventory", () => {
  const templated = (remote: string) => yaml`
    resources:
      motd:
        type: host.file
        target: { labels: { group: web } }
        when: #{{ target.osFamily == 'debian' }}
        spec:
          path: ${remote}/motd
          content: |
            #{{ target.os }} #{{ target.osVersion }} on #{{ target.arch }} in #{{ target.labels.zone }}
            level info
  `;

  it('gets files with its facts and labels, shown once, and an edit to one is captured', async () => {
    const fleet = await fleetOf(templated);
    expect((await fleet.apply()).stdout).toContain('+ create  motd@web1,web2');
    const content = `debian 12 on ${(await onHost('uname -m')).trim()} in a\nlevel info\n`;
    expect(await fleet.onBoth('cat motd')).toEqual([content, content]);

    const before = fleet.read();
    await fleet.onBoth('sed -i s/info/debug/ motd');
    expect((await fleet.run('drift')).stdout).toContain('~ edited   motd@web1,web2');
    await fleet.capture();
    expect(fleet.read()).toBe(before.replace('info', 'debug'));
    expect(await fleet.plan()).toEqual([]);
  });

  it('goes on without a host whose facts cannot be read', async () => {
    const fleet = await fleetOf(templated);
    fleet.write('host_vars/web1.yml', 'ansible_user: no-such-user\n');
    expect((await fleet.run('apply', '--yes')).status).toBe(1);
    expect(await fleet.onBoth('ls')).toEqual(['', 'motd\n']);
    fleet.remove('host_vars');
    expect(await fleet.plan()).toEqual(['create motd@web1 (new)']);
  });

  it('is rolled out host by host, and goes no further than one whose check keeps failing', async () => {
    const fleet = await fleetOf(
      (remote) => yaml`
        rollout:
          serial: 1
          checks:
            - name: well
              command: cd ${remote}; echo >>tries; test "$(wc -l <tries)" -gt 3
              retries: 1
              interval: 0.1
        resources:
          app: { type: host.file, target: { labels: { group: web } }, spec: { path: ${remote}/app, content: new } }
      `,
    );
    const first = await fleet.run('apply', '--yes');
    expect([first.status, first.output]).toEqual([1, expect.stringContaining('stopped after batch 1 of 2')]);
    expect(await fleet.onBoth('ls')).toEqual(['app\ntries\n', '']);

    await fleet.sh('seq 3 >tries', 'host2');
    await fleet.apply();
    expect(await fleet.onBoth('cat app; wc -l <tries')).toEqual(['new4\n', 'new4\n']);
    expect(await fleet.plan()).toEqual([]);
  });
});
