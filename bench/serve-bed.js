/** Stacks in a local remote, and a running `trueup serve`. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TRUEUP, temporaryFolder } from '../scripts/project.js';
import { check, execute, freePort, megabytesOf } from './measure.js';
import { newRemote } from './mirror-bed.js';
import { stackText } from './trueup.js';

const PATIENCE_MS = 600_000;
const TICKS_A_SECOND = 100;
const PROBE = ['--expose-gc', '--require', join(import.meta.dirname, 'heap-probe.cjs')];

export async function until(holds, everyMs) {
  for (const start = performance.now(); !(await holds()); await sleep(everyMs))
    check(performance.now() - start < PATIENCE_MS, 'serve did not get there in time');
}

export function folderOfStacks(count, files) {
  const [folder, live] = [temporaryFolder('bench'), temporaryFolder('bench-live')];
  const names = Array.from({ length: count }, (_, index) => `stack-${index}`);
  for (const name of names) {
    for (const parent of [folder, live]) mkdirSync(join(parent, name));
    writeFileSync(join(folder, name, 'trueup.yaml'), stackText(files, { folder: join(live, name) }));
  }
  return { folder, names, livePath: (stack, { name }) => join(live, stack, name) };
}

/** Commits all that is in the folder, and gives the URL that it has pushed it to. */
export function remoteOf(cwd) {
  const { url } = newRemote();
  const git = (...args) =>
    execute(['git', '-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], { cwd });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git('commit', '--quiet', '--message=Declare the stacks');
  git('push', '--quiet', url, 'main');
  return url;
}

/** Returns once every stack is applied. */
export async function startServe(config, { isProbed = false } = {}) {
  const [file, token, address] = [
    join(temporaryFolder('bench'), 'serve.yaml'),
    randomUUID(),
    `127.0.0.1:${freePort()}`,
  ];
  writeFileSync(file, JSON.stringify({ version: 1, ...config }));
  const command = [...(isProbed ? PROBE : []), TRUEUP, 'serve', '--config', file, '--listen', address];
  const child = spawn(process.execPath, command, {
    env: { ...process.env, TRUEUP_SERVE_TOKEN: token },
    stdio: ['ignore', 'ignore', 'pipe', isProbed ? 'ipc' : 'ignore'],
  });
  process.on('exit', () => child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));

  const ask = async (path) => {
    check(child.exitCode === null, `serve has ended:\n${log}`);
    const answer = await fetch(`http://${address}/api/v1/${path}`, { headers: { authorization: `Bearer ${token}` } });
    return answer.json();
  };
  const statuses = async () => (await ask('stacks')).stacks;
  const runs = async () => {
    const { totals } = await ask('diagnostics');
    check(totals.failures === 0, `a run has failed:\n${log}`);
    return totals.runs;
  };
  const count = Object.keys(config.stacks).length;
  await until(() => ask('session').catch(() => child.exitCode !== null), 50);
  await until(
    async () => (await runs()) >= count && (await statuses()).every(({ health }) => health === 'healthy'),
    500,
  );

  return {
    pageUrl: `http://${address}/#token=${token}`,
    statuses,
    /** Waits for that many more runs, and gives the totals. The processor time includes that of the programs it ran. */
    async after(more) {
      let now = await runs();
      const wanted = now + more;
      await until(async () => (now = await runs()) >= wanted, 250);
      const ticks = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
      return { runs: now, cpuSeconds: ticks.reduce((sum, each) => sum + Number(each), 0) / TICKS_A_SECOND };
    },
    async retained() {
      child.send('measure');
      return (await once(child, 'message'))[0] / 1e6;
    },
    resident: () => megabytesOf(child, 'VmRSS'),
    peak: () => megabytesOf(child, 'VmHWM'),
    stop() {
      child.kill();
      return once(child, 'exit');
    },
  };
}
