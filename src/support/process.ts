import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import type { Context } from '../model/context.ts';

export interface Finished {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** Runs a program to its end. Rejects only if it cannot be started. */
export async function runProgram(
  context: Context,
  command: string,
  args: readonly string[],
  { input, ...options }: SpawnOptions & { readonly input?: string | Uint8Array } = {},
): Promise<Finished> {
  const child = context.spawn(command, args, {
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    ...options,
  });
  // It may end without reading, and its exit status then says why.
  child.stdin?.on('error', () => {}).end(input);
  const collect = (stream: typeof child.stdout): Promise<Buffer> | Buffer =>
    stream ? buffer(stream) : Buffer.alloc(0);
  const [stdout, stderr] = await Promise.all([collect(child.stdout), collect(child.stderr), once(child, 'close')]);
  return { status: child.exitCode, stdout, stderr: stderr.toString() };
}

/** If it leads a group, all that it has started get the signal too. */
export function signalProgram({ pid }: ChildProcess, leadsGroup: boolean, signal: NodeJS.Signals): void {
  if (pid !== undefined) sendSignal(leadsGroup ? -pid : pid, signal);
}

/** Says whether there was such a process, or for a negative id such a group. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
