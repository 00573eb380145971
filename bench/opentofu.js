/** Jobs that keep the same files with OpenTofu's `local_file`. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { condaPrefix, installFromConda } from '../scripts/conda.js';
import { checkLive, configFiles, folderWith } from './files.js';
import { check, execute, once, timed } from './measure.js';

const PACKAGES = ['opentofu=1.11.5', 'terraform-provider-local=2.9.0'];
const PREFIX = condaPrefix(PACKAGES);
const PLUGINS = join(PREFIX, 'plugins');
const TOFU = join(PREFIX, 'bin/tofu');

const APPLY = [TOFU, 'apply', '-auto-approve', '-no-color'];
const PLAN = [TOFU, 'plan', '-detailed-exitcode', '-no-color'];

export const OPENTOFU = {
  name: 'OpenTofu, which micromamba installs',
  install: () => installFromConda(PACKAGES),
};

/** Takes the provider from the installed package, and asks no server for anything. */
const offline = once(() => {
  const settings = `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(PLUGINS)}\n  }\n}\n`;
  const TF_CLI_CONFIG_FILE = join(folderWith('offline.tfrc', settings), 'offline.tfrc');
  return { ...process.env, TF_CLI_CONFIG_FILE, CHECKPOINT_DISABLE: '1', TF_IN_AUTOMATION: '1', TF_INPUT: '0' };
});

function initialisedModule(files) {
  const [providerHost] = readdirSync(PLUGINS);
  const resources = files.map(({ id, name, content }) => [
    id,
    { filename: `live/${name}`, file_permission: '0644', content },
  ]);
  const module = {
    terraform: { required_providers: { local: { source: `${providerHost}/hashicorp/local` } } },
    resource: { local_file: Object.fromEntries(resources) },
  };
  const options = { cwd: folderWith('main.tf.json', JSON.stringify(module, null, 2)), env: offline() };
  execute([TOFU, 'init'], options);
  return options;
}

export function firstApply(count) {
  return () => {
    const files = configFiles(count);
    const module = initialisedModule(files);
    const sample = timed(APPLY, module);
    checkLive(module.cwd, files);
    return sample;
  };
}

export function emptyPlan(count) {
  const appliedModule = once(() => {
    const module = initialisedModule(configFiles(count));
    execute(APPLY, module);
    return module;
  });
  return () => {
    const sample = timed(PLAN, appliedModule());
    check(sample.output.match(/Refreshing state/g)?.length === count, 'OpenTofu did not read every file');
    return sample;
  };
}
