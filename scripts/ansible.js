/** Run by itself, it installs the Ansible that the inventory reader is compared with, and prints its path. */
import { join } from 'node:path';
import { condaPrefix, installFromConda } from './conda.js';
import { isMain } from './project.js';

const PACKAGES = ['ansible-core=2.20.3'];

export const ANSIBLE_INVENTORY = join(condaPrefix(PACKAGES), 'bin/ansible-inventory');

export function installAnsible() {
  return installFromConda(PACKAGES);
}

if (isMain(import.meta)) {
  if (installAnsible()) console.log(ANSIBLE_INVENTORY);
  else process.exitCode = 1;
}
