import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import { type Finished, runProgram } from '../support/process.ts';
import { systemReason } from '../support/source-files.ts';

/** Runs the user's own `git` in a folder. */
export function git(context: Context, cwd: string, args: readonly string[], input = ''): Promise<Finished> {
  return runProgram(context, 'git', args, { cwd, input }).catch((error: unknown) =>
    fail(`cannot run git: ${systemReason(error)}`, 'Install Git.'),
  );
}
