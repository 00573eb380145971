/** `npm start`: trueup's main job, on a scratch copy of the first example. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { styleText } from 'node:util';
import { build } from './build.js';
import { isolateEnvironment, ROOT, run, TRUEUP, temporaryFolder } from './project.js';

await build();
// The build has installed it by now.
const { createPatch, FILE_HEADERS_ONLY } = await import('diff');

const stack = temporaryFolder('first-stack');
const stackFile = join(stack, 'trueup.yaml');
cpSync(join(ROOT, 'examples/first-stack/trueup.yaml'), stackFile);
isolateEnvironment(temporaryFolder('keys'));
const declared = readFileSync(stackFile, 'utf8');

step('1. Make the world match examples/first-stack/trueup.yaml, in a scratch folder');
trueup(['apply', '--yes']);

step('2. Somebody edits a live file');
editLiveFile('live/app.conf', 'workers = 4', 'workers = 16');

step('3. See what drifted');
trueup(['drift'], { expectedStatus: 2 });

step('4. Write the live edit into the source');
trueup(['capture', '--yes']);

step('5. This is all that changed in trueup.yaml');
const captured = readFileSync(stackFile, 'utf8');
console.log(createPatch('trueup.yaml', declared, captured, '', '', { headerOptions: FILE_HEADERS_ONLY }).trimEnd());

step('6. The source and the world agree again');
trueup(['plan', '--detailed-exitcode']);

console.log('\nTo try it on files of your own, run "npm link", then "trueup init" in an empty folder.');

function step(title) {
  console.log(`\n${process.stdout.hasColors?.() ? styleText('bold', title) : title}\n`);
}

function trueup(args, { expectedStatus = 0 } = {}) {
  console.log(`$ trueup ${args.join(' ')}`);
  const status = run(process.execPath, [TRUEUP, ...args], { cwd: stack });
  if (status === expectedStatus) return;
  console.error(`trueup ${args[0]} exited with status ${status}, where ${expectedStatus} was expected.`);
  process.exit(1);
}

function editLiveFile(name, from, to) {
  const path = join(stack, name);
  writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));
  console.log(`${name}: "${from}" becomes "${to}"`);
}
