import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Environment } from '../model/context.ts';
import { realPath } from './source-files.ts';

/** Where the names of stacks in other tools' formats start: the repository's root, or else the working directory. */
export function homeOf(path: string, cwd: string): string {
  if (existsSync(join(path, '.git'))) return path;
  return dirname(path) === path ? realPath(cwd) : homeOf(dirname(path), cwd);
}

/** Where a platform keeps what only saves time. */
export function cacheFolder({ XDG_CACHE_HOME, HOME = homedir() }: Environment, platform: string): string {
  return join(XDG_CACHE_HOME || join(HOME, '.cache'), 'trueup', platform);
}
