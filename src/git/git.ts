import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import { ownContext } from '../support/confinement.ts';
import { forCheckout } from '../support/git-environment.ts';
import { type Finished, runProgram } from '../support/process.ts';
import { systemReason } from '../support/source-files.ts';

/** Runs the user's own `git` in a folder. */
export function git(context: Context, cwd: string, args: readonly string[], input = ''): Promise<Finished> {
  const own = ownContext(context);
  return runProgram(own, 'git', args, { cwd, input, env: forCheckout(own.env) }).catch((error: unknown) =>
    fail(`cannot run git: ${systemReason(error)}`, 'Install Git.'),
  );
}

/** The user's release of Git, if it is one before `2.minor`. */
export async function gitBefore(context: Context, minor: number): Promise<string | undefined> {
  const { stdout } = await context.once('git version', () => git(context, '/', ['--version']));
  const [found, major, own] = /(\d+)\.(\d+)/.exec(stdout.toString()) ?? [];
  return Number(major) < 2 || (Number(major) === 2 && Number(own) < minor) ? found : undefined;
}

export async function requireGit(context: Context, minor: number, purpose: string): Promise<void> {
  const found = await gitBefore(context, minor);
  if (found) fail(`${purpose} needs Git 2.${minor}, and this is ${found}`, 'Install a newer Git.');
}
