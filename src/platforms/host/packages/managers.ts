import { Unreachable } from '../../../model/platform.ts';
import type { Host } from '../host.ts';
import { apk } from './apk.ts';
import { apt } from './apt.ts';
import { brew } from './brew.ts';
import { cargo } from './cargo.ts';
import { dnf } from './dnf.ts';
import type { Manager, ManagerName } from './manager.ts';
import { uv } from './uv.ts';

export const MANAGERS: Readonly<Record<ManagerName, Manager>> = { apt, dnf, apk, cargo, uv, brew };

const BY_OS_FAMILY: Readonly<Record<string, ManagerName>> = { debian: 'apt', rhel: 'dnf', alpine: 'apk' };

/** With no name, the host's own. */
export function managerOn({ facts }: Host, named: ManagerName | undefined): Manager {
  const name = named ?? BY_OS_FAMILY[facts.osFamily];
  if (name !== undefined) return MANAGERS[name];
  throw new Unreachable('read-failed', `trueup knows no package manager for "${facts.os}": name one in "manager"`);
}

/** A host has one set of system packages, whether or not a declaration names its manager. */
export function identityOf(name: string, manager: ManagerName | undefined): string {
  return manager === undefined || MANAGERS[manager].isSystem ? `package ${name}` : `${manager} package ${name}`;
}

export function nameIn(identity: string): string {
  return identity.slice(identity.lastIndexOf(' ') + 1);
}
