import type { Context } from '../../../model/context.ts';
import { type Target, Unreachable } from '../../../model/platform.ts';
import { type Host, identify } from '../host.ts';
import { remoteEditor } from './edit.ts';
import { destinationOf, explainFailure, sshArguments } from './login.ts';
import { remotePut } from './put.ts';
import { remoteReader } from './read.ts';
import { remoteRemover } from './remove.ts';
import { remoteRunner } from './run.ts';
import { Disconnected, RemoteShell } from './shell.ts';

/** `ssh` limits only the time to the server's greeting. A proxy, an agent or a profile can hang after it. */
const LOGIN_TIMEOUT_SECONDS = 60;

export async function connectOverSsh(target: Target, context: Context): Promise<Host> {
  const destination = destinationOf(target, context.env);
  // In a session of its own, ssh gets no Ctrl-C. It ends with its input, and so with trueup, however that ends.
  const ssh = context.spawn('ssh', sshArguments(destination, target.settings), { detached: true, stdio: 'pipe' });
  const shell = new RemoteShell(ssh);
  const facts = await greet(shell, context.signal).catch(async (error: unknown) => {
    await shell.close();
    throw error instanceof Disconnected ? explainFailure(destination, error.complaint) : error;
  });

  const [machineId = '', bootId = '', rootInode = '', hostname = '', uid, root = '/', temporary = '/tmp'] = facts;
  const madeFolders = new Set<string>();
  return {
    ...identify({ machineId, bootId, rootInode, hostname }),
    root,
    madeFolders,
    ...remoteReader(shell),
    put: remotePut(shell, Number(uid), madeFolders),
    ...remoteEditor(shell, temporary),
    ...remoteRemover(shell, Number(uid)),
    run: remoteRunner(shell, root),
    close: () => shell.close(),
  };
}

async function greet(shell: RemoteShell, signal: AbortSignal): Promise<string[]> {
  const giveUp = (): void => shell.abort(`no shell answered within ${LOGIN_TIMEOUT_SECONDS} s`);
  const interrupt = (): void => shell.abort('the login was interrupted');
  const timer = setTimeout(giveUp, LOGIN_TIMEOUT_SECONDS * 1000);
  // A signal of its own, as the run's would warn of a leak when many hosts listen to it at once.
  const stop = AbortSignal.any([signal]);
  stop.addEventListener('abort', interrupt);
  if (stop.aborted) interrupt();
  try {
    const { status, stdout, stderr } = await shell.ask('describe_machine');
    if (status !== 0) throw new Unreachable('read-failed', `the host cannot be managed: ${stderr.split('\n').at(-1)}`);
    return stdout.toString().split('\0');
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', interrupt);
  }
}
