import { readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Context } from '../../../model/context.ts';
import { type Host, identify } from '../host.ts';
import { Accounts } from './accounts.ts';
import { localFlusher } from './flush.ts';
import { localReader } from './read.ts';
import { runLocally } from './run.ts';
import { localWriter } from './write.ts';

export function connectLocally(root: string, context: Context): Host {
  const accounts = new Accounts(context);
  const madeFolders = new Set<string>();
  const { dev, ino } = statSync('/', { bigint: true });
  return {
    ...identify({
      machineId: firstLine('/etc/machine-id') || firstLine('/var/lib/dbus/machine-id'),
      bootId: firstLine('/proc/sys/kernel/random/boot_id'),
      rootInode: `${dev}:${ino}`,
      hostname: hostname(),
    }),
    root,
    madeFolders,
    ...localReader(accounts),
    ...localWriter(accounts, localFlusher(context), madeFolders),
    run: (command) => runLocally(context, { ...command, cwd: command.cwd ?? root }).finally(() => accounts.forget()),
    close: () => Promise.resolve(),
  };
}

function firstLine(path: string): string {
  try {
    return readFileSync(path, 'utf8').split('\n', 1).join('');
  } catch {
    return '';
  }
}
