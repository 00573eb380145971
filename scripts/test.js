/** `npm test` and `npm run test:quick`. */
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
import { installHostBed, ROOT, run, WITH_CLUSTER, WITH_HOSTS } from './project.js';
import { installTofuBed } from './tofu-bed.js';

const VITEST = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'];
const HOST_SUITES = 'test/hosts/';
const CLUSTER_SUITES = 'test/kubernetes/';
const PACKAGE_SUITES = 'test/package/';

const vitest = (...args) => run(process.execPath, [...VITEST, ...args]) === 0;
const allBut = (...folders) => vitest(...folders.map((folder) => `--exclude=${folder}**`));
const onHosts = (folder) => run(WITH_HOSTS, ['2', process.execPath, ...VITEST, folder]) === 0;
const onCluster = (folder) => run(WITH_CLUSTER, [process.execPath, ...VITEST, folder]) === 0;

function quickTests() {
  const passed = allBut(HOST_SUITES, CLUSTER_SUITES, PACKAGE_SUITES);
  console.log(`Left out, and run by "npm test":
  ${HOST_SUITES}       real hosts over SSH, which need root
  ${CLUSTER_SUITES}  a real control plane, which micromamba installs
  ${PACKAGE_SUITES}     installing trueup, and "npm start" in a fresh clone`);
  return passed;
}

function allTests() {
  installPrograms(TEST_PROGRAMS);
  installFromConda(UV);
  installAnsible();
  installGitBed();
  installAwsBed();
  installTofuBed();
  fillPackageCache();
  const hasHosts = installHostBed();
  const hasCluster = installClusterBed();
  const passedHere = allBut(HOST_SUITES, CLUSTER_SUITES);
  // Without their bed these suites say that they are skipped, or fail in CI.
  const passedOnCluster = hasCluster ? onCluster(CLUSTER_SUITES) : vitest(CLUSTER_SUITES);
  const passedOnHosts = hasHosts ? onHosts(HOST_SUITES) : vitest(HOST_SUITES);
  if (!passedHere) console.error('Tests that need no bed failed: see the first report above.');
  if (!passedOnCluster) console.error(`Tests in ${CLUSTER_SUITES} failed: see the second report above.`);
  return passedHere && passedOnCluster && passedOnHosts;
}

const { values } = parseArgs({ options: { quick: { type: 'boolean' } } });
await build();
process.exitCode = (values.quick ? quickTests() : allTests()) ? 0 : 1;
