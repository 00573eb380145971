/** Jobs that keep files with OpenTofu's `local_file`. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../scripts/project.js';
import { installTofu, offlineTofu, TOFU } from '../scripts/tofu-bed.js';
import { checkLive, configFiles, folderWith } from './files.js';
import { check, execute, once, timed } from './measure.js';
import * as trueup from './trueup.js';

const APPLY = [TOFU, 'apply', '-auto-approve', '-no-color'];
const PLAN = [TOFU, 'plan', '-detailed-exitcode', '-no-color'];

export const OPENTOFU = {
  name: 'OpenTofu, which micromamba installs',
  install: installTofu,
};

/** With its TLS to providers, as users run it. */
const offline = once(() => ({ ...process.env, ...offlineTofu(temporaryFolder('tofu')), TF_DISABLE_PLUGIN_TLS: '' }));

function initialisedModule(files) {
  const resources = files.map(({ id, name, content }) => [
    id,
    { filename: `live/${name}`, file_permission: '0644', content },
  ]);
  const module = {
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

/** Each has a module of its own, which writes one file. */
function workspaces(count) {
  const folder = temporaryFolder('bench');
  const modules = Array.from({ length: count }, (_, index) => {
    const file = join(folder, `${index}.txt`);
    return {
      id: `w${index}`,
      file,
      text: `resource "local_file" "w${index}" {\n  filename = ${JSON.stringify(file)}\n  content  = "text"\n}\n`,
    };
  });
  return { modules, options: { cwd: folder, env: offline() } };
}

export function workspacesPlan(count) {
  const applied = once(() => {
    const { modules, options } = workspaces(count);
    const resources = modules.map(({ id, text }) => [id, { type: 'terraform.workspace', spec: { inline: text } }]);
    writeFileSync(
      join(options.cwd, 'trueup.yaml'),
      JSON.stringify({ version: 1, resources: Object.fromEntries(resources) }),
    );
    execute(trueup.APPLY, options);
    writeFileSync(modules.at(-1).file, 'edit');
    execute(trueup.PLAN, { ...options, expectedStatus: 2 });
    execute(trueup.APPLY, options);
    return options;
  });
  return () => timed(trueup.PLAN, applied());
}

export function loopOfPlans(count) {
  const applied = once(() => {
    const { modules, options } = workspaces(count);
    for (const { id, text } of modules) {
      const cwd = join(options.cwd, id);
      mkdirSync(cwd);
      writeFileSync(join(cwd, 'main.tf'), text);
      for (const command of [[TOFU, 'init'], APPLY]) execute(command, { ...options, cwd });
    }
    return options;
  });
  return () => {
    const sample = timed(
      ['sh', '-ec', 'for folder in w*; do (cd "$folder" && "$@"); done', 'loop', ...PLAN],
      applied(),
    );
    check(sample.output.match(/Refreshing state/g)?.length === count, 'OpenTofu did not read every file');
    return sample;
  };
}
