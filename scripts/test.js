/** `npm test` and `npm run test:quick`. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readdirSync, readFileSync, statfsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { installAnsible } from './ansible.js';
import { installAwsBed } from './aws-bed.js';
import { build } from './build.js';
import { installClusterBed } from './cluster-bed.js';
import { installFromConda, UV } from './conda.js';
import { installPrograms, TEST_PROGRAMS } from './debian-packages.js';
import { installGitBed } from './git-bed.js';
import { fillPackageCache } from './package-cache.js';
import { installHostBed, ROOT, SELDOM_COLLECTING, temporaryFolder, WITH_CLUSTER, WITH_HOSTS } from './project.js';
import { installTofuBed } from './tofu-bed.js';

const VITEST = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'];
/** The default leaves a core idle, and suites often wait for a server. */
const WORKERS = `--maxWorkers=${availableParallelism() + 1}`;
const HOST_SUITES = 'test/hosts/';
const CLUSTER_SUITES = 'test/kubernetes/';
const PACKAGE_SUITES = 'test/package/';

/** As filters, since vitest's `--exclude` does not reach into its projects. */
function allBut(...folders) {
  const all = readdirSync(join(ROOT, 'test'), { withFileTypes: true }).map(
    (entry) => `test/${entry.name}${entry.isDirectory() ? '/' : ''}`,
  );
  return ['src/', ...all.filter((path) => !folders.includes(path))];
}

/** Resolves to whether it passed. With `isHeldBack` its report comes whole at its end, as another is being written. */
async function vitest(args, { bed = [], isHeldBack = false } = {}) {
  const [command, ...rest] = [...bed, process.execPath, ...VITEST, ...args];
  const report = join(temporaryFolder('report'), 'output');
  const output = isHeldBack ? openSync(report, 'w') : 'inherit';
  const [status] = await once(spawn(command, rest, { cwd: ROOT, stdio: ['ignore', output, output] }), 'exit');
  if (isHeldBack) process.stdout.write(readFileSync(report));
  return status === 0;
}

async function quickTests() {
  const passed = await vitest([WORKERS, ...allBut(HOST_SUITES, CLUSTER_SUITES, PACKAGE_SUITES)]);
  console.log(`Left out, and run by "npm test":
  ${HOST_SUITES}       real hosts over SSH, which need root
  ${CLUSTER_SUITES}  a real control plane, which micromamba installs
  ${PACKAGE_SUITES}     installing trueup, and "npm start" in a fresh clone`);
  return passed;
}

async function allTests() {
  installPrograms(TEST_PROGRAMS);
  installFromConda(UV);
  installAnsible();
  installGitBed();
  installAwsBed();
  installTofuBed();
  fillPackageCache();
  const hasHosts = installHostBed();
  const hasCluster = installClusterBed();
  // The hosts' suites go one at a time and mostly wait, so they run beside the rest.
  // Without their bed, suites say that they are skipped, or fail in CI.
  const onHosts = vitest([HOST_SUITES], { bed: hasHosts ? [WITH_HOSTS, '2'] : [], isHeldBack: true });
  const withNoBed = await vitest([WORKERS, ...allBut(HOST_SUITES, CLUSTER_SUITES, PACKAGE_SUITES)]);
  // The installs use the time in which the cluster's suites wait.
  const installing = vitest([PACKAGE_SUITES], { isHeldBack: true });
  const passed = {
    'that need no bed': withNoBed,
    [`in ${CLUSTER_SUITES}`]: await vitest([WORKERS, CLUSTER_SUITES], { bed: hasCluster ? [WITH_CLUSTER] : [] }),
    [`in ${PACKAGE_SUITES}`]: await installing,
    [`in ${HOST_SUITES}`]: await onHosts,
  };
  for (const [which, has] of Object.entries(passed))
    if (!has) console.error(`Tests ${which} failed: see their report above.`);
  return Object.values(passed).every(Boolean);
}

/** The suites write and sync hundreds of thousands of scratch files, which is quicker in memory where there is room. */
function scratchInMemory() {
  const mount = existsSync('/proc/mounts') && /^\S+ \/dev\/shm tmpfs (\S+)/m.exec(readFileSync('/proc/mounts', 'utf8'));
  if (!mount || mount[1].includes('noexec')) return;
  const { bavail, bsize } = statfsSync('/dev/shm');
  if (bavail * bsize > 8e9) process.env.TMPDIR ??= '/dev/shm';
}

const { values } = parseArgs({ options: { quick: { type: 'boolean' } } });
await build();
scratchInMemory();
process.env.TRUEUP_TEST_BUNDLES = temporaryFolder('bundles');
// To start a program, a worker forks. With its memory in huge pages that takes a tenth of the time.
process.env.GLIBC_TUNABLES ??= 'glibc.malloc.hugetlb=1';
// The default exchange costs a tenth of a second, and the hosts' suites log in all the time.
process.env.HOSTS_SSH_OPTION = 'KexAlgorithms curve25519-sha256';
Object.assign(process.env, SELDOM_COLLECTING);
process.exitCode = (await (values.quick ? quickTests() : allTests())) ? 0 : 1;
