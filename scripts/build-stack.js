/** Builds `trueup/stack`. A stack runs with the copy inside the command, so the package's is mostly there for its types. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './project.js';

/** @param {string} dist A folder that holds the built command. */
export async function buildStack(dist) {
  const { transform } = await import('esbuild');
  const library = readFileSync(join(ROOT, 'src/formats/stack/typed/child/library.ts'), 'utf8');
  const ambient = execFileSync(process.execPath, [join(dist, 'trueup.js'), 'schema', '--ts'], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const folder = join(dist, 'stack');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'index.mjs'), (await transform(library, { loader: 'ts', target: 'node20.19' })).code);
  // The same declarations, as a module of their own.
  writeFileSync(join(folder, 'index.d.mts'), ambient.slice(ambient.indexOf('{\n') + 2, ambient.lastIndexOf('}')));
}
