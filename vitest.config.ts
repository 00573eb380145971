import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, type Plugin } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { browserBundlesForVitest } from './scripts/browser-bundle.js';

const inCheckout = (path: string): string => join(import.meta.dirname, path);

/** Each of these folders holds the suites that need what its variable names. */
const GATED = [
  { folder: 'test/hosts/', variable: 'HOSTS_SSH_CONFIG', need: 'the hosts of test/beds/with-hosts' },
  { folder: 'test/kubernetes/', variable: 'KUBE_BED', need: 'the cluster of test/beds/with-cluster' },
  { folder: 'test/corpus/', variable: 'TRUEUP_CORPUS', need: 'a corpus in TRUEUP_CORPUS', mayLackInCi: true },
];

/** Without it a suite is not even loaded: one skipped test stands in its place, and says why. */
const gate: Plugin = {
  name: 'gate',
  enforce: 'pre',
  load(file) {
    const closed = GATED.find(({ folder, variable }) => file.startsWith(inCheckout(folder)) && !process.env[variable]);
    if (!closed || !file.endsWith('.test.ts')) return undefined;
    return `import { it } from 'vitest';
      import { skipFor } from ${JSON.stringify(inCheckout('test/needs.ts'))};
      const closed = ${JSON.stringify(closed)};
      it.skipIf(skipFor(closed.need, closed))('needs ' + closed.need, () => {});`;
  },
};

const SUITES = ['src', 'test'].flatMap((folder) =>
  readdirSync(inCheckout(folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts') && !name.includes('node_modules'))
    .map((name) => join(folder, name)),
);

/** Suites share a process, as loading the source anew for each takes longer than most of them. These cannot. */
const MOCKING = SUITES.filter((suite) => /\bvi\.(?:mock|spyOn)\(/.test(readFileSync(inCheckout(suite), 'utf8')));

/** A parser whose memory runs away ends its process, and so fails. */
const FUZZING = ['test/files/fuzz.test.ts'];

/** With every core busy, what V8 does on the side is not free. Measured on Node 20, and other versions may refuse them. */
const FRUGAL = process.versions.node.startsWith('20.')
  ? ['--interrupt-budget=4000000', '--max-semi-space-size=32', '--no-parallel-scavenge', '--no-flush-bytecode']
  : [];

/** Suites start by their size, and these are short to read and long to run. Started last, they would leave a core idle. */
const isSlow = ({ moduleId }: TestSpecification): number =>
  Number(
    /\/test\/(?:capture-code\/|guides\/|review\/(?:gitea|stand-ins)|kubernetes\/(?:everything|live-edits))/.test(
      moduleId,
    ),
  );

class SlowFirst extends BaseSequencer {
  override async sort(suites: TestSpecification[]): Promise<TestSpecification[]> {
    const bySize = await super.sort(suites);
    return bySize.toSorted((a, b) => a.project.name.localeCompare(b.project.name) || isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  plugins: [gate, browserBundlesForVitest as Plugin],
  test: {
    projects: [
      {
        extends: true,
        test: { name: 'shared', include: SUITES, exclude: [...MOCKING, ...FUZZING], isolate: false, execArgv: FRUGAL },
      },
      { extends: true, test: { name: 'alone', include: MOCKING } },
      { extends: true, test: { name: 'capped', include: FUZZING, execArgv: ['--max-old-space-size=400'] } },
    ],
    sequence: { sequencer: SlowFirst },
    // Otherwise each use of one of Node's own modules goes through a proxy.
    deps: { interopDefault: false },
    globalSetup: 'test/setup.ts',
    // These only end a test that hangs, so they leave room for a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
    // Suites share the hosts, and some of them drop connections or fill disks.
    fileParallelism: !process.env.HOSTS_SSH_CONFIG,
  },
});
