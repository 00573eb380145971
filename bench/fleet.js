/** Jobs on a large fleet, reached through `stand-in-ssh`. */
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { temporaryFolder } from '../scripts/project.js';
import { configFiles, edited, folderWith } from './files.js';
import { check, execute, once, timed } from './measure.js';
import { APPLY, PLAN } from './trueup.js';

const FILES = configFiles(100);

function newFleet(count) {
  const hosts = Array.from({ length: count }, (_, index) => `web${index + 1}`);
  const resources = FILES.map(({ id, name, content }) => {
    const spec = JSON.stringify({ path: `/srv/app/${name}`, mode: '0644', content });
    return `  ${id}:\n    type: host.file\n    target: { labels: { group: web } }\n    spec: ${spec}\n`;
  });
  const cwd = folderWith('trueup.yaml', `version: 1\ninventory: hosts.ini\nresources:\n${resources.join('')}`);
  writeFileSync(join(cwd, 'hosts.ini'), `[web]\nweb[1:${count}]\n`);

  const root = temporaryFolder('fleet');
  for (const host of hosts) mkdirSync(join(root, host));
  copyFileSync(join(import.meta.dirname, 'stand-in-ssh'), join(root, 'ssh'));
  const options = { cwd, env: { ...process.env, FLEET_ROOT: root, PATH: root + delimiter + process.env.PATH } };
  return { hosts, options, pathOf: (host, { name }) => join(root, host, 'app', name) };
}

export function fleetOf(count) {
  const applied = once(() => {
    const fleet = newFleet(count);
    const sample = timed(APPLY, fleet.options);
    const isWhole = (host) => FILES.every((file) => readFileSync(fleet.pathOf(host, file), 'utf8') === file.content);
    check(fleet.hosts.every(isWhole), 'a file does not have its declared content');
    return { ...fleet, sample };
  });

  const proven = once(() => {
    const { hosts, options, pathOf } = applied();
    const last = FILES.at(-1);
    // A plan that did not read the hosts would be empty too.
    writeFileSync(pathOf(hosts.at(-1), last), edited(last).content);
    execute(PLAN, { ...options, expectedStatus: 2 });
    writeFileSync(pathOf(hosts.at(-1), last), last.content);
    return options;
  });

  return { firstApply: () => applied().sample, emptyPlan: () => timed(PLAN, proven()) };
}
