import type { ChildProcess, SpawnOptions } from 'node:child_process';
import type { Context } from '../../model/context.ts';
import { fail, type Origin, problem, UserError } from '../../model/diagnostic.ts';
import { type Finished, runProgram, sendSignal } from '../process.ts';
import { inTime } from '../time.ts';

const HUNG = 'Look for a loop, a timer or a connection that stays open. TRUEUP_PROGRAM_TIMEOUT gives it more seconds.';

/** In seconds. */
export function deadlineOf({ env }: Context, usual: number): number {
  const seconds = Number(env.TRUEUP_PROGRAM_TIMEOUT || usual);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  return fail('TRUEUP_PROGRAM_TIMEOUT must be a number of seconds, up to 86400', 'Correct it, or unset it.');
}

/** Throws a `UserError` if the user's program is still running after `seconds`. The caller ends it. */
export function beforeDeadline<T>(running: Promise<T>, seconds: number, origin?: Origin): Promise<T> {
  const hung = problem(`the program did not end within ${seconds} s`, HUNG, origin);
  return inTime(running, seconds * 1000, new UserError([hung]));
}

/** Runs the user's program. If it hangs, it is ended with all that it has started, and this throws a `UserError`. */
export async function runWithDeadline(
  context: Context,
  command: string,
  args: readonly string[],
  usual: number,
  options: SpawnOptions,
): Promise<Finished> {
  const seconds = deadlineOf(context, usual);
  let child: ChildProcess | undefined;
  const spawn: Context['spawn'] = (...given) => (child = context.spawn(...given));
  try {
    return await beforeDeadline(runProgram({ ...context, spawn }, command, args, options), seconds);
  } catch (error) {
    if (child && error instanceof UserError) await endWithOffspring(child, context);
    throw error;
  }
}

/** It shares our process group, so that it gets the terminal's signals. What it has started is therefore looked up. */
export async function endWithOffspring(child: ChildProcess, context: Context): Promise<void> {
  const listed = await runProgram(context, 'ps', ['-A', '-o', 'pid=', '-o', 'ppid=']).catch(() => undefined);
  const pairs = Array.from(
    String(listed?.stdout).matchAll(/(\d+) +(\d+)/g),
    ([, pid, parent]) => [Number(pid), Number(parent)] as const,
  );
  const family = new Set(child.pid !== undefined && child.exitCode === null ? [child.pid] : []);
  for (const member of family) for (const [pid, parent] of pairs) if (parent === member) family.add(pid);
  for (const pid of family) sendSignal(pid, 'SIGKILL');
  child.stdout?.destroy();
  child.stderr?.destroy();
}
