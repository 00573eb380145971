import { codeOf, messageOf } from '../model/diagnostic.ts';
import { systemReason } from '../support/source-files.ts';
import { main } from './main.ts';
import type { World } from './world.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

let isHangupTaken = false;

export function runAsProcess(args: readonly string[], overrides: Partial<World> = {}): Promise<number> {
  const { stdout, stderr } = process;
  // A reader that has gone away, as after `| head`, must not end an apply halfway.
  for (const stream of [stdout, stderr]) stream.on('error', () => {});
  // Nor must a full disk, but then a result that somebody wanted is lost.
  stdout.once('error', (error) => {
    if (codeOf(error) === 'EPIPE') return;
    stderr.write(`error: cannot write the result: ${messageOf(error)}\n`);
    process.once('exit', () => (process.exitCode = 1));
  });
  process.on('uncaughtException', (error) => {
    // The message is not shown, as nothing here could mask a secret in it.
    stderr.write(`error: trueup met a fault of its own (${error.name}); what it had done is recorded\n`);
    if (process.env['TRUEUP_DEBUG']) stderr.write(`${error.stack ?? messageOf(error)}\n`);
    process.exit(1);
  });
  // With nothing left to do or to flush, there is no need to take the heap apart.
  process.once('beforeExit', () => process.exit());
  let cwd: string;
  try {
    cwd = process.cwd();
  } catch (error) {
    stderr.write(
      `error: cannot find the working directory: ${systemReason(error)}\n  Change to a folder that exists.\n`,
    );
    return Promise.resolve(1);
  }
  return main(args, {
    cwd,
    env: process.env,
    stdout,
    stderr,
    ask: isatty() ? ask : undefined,
    onInterrupt,
    onHangup,
    ...overrides,
  });

  function isatty(): boolean {
    return process.getBuiltinModule('node:tty').isatty(0);
  }

  async function ask(question: string): Promise<string> {
    const { createInterface } = await import('node:readline');
    // The terminal keeps its own line editing, so that Ctrl-C stays a signal.
    const lines = createInterface({ input: process.stdin, terminal: false });
    stderr.write(question);
    try {
      for await (const line of lines) return line;
      stderr.write('\n');
      return '';
    } finally {
      lines.close();
    }
  }
}

/** Only the first signal is caught: a second one ends the process at once. */
function onInterrupt(listener: () => void): () => void {
  const release = (): void => {
    for (const signal of STOP_SIGNALS) process.off(signal, caught);
  };
  const caught = (signal: NodeJS.Signals): void => {
    if (signal === 'SIGHUP' && isHangupTaken) return;
    release();
    listener();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, caught);
  return release;
}

function onHangup(listener: () => void): () => void {
  isHangupTaken = true;
  process.on('SIGHUP', listener);
  return () => {
    isHangupTaken = false;
    process.off('SIGHUP', listener);
  };
}
