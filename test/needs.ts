import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { expect } from 'vitest';
import { isOnPath, ROOT } from '../scripts/project.js';

/**
 * Whether a test must be skipped for want of a program (a name on `PATH`, or a path):
 *
 *     it.skipIf(lacks('zsh'))('completes in zsh', ...)
 *
 * `npm test` installs the programs that are listed in `scripts/debian-packages.js`.
 */
export function lacks(...programs: string[]): boolean {
  const missing = programs.filter((name) => !isOnPath(name));
  return missing.length > 0 && skipFor(missing.join(' and '));
}

/** The same for a file or folder that `npm test` prepares. */
export function lacksFile(path: string, what: string): boolean {
  return !existsSync(path) && skipFor(what);
}

/** Under `CI=true` nothing that `npm test` can provide may be missing. */
export function skipFor(need: string, { mayLackInCi = false } = {}): true {
  const suite = relative(ROOT, expect.getState().testPath ?? '');
  if (process.env.CI === 'true' && !mayLackInCi) throw new Error(`${suite} needs ${need}, and CI may not skip it`);
  process.stderr.write(`Skipped in ${suite}: what needs ${need}.\n`);
  return true;
}
