import { createContext, Script } from 'node:vm';
import { InvalidSpec, Untouched } from '../../../model/resource-type.ts';

const LIMIT_SECONDS = 2;

let runner: { readonly script: Script; readonly context: { work?: () => unknown } } | undefined;

/** Throws `InvalidSpec` unless `pattern`, the value of `field`, is a regular expression. */
export function checkPattern(field: string, pattern: string): void {
  if (/\[:[a-z]+:\]/.test(pattern)) {
    const hint = String.raw`Patterns are JavaScript's: write \s, \d or [a-z].`;
    throw new InvalidSpec([field], `"${field}" has a POSIX class such as [:space:]`, hint);
  }
  try {
    RegExp(pattern);
  } catch (error) {
    const reason = (error as Error).message.split(': ').at(-1)?.toLowerCase();
    const hint = String.raw`Put "\" before a character that stands for itself.`;
    throw new InvalidSpec([field], `"${field}" is not a regular expression: ${reason}`, hint);
  }
}

/** The positions of the lines that match. A pattern that backtracks without end is stopped. */
export function matching(field: string, pattern: string, lines: readonly (string | undefined)[]): number[] {
  const expression = new RegExp(pattern);
  runner ??= { script: new Script('work()'), context: createContext({}) };
  runner.context.work = () =>
    lines.flatMap((line, index) => (line !== undefined && expression.test(line) ? [index] : []));
  try {
    return runner.script.runInContext(runner.context, { timeout: LIMIT_SECONDS * 1000 }) as number[];
  } catch {
    throw new Untouched(
      `"${field}" was stopped after ${LIMIT_SECONDS} s: start it with "^", and repeat no group that repeats`,
    );
  } finally {
    delete runner.context.work;
  }
}
