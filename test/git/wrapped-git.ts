import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../scratch.ts';

/** A `PATH` whose `git` is this shell code, in which `$GIT` is the real one. */
export function pathWithGit(script: string) {
  const folder = scratchFolder();
  const real = execFileSync('which', ['git'], { encoding: 'utf8' }).trim();
  writeFileSync(join(folder, 'git'), `#!/bin/sh\nGIT=${real} HERE=${folder}\n${script}\nexec $GIT "$@"\n`, {
    mode: 0o755,
  });
  return { folder, env: { PATH: `${folder}:${process.env.PATH}` } };
}
