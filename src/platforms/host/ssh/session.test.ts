import { spawn } from 'node:child_process';
import { expect, it } from 'vitest';
import { explainFailure } from './login.ts';
import { Session } from './session.ts';

const DROPPED =
  'kex_exchange_identification: read: Connection reset by peer\r\nConnection closed by UNKNOWN port 65535';

it.each([
  [DROPPED, 'logged in'],
  [`stdio forwarding failed\r\n${DROPPED}`, 'stdio forwarding failed'],
  ['command-line: line 0: Bad configuration option: remotecommand', 'OpenSSH 7.6'],
])('a first login that ends with %j comes to: %s', async (complaint, outcome) => {
  const scripts = ['echo "$0" >&2; exit 255', 'exec sh'];
  const way = {
    start: () => spawn('sh', ['-c', scripts.shift() ?? '', complaint]),
    explain: (said: string) => explainFailure([], said),
  };
  const ended = await Session.open(way, new AbortController().signal).then(
    (session) => session.close().then(() => 'logged in'),
    (error: Error) => error.message,
  );
  expect(ended).toContain(outcome);
});
