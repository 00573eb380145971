/** `with-cluster node in-cluster.js ROW RUNS` measures one row, and prints its samples as JSON. */
import { join } from 'node:path';
import { isolateEnvironment, temporaryFolder } from '../scripts/project.js';
import { compare } from './measure.js';
import { ROWS } from './rows.js';

const [id, runs] = process.argv.slice(2);
const { job, peer, measure } = ROWS.find((row) => row.id === id);
isolateEnvironment(temporaryFolder('keys'));
process.env.TRUEUP_STATE_KEY = 'a key for benchmarks, long enough to need no stretching';
process.env.KUBECONFIG = join(process.env.KUBE_BED, 'kubeconfig');
console.log(JSON.stringify(measure ? await measure(Number(runs)) : compare([job, peer.job], Number(runs))));
