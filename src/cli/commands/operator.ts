import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { createOperator } from '../../controller/operator/operator.ts';
import type { Log } from '../../controller/server/log.ts';
import { withoutServerSecrets } from '../../controller/server/secrets.ts';
import { type Served, serveController } from '../../controller/server/server.ts';
import { Facts } from '../../mirror/audit/facts.ts';
import { addressesOf } from '../../mirror/audit/peers.ts';
import { receiveAudit } from '../../mirror/audit/receiver.ts';
import { fail } from '../../model/diagnostic.ts';
import type { PlainMap } from '../../model/value.ts';
import { findAccess } from '../../platforms/kubernetes/client/access.ts';
import { ADDRESS, type Server } from '../../support/http-server.ts';
import { parseDuration } from '../../support/time.ts';
import type { Invocation } from '../invocation.ts';
import { logOf, servingOf, USUAL_SLOTS } from './serving.ts';

export async function operator(invocation: Invocation): Promise<number> {
  const { flags, context } = invocation;
  const { cwd, signal } = context;
  const { namespace: namespaces = [], trust: trusted = [], shareSecrets: shared = [], lease = '15s' } = flags;
  const leaseMs = parseDuration(lease) ?? 0;
  if (leaseMs < 2000 || leaseMs % 1000 !== 0) fail('--lease needs whole seconds, 2 or more', 'Write it like 15s.');
  const log = logOf(invocation);
  const serving = servingOf(invocation, log);
  const settings: PlainMap = flags.context === undefined ? {} : { context: flags.context };
  const access = await findAccess({ name: 'operator', settings, folder: cwd, root: cwd, stack: 'operator' }, context);
  if (shared.includes(access.namespace)) {
    fail(`--share-secrets ${access.namespace} would give away the states`, 'Keep shared Secrets in another namespace.');
  }
  const folder = resolve(cwd, flags.data ?? join('.trueup', 'operator'));
  const [env, slots] = [withoutServerSecrets(context.env), flags.slots ?? USUAL_SLOTS];
  const facts = flags.audit === undefined ? undefined : new Facts();
  if (!facts && (flags.auditListen ?? flags.auditPeers) !== undefined)
    fail('--audit-listen and --audit-peers need --audit', 'Give it the folder with tls.crt, tls.key and token.');
  const running = createOperator({ facts, access, folder, env, slots, leaseMs, namespaces, trusted, shared, log });

  const stopped = once(signal, 'abort');
  const run = async (): Promise<void> => {
    const onWebhook = (repositories: readonly string[] | undefined): void => running.relay(repositories);
    let served: Served | undefined;
    let audit: Server | undefined;
    try {
      served = await serveController(running.controller, { ...serving, folder, onWebhook });
      audit = facts && (await takeAudit(invocation, facts, log));
      await running.start();
      log.info('joined', { replica: running.replica, namespace: access.namespace });
      await stopped;
    } finally {
      await running.stop();
      await Promise.all([served?.close(), audit?.close()]);
    }
  };
  await invocation.gently(run, () => log.info('stopping: each stack is handed over as soon as its run has ended'));
  log.info('stopped');
  return 0;
}

function takeAudit({ flags, context }: Invocation, facts: Facts, log: Log): Promise<Server> {
  const { audit = '', auditListen: listen = '127.0.0.1:9468', auditPeers: name } = flags;
  if (!ADDRESS.test(listen)) fail('--audit-listen needs an address', 'Write it like 127.0.0.1:9468 or :9468.');
  const file = (base: string): string => resolve(context.cwd, audit, base);
  return receiveAudit(
    { listen, certificate: file('tls.crt'), key: file('tls.key') },
    new Map([['cluster', { facts, tokenFile: file('token') }]]),
    name === undefined
      ? undefined
      : {
          addresses: () => addressesOf(name),
          failing: (reason) => reason && log.warn(`cannot pass the audit on to every replica: ${reason}`),
        },
  );
}
