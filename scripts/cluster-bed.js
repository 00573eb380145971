/** Run by itself, it installs the programs of `test/beds/with-cluster` and prints their folder. */
import { join } from 'node:path';
import { condaPrefix, installFromConda } from './conda.js';
import { isMain } from './project.js';

const PACKAGES = ['kubernetes-server=1.34.3', 'kubernetes-client=1.34.3', 'etcd=3.4.16', 'kustomize=5.8.1'];

export function installClusterBed() {
  return installFromConda(PACKAGES);
}

if (isMain(import.meta)) {
  if (installClusterBed()) console.log(join(condaPrefix(PACKAGES), 'bin'));
  else process.exitCode = 1;
}
