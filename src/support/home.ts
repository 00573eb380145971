import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from './source-files.ts';

/** Where the names of stacks in other tools' formats start: the repository's root, or else the working directory. */
export function homeOf(path: string, cwd: string): string {
  if (existsSync(join(path, '.git'))) return path;
  return dirname(path) === path ? realPath(cwd) : homeOf(dirname(path), cwd);
}
