import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, ROOT, readManifest, run, temporaryFolder } from './project.js';

const lockDigest = createHash('sha256')
  .update(readFileSync(join(ROOT, 'package-lock.json')))
  .digest('hex');

/** An npm cache with all that building and installing trueup takes, so that the tests of both need no registry. */
export const PACKAGE_CACHE = join(CACHE, `npm-${lockDigest.slice(0, 12)}`);

export function fillPackageCache() {
  if (existsSync(PACKAGE_CACHE)) return;
  console.error(`Fetching what the install tests need into ${PACKAGE_CACHE}`);
  const [contributor, user] = [temporaryFolder('contributor'), temporaryFolder('user')];
  for (const file of ['package.json', 'package-lock.json']) cpSync(join(ROOT, file), join(contributor, file));
  // A user's install has no lock file, so it may choose later versions.
  writeFileSync(join(user, 'package.json'), JSON.stringify({ dependencies: readManifest(ROOT).dependencies }));

  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${PACKAGE_CACHE}.`);
  const flags = [`--cache=${draft}`, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  const isFull = [contributor, user].every((cwd) => run('npm', ['install', ...flags], { cwd }) === 0);
  if (isFull && !existsSync(PACKAGE_CACHE)) renameSync(draft, PACKAGE_CACHE);
  else rmSync(draft, { recursive: true, force: true });
}
