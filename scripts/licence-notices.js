import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT, readManifest } from './project.js';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** The licence of every library that one of the bundled files belongs to. */
export function licenceNotices(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = [...folders].map((folder) => noticeOf(resolve(ROOT, folder))).sort();
  return `${['trueup includes the libraries below.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

function noticeOf(folder) {
  const { name, version, license } = readManifest(folder);
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  // A few parts of the AWS SDK ship without the file that all the others have.
  if (files.length === 0 && name.startsWith('@aws-sdk/') && license === 'Apache-2.0') files.push('../core/LICENSE');
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to ship with it`);
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
