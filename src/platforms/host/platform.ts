import { LOCAL_TARGET } from '../../model/address.ts';
import type { Platform } from '../../model/platform.ts';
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

export const hostPlatform: Platform<Host> = {
  name: 'host',
  targetSchema: sshSettingsSchema,
  types: FAMILIES.flatMap(({ types }) => types).map(withSudo),
  facts: HOST_FACTS,
  async connect(target, context) {
    const { connection, sudo } = target.settings as SshSettings;
    if (target.name !== LOCAL_TARGET && connection !== 'local') {
      const { connectOverSsh } = await import('./ssh/connect.ts');
      return connectOverSsh(target, context);
    }
    const host = connectLocally(target.root, context);
    return sudo ? host.asRoot() : host;
  },
  rules: async () => (await import('./rules.ts')).RULES,
  discover: async (...args) => (await import('./discover.ts')).discoverOnHost(FAMILIES, ...args),
  edges: hostEdges,
};
