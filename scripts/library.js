/** Makes `dist/library`: what can be imported from the package, and its types. The code is the command's own chunks. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { ROOT } from './project.js';

const CODE = { api: 'api/index.ts', conformance: 'conformance/index.ts' };
const TYPES = [...Object.values(CODE), 'api/plugin.ts'];

/** The public types may rest on these folders of `src/` alone, so that nothing of the engine is promised by accident. */
const PUBLIC_FOLDERS = ['model', 'api', 'conformance'];
const IMPORT = /\b(?:from |import\()['"](\.[^'"]+)['"]/g;

export const LIBRARY_ENTRIES = Object.fromEntries(
  Object.entries(CODE).map(([name, source]) => [name, join(ROOT, 'src', source)]),
);

/**
 * @param {Map<string, string[]>} exported What each chunk exports, by its file name.
 * @returns {[string, string][]} Each file's path in `dist/`, and its text.
 */
export function libraryFiles(exported) {
  const facadeOf = (chunk) => `import loader from '../loader.js';

export const { ${exported.get(chunk).join(', ')} } = loader.load('./${chunk}');
`;
  return [
    ['package.json', '{ "type": "module" }\n'],
    ['plugin.js', 'export {};\n'],
    ...Object.keys(CODE).map((name) => [`${name}.js`, facadeOf(`${name}.js`)]),
    ...declarations(),
  ].map(([name, text]) => [`library/${name}`, text]);
}

/** Only those that the entries lead to. */
function declarations() {
  const folder = mkdtempSync(join(tmpdir(), 'trueup-types-'));
  try {
    emitDeclarations(folder);
    const sources = new Set(TYPES);
    const files = new Map();
    for (const source of sources) {
      const name = source.replace(/\.ts$/, '.d.ts');
      if (!existsSync(join(folder, name))) throw new Error(`a public type rests on src/${source}, which is not public`);
      files.set(name, readFileSync(join(folder, name), 'utf8'));
      for (const [, path] of files.get(name).matchAll(IMPORT)) sources.add(posix.join(source, '..', path));
    }
    return files;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function emitDeclarations(folder) {
  const sources = PUBLIC_FOLDERS.flatMap((each) =>
    readdirSync(join(ROOT, 'src', each)).map((name) => join('src', each, name)),
  ).filter((file) => !file.endsWith('.test.ts'));
  const flags =
    '--ignoreConfig --noCheck --noResolve --declaration --emitDeclarationOnly --module nodenext --rootDir src';
  const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [compiler, ...flags.split(' '), '--outDir', folder, ...sources], {
    cwd: ROOT,
    stdio: ['ignore', 2, 2],
  });
}
