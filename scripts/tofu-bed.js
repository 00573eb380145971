/** OpenTofu and some providers, with a configuration under which it asks no server for anything. */
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { condaPrefix, installFromConda } from './conda.js';

const PACKAGES = [
  'opentofu=1.11.5',
  'terraform-provider-local=2.9.0',
  'terraform-provider-null=3.3.0',
  'terraform-provider-random=3.9.0',
];
const PREFIX = condaPrefix(PACKAGES);

/** The one provider here whose objects can be edited live. */
const FOR_CLUSTERS = ['terraform-provider-kubernetes=3.1.0'];

export const KUBERNETES_PROVIDER = condaPrefix(FOR_CLUSTERS);
export const TOFU = join(PREFIX, 'bin/tofu');

export function installTofu() {
  return installFromConda(PACKAGES);
}

export function installTofuBed() {
  return installTofu() && installFromConda(FOR_CLUSTERS);
}

/** The variables for it, whose files go into `folder`. `prefixes` hold more providers. */
export function offlineTofu(folder, ...prefixes) {
  const mirrors = [PREFIX, ...prefixes].map((prefix, index) => {
    // The packages have them under Terraform's host alone.
    const [host] = readdirSync(join(prefix, 'plugins'));
    const mirror = join(folder, `mirror-${index}`);
    // OpenTofu follows a link only where it stands for a provider's own folder.
    for (const path of readdirSync(join(prefix, 'plugins', host), { recursive: true, encoding: 'utf8' })) {
      if (path.split('/').length !== 4) continue;
      const link = join(mirror, host.replace(/terraform\.\w+$/, 'opentofu.org'), path);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(join(prefix, 'plugins', host, path), link);
    }
    return `  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n`;
  });
  const TF_CLI_CONFIG_FILE = join(folder, 'offline.tfrc');
  writeFileSync(TF_CLI_CONFIG_FILE, `provider_installation {\n${mirrors.join('')}}\n`);
  const PATH = `${join(PREFIX, 'bin')}:${process.env.PATH}`;
  return {
    PATH,
    TF_CLI_CONFIG_FILE,
    XDG_CACHE_HOME: join(folder, 'cache'),
    CHECKPOINT_DISABLE: '1',
    TF_IN_AUTOMATION: '1',
    TF_INPUT: '0',
    // Each start of a provider would make keys for TLS on a local socket.
    TF_DISABLE_PLUGIN_TLS: '1',
  };
}
