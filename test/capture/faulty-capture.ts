/** `trueup capture --yes`, which fails or is killed as it is about to put its nth file in place. */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { main } from '../../src/cli/main.ts';

const [fault, nth, ...flags] = process.argv.slice(2);
const { renameSync } = fs;
let drafts = 0;

fs.renameSync = (from, to) => {
  if (/\/\.trueup-\w+\.new$/.test(String(from)) && ++drafts === Number(nth)) {
    if (fault === 'kill') process.kill(process.pid, 'SIGKILL');
    throw new Error('the disk has failed');
  }
  renameSync(from, to);
};
syncBuiltinESMExports();

const { stdout, stderr, env } = process;
const world = { cwd: process.cwd(), env, stdout, stderr, ask: undefined, onInterrupt: () => () => {} };
process.exitCode = await main(['capture', '--yes', ...flags], world);
