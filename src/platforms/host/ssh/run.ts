import { type Command, type Ended, KEPT_OUTPUT_BYTES, programOf, quote, startTimeout } from '../command.ts';
import type { Host } from '../host.ts';
import type { Session } from './session.ts';
import type { RemoteShell } from './shell.ts';

export function remoteRunner(session: Session, loginFolder: string): Host['run'] {
  let started = 0;
  return (command) =>
    session.use((shell) => runJob(shell, String(++started), { ...command, cwd: command.cwd ?? loginFolder }));
}

async function runJob(shell: RemoteShell, id: string, command: Command): Promise<Ended> {
  shell.assertConnected();
  const base64 = { stdout: '', stderr: '' };
  let timer: NodeJS.Timeout | undefined;
  let isTimedOut = false;
  const stop = (): void => {
    isTimedOut = true;
    shell.tell(`stop_job ${id}`);
  };

  try {
    const status = await new Promise<number>((resolve, reject) => {
      shell.jobs.set(id, {
        event(name, value) {
          if (name === 'started') timer = startTimeout(command.timeout, stop);
          else if (name === 'stdout' || name === 'stderr') base64[name] += value;
          else resolve(Number(value));
        },
        lost: reject,
      });
      shell.tell(`start_job ${id} ${quote(programOf(command))} ${command.quiet ? 0 : KEPT_OUTPUT_BYTES}`);
    });
    shell.tell(`forget_job ${id}`);
    return {
      status: isTimedOut ? 'timed-out' : status,
      stdout: Buffer.from(base64.stdout, 'base64'),
      stderr: Buffer.from(base64.stderr, 'base64'),
    };
  } finally {
    clearTimeout(timer);
    shell.jobs.delete(id);
  }
}
