/** Jobs on a `trueup.ts`. */
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, TRUEUP, temporaryFolder } from '../scripts/project.js';
import { folderWith } from './files.js';
import { execute, once, timed } from './measure.js';

const TSC = [join(ROOT, 'node_modules/.bin/tsc')];

/** One call for each file, written out in full. */
export function program(files) {
  const calls = files.map(
    ({ id, name, content }) =>
      `host.file('${id}', {\n  path: 'live/${name}',\n  mode: '0644',\n  content: \`${content}\`,\n});\n`,
  );
  return ['trueup.ts', `import { host, stack } from 'trueup/stack';\nstack({ name: 'bench' });\n${calls.join('')}`];
}

const smallStack = once(() => {
  const cwd = temporaryFolder('bench');
  execute([process.execPath, TRUEUP, 'init', '--ts'], { cwd });
  const text = readFileSync(join(ROOT, 'examples/typed-stack/trueup.ts'), 'utf8');
  // A check that saw no types would pass too.
  writeFileSync(join(cwd, 'trueup.ts'), text.replace('VisibilityTimeout', 'Visibility'));
  execute(TSC, { cwd, expectedStatus: 2 });
  writeFileSync(join(cwd, 'trueup.ts'), text);
  return cwd;
});

const emptyProject = once(() => {
  const cwd = folderWith('index.ts', 'export {};\n');
  copyFileSync(join(smallStack(), 'tsconfig.json'), join(cwd, 'tsconfig.json'));
  return cwd;
});

export const checkOfStack = () => timed(TSC, { cwd: smallStack() });
export const checkOfNothing = () => timed(TSC, { cwd: emptyProject() });
