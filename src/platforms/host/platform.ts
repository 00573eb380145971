import { LOCAL_TARGET } from '../../model/address.ts';
import type { Platform, Target } from '../../model/platform.ts';
import { accountFamily } from './accounts/family.ts';
import { hostEdges } from './edges.ts';
import { withSudo } from './elevation.ts';
import { HOST_FACTS } from './facts.ts';
import type { Host } from './host.ts';
import { connectLocally } from './local/connect.ts';
import { packageFamily } from './packages/family.ts';
import { softwareFamily } from './software/family.ts';
import { type SshSettings, sshSettingsSchema } from './ssh-settings.ts';
import { systemFamily } from './system/family.ts';
import { pathFamily } from './types/family.ts';

const FAMILIES = [pathFamily, packageFamily, accountFamily, systemFamily, softwareFamily];

/** The types that are a path, or a part of the file at one. */
const AT_A_PATH = new Set(['host.file', 'host.directory', 'host.symlink', 'host.line', 'host.download']);

function isThisMachine({ name, settings }: Target): boolean {
  return name === LOCAL_TARGET || (settings as SshSettings).connection === 'local';
}

export const hostPlatform: Platform<Host> = {
  name: 'host',
  targetSchema: sshSettingsSchema,
  types: FAMILIES.flatMap(({ types }) => types).map(withSudo),
  facts: HOST_FACTS,
  async connect(target, context) {
    if (!isThisMachine(target)) {
      const { connectOverSsh } = await import('./ssh/connect.ts');
      return connectOverSsh(target, context);
    }
    const host = connectLocally(target.root, context);
    return (target.settings as SshSettings).sudo ? host.asRoot() : host;
  },
  needs: async (inquiry) => (await import('./needs.ts')).hostNeeds(FAMILIES, inquiry),
  rules: async () => (await import('./rules.ts')).RULES,
  discover: async (...args) => (await import('./discover.ts')).discoverOnHost(FAMILIES, ...args),
  edges: hostEdges,
  watch: {
    subjectOf({ type, spec }, target) {
      const path = spec.absolutePath ?? spec.path;
      return AT_A_PATH.has(type) && isThisMachine(target) && typeof path === 'string' ? path : undefined;
    },
    open: async (host) => new (await import('./local/watch.ts')).PathWatch(host),
  },
};
