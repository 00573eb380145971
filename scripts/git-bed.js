/** The real programs that the tests hold trueup's encrypted files and pull requests against. */
import { join } from 'node:path';
import { condaPrefix, installFromConda } from './conda.js';

const ENCRYPTION = ['go-sops=3.13.1', 'age=1.3.1'];
const FORGE = ['gitea=1.25.5'];

export const SOPS = join(condaPrefix(ENCRYPTION), 'bin/sops');
export const AGE = join(condaPrefix(ENCRYPTION), 'bin/age');
export const GITEA = join(condaPrefix(FORGE), 'bin/gitea');

export function installGitBed() {
  for (const packages of [ENCRYPTION, FORGE]) installFromConda(packages);
}
