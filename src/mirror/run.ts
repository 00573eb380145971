import { resolve } from 'node:path';
import type { Context } from '../model/context.ts';
import { type Diagnostic, messageOf, UserError } from '../model/diagnostic.ts';
import { FollowedFile } from '../support/followed-file.ts';
import type { Listening, Server } from '../support/http-server.ts';
import { pause } from '../support/time.ts';
import { receiveAudit } from './audit/receiver.ts';
import { type MirrorConfig, readConfig } from './config/config.ts';
import { Mirror } from './mirror.ts';
import { USUAL_ADDRESS } from './server/client.ts';
import { serveMirror } from './server/server.ts';
import type { Log } from './status.ts';

export interface Running {
  readonly context: Context;
  readonly config: MirrorConfig;
  /** The config's file, whose edits are followed. */
  readonly file: string | undefined;
  readonly log: Log & { report(diagnostics: readonly Diagnostic[]): void };
}

/** Until the context's signal comes. Says whether all that it had seen by then was pushed. */
export async function runMirror(running: Running): Promise<boolean> {
  const { context, config, file, log } = running;
  const mirror = await Mirror.open(context, config, log);
  const servers: Server[] = [];
  try {
    await startServers(mirror, running, servers);
    mirror.follow();
    if (file !== undefined) await followConfig(mirror, file, running);
    while (!context.signal.aborted) await pause(2 ** 30, context.signal);
    return await mirror.close();
  } finally {
    await mirror.close();
    await Promise.all(servers.map((server) => server.close()));
  }
}

async function startServers(mirror: Mirror, { context, config, log }: Running, servers: Server[]): Promise<void> {
  const { audit, server: settings, folder } = config;
  const located = ({ listen = USUAL_ADDRESS, certificate, key }: Partial<Listening>): Listening => ({
    listen,
    certificate: certificate && resolve(folder, certificate),
    key: key && resolve(folder, key),
  });
  if (audit) {
    servers.push(await receiveAudit({ ...audit, ...located(audit) }, mirror.audited));
    log.note(`audit events are taken at ${servers[0]?.url}/audit/CLUSTER`);
  }
  try {
    servers.push(await serveMirror(located(settings ?? {}), { mirror, context, claims: audit ?? {} }));
    log.note(`status and metrics are at ${servers.at(-1)?.url}`);
  } catch (error) {
    if (settings !== undefined) throw error;
    log.warn(`${messageOf(error)}, so there is no status and no commit request`, 'Give another address with --listen.');
  }
}

function followConfig(mirror: Mirror, file: string, { context: { signal }, log }: Running): Promise<void> {
  return new FollowedFile(file).follow(signal, async () => {
    try {
      await mirror.reconfigure(await readConfig(file));
      log.note('the config has been read again');
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      log.report(error.diagnostics);
      log.warn('the mirror goes on with the config that it had');
    }
  });
}
