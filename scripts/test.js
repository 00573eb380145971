/** `npm test` and `npm run test:quick`. */
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from './build.js';
import { installPrograms, TEST_PROGRAMS } from './debian-packages.js';
import { fillPackageCache } from './package-cache.js';
import { installHostBed, ROOT, run, WITH_HOSTS } from './project.js';

const VITEST = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'];
const HOST_SUITES = 'test/hosts/';
const PACKAGE_SUITES = 'test/package/';

const vitest = (...args) => run(process.execPath, [...VITEST, ...args]) === 0;
const allBut = (...folders) => vitest(...folders.map((folder) => `--exclude=${folder}**`));
const onHosts = (folder) => run(WITH_HOSTS, ['2', process.execPath, ...VITEST, folder]) === 0;

function quickTests() {
  const passed = allBut(HOST_SUITES, PACKAGE_SUITES);
  console.log(`Left out, and run by "npm test":
  ${HOST_SUITES}    real hosts over SSH, which need root
  ${PACKAGE_SUITES}  installing trueup, and "npm start" in a fresh clone`);
  return passed;
}

function allTests() {
  installPrograms(TEST_PROGRAMS);
  fillPackageCache();
  const hasBed = installHostBed();
  const passedHere = allBut(HOST_SUITES);
  // Without the bed these suites say that they are skipped, or fail in CI.
  const passedOnHosts = hasBed ? onHosts(HOST_SUITES) : vitest(HOST_SUITES);
  if (!passedHere) console.error(`Tests outside ${HOST_SUITES} failed: see the first report above.`);
  return passedHere && passedOnHosts;
}

const { values } = parseArgs({ options: { quick: { type: 'boolean' } } });
await build();
process.exitCode = (values.quick ? quickTests() : allTests()) ? 0 : 1;
