/** The files that every tool is asked to keep. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../scripts/project.js';
import { check } from './measure.js';

const FILE_BYTES = 200;

export function configFiles(count) {
  return Array.from({ length: count }, (_, index) => {
    const id = `service-${String(index).padStart(5, '0')}`;
    const settings = `name = ${id}\nport = ${10_000 + index}\nworkers = 4\nlog_level = info\n# `;
    return { id, name: `${id}.conf`, content: `${settings.padEnd(FILE_BYTES - 1, 'padding')}\n` };
  });
}

/** A hotfix of one line, which keeps the file's size. */
export function edited(file) {
  return { ...file, content: file.content.replace('workers = 4', 'workers = 8') };
}

/** A new scratch folder that holds one source file. */
export function folderWith(name, text) {
  const folder = temporaryFolder('bench');
  writeFileSync(join(folder, name), text);
  return folder;
}

export function writeLive(folder, files) {
  for (const { name, content } of files) writeFileSync(join(folder, 'live', name), content);
}

export function checkLive(folder, files) {
  for (const { name, content } of files) {
    check(readFileSync(join(folder, 'live', name), 'utf8') === content, `${name} does not have its declared content`);
  }
}
