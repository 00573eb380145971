import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { credentialsIn } from '../../src/git/credentials.ts';
import { parseRepositoryUrl } from '../../src/git/url.ts';
import { scratchFolder } from '../scratch.ts';
import type { Gitea } from './gitea.ts';
import { git } from './remote.ts';
import { openBranch } from './writing.ts';

function newKey() {
  const path = join(scratchFolder(), 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path]);
  return { privateKey: readFileSync(path, 'utf8'), publicKey: readFileSync(`${path}.pub`, 'utf8') };
}

/** Pushes one file with the keys of a Secret. Gives what went wrong, and all that Git was given as arguments. */
async function pushWith(url: string, secret?: Record<string, string>) {
  const home = scratchFolder({ gitconfig: '[credential]\nhelper = store' });
  const env = {
    HOME: home,
    GIT_CONFIG_GLOBAL: join(home, 'gitconfig'),
    GIT_TRACE: join(home, 'trace'),
    GIT_SSH_COMMAND: 'ssh -F /dev/null -o IdentityAgent=none',
  };
  const folder = secret && scratchFolder(secret);
  const remote = { url: parseRepositoryUrl(url, '/'), credentials: () => (folder ? credentialsIn(folder) : {}) };
  const { branch, files } = await openBranch(url, { remote }, env);
  files.offer('a', '1');
  const failure = await branch.flush().catch((error: Error) => error.message);
  return { branch, folder, failure, traces: () => execFileSync('grep', ['-r', '', home], { encoding: 'utf8' }) };
}

export function describeCredentials(server: () => Gitea) {
  describe('credentials', () => {
    it.each([
      (token: string) => ({ username: 'owner\n', password: `${token}\n` }),
      (token: string) => ({ password: token, bearerToken: 'comes second' }),
      (token: string) => ({ bearerToken: token }),
    ])('in a Secret are in no argument and no store (%#)', async (secretOf) => {
      const repository = await server().newRepository();
      const { failure, traces } = await pushWith(repository.url, secretOf(server().token));
      expect([failure, git('/', 'ls-remote', repository.withToken, 'main')]).toEqual([
        undefined,
        expect.stringContaining('main'),
      ]);
      expect(traces()).toContain('git push');
      expect(traces()).not.toContain(server().token);
    });

    it('in a URL work, and a wrong one is not shown', async () => {
      const { withToken, url } = await server().newRepository();
      const right = await pushWith(withToken);
      expect([right.failure, right.traces().includes(server().token)]).toEqual([undefined, false]);
      const { failure } = await pushWith(url.replace('//', '//somebody:hunter22@'));
      expect(failure).toContain(`cannot fetch from ${url}`);
      expect(failure).not.toMatch(/somebody|hunter22/);
    });

    it('are read again after they are rotated', async () => {
      const {
        branch,
        folder = '',
        failure,
      } = await pushWith((await server().newRepository()).url, { password: 'expired' });
      expect(failure).toContain('cannot fetch');
      writeFileSync(join(folder, 'password'), server().token);
      await branch.flush();
      expect(branch.status().commits).toBe(1);
    });

    it.each(['ssh-privatekey', 'identity', 'sshPrivateKey'])(
      'as an SSH key under %s need the host to be known',
      async (name) => {
        const [{ ssh }, { privateKey, publicKey }] = [await server().newRepository(), newKey()];
        await server().api('POST', '/user/keys', { title: name, key: publicKey });
        const secret = { [name]: privateKey.trim(), password: 'comes second' };
        const another = server().knownHosts.replace(/ .*/, ` ${publicKey}`);

        for (const hosts of [{}, { known_hosts: another }])
          expect((await pushWith(ssh, { ...secret, ...hosts })).failure).toContain('Host key verification failed');
        expect((await pushWith(ssh, { ...secret, known_hosts: server().knownHosts })).failure).toBeUndefined();
      },
    );
  });
}
