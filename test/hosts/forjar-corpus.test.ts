import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { dump, load } from 'js-yaml';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { quote } from '../../src/platforms/host/command.ts';
import { skipFor } from '../needs.ts';
import { Project } from '../project.ts';
import { AptRepository } from './apt-repository.ts';
import { onHost } from './bed.ts';
import { startOwnHosts } from './forjar-bed.ts';
import { INSTALL, SLEEPER } from './service-units.ts';

const examples = join(process.env.TRUEUP_CORPUS ?? '', 'forjar/examples');
const hasNoCorpus = !process.env.TRUEUP_CORPUS && skipFor('a corpus in TRUEUP_CORPUS', { mayLackInCi: true });
const configs = hasNoCorpus ? [] : globSync('**/*.yaml', { cwd: examples, ignore: 'recipes/**' }).sort();

/** Empty packages stand in for those that the configs install. */
const TOOLS = 'build-essential git htop jq ltrace nvidia-driver-535 strace tmux tree unattended-upgrades'.split(' ');
const DAEMONS = ['fail2ban', 'nginx', 'postgresql'];
const PACKAGES = [...TOOLS.map((name) => ({ name })), ...DAEMONS.map((name) => ({ name, service: true }))];

/** What a config takes for granted on its machine. */
const ASSUMED: Record<string, string> = {
  'dogfood-iteration.yaml': 'for name in alice bob charlie; do useradd $name; done',
  'dogfood-mount.yaml': 'mkdir -p /data/logs/myapp',
  'dogfood-policies.yaml': 'useradd app',
  'dogfood-triggers.yaml': `printf %s ${quote(SLEEPER + INSTALL)} >/etc/systemd/system/app.service`,
};

/** The configs that cannot settle on a bed host, with what the apply says of why. */
const UNSETTLED: Record<string, string> = {
  'cookbook/02-web-server.yaml': 'cannot read /etc/nginx/sites-available/example.com',
  'cookbook/09-secure-baseline.yaml': '"port" must be from 1 to 65535',
  'dogfood-mount.yaml': 'failed    nfs-data@localhost',
  'task-pipeline.yaml': 'does not run a task with "task_mode: service"',
};

interface Config {
  machines?: Record<string, object>;
}

/** A copy of the corpus in which each config's machines are host1, host2 and so on. */
function copyForBed() {
  const project = new Project();
  cpSync(examples, project.path('examples'), { recursive: true });
  for (const name of configs) {
    const config = load(project.read(`examples/${name}`)) as Config;
    const machines = Object.entries(config.machines ?? {}).map(([id, machine], index) => [
      id,
      { ...machine, addr: `host${index + 1}`, transport: null, container: null, ssh_key: null },
    ]);
    project.write(`examples/${name}`, dump({ ...config, machines: Object.fromEntries(machines) }));
  }
  return project;
}

async function applyOnOwnHosts(name: string) {
  const project = copyForBed();
  const file = ['-f', `examples/${name}`];
  Object.assign(project.env, {
    PATH: '',
    FORJAR_SECRET_API_KEY: 'an api key',
    FORJAR_SECRET_DB_PASSWORD: 'a password',
  });
  const { resources } = await project.json<{ resources: { address: string }[] }>('render', ...file);
  const used = new Set(resources.map(({ address }) => address.split('@')[1]));
  const { machines = {} } = load(project.read(`examples/${name}`)) as Config;
  if (used.has('local') || (used.has('localhost') && !('localhost' in machines))) {
    throw new Error(`${name} has a resource with no machine, which would run here`);
  }

  project.env.PATH = await startOwnHosts(used.size > 1 ? 2 : 1);
  for (const [index] of [...used].entries()) await new AptRepository(`host${index + 1}`).add(PACKAGES);
  await onHost(ASSUMED[name] ?? ':');
  return { ...(await project.run('apply', '--yes', ...file)), plan: () => project.plan(...file) };
}

describe.skipIf(hasNoCorpus)('a public config', () => {
  it.each(configs.filter((name) => !(name in UNSETTLED)))('%s applies, and then plans empty', async (name) => {
    const { status, output, plan } = await applyOnOwnHosts(name);
    expect(status, output).toBe(0);
    expect(await plan()).toEqual([]);
  });

  it.each(Object.entries(UNSETTLED))('%s says why it cannot', async (name, reason) => {
    const { status, output } = await applyOnOwnHosts(name);
    expect([status, output]).toEqual([1, expect.stringContaining(reason)]);
  });
});
