import { spawn, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { once as event } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { temporaryFolder } from '../scripts/project.js';

/**
 * @typedef {{ seconds: number, megabytes: number, calls?: number }} Sample
 * @typedef {() => Sample} Job Sets up, times one command, and throws unless the command did its work.
 */

/** Runs a command that is not timed, and gives what it printed. */
export function execute([program, ...args], { expectedStatus = 0, ...options } = {}) {
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: Infinity, ...options });
  if (result.status === expectedStatus) return result.stdout;
  const why = result.error?.message ?? (result.stderr + result.stdout).slice(0, 20_000);
  throw new Error(`"${[program, ...args].join(' ')}" exited with ${result.status}, not ${expectedStatus}:\n${why}`);
}

const memoryReport = once(() => join(temporaryFolder('bench-memory'), 'kibibytes'));

/** The wall time of a whole process, and the peak memory of it or of its largest child, as GNU time reports it. */
export function timed(command, options) {
  // Otherwise a command's first flush would wait for what the set-up wrote.
  execute(['sync', '--file-system', join(memoryReport(), '..')]);
  const start = performance.now();
  const output = execute(['time', '--format=%M', `--output=${memoryReport()}`, ...command], options);
  const seconds = (performance.now() - start) / 1000;
  return { seconds, megabytes: (Number(readFileSync(memoryReport(), 'utf8')) * 1024) / 1e6, output };
}

/** Like `timed`, with the CPU time, for a command that talks to a server in this process. */
export async function timedAside(command, { expectedStatus = 0, ...options }) {
  const start = performance.now();
  const child = spawn('time', ['--quiet', '--format=%M %U %S', `--output=${memoryReport()}`, ...command], options);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), event(child, 'close')]);
  const seconds = (performance.now() - start) / 1000;
  check(status === expectedStatus, `"${command.join(' ')}" exited with ${status}:\n${(stderr + stdout).slice(-2000)}`);
  const [kibibytes, user, system] = readFileSync(memoryReport(), 'utf8').split(' ').map(Number);
  return { seconds, cpuSeconds: user + system, megabytes: (kibibytes * 1024) / 1e6, output: stdout };
}

/**
 * The jobs take turns, so that a change in the machine's load falls on all of them.
 * @param {Job[]} jobs
 */
export function compare(jobs, runs) {
  return mediansOf(Array.from({ length: runs }, () => jobs.map((job) => job())));
}

/**
 * @param {Sample[][]} rounds
 * @returns {Sample[]} For each job, its median time, its highest peak and its most calls.
 */
export function mediansOf(rounds) {
  return rounds[0].map((first, index) => {
    const all = (key) => rounds.map((round) => round[index][key]);
    const highest = (key) => first[key] && Math.max(...all(key));
    return { seconds: median(all('seconds')), megabytes: highest('megabytes'), calls: highest('calls') };
  });
}

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

const PRINT_FREE_PORT = 'const s = net.createServer().listen(0, () => { console.log(s.address().port); s.close(); })';

export function freePort() {
  return execute([process.execPath, '-e', PRINT_FREE_PORT]).trim();
}

/** A size from the status of a running process, such as `VmRSS`. */
export function megabytesOf({ pid }, field) {
  const [, kibibytes] = new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  return (Number(kibibytes) * 1024) / 1e6;
}

export function check(condition, failure) {
  if (!condition) throw new Error(failure);
}

/** Puts a set-up off until a chosen row needs it. */
export function once(make) {
  let made;
  return () => (made ??= make());
}
