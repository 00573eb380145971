import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../scratch.ts';

/** Git with nothing of the user's configuration. */
export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

export function git(cwd: string, ...args: string[]) {
  const identity = [
    '-c',
    'user.name=Colleague',
    '-c',
    'user.email=colleague@example.com',
    '-c',
    'core.quotePath=false',
  ];
  const options = { cwd, env: GIT_ENV, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 } as const;
  return execFileSync('git', [...identity, ...args], options).replace(/\n$/, '');
}

/** Null removes a file. */
export function writeAll(folder: string, files: Record<string, string | null>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    if (content === null) rmSync(join(folder, name));
    else writeFileSync(join(folder, name), content);
  }
}

/** Somebody else, who pushes from a clone of their own. Gives the commit. */
export function pushAsColleague(
  url: string,
  files: Record<string, string | null>,
  { branch = 'main', message = 'By a colleague' } = {},
) {
  const clone = scratchFolder();
  git(clone, 'init', '--quiet');
  if (git(clone, 'ls-remote', url, `refs/heads/${branch}`) !== '') git(clone, 'pull', '--quiet', url, branch);
  writeAll(clone, files);
  git(clone, 'add', '--all');
  git(clone, 'commit', '--quiet', '--allow-empty', '--message', message);
  git(clone, 'push', '--quiet', url, `HEAD:refs/heads/${branch}`);
  return git(clone, 'rev-parse', 'HEAD');
}

/** A real repository to push to. */
export class BareRemote {
  /** Where the repository is, even while it is down. */
  folder: string;
  readonly url: string;

  constructor(files?: Record<string, string>, name = 'remote.git') {
    this.url = this.folder = join(scratchFolder(), name);
    git('/', 'init', '--quiet', '--bare', '--initial-branch=main', this.url);
    if (files) this.push(files);
  }

  git(...args: string[]) {
    return git(this.folder, ...args);
  }

  push(files: Record<string, string | null>, options?: Parameters<typeof pushAsColleague>[2]) {
    return pushAsColleague(this.folder, files, options);
  }

  has(branch = 'main') {
    return this.git('for-each-ref', `refs/heads/${branch}`) !== '';
  }

  /** One line for each commit, the oldest first. */
  log(format = '%an: %s', branch = 'main') {
    return this.has(branch)
      ? this.git('log', '--reverse', '-z', `--format=${format}`, branch).split('\0').slice(0, -1)
      : [];
  }

  names(branch = 'main') {
    return this.has(branch) ? this.git('ls-tree', '-r', '-z', '--name-only', branch).split('\0').filter(Boolean) : [];
  }

  read(path: string, branch = 'main') {
    return this.names(branch).includes(path) ? `${this.git('show', `${branch}:${path}`)}\n` : undefined;
  }

  setDown(isDown: boolean) {
    const folder = isDown ? `${this.url}.down` : this.url;
    renameSync(this.folder, folder);
    this.folder = folder;
    // A push that is under way knows its locks by their old paths, and would leave them for ever.
    for (const lock of ['HEAD.lock', 'refs/heads/main.lock']) rmSync(join(folder, lock), { force: true });
  }

  hook(name: string, script: string) {
    mkdirSync(join(this.folder, 'hooks'), { recursive: true });
    writeFileSync(join(this.folder, 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
}
