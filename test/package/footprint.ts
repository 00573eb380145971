import { lstatSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readManifest } from '../../scripts/project.js';

const RUN_ON_INSTALL = ['preinstall', 'install', 'postinstall'];

/** What the packages in a `node_modules` weigh, and the files that make npm run something as it installs them. */
export function footprintOf(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  const hasScript = (path: string) => RUN_ON_INSTALL.some((name) => readManifest(dirname(path)).scripts?.[name]);
  return {
    megabytes: paths.reduce((bytes, path) => bytes + lstatSync(path).size, 0) / 1e6,
    installScripts: paths.filter(
      (path) => path.endsWith('/binding.gyp') || (path.endsWith('/package.json') && hasScript(path)),
    ),
  };
}
