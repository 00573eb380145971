import { spawnSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { scratchFolder } from '../scratch.ts';

const HARNESS = [
  'package.json',
  'vitest.config.ts',
  'scripts',
  'src/platforms/aws/schemas',
  'test/needs.ts',
  'test/setup.ts',
];
const MUST_NOT_LOAD = `throw new Error('this suite was loaded');`;

/** Runs one suite in a project that has this one's test harness. */
function runSuite(path: string, text: string, variables: Record<string, string> = {}) {
  const cwd = scratchFolder({ [path]: text });
  for (const file of HARNESS) cpSync(join(ROOT, file), join(cwd, file), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const env = { PATH: process.env.PATH, NO_COLOR: '1', ...variables };
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--no-cache'];
  const { status, stdout, stderr } = spawnSync(process.execPath, vitest, { cwd, env, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

const ended = (status: number, text: string) => ({ status, output: expect.stringContaining(text) });

describe.each([
  ['the host bed', 'test/hosts/a.test.ts', MUST_NOT_LOAD],
  ['the cluster bed', 'test/kubernetes/a.test.ts', MUST_NOT_LOAD],
  [
    'a program',
    'test/a.test.ts',
    `import { it } from 'vitest';
     import { lacks } from './needs.ts';
     it.skipIf(lacks('sh', 'no-such-program'))('fails', () => { throw new Error('this test ran'); });`,
  ],
])('a suite that lacks %s', (_, path, text) => {
  it('is skipped, and says so', () => {
    expect(runSuite(path, text)).toEqual(ended(0, `Skipped in ${path}: what needs`));
  });

  it('fails in CI', () => {
    expect(runSuite(path, text, { CI: 'true' })).toEqual(ended(1, 'CI may not skip it'));
  });
});

describe('a suite that needs the corpus', () => {
  const path = 'test/corpus/a.test.ts';

  it('is skipped without it, even in CI', () => {
    expect(runSuite(path, MUST_NOT_LOAD, { CI: 'true' })).toEqual(ended(0, 'what needs a corpus in TRUEUP_CORPUS'));
  });

  it('is loaded with it', () => {
    expect(runSuite(path, MUST_NOT_LOAD, { TRUEUP_CORPUS: scratchFolder() })).toEqual(ended(1, 'was loaded'));
  });
});

it("hides the user's state keys, clusters and accounts from tests", () => {
  const text = `import { expect, it } from 'vitest';
    it('has keys of its own', () => {
      expect(process.env.XDG_CONFIG_HOME).toContain('trueup-config-');
      expect(process.env.TRUEUP_STATE_KEY).toBeUndefined();
      expect(process.env.KUBECONFIG).toContain('trueup-config-');
      expect([process.env.AWS_PROFILE, process.env.AWS_ENDPOINT_URL]).toEqual([undefined, 'http://127.0.0.1:1']);
    });`;
  const user = {
    XDG_CONFIG_HOME: scratchFolder(),
    TRUEUP_STATE_KEY: 'the key',
    KUBECONFIG: 'theirs',
    AWS_PROFILE: 'prod',
  };
  expect(runSuite('test/a.test.ts', text, user)).toEqual(ended(0, '1 passed'));
});
