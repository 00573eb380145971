import type { Family } from '../family.ts';
import { findRules } from './firewall/find.ts';
import { firewallType } from './firewall/type.ts';
import { findMounts } from './mount/find.ts';
import { mountType } from './mount/type.ts';
import { findServices, serviceType } from './service/type.ts';
import { findParameters } from './sysctl/find.ts';
import { sysctlType } from './sysctl/type.ts';

export const systemFamily: Family = {
  types: [serviceType, mountType, firewallType, sysctlType],
  finders: { service: findServices, mount: findMounts, firewall: findRules, sysctl: findParameters },
  tools: {
    [serviceType.name]: () => ({ programs: ['systemctl'], packages: ['systemd'] }),
    [firewallType.name]: () => ({ programs: ['ufw'], packages: ['ufw'] }),
  },
};
