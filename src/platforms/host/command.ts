import { quote } from '../../support/shell-words.ts';

export interface Command {
  /** Shell code, run as `sh -e` would with nothing to read. */
  readonly script: string;
  /** Absolute. Defaults to the login folder, or on `local` to the stack's. */
  readonly cwd?: string | undefined;
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** In seconds. */
  readonly timeout?: number | undefined;
  /** Only the status is wanted. */
  readonly quiet?: boolean | undefined;
}

export interface Ended {
  /** As a shell gives it: 128 and up for a signal. */
  readonly status: number | 'timed-out';
  /** The last `KEPT_OUTPUT_BYTES` of each. */
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** Makes the system's own tools be found, and speak English. */
export const TOOL_SETUP = 'unset LANGUAGE; export LC_ALL=C PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin"';

export const KEPT_OUTPUT_BYTES: number = 64 * 1024;
const SHOWN_LINES = 20;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export { quote };

export function quoteAll(texts: Iterable<string>): string {
  return Array.from(texts, quote).join(' ');
}

/**
 * What to feed to a new `sh`, so that neither the script nor its environment is in any process's arguments.
 * The braces make the shell read all of it before it runs any.
 */
export function programOf({ script, cwd, env = {} }: Command): string {
  const lines = [
    'set -e',
    ...(cwd === undefined ? [] : [`cd ${quote(cwd)}`]),
    ...Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}`),
    `eval ${quote(` ${script}`)}`,
  ];
  return `{ ${lines.join('; ')}; } </dev/null\n`;
}

/** A script for `sh` that has bash run `script`, with unset variables and failures within a pipe counting as errors. */
export function throughBash(script: string): string {
  return `printf %s ${quote(`set -uo pipefail; ${programOf({ script })}`)} | bash`;
}

export function startTimeout(seconds: number | undefined, stop: () => void): NodeJS.Timeout | undefined {
  return seconds === undefined ? undefined : setTimeout(stop, Math.min(seconds * 1000, LONGEST_TIMER_MS));
}

/** Says how a command failed, with the last lines that it printed. */
export function describeFailure(subject: string, command: Command, { status, stdout, stderr }: Ended): string {
  const how = status === 'timed-out' ? `was stopped after ${command.timeout} s` : `exited with status ${status}`;
  const lines = [...lastLines(stdout), ...lastLines(stderr)];
  return lines.length === 0 ? `${subject} ${how}` : `${subject} ${how}:\n${lines.join('\n')}`;
}

function lastLines(output: Buffer): string[] {
  const lines = output.toString().trimEnd().split(/\r?\n/);
  // A line that was cut may start with the end of a secret, which nothing would recognise.
  if (output.length >= KEPT_OUTPUT_BYTES) lines.shift();
  return lines.filter((line) => line !== '').slice(-SHOWN_LINES);
}
