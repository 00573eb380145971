import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../../model/context.ts';
import { sendSignal } from '../../../support/process.ts';
import { type Command, type Ended, KEPT_OUTPUT_BYTES, programOf, startTimeout } from '../command.ts';

/**
 * The command has a process group of its own, which a Ctrl-C does not reach. So that it cannot outlive trueup, a
 * watcher in that group reads a pipe: a line lets it go, and the pipe's end means that trueup has died.
 */
const WATCHER = '( { read -r released || kill -KILL 0; } <&3 >/dev/null 2>&1 & ); exec 3<&-; ';

const GRACE_MS = 2000;

export async function runLocally(context: Context, command: Command): Promise<Ended> {
  const output = command.quiet ? 'ignore' : 'pipe';
  const child = context.spawn('sh', [], { cwd: '/', detached: true, stdio: ['pipe', output, output, 'pipe'] });
  await once(child, 'spawn');
  const lifeline = child.stdio[3] as Writable;
  // A shell that has been killed reads no more; its status says so.
  for (const pipe of [child.stdin, lifeline]) pipe?.on('error', () => undefined);
  const [stdout, stderr] = [keepTail(context, child.stdout), keepTail(context, child.stderr)];
  child.stdin?.end(WATCHER + programOf(command));

  const status = await statusOf(child, command.timeout);
  lifeline.end('\n', () => lifeline.destroy());
  const tails = await Promise.all([stdout(), stderr()]);
  return { status, stdout: tails[0], stderr: tails[1] };
}

async function statusOf(child: ChildProcess, timeout: number | undefined): Promise<Ended['status']> {
  let stopping: Promise<void> | undefined;
  const stop = (): void => {
    stopping = stopGroup(child);
  };
  const timer = startTimeout(timeout, stop);
  await once(child, 'exit');
  clearTimeout(timer);
  if (stopping !== undefined) return stopping.then(() => 'timed-out');
  return child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'];
}

async function stopGroup({ pid }: ChildProcess): Promise<void> {
  const send = (signal: NodeJS.Signals | 0): boolean => pid !== undefined && sendSignal(-pid, signal);
  send('SIGTERM');
  for (let waited = 0; waited < GRACE_MS; waited += 20) {
    await sleep(20);
    if (!send(0)) return;
  }
  send('SIGKILL');
}

/** Keeps the end of a stream. The function that it returns is to be called once the command has exited. */
function keepTail(context: Context, stream: Readable | null): () => Promise<Buffer> {
  let tail = Buffer.alloc(0);
  stream?.on('data', (chunk: Buffer) => {
    tail = Buffer.concat([tail, chunk]).subarray(-KEPT_OUTPUT_BYTES);
  });
  return async () => {
    if (stream === null) return tail;
    // All that the command wrote is in the pipe by now, but the pipe has no end while a daemon holds it.
    const drained = sleep(50).then(() => nextTurn());
    await Promise.race([finished(stream, { writable: false }).catch(() => undefined), drained]);
    if (!stream.readableEnded && !stream.destroyed) handOver(context, stream);
    return tail;
  };
}

/** A daemon would die of its next write if the pipe had no reader. This one ends when the daemon does. */
function handOver(context: Context, stream: Readable): void {
  const reader = context.spawn('cat', [], { cwd: '/', detached: true, stdio: [stream, 'ignore', 'ignore'] });
  reader.on('error', () => undefined).unref();
  stream.destroy();
}
