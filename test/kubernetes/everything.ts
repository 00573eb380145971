import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { QUICK_SYNTHESIS } from '../../scripts/aws-bed.js';
import { ROOT } from '../../scripts/project.js';
import { KUBERNETES_PROVIDER, offlineTofu } from '../../scripts/tofu-bed.js';
import type { Bed } from '../aws/bed.ts';
import { startCpln } from '../cpln/project.ts';
import { GIT_ENV } from '../git/remote.ts';
import { startGitHub } from '../github/project.ts';
import type { Json } from '../github/stand-in/description.ts';
import { ClusterProject } from './cluster.ts';
import { relayFor } from './relay.ts';

export type Everything = Awaited<ReturnType<typeof everything>>;

/** A copy of `examples/everything`, with a place of its own on each platform. */
export async function everything(bed: Bed) {
  const project = new ClusterProject();
  cpSync(join(ROOT, 'examples/everything'), project.folder, { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), project.path('node_modules'));
  project.edit('trueup.yaml', 'namespace: shop', `namespace: ${project.namespace}`);
  const [{ cpln, env: forCpln }, { github, env: forGitHub }] = [await startCpln(), await startGitHub()];
  const relay = await relayFor(project);
  Object.assign(
    project.env,
    GIT_ENV,
    QUICK_SYNTHESIS,
    bed.env,
    forCpln,
    forGitHub,
    offlineTofu(project.home, KUBERNETES_PROVIDER),
    {
      KUBE_CONFIG_PATH: project.env.KUBECONFIG,
    },
  );

  /** What each platform has, asked without trueup. */
  async function live() {
    const { items } = JSON.parse(await project.kubectl('get', 'configmaps,cronjobs,serviceaccounts', '--output=json'));
    const own = items.filter(({ metadata }: Json) => !['default', 'kube-root-ca.crt'].includes(metadata.name));
    const all = (kind: string) => own.filter((item: Json) => item.kind === kind);
    return {
      // moto names a queue after the address that it is asked at.
      queues: ((await bed.aws.sqs('ListQueues')).QueueUrls ?? []).map((url) =>
        url.replace(bed.moto.url, bed.proxy.url),
      ),
      settings: all('ConfigMap').map(({ data }: Json) => data),
      schedules: all('CronJob').map(({ spec }: Json) => spec.schedule),
      accounts: all('ServiceAccount').map(({ metadata }: Json): string => metadata.name),
      file: project.has('live') ? project.read('live/worker.conf') : undefined,
      cpln: cpln.store.names.filter((name) => /^(?:gvc|workload) /.test(name)),
      workloadEnv: cpln.store.get('workload shop/api')?.spec.containers[0].env,
      variables: Array.from(github.org.variables, ([name, { value }]) => [name, value]),
    };
  }
  return { project, cpln, github, relay, live };
}

export const NOTHING = { queues: [], settings: [], schedules: [], accounts: [], cpln: [], variables: [] };

/** All that the example makes, given the two names that the platforms make up. */
export const builtWith = (queue: unknown, account: unknown) => ({
  queues: [queue],
  settings: [{ QUEUE_URL: queue, LOG_LEVEL: 'info' }],
  schedules: ['0 3 * * *'],
  accounts: [account],
  file: `queue = ${queue as string}\nworkers = 4\n`,
  cpln: ['gvc shop', 'workload shop/api'],
  workloadEnv: [{ name: 'QUEUE_URL', value: queue }],
  variables: [['DEPLOY_ACCOUNT', account]],
});
