import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import type { Context } from '../../src/model/context.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { quote } from '../../src/platforms/host/command.ts';
import { hostPlatform } from '../../src/platforms/host/platform.ts';
import { createContext } from '../../src/support/context.ts';
import type { Site } from '../conformance/host/site.ts';

/** Names the disposable hosts of `test/beds/with-hosts`. */
export function bedConfig(): string {
  const path = process.env.HOSTS_SSH_CONFIG;
  if (path === undefined) throw new Error('this test needs hosts: run it under "test/beds/with-hosts 2"');
  return path;
}

export const unique = (prefix: string) => prefix + randomBytes(5).toString('hex');

/** A configuration under which each user logs in once for this test file. The logins end soon after their last use. */
export function sharingConfig(): string {
  const path = `${bedConfig()}.${process.pid}`;
  const sharing = `ControlMaster auto\nControlPersist 10\nControlPath ${path}.%r@%n\n`;
  if (!existsSync(path)) writeFileSync(path, sharing + readFileSync(bedConfig(), 'utf8'));
  return path;
}

/** Runs shell code on a host, without trueup. */
export async function onHost(script: string, { host = 'host1', user = 'root', input = Buffer.alloc(0) } = {}) {
  const args = ['-F', sharingConfig(), '-l', user, host, `set -e; ${script}`];
  const running = promisify(execFile)('ssh', args, { maxBuffer: 2 ** 26 });
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}

export function connectTo(settings: PlainMap = {}, context: Context = createContext({ cwd: '/', env: process.env })) {
  const target = { name: 'host1', settings: { sshConfig: bedConfig(), ...settings }, folder: '/', root: '/' };
  return hostPlatform.connect(target, context);
}

/** A new folder on host1 that belongs to `user`, and that trueup reaches through a login that is already open. */
export async function sshSite({ user = 'root', sudo = false } = {}): Promise<Site> {
  const folder = unique('/srv/test-');
  await Promise.all([onHost(`install -d -o ${user} ${folder}`), user === 'root' || onHost('true', { user })]);
  onTestFinished(async () => {
    await onHost(`rm -rf ${folder}`);
  });
  const asUser = user === 'root' ? '' : `setpriv --reuid ${user} --regid users --clear-groups`;
  return {
    folder,
    setting: { target: 'host1' },
    connect: () => connectTo({ user, sudo, sshConfig: sharingConfig() }),
    sh: (script) => onHost(`cd ${folder}; ${asUser} sh -ec ${quote(script)}`),
    blind: (host) => host.close(),
  };
}

/** Adds a user to host1. `login` is shell code that runs in its home before each command, as a profile would. */
export async function newUser({ sudo = false, login = '' } = {}): Promise<string> {
  const user = unique('u');
  const home = `/home/${user}`;
  await onHost(`
    flock /run/useradd.lock useradd -m -g users -s ${home}/login ${user}
    install -D -m 644 /root/.ssh/authorized_keys ${home}/.ssh/authorized_keys
    chmod 755 ${home}
    printf '#!/bin/sh\\n%s\\nexec /bin/sh "$@"\\n' ${quote(login)} >${home}/login
    chmod 755 ${home}/login
    ${sudo ? `echo '${user} ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/${user}` : ''}`);
  return user;
}

/** A user for whom every program adds its arguments to the file `arguments` in the home folder. */
export async function newWatchedUser(): Promise<string> {
  const user = await newUser({ login: 'PATH=$HOME/bin' });
  const spy = `#!/bin/sh\necho "$0 $*" >>/home/${user}/arguments\nexec "/usr/bin/\${0##*/}" "$@"\n`;
  const install = 'cat >spy; chmod 755 spy; mkdir bin; cd bin; for tool in $(ls /usr/bin); do ln -s ../spy $tool; done';
  await onHost(`cd /home/${user}; ${install}`, { input: Buffer.from(spy) });
  return user;
}

/** A user whose shell and tools are all this machine's BusyBox. */
export async function newBusyBoxUser(): Promise<string> {
  const user = await newUser({ login: 'PATH=$HOME/bin' });
  const script = `cd /home/${user}; mkdir bin; cat >busybox; chmod 755 busybox; "$PWD/busybox" --install -s bin`;
  await onHost(script, { input: readFileSync('/bin/busybox') });
  return user;
}
