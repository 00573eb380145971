/** `npm run bench`. The method is in docs/benchmarks.md. */
import { parseArgs } from 'node:util';
import { build } from '../scripts/build.js';
import { installPrograms } from '../scripts/debian-packages.js';
import { isolateEnvironment, run, temporaryFolder, WITH_HOSTS } from '../scripts/project.js';
import { CLUSTER_BED, compareInNewCluster } from './kubernetes.js';
import { compare } from './measure.js';
import { describeMachine, measuredLine, table, unmeasuredLine } from './report.js';
import { ROWS } from './rows.js';

const { rows, runs } = readArguments();
await build();
installPrograms({ time: 'time' });
const needs = new Set(rows.flatMap((row) => row.needs ?? []));
const installed = new Set([...needs].filter((need) => need.install()));

const hosts = Math.max(0, ...Array.from(installed, (need) => need.hosts ?? 0));

if (hosts > 0 && !process.env.HOSTS_SSH_CONFIG) {
  // The bed has no network, so everything is installed before this starts again inside it.
  process.exitCode = run(WITH_HOSTS, [String(hosts), ...process.argv]);
} else {
  isolateEnvironment(temporaryFolder('keys'));
  const machine = describeMachine();
  const lines = [];
  for (const row of rows) lines.push(await measure(row));
  console.log(`\n${table(lines)}\n\nMedian time and highest peak memory; runs of each command: ${runs}.\n${machine}`);
  process.exitCode = lines.every(({ isMet }) => isMet) ? 0 : 1;
}

function readArguments() {
  try {
    const options = { runs: { type: 'string', default: '5' } };
    const { values, positionals: ids } = parseArgs({ options, allowPositionals: true });
    const unknown = ids.find((id) => !ROWS.some((row) => row.id === id));
    if (unknown !== undefined) throw new Error(`There is no row "${unknown}".`);
    if (!/^[1-9]\d*$/.test(values.runs)) throw new Error('--runs takes a whole number above 0.');
    return { rows: ROWS.filter(({ id }) => ids.length === 0 || ids.includes(id)), runs: Number(values.runs) };
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run bench -- [--runs N] [ROW...]`);
    console.error(`Rows: ${ROWS.map(({ id }) => id).join(', ')}`);
    process.exit(2);
  }
}

async function measure(row) {
  if (row.needs && !installed.has(row.needs)) return unmeasuredLine(row, `not run: needs ${row.needs.name}`);
  console.error(`Measuring ${row.id}: ${row.work}`);
  try {
    const rounds = row.runs ?? runs + (row.extraRuns ?? 0);
    if (row.needs === CLUSTER_BED) return measuredLine(row, ...compareInNewCluster(row, rounds));
    return measuredLine(row, ...(row.measure ? await row.measure(rounds) : compare([row.job, row.peer.job], rounds)));
  } catch (error) {
    console.error(error.message);
    return unmeasuredLine(row, 'failed');
  }
}
