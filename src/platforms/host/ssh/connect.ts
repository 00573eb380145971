import type { Context } from '../../../model/context.ts';
import type { Target } from '../../../model/platform.ts';
import { ownContext } from '../../../support/confinement.ts';
import { startDetached } from '../../../support/spawner.ts';
import { TOOL_SETUP } from '../command.ts';
import type { Host } from '../host.ts';
import type { SshSettings } from '../ssh-settings.ts';
import { remoteEditor } from './edit.ts';
import { destinationOf, explainFailure, sshArguments } from './login.ts';
import { remotePut } from './put.ts';
import { remoteReader } from './read.ts';
import { remoteRemover } from './remove.ts';
import { remoteRunner } from './run.ts';
import { Session, type Way } from './session.ts';

export function connectOverSsh(target: Target, context: Context): Promise<Host> {
  const destination = destinationOf(target, context.env);
  const way = (sudo: boolean): Way => ({
    // In a session of its own, ssh gets no Ctrl-C. It ends with its input, and so with trueup, however that ends.
    start: () => startDetached(context, 'ssh', sshArguments(destination, sudo)),
    explain: (complaint) => explainFailure(destination, complaint),
  });
  return connect(way((target.settings as SshSettings).sudo === true), way(true), context);
}

/** This machine as root, which takes a shell just as another machine does. */
export function connectThroughSudo(root: string, context: Context): Promise<Host> {
  const way: Way = {
    start: () => context.spawn('sudo', ['-n', 'sh'], { cwd: root, detached: true, stdio: 'pipe' }),
    explain: (complaint) => explainFailure([], complaint),
  };
  return connect(way, undefined, context);
}

async function connect(way: Way, wayAsRoot: Way | undefined, context: Context): Promise<Host> {
  const session = await Session.open(way, context.signal);
  const { pin, place, facts, uid, route, root, temporary } = session.greeting;
  const madeFolders = new Set<string>();
  let elevated: Promise<Host> | undefined;
  const elevatedHost = async (): Promise<Host | undefined> => elevated?.catch(() => undefined);
  const host: Host = {
    pin,
    place,
    facts,
    uid,
    route,
    root,
    madeFolders,
    ownEnv: ownContext(context).env,
    asRoot: async () => (uid === 0 || !wayAsRoot ? host : (elevated ??= connect(wayAsRoot, undefined, context))),
    ...remoteReader(session),
    put: remotePut(session, uid, madeFolders),
    ...remoteEditor(session, temporary),
    ...remoteRemover(session, uid),
    run: remoteRunner(session, root),
    query: (script) => session.ask(`${TOOL_SETUP}; cd /\n${script}`),
    async rest() {
      await Promise.all([session.rest(), elevatedHost().then((other) => other?.rest?.())]);
    },
    async close() {
      await Promise.all([session.close(), elevatedHost().then((other) => other?.close())]);
    },
  };
  return host;
}
