import { once } from 'node:events';
import { type FileHandle, open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Context, Environment } from '../../../model/context.ts';
import { sendSignal } from '../../../support/process.ts';
import guardian from './guardian.sh?raw';

export interface Ended {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Launch {
  readonly cwd: string;
  readonly env: Environment;
  /** Where its output goes. */
  readonly folder: string;
}

/** A terminal's Ctrl-C does not reach it, as a second signal would abort it with its state unsaved. */
export async function runGuarded(
  context: Context,
  [command, ...args]: readonly string[],
  { cwd, env, folder }: Launch,
): Promise<Ended> {
  if (context.signal.aborted) throw new Error('it was interrupted');
  // Files rather than pipes, so that it can still write, and finish, when trueup has died.
  const paths = ['stdout', 'stderr'].map((name) => join(folder, name));
  const files = await Promise.all(paths.map((path) => open(path, 'w', 0o600)));
  // It inherits the lock with the file, and so holds it for as long as it lives.
  (await import('fs-native-extensions')).tryLock((files[0] as FileHandle).fd);
  const stdio = ['pipe' as const, ...files.map(({ fd }) => fd)];
  const child = context.spawn('sh', ['-c', guardian, 'trueup', command as string, ...args], {
    cwd,
    env,
    stdio,
    detached: true,
  });
  const interrupt = (): unknown => child.stdin?.write('\n');
  child.stdin?.on('error', () => {});
  context.signal.addEventListener('abort', interrupt);
  try {
    await once(child, 'exit');
  } finally {
    context.signal.removeEventListener('abort', interrupt);
    if (child.pid !== undefined) sendSignal(-child.pid, 'SIGKILL');
    await Promise.all(files.map((file) => file.close()));
  }
  const [stdout = '', stderr = ''] = await Promise.all(paths.map((path) => readFile(path, 'utf8')));
  return { status: child.exitCode, stdout, stderr };
}

/** Whether a binary that was launched with that folder is still running. */
export async function isAtWork(folder: string): Promise<boolean> {
  const file = await open(join(folder, 'stdout'), 'r+').catch(() => undefined);
  try {
    return file !== undefined && !(await import('fs-native-extensions')).tryLock(file.fd);
  } finally {
    await file?.close();
  }
}
