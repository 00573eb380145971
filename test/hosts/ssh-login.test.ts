import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { createContext } from '../../src/support/context.ts';
import { scratchFolder } from '../scratch.ts';
import { bedConfig, connectTo, newUser, onHost } from './bed.ts';

/** The bed's configuration, with lines that take precedence over it. */
function configWith(...lines: string[]) {
  return `${scratchFolder({ config: [...lines, readFileSync(bedConfig(), 'utf8')].join('\n') })}/config`;
}

function newKey() {
  const key = `${scratchFolder()}/key`;
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  return { key, publicKey: readFileSync(`${key}.pub`, 'utf8') };
}

async function connected(settings: PlainMap) {
  const host = await connectTo(settings);
  onTestFinished(() => host.close());
  return host;
}

async function expectRefusal(connecting: Promise<unknown>, reason: string, message: RegExp) {
  const error = await connecting.catch((error: unknown) => error);
  expect(error).toBeInstanceOf(Unreachable);
  expect(error).toMatchObject({ reason, message: expect.stringMatching(message) });
}

describe('logging in', { timeout: 60_000 }, () => {
  it('pins the machine id, and gives one place to two names of a host', async () => {
    const [one, byAddress, two] = await Promise.all(
      ['host1', '10.77.1.2', 'host2'].map((address) => connected({ address })),
    );
    expect(one?.pin).toBe((await onHost('cat /etc/machine-id')).trim());
    expect(byAddress?.place).toBe(one?.place);
    expect(two?.pin).not.toBe(one?.pin);
  });

  it('refuses an unknown host key, even if the configuration would accept it', async () => {
    const known = `${scratchFolder({ known: '' })}/known`;
    const sshConfig = configWith('StrictHostKeyChecking no', `UserKnownHostsFile ${known}`, 'LogLevel QUIET');
    await expectRefusal(
      connectTo({ sshConfig }),
      'read-failed',
      /host key is not known. Log in once.*: ssh -F \S+ host1$/,
    );
    expect(readFileSync(known, 'utf8')).toBe('');
  });

  it('refuses a host key that has changed', async () => {
    const known = `${scratchFolder({ known: `* ${newKey().publicKey}` })}/known`;
    const sshConfig = configWith(`UserKnownHostsFile ${known}`);
    await expectRefusal(connectTo({ sshConfig }), 'read-failed', /host key has changed/);
  });

  it('takes the user and the key from the settings', async () => {
    const [user, { key, publicKey }] = [await newUser(), newKey()];
    await onHost(`cat >/home/${user}/.ssh/authorized_keys`, { input: Buffer.from(publicKey) });
    await expectRefusal(connectTo({ user }), 'no-credentials', /Permission denied.*identityFile/);
    expect((await connected({ user, identityFile: key })).root).toBe(`/home/${user}`);
  });

  it('works under a configuration that is meant for a terminal', async () => {
    const host = await connected({ sshConfig: configWith('RequestTTY force', 'RemoteCommand exit 1') });
    expect(String((await host.run({ script: 'pwd' })).stdout)).toBe('/root\n');
  });

  it("gives ssh's reason when nothing listens", async () => {
    await expectRefusal(connectTo({ port: 2 }), 'read-failed', /port 2: Connection refused/);
  });

  it('says what to do about a sudo that wants a password', async () => {
    const settings = { user: await newUser(), sudo: true };
    await expectRefusal(connectTo(settings), 'no-credentials', /password is required.*NOPASSWD/);
  });

  it('names a tool that the host lacks', async () => {
    const user = await newUser({ login: 'PATH=$HOME/bin' });
    await onHost(`cd /home/${user}; mkdir bin; ln -s /usr/bin/* bin; rm bin/sha256sum`);
    await expectRefusal(connectTo({ user }), 'read-failed', /has no "sha256sum"/);
  });

  it('says so when ssh is not installed', async () => {
    const context = createContext({ cwd: '/', env: { PATH: scratchFolder() } });
    await expectRefusal(connectTo({}, context), 'read-failed', /no "ssh" on the PATH/);
  });

  it('gives up a login that hangs when the run is interrupted', async () => {
    const stop = new AbortController();
    const context = createContext({ cwd: '/', env: process.env, signal: stop.signal });
    const connecting = connectTo({ sshConfig: configWith('ProxyCommand sleep 600') }, context);
    stop.abort();
    await expectRefusal(connecting, 'read-failed', /interrupted/);
  });
});
