import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './project.js';

/**
 * Gives a scratch app some of our own packages, and of their programs as `.bin/NAME`.
 * @param {string} folder
 * @param {readonly string[]} names
 */
export function linkPackages(folder, names) {
  for (const name of names) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), link);
  }
}
