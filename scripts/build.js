import { hash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { distilAwsSchemas } from './aws-schemas.js';
import { usedAwsOperations } from './aws-operations.js';
import { browserBundlesForEsbuild } from './browser-bundle.js';
import { buildStack } from './build-stack.js';
import { launchableChunks } from './chunks.js';
import { LIBRARY_ENTRIES, libraryFiles } from './library.js';
import { licenceNotices } from './licence-notices.js';
import { installDependencies, isMain, ROOT, readManifest } from './project.js';

const MAIN = 'main.js';
const ENTRIES = { main: join(ROOT, 'src/cli/trueup.ts'), ...LIBRARY_ENTRIES };
const SHEBANG = '#!/usr/bin/env node\n';

/** CommonJS libraries call `require` for Node's own modules, and an ES module has none. */
const REQUIRE = `const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);`;

/** `import text from './file?raw'`, as vitest reads it. */
const rawText = {
  name: 'raw-text',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice(0, -'?raw'.length)),
      suffix: '?raw',
      pluginData: 'raw',
    }));
    onLoad({ filter: /./ }, ({ path, pluginData }) =>
      pluginData === 'raw' ? { contents: readFileSync(path), loader: 'text' } : undefined,
    );
  },
};

/** On Node 20 each literal that starts with a spread and goes on has a shape of its own, as js-yaml's state would. */
const steadyShapes = {
  name: 'steady-shapes',
  setup({ onLoad }) {
    onLoad({ filter: /node_modules.js-yaml.*\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        /const state = \{(?=\s*\.\.\.DEFAULT_PARSER_OPTIONS)/,
        '$& maxDepth: 0,',
      ),
    }));
  },
};

/** Builds `dist/`, the whole of the published package. */
export async function build() {
  installDependencies();
  const folder = join(ROOT, 'dist');
  const { modules, inputs, exported } = await compile(ENTRIES, folder);
  const files = new Map([...(await launchableChunks(modules)), ...libraryFiles(exported)]);
  files.set('package.json', JSON.stringify({ type: 'commonjs', version: readManifest(ROOT).version }));
  files.set('loader.js', readFileSync(join(ROOT, 'scripts/loader.cjs'), 'utf8'));
  files.set('tuning.js', readFileSync(join(ROOT, 'scripts/tuning.cjs'), 'utf8'));
  files.set('THIRD-PARTY-NOTICES.txt', licenceNotices(inputs));
  files.set('trueup.js', readFileSync(join(ROOT, 'scripts/launcher.cjs'), 'utf8'));
  writeFiles(folder, files);
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    const isKept = files.has(name) || [...files.keys()].some((file) => file.startsWith(`${name}/`));
    if (!isKept) rmSync(join(folder, name), { recursive: true, force: true });
  }
  await buildStack(folder);
}

/** @returns {Promise<Map<string, string[]>>} The source files of each chunk that `build` makes, by the chunk's name. */
export async function sourcesOfChunks() {
  return (await compile(ENTRIES, join(ROOT, 'dist'))).sources;
}

/**
 * Bundles a program of a test's own, so that it runs from a scratch folder.
 * @param {string} entry A TypeScript file: absolute, or relative to the checkout.
 * @param {string} folder An empty or missing folder.
 * @returns {Promise<string>} The file to run.
 */
export async function bundle(entry, folder) {
  const modules = await modulesOf(resolve(ROOT, entry), folder);
  modules.set(MAIN, SHEBANG + modules.get(MAIN)).set('package.json', '{ "type": "module" }\n');
  writeFiles(folder, modules);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  return join(folder, MAIN);
}

/** `npm test` names a folder in which its suites share what they have compiled. */
async function modulesOf(main, folder) {
  const shared = process.env.TRUEUP_TEST_BUNDLES;
  const name = `${hash('sha256', main)}.json`;
  if (shared && existsSync(join(shared, name))) return new Map(JSON.parse(readFileSync(join(shared, name), 'utf8')));
  const { modules } = await compile({ main }, folder, REQUIRE);
  if (shared) writeFiles(shared, [[name, JSON.stringify([...modules])]]);
  return modules;
}

async function compile(entryPoints, folder, banner = '') {
  const esbuild = await import('esbuild');
  distilAwsSchemas();
  const browserInputs = [];
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir: folder,
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    bundle: true,
    // Start-up time is mostly parsing: load each part only when it is imported, and keep it short.
    splitting: true,
    minify: true,
    mainFields: ['module', 'main'],
    external: Object.keys(readManifest(ROOT).dependencies),
    banner: { js: banner },
    plugins: [rawText, browserBundlesForEsbuild(browserInputs), steadyShapes, usedAwsOperations],
    legalComments: 'none',
    metafile: true,
    write: false,
  });

  const modules = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  const main = modules.get(MAIN);
  // It is written last, once every chunk that it names is there.
  modules.delete(MAIN);
  modules.set(MAIN, main);
  const outputs = Object.entries(metafile.outputs);
  return {
    modules,
    inputs: [...outputs.flatMap(([, { inputs }]) => Object.keys(inputs)), ...browserInputs],
    sources: new Map(outputs.map(([path, { inputs }]) => [basename(path), Object.keys(inputs)])),
    exported: new Map(outputs.map(([path, { exports }]) => [basename(path), exports])),
  };
}

/** Swaps each file in whole, as the last build may be running. */
function writeFiles(folder, files) {
  for (const [name, text] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const draft = join(folder, `.${basename(name)}.${process.pid}`);
    writeFileSync(draft, text, { mode: text.slice(0, 2) === '#!' ? 0o755 : 0o644 });
    renameSync(draft, join(folder, name));
  }
}

if (isMain(import.meta)) await build();
