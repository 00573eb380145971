import { describe, expect, it } from 'vitest';
import { ForjarProject } from '../forjar/project.ts';
import { AptRepository } from './apt-repository.ts';
import { onHost, unique } from './bed.ts';
import { pathToBed } from './forjar-bed.ts';
import { eventsOf, INSTALL, installUnit, notingUnit, SLEEPER, stateOf, unitName } from './service-units.ts';
import { afterTest } from './system-stack.ts';

class OnBed extends ForjarProject {
  /** Each resource is the keys of a flow mapping, and is on host1. */
  constructor(resources: Record<string, string>) {
    const lines = Object.entries(resources).map(([id, keys]) => `  ${id}: { machine: web, ${keys} }`);
    super([`machines: { web: { hostname: web, addr: host1 } }`, 'resources:', ...lines].join('\n'));
    this.env.PATH = pathToBed();
  }

  /** Makes the edit, if any, and applies. The next plan must be empty. */
  async settle(from = '', to = '') {
    this.edit('forjar.yaml', from, to);
    await this.apply();
    const left = await this.plan();
    if (left.length > 0) throw new Error(`after the apply, the plan still has: ${left.join(', ')}`);
  }
}

describe('a service', () => {
  it('is restarted once when its restart_on files change, and only then', async () => {
    const name = unitName();
    await installUnit(`${name}.service`, notingUnit(name));
    const project = new OnBed({
      a: `type: file, path: /run/${name}.a, content: one-a`,
      b: `type: file, path: /run/${name}.b, content: one-b`,
      app: `type: service, name: ${name}, enabled: true, restart_on: [a, b]`,
    });
    await project.settle();
    await project.settle('enabled: true', 'enabled: false');
    expect(await eventsOf(name)).toBe('start');
    project.edit('forjar.yaml', 'one-a', 'two-a');
    await project.settle('one-b', 'two-b');
    expect(await eventsOf(name)).toBe('start start');
  });

  it('that is disabled ends up disabled', async () => {
    const name = unitName();
    await installUnit(`${name}.service`, SLEEPER + INSTALL);
    await onHost(`systemctl enable ${name}`);
    await new OnBed({ app: `type: service, name: ${name}, state: disabled` }).settle();
    expect(await stateOf(name)).toBe('inactive disabled');
  });
});

it.each([
  ['/usr/bin/systemctl', 'type: service, name: cron', 'systemd'],
  ['/usr/sbin/ufw', 'type: network, port: 80', 'ufw'],
])('fails on a host without %s', async (program, keys, named) => {
  await onHost(`mv ${program} ${program}.away`);
  afterTest(`mv ${program}.away ${program}`);
  const ran = await new OnBed({ it: keys }).run('apply', '--yes');
  expect(ran).toMatchObject({ status: 1, output: expect.stringContaining(named) });
});

it('stays reachable when a network rule turns ufw on', async () => {
  await onHost('tar -cPf /run/ufw.tar /etc/ufw /etc/default/ufw');
  afterTest('ufw disable; tar -xPf /run/ufw.tar');
  await new OnBed({ http: 'type: network, port: 80' }).settle();
  expect(await onHost('ufw status')).toMatch(/Status: active.*80\/tcp +ALLOW/s);
});

it('replaces and removes exactly the cron job that forjar wrote', async () => {
  const job = (name: string, line: string) => `# forjar:${name}\n# forjar-cmd:${name}\n${line}\n`;
  const neighbour = job('backup-db', '0 1 * * * /bin/true db');
  await onHost('crontab -', { input: Buffer.from(neighbour + job('backup', '0 2 * * * /bin/true old')) });
  afterTest('crontab -r');
  const project = new OnBed({ job: 'type: cron, name: backup, schedule: "0 3 * * *", command: /bin/true new' });
  await project.settle();
  expect(await onHost('crontab -l | grep -v "^#"')).toBe('0 1 * * * /bin/true db\n0 3 * * * /bin/true new\n');
  await project.settle('type: cron', 'type: cron, state: absent');
  expect(await onHost('crontab -l')).toBe(neighbour);
});

it('tells a mount from one with a longer path, and remounts it with new options', async () => {
  const path = unique('/mnt/a');
  const neighbour = `tmpfs ${path}b tmpfs noauto 0 0\n`;
  await onHost('cp /etc/fstab /run/fstab; cat >/etc/fstab', { input: Buffer.from(neighbour) });
  afterTest(`umount ${path} || :; cp /run/fstab /etc/fstab`);
  const project = new OnBed({ it: `type: mount, path: ${path}, source: tmpfs, fstype: tmpfs, options: size=1m` });
  await project.settle();
  await project.settle('size=1m', 'size=2m');
  expect(await onHost(`findmnt -no OPTIONS -M ${path}`)).toContain('size=2048k');
  await project.settle('type: mount', 'type: mount, state: absent');
  expect(await onHost('cat /etc/fstab')).toBe(neighbour);
});

it('installs the version that a package is changed to', async () => {
  const name = unique('p');
  await AptRepository.offering(['1.0', '2.0', '3.0'].map((version) => ({ name, version })));
  const project = new OnBed({ tool: `type: package, provider: apt, packages: [${name}], version: "2.0"` });
  await project.settle();
  await project.settle('"2.0"', '"1.0"');
  expect(await onHost(`dpkg-query -W -f '\${Version}' ${name}`)).toBe('1.0');
});

it('makes a user with groups and keys, sets a file’s group alone, and captures live edits', async () => {
  const name = unique('u');
  const key = (await onHost('cat /root/.ssh/authorized_keys')).trim();
  afterTest(`userdel -r ${name} || :; groupdel ${name}g; rm /run/${name}`);
  const project = new OnBed({
    user: `type: user, name: ${name}, shell: /bin/sh, groups: [${name}g], ssh_authorized_keys: ["${key}"]`,
    file: `type: file, path: /run/${name}, content: x, group: ${name}g, depends_on: [user]`,
  });
  await project.settle();
  expect(await onHost(`stat -c %U:%G /run/${name}`, { user: name })).toBe(`root:${name}g\n`);

  const before = project.read('forjar.yaml');
  await onHost(`usermod -s /bin/bash ${name}`);
  await project.capture();
  expect(project.read('forjar.yaml')).toBe(before.replace('/bin/sh', '/bin/bash'));
});
