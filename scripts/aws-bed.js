/** What the tests and the bench of AWS run against. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { condaPrefix, installFromConda } from './conda.js';

const MOTO = ['moto=5.1.22'];

export const MOTO_SERVER = join(condaPrefix(MOTO), 'bin/moto_server');

/** The CDK's own check of its templates takes most of a synthesis. The guide's test and the benchmark leave it on. */
export const QUICK_SYNTHESIS = { CDK_VALIDATION: 'false' };

export function installAwsBed() {
  return installFromConda(MOTO);
}

/** Only this process holds the pipe, so the server goes however this process ends. */
const UNTIL_END_OF_INPUT = 'exec 3<&0; (read ended <&3; kill -KILL $$) & exec "$@"';

let shared;

/** One for all the suites of this process, as it takes seconds to start. Nobody stops it. */
export function sharedMoto() {
  return (shared ??= startMoto());
}

/** Starts moto on loopback. `reset` wipes its account. */
export async function startMoto() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const env = { PATH: process.env.PATH, MOTO_IAM_LOAD_MANAGED_POLICIES: 'true', MOTO_EC2_LOAD_DEFAULT_AMIS: 'false' };
  const output = process.env.MOTO_LOG ? 'inherit' : 'ignore';
  const program = [join(condaPrefix(MOTO), 'bin/python'), '-I', join(import.meta.dirname, 'moto-server.py')];
  const server = spawn('sh', ['-c', UNTIL_END_OF_INPUT, 'sh', ...program, '-H', '127.0.0.1', '-p', String(port)], {
    env,
    stdio: ['pipe', output, output],
  });
  server.unref();
  server.stdin.unref();
  const stop = () => void server.stdin.destroy();
  const url = `http://127.0.0.1:${port}`;
  const reset = async () => (await fetch(`${url}/moto-api/reset`, { method: 'POST' })).text();
  while (
    !(await reset().then(
      () => true,
      () => false,
    ))
  ) {
    if (server.exitCode !== null) throw new Error(`moto has exited with ${server.exitCode}`);
    await sleep(100);
  }
  return { url, reset, stop };
}
