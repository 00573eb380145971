import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../scripts/project.js';

/**
 * @typedef {{ seconds: number, megabytes: number }} Sample
 * @typedef {() => Sample} Job Sets up, times one command, and throws unless the command did its work.
 */

/** Runs a command that is not timed, and gives what it printed. */
export function execute([program, ...args], { expectedStatus = 0, ...options } = {}) {
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: Infinity, ...options });
  if (result.status === expectedStatus) return result.stdout;
  const why = result.error?.message ?? (result.stderr + result.stdout).slice(0, 2000);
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

/**
 * The jobs take turns, so that a change in the machine's load falls on all of them.
 * @param {Job[]} jobs
 * @returns {Sample[]} For each job, its median time and its highest peak.
 */
export function compare(jobs, runs) {
  const rounds = Array.from({ length: runs }, () => jobs.map((job) => job()));
  return jobs.map((_, index) => ({
    seconds: median(rounds.map((round) => round[index].seconds)),
    megabytes: Math.max(...rounds.map((round) => round[index].megabytes)),
  }));
}

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function check(condition, failure) {
  if (!condition) throw new Error(failure);
}

/** Puts a set-up off until a chosen row needs it. */
export function once(make) {
  let made;
  return () => (made ??= make());
}
