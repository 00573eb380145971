import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, isOnPath, run } from './project.js';

export const UV = ['uv=0.12.21'];

/** Where these packages, each `name=version`, are installed. */
export function condaPrefix(packages) {
  return join(CACHE, packages.join('_').replaceAll('=', '-'));
}

/** Installs them from conda-forge if they are not there yet. When they cannot be had, it says why. */
export function installFromConda(packages) {
  const prefix = condaPrefix(packages);
  // It is written last, so an interrupted install starts over.
  const mark = join(prefix, 'ready');
  if (existsSync(mark)) return true;
  if (!isOnPath('micromamba')) {
    console.error(`Not installing ${packages.join(', ')}: that takes micromamba.`);
    return false;
  }
  console.error(`Installing ${packages.join(', ')}`);
  rmSync(prefix, { recursive: true, force: true });
  const create = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', ...packages];
  if (run('micromamba', create, { stdio: ['ignore', 2, 2] }) !== 0) return false;
  writeFileSync(mark, '');
  return true;
}
