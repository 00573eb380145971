import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GITEA } from '../../scripts/git-bed.js';
import { SELDOM_COLLECTING } from '../../scripts/project.js';
import { lacks } from '../needs.ts';
import { freePort } from '../ports.ts';

const NOBODY = 65_534;

export const lacksGitea = () => lacks(GITEA, 'ssh-keygen');

export type Gitea = Awaited<ReturnType<typeof startGitea>>;

/** A real Gitea on loopback, with HTTP and SSH, and one user called `owner`. */
export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), 'trueup-gitea-'));
  const [port, sshPort] = [await freePort(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const settings = {
    server: {
      HTTP_ADDR: '127.0.0.1',
      HTTP_PORT: port,
      ROOT_URL: url,
      OFFLINE_MODE: true,
      START_SSH_SERVER: true,
      SSH_LISTEN_HOST: '127.0.0.1',
      SSH_PORT: sshPort,
      BUILTIN_SSH_SERVER_USER: 'git',
      SSH_SERVER_HOST_KEYS: `${folder}/host_key`,
    },
    database: { DB_TYPE: 'sqlite3', SQLITE_JOURNAL_MODE: 'WAL' },
    security: { INSTALL_LOCK: true },
    api: { MAX_RESPONSE_ITEMS: 2 },
    webhook: { ALLOWED_HOST_LIST: 'loopback' },
    actions: { ENABLED: false },
    'cron.update_checker': { ENABLED: false },
    log: { LEVEL: 'Error' },
  };
  const sections = Object.entries(settings).flatMap(([name, keys]) => [
    `[${name}]`,
    ...Object.entries(keys).map((pair) => pair.join(' = ')),
  ]);
  writeFileSync(join(folder, 'app.ini'), sections.join('\n'));
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(folder, 'host_key')]);
  // It refuses to run as root, and another user may have no way to where it is installed.
  const program = join(folder, 'gitea');
  copyFileSync(GITEA, program);
  const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  for (const name of account ? ['.', 'app.ini', 'host_key'] : []) chownSync(join(folder, name), NOBODY, NOBODY);
  const options = {
    ...account,
    cwd: folder,
    env: { ...SELDOM_COLLECTING, PATH: '/usr/bin:/bin', HOME: folder, GITEA_WORK_DIR: folder },
  };
  const flags = ['--config', join(folder, 'app.ini')];
  const run = (...args: string[]) => execFileSync(program, [...args, ...flags], { ...options, encoding: 'utf8' });

  run('migrate');
  /** Gives the user's token. */
  function newUser(name: string) {
    const login = ['--random-password', '--must-change-password=false', '--access-token'];
    const made = run('admin', 'user', 'create', `--username=${name}`, `--email=${name}@example.com`, ...login);
    return /\b[\da-f]{40}\b/.exec(made)?.[0] ?? '';
  }
  const token = newUser('owner');
  const server = spawn(program, ['web', ...flags], { ...options, stdio: 'ignore' });
  const ended = once(server, 'close');
  while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error('Gitea did not start');
    await sleep(100);
  }

  async function api(method: string, path: string, body?: object, as = token) {
    const headers = { authorization: `token ${as}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: body ? JSON.stringify(body) : null });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
    return text === '' ? undefined : JSON.parse(text);
  }
  return {
    token,
    api,
    newUser,
    knownHosts: `[127.0.0.1]:${sshPort} ${readFileSync(join(folder, 'host_key.pub'), 'utf8')}`,
    async newRepository() {
      const name = `r${randomBytes(4).toString('hex')}`;
      await api('POST', '/user/repos', { name, private: true, default_branch: 'main' });
      const path = `owner/${name}`;
      return {
        path,
        url: `${url}/${path}.git`,
        withToken: `http://owner:${token}@127.0.0.1:${port}/${path}.git`,
        ssh: `ssh://git@127.0.0.1:${sshPort}/${path}.git`,
      };
    },
    async stop() {
      server.kill('SIGKILL');
      await ended;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
