import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { RemoteShell } from '../../src/platforms/host/ssh/shell.ts';
import { Project } from '../project.ts';
import { AptRepository } from './apt-repository.ts';
import { bedConfig, onHost, unique } from './bed.ts';
import { hostAt } from './deployment.ts';
import { afterTest, HostStack, resource } from './system-stack.ts';

/** A daemon's package, which brings a configuration, and a name for all that a test makes around it. */
async function application() {
  const name = unique('app');
  await AptRepository.offering([{ name, service: true, conffiles: { [`/etc/${name}/main.conf`]: 'default\n' } }]);
  afterTest(`umount /srv/${name}/cache || :; crontab -r -u ${name} || :; userdel -r ${name} || :; groupdel ${name}s || :
    rm -rf /srv/${name} /etc/sysctl.d/${name}.conf; sed -i /${name}/d /etc/fstab /etc/services`);
  return name;
}

/** Out of order on purpose, and with no `dependsOn`. */
function everything(name: string) {
  const key = readFileSync(/IdentityFile "(.*)"/.exec(readFileSync(bedConfig(), 'utf8'))?.[1] + '.pub', 'utf8');
  const sysctl = { name: 'net.ipv4.tcp_fin_timeout', value: 60, file: `/etc/sysctl.d/${name}.conf` };
  return [
    resource('service', 'host.service', { name, running: true, enabled: true }, { triggers: ['conf'] }),
    resource('conf', 'host.file', { path: `/etc/${name}/main.conf`, content: 'ours\n', owner: name }),
    resource('job', 'host.cron', { name, user: name, schedule: '@yearly', command: '/bin/true' }),
    resource('key', 'host.authorizedKey', { user: name, key: key.trim() }),
    resource('link', 'host.symlink', { path: `/srv/${name}/cache/link`, target: '..' }),
    resource('cache', 'host.mount', { path: `/srv/${name}/cache`, source: 'tmpfs', fstype: 'tmpfs' }),
    resource('home', 'host.directory', { path: `/srv/${name}`, owner: name, group: `${name}s` }),
    resource('user', 'host.user', { name, groups: [`${name}s`] }),
    resource('group', 'host.group', { name: `${name}s` }),
    resource('package', 'host.package', { name }),
    resource('port', 'host.line', { path: '/etc/services', line: `${name} 20000/tcp` }),
    resource('sysctl', 'host.sysctl', sysctl),
    resource('rule', 'host.firewall', { port: 20_001 }, { absent: true }),
    resource('task', 'host.task', { command: `touch /srv/${name}/done`, cwd: `/srv/${name}`, outputs: ['done'] }),
  ];
}

/** Counts the requests that had to wait for an answer to an earlier one, and those that began such a wait. */
async function roundTripsOf(work: () => Promise<unknown>) {
  const ask = Reflect.get(RemoteShell.prototype, 'ask');
  let [answered, trips] = [0, 0];
  const spy = vi.spyOn(RemoteShell.prototype, 'ask').mockImplementation(function (this: RemoteShell, ...args) {
    const trip = answered + 1;
    trips = Math.max(trips, trip);
    return ask.apply(this, args).finally(() => (answered = Math.max(answered, trip)));
  });
  onTestFinished(() => spy.mockRestore());
  await work();
  return trips;
}

describe('a stack of every kind of resource', { timeout: 120_000 }, () => {
  it('makes a host in one run, and is then read in one round trip after the greeting', async () => {
    const name = await application();
    const stack = new HostStack(...everything(name));

    await stack.settle();

    const state = `cat /etc/${name}/main.conf; systemctl is-active ${name}; id -Gn; stat -fc %T /srv/${name}/cache/.`;
    expect(await onHost(state, { user: name })).toBe(`ours\nactive\n${name} ${name}s\ntmpfs\n`);
    expect(await roundTripsOf(() => stack.must('plan', '--detailed-exitcode'))).toBe(2);
  });

  it('is imported from a host, with an empty plan after it', async () => {
    const name = await application();
    await new HostStack(...everything(name)).apply();
    const stack = new HostStack();
    const flags = ['--package', '--service', '--user', '--cron'].flatMap((flag) => [flag, name]);

    await stack.must('import', '--yes', '--path', `/etc/${name}`, ...flags);
    await stack.must('import', '--yes', '--kind', 'mount', '--name', `/srv/${name}/cache`);

    expect(
      stack
        .read()
        .match(/(?<=host\.)\w+/g)
        ?.toSorted(),
    ).toEqual('cron directory file mount package service user'.split(' '));
    expect(await stack.plan()).toEqual([]);
    await onHost(`systemctl stop ${name}; crontab -r -u ${name}`);
    expect(await stack.plan()).toHaveLength(2);
    await stack.settle();
  });
});

describe('import from two hosts', () => {
  const project = () =>
    new Project({ 'trueup.yaml': `version: 1\ntargets:\n  a: ${hostAt('host1')}\n  b: ${hostAt('host2')}\n` });

  it('declares once what is equal on both, and apart what is not', async () => {
    const folder = unique('/srv/test-');
    for (const host of ['host1', 'host2']) {
      await onHost(`mkdir ${folder}; cd ${folder}; echo same >same; echo ${host} >own`, { host });
      onTestFinished(() => onHost(`rm -r ${folder}`, { host }).then(() => {}));
    }
    const stack = project();

    await stack.must('import', '--yes', '--target', 'a', '--target', 'b', '--path', folder);

    expect(stack.read().match(/host\.file/g)).toHaveLength(3);
    expect(await stack.plan()).toEqual([]);
  });

  it('asks which one is meant', async () => {
    const { status, stderr } = await project().run('import', '--yes', '--user', 'root');
    expect([status, stderr]).toEqual([1, expect.stringContaining('one or more of a and b')]);
  });
});
