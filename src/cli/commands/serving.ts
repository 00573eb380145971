/** The flags that `serve` and the operator share. */
import { resolve } from 'node:path';
import { createLog, type Log } from '../../controller/server/log.ts';
import type { ServerSettings } from '../../controller/server/server.ts';
import { fail } from '../../model/diagnostic.ts';
import { ADDRESS } from '../../support/http-server.ts';
import type { Invocation } from '../invocation.ts';

export const USUAL_SLOTS = 4;

export function logOf({ flags, terminal }: Invocation): Log {
  return createLog({
    write: (line) => terminal.note([line]),
    level: flags.logLevel,
    paint: terminal.isLive && !flags.json ? terminal.paintNote : undefined,
  });
}

export function servingOf({ flags, context }: Invocation, log: Log): Omit<ServerSettings, 'folder'> {
  const { listen, tlsCert, tlsKey, publicUrl, allowHost = [] } = flags;
  if (listen !== undefined && !ADDRESS.test(listen))
    fail('--listen needs an address with a port', 'Write it like 127.0.0.1:9470, or :9470 for every address.');
  if ((tlsCert === undefined) !== (tlsKey === undefined))
    fail('--tls-cert and --tls-key go together', 'Add the other.');
  if (publicUrl !== undefined && !/^https?:\/\/[^@#]+$/.test(URL.parse(publicUrl)?.href ?? ''))
    fail('--public-url needs a URL with no user in it', 'Write it like https://trueup.example.com.');
  const odd = allowHost.find((name) => !/^(?:\*\.)?[\w-]+(?:\.[\w-]+)*$/.test(name));
  if (odd !== undefined)
    fail(
      `--allow-host needs a name with no port, and "${odd}" is none`,
      'Write it like trueup.example.com or *.example.com.',
    );
  const path = (given: string | undefined): string | undefined => given && resolve(context.cwd, given);
  return {
    listen,
    certificate: path(tlsCert),
    key: path(tlsKey),
    secretsFolder: path(flags.secrets),
    allowedHosts: allowHost,
    publicUrl,
    env: context.env,
    log,
  };
}
