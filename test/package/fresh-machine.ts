import { execFile } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_CACHE } from '../../scripts/package-cache.js';
import { ROOT } from '../../scripts/project.js';
import { lacks, lacksFile } from '../needs.ts';
import { scratchFolder } from '../scratch.ts';

/** For tests that install every dependency, some of them twice. */
export const INSTALLING = { timeout: 600_000 };

export const lacksFreshMachine = () =>
  lacks('git', 'npm') || lacksFile(PACKAGE_CACHE, 'the package cache that "npm test" fills');

/** A home folder and an offline npm of its own, and a clone of this checkout with nothing installed or built. */
export async function freshMachine() {
  const [home, clone] = [scratchFolder(), scratchFolder()];
  cpSync(PACKAGE_CACHE, join(home, 'npm-cache'), { recursive: true });
  const env = {
    ...process.env,
    // npm puts this checkout's own tools on the path.
    PATH: process.env.PATH?.replaceAll(/[^:]*node_modules\/\.bin:/g, ''),
    HOME: home,
    XDG_CONFIG_HOME: join(home, '.config'),
    npm_config_cache: join(home, 'npm-cache'),
    npm_config_prefix: join(home, 'global'),
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };

  /** Gives what the program printed, and rejects unless it exits with 0. */
  async function run(cwd: string, program: string, ...args: string[]) {
    return (await promisify(execFile)(program, args, { cwd, env })).stdout;
  }

  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const files = (await run(ROOT, 'git', '-c', `safe.directory=${ROOT}`, ...listing)).split('\0').slice(0, -1);
  for (const file of files.filter((file) => existsSync(join(ROOT, file)))) cpSync(join(ROOT, file), join(clone, file));
  await run(clone, 'git', 'init');
  await run(clone, 'git', 'add', '.');
  await run(clone, 'git', '-c', 'user.name=A test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Copy');
  return { home, clone, run };
}

export type Machine = Awaited<ReturnType<typeof freshMachine>>;
