import { readFileSync, statSync } from 'node:fs';
import { hostname, machine } from 'node:os';
import type { Context } from '../../../model/context.ts';
import { ownContext } from '../../../support/confinement.ts';
import { runProgram } from '../../../support/process.ts';
import { type Reply, TOOL_SETUP } from '../command.ts';
import { factsFrom } from '../facts.ts';
import { type Host, identify } from '../host.ts';
import { Accounts } from './accounts.ts';
import { localFlusher } from './flush.ts';
import { localReader } from './read.ts';
import { runLocally } from './run.ts';
import { localWriter } from './write.ts';

const KILLED = 137;

export function connectLocally(root: string, context: Context): Host {
  const accounts = new Accounts(context);
  const madeFolders = new Set<string>();
  const { dev, ino } = statSync('/', { bigint: true });
  const uid = process.geteuid?.() ?? 0;
  let elevated: Promise<Host> | undefined;
  const elevate = async (): Promise<Host> => (await import('../ssh/connect.ts')).connectThroughSudo(root, context);
  const host: Host = {
    ...identify({
      machineId: firstLine('/etc/machine-id') || firstLine('/var/lib/dbus/machine-id'),
      bootId: firstLine('/proc/sys/kernel/random/boot_id'),
      rootInode: `${dev}:${ino}`,
      hostname: hostname(),
    }),
    root,
    madeFolders,
    facts: factsFrom(textOf('/etc/os-release') || textOf('/usr/lib/os-release'), machine(), hostname()),
    uid,
    ownEnv: ownContext(context).env,
    asRoot: async () => (uid === 0 ? host : (elevated ??= elevate())),
    ...localReader(accounts),
    ...localWriter(accounts, localFlusher(context), madeFolders),
    run: (command) => runLocally(context, { ...command, cwd: command.cwd ?? root }).finally(() => accounts.forget()),
    query: (script) => query(context, script),
    close: async () => (await elevated?.catch(() => undefined))?.close(),
  };
  return host;
}

async function query(context: Context, script: string): Promise<Reply> {
  const input = `${TOOL_SETUP}; umask 022; {\n${script}\n} </dev/null\n`;
  const { status, stdout, stderr } = await runProgram(context, 'sh', [], { input, cwd: '/', detached: true });
  return { status: status ?? KILLED, stdout, stderr: stderr.replace(/\n+$/, '') };
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function firstLine(path: string): string {
  return textOf(path).split('\n', 1).join('');
}
