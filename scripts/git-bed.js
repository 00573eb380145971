/** What the tests hold trueup's encrypted files, pull requests and CI recipe against. */
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { condaPrefix, installFromConda } from './conda.js';
import { CACHE, run, temporaryFolder } from './project.js';

const ENCRYPTION = ['go-sops=3.13.1', 'age=1.3.1'];
const FORGE = ['gitea=1.25.5'];
const WORKFLOWS = ['actionlint=1.7.12'];
const OPENAPI = '24.0.0';

export const SOPS = join(condaPrefix(ENCRYPTION), 'bin/sops');
export const AGE = join(condaPrefix(ENCRYPTION), 'bin/age');
export const GITEA = join(condaPrefix(FORGE), 'bin/gitea');
export const ACTIONLINT = join(condaPrefix(WORKFLOWS), 'bin/actionlint');

/** GitHub's own description of its API. Its package is too large to be a dependency. */
export const GITHUB_API = join(CACHE, `github-openapi-${OPENAPI}/api.github.com.json`);

export function installGitBed() {
  for (const packages of [ENCRYPTION, FORGE, WORKFLOWS]) installFromConda(packages);
  installGitHubDescription();
}

export function installGitHubDescription() {
  if (existsSync(GITHUB_API)) return true;
  const [cwd, folder] = [temporaryFolder('openapi'), dirname(GITHUB_API)];
  const member = 'package/generated/api.github.com.json';
  mkdirSync(folder, { recursive: true });
  const isFetched = run('npm', ['pack', '--silent', `@octokit/openapi@${OPENAPI}`], { cwd }) === 0;
  if (isFetched && run('tar', ['-xzf', `octokit-openapi-${OPENAPI}.tgz`, '-C', folder, member], { cwd }) === 0)
    renameSync(join(folder, member), GITHUB_API);
  return existsSync(GITHUB_API);
}
