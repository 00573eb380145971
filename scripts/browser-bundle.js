/** `import { script, style } from './folder?browser'`: the folder's `main.tsx` and `main.css`, bundled for a browser. */
import { dirname, join, relative, resolve } from 'node:path';
import { ROOT } from './project.js';

const SUFFIX = '?browser';
const IMPORTED = /\?browser$/;

/** @param {string[]} inputs Gets the files that went in, for their licences. */
export function browserBundlesForEsbuild(inputs) {
  return {
    name: 'browser-bundles',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: IMPORTED }, ({ path, resolveDir }) => ({
        path: resolve(resolveDir, path),
        namespace: 'browser',
      }));
      onLoad({ filter: IMPORTED, namespace: 'browser' }, async ({ path }) => ({
        contents: await moduleOf(path, inputs),
      }));
    },
  };
}

export const browserBundlesForVitest = {
  name: 'browser-bundles',
  enforce: 'pre',
  resolveId: (path, importer) => (IMPORTED.test(path) ? `\0${resolve(dirname(importer), path)}` : undefined),
  load: (id) => (IMPORTED.test(id) ? moduleOf(id.slice(1), []) : undefined),
};

async function moduleOf(path, inputs) {
  const folder = path.slice(0, -SUFFIX.length);
  const { build } = await import('esbuild');
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: { script: join(folder, 'main.tsx'), style: join(folder, 'main.css') },
    outdir: folder,
    target: ['chrome123', 'firefox124', 'safari17.5'],
    bundle: true,
    minify: true,
    legalComments: 'none',
    metafile: true,
    write: false,
  });
  const used = Object.keys(metafile.inputs);
  const stray = used.find((file) => !file.includes('node_modules/') && !file.startsWith(`${relative(ROOT, folder)}/`));
  if (stray) throw new Error(`code for the browser may import only types from ${stray}`);
  inputs.push(...used);
  const textOf = (ending) => JSON.stringify(outputFiles.find((file) => file.path.endsWith(ending)).text);
  return `export const script = ${textOf('.js')};\nexport const style = ${textOf('.css')};\n`;
}
