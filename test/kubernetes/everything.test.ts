import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { KUBERNETES_PROVIDER, TOFU } from '../../scripts/tofu-bed.js';
import { describeOnAws } from '../aws/bed.ts';
import { withBinary } from '../cli/binary.ts';
import { examined } from '../cli/needs.ts';
import { Answer } from '../cpln/stand-in/server.ts';
import { type Crash, runUntilCrash } from '../engine/crashing-store.ts';
import { lacksGitea, startGitea } from '../git/gitea.ts';
import { git } from '../git/remote.ts';
import { lacksDescription } from '../github/project.ts';
import { lacksFile } from '../needs.ts';
import { builtWith, type Everything, everything, NOTHING } from './everything.ts';

const lacksBeds = () =>
  lacksFile(TOFU, 'OpenTofu') ||
  lacksFile(KUBERNETES_PROVIDER, "OpenTofu's provider for Kubernetes") ||
  lacksDescription() ||
  lacksGitea();

const DESTROY = ['destroy', '--yes', '--allow-delete'];
const LONG = 3_600_000;
/** How many records of the journal come before a run's last. */
const RECORDS = { apply: 32, destroy: 22 };

/** Both ways to die at each record, in a seeded order. `FUZZ_RUNS=64` reaches them all. */
function shuffledCrashes(records: number): Crash[] {
  const all = Array.from({ length: records }, (_, index) =>
    (['at-once', 'before-the-next'] as const).map((when) => ({ after: index + 1, when })),
  ).flat();
  const seed = Number(process.env.FUZZ_SEED ?? 1);
  return fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed, numRuns: 1, unbiased: true })[0]!;
}

async function expectBuilt({ project, live }: Everything) {
  const { queue, account } = await project.json<Record<string, string>>('output');
  expect([queue, account]).toEqual([expect.stringContaining('Shop-Orders'), expect.stringMatching(/^deployer-/)]);
  expect(await live()).toEqual(builtWith(queue, account));
  return { queue, account };
}

async function expectGone({ project, live }: Everything) {
  expect(await live()).toEqual(NOTHING);
  expect(await project.json('state', 'list')).toMatchObject({ records: [] });
}

/** Runs the CDK app once, and has every later command take its assembly. */
async function synthesizeOnce({ project }: Everything) {
  await project.must('validate');
  renameSync(project.path('backend/cdk.out'), project.path('backend/assembly'));
  project.write('backend/cdk.json', '{ "app": "assembly" }');
}

describe.skipIf(lacksBeds())('examples/everything', { timeout: LONG }, () => {
  describeOnAws('on six platforms', (bed) => {
    it('is built by one apply, captured into one pull request, and destroyed', async () => {
      const stack = await everything(bed);
      const { project, cpln, github } = stack;
      const gitea = await startGitea();
      onTestFinished(() => gitea.stop());
      const repository = await gitea.newRepository();
      const inClone = (...args: string[]) => git(project.folder, ...args);
      inClone('init', '--quiet', '--initial-branch=main');
      inClone('config', 'user.name', 'User');
      inClone('config', 'user.email', 'user@example.com');
      inClone('remote', 'add', 'origin', repository.withToken);
      inClone('add', '--all');
      inClone('commit', '--quiet', '--message', 'Start');
      inClone('push', '--quiet', '--set-upstream', 'origin', 'main');
      project.env.GITEA_TOKEN = gitea.token;

      const questions: string[] = [];
      project.world = { ask: async (question) => (questions.push(question), 'y') };
      await project.must('apply');
      expect(questions).toHaveLength(1);
      const { queue, account = '' } = await expectBuilt(stack);

      await bed.aws.sqs('SetQueueAttributes', { QueueUrl: queue, Attributes: { VisibilityTimeout: '45' } });
      await project.kubectl('patch', 'configmap', 'settings', '--patch={"data":{"LOG_LEVEL":"debug"}}');
      await project.kubectl('patch', 'cronjob', 'report', '--patch={"spec":{"schedule":"30 4 * * *"}}');
      await project.kubectl('label', 'serviceaccount', account, 'owner=payments', '--overwrite');
      project.edit('live/worker.conf', 'workers = 4', 'workers = 8');
      cpln.store.edit('workload shop/api', ({ spec }) => (spec.containers[0].cpu = '250m'));
      cpln.store.edit('gvc shop', ({ spec }) => spec.staticPlacement.locationLinks.push('//location/aws-us-west-2'));
      github.org.variables.get('DEPLOY_ACCOUNT').visibility = 'all';
      await vi.waitUntil(async () => !(await gitea.api('GET', `/repos/${repository.path}`)).empty, { timeout: 60_000 });
      await project.capture('--pr', '--forge', 'gitea');

      const pulls = await gitea.api('GET', `/repos/${repository.path}/pulls?state=all`);
      expect(pulls).toHaveLength(1);
      expect(inClone('status', '--short')).toBe('');
      inClone('fetch', '--quiet', 'origin', pulls[0].head.ref);
      expect(inClone('diff', '--unified=0', 'HEAD', 'FETCH_HEAD').match(/^(?!---)[-+].*/gm)).toEqual([
        '+++ b/backend/app.js',
        '-  visibilityTimeout: Duration.seconds(30), // longer than a worker takes',
        '+  visibilityTimeout: Duration.seconds(45), // longer than a worker takes',
        '+++ b/cpln/gvc.yaml',
        '+      - //location/aws-us-west-2',
        '+++ b/host/worker.conf',
        '-workers = 4',
        '+workers = 8',
        '+++ b/k8s/report.yaml',
        '-  schedule: "0 3 * * *" # after the last orders',
        '+  schedule: "30 4 * * *" # after the last orders',
        '+++ b/trueup.yaml',
        '-        LOG_LEVEL: info',
        '+        LOG_LEVEL: debug',
        '-            cpu: 100m # enough outside the sales',
        '+            cpu: 250m # enough outside the sales',
        '-        owner: platform',
        '+        owner: payments',
        '-      visibility: private',
        '+      visibility: all',
      ]);

      inClone('merge', '--quiet', '--ff-only', 'FETCH_HEAD');
      await synthesizeOnce(stack);
      expect(await project.plan()).toEqual([]);
      await project.must(...DESTROY);
      await expectGone(stack);
    });

    it('goes on without a platform that is down, and catches up afterwards', async () => {
      const stack = await everything(bed);
      const { project, cpln, github, relay, live } = stack;
      await synthesizeOnce(stack);
      expect(await examined(project)).toMatchObject({ status: 0, lacks: [] });
      const blockedIn = async (...args: string[]) => {
        const { status, stdout } = await project.run(...args, '--json');
        const { changes } = JSON.parse(stdout) as { changes: { address: string; action: string }[] };
        const blocked = changes.filter(({ action }) => action === 'blocked');
        return [status, ...blocked.map(({ address }) => address.replace(/[/@].*/, '')).toSorted()];
      };

      // What takes the queue's URL has to wait for it, and so has the CronJob that uses that ConfigMap.
      const restore = bed.on(/./, () => ({ status: 503, body: '' }));
      expect(await blockedIn('apply', '--yes')).toEqual([1, 'api', 'backend', 'jobs', 'settings', 'worker-config']);
      const { accounts } = await live();
      expect(await live()).toEqual({
        ...NOTHING,
        accounts: [expect.any(String)],
        cpln: ['gvc shop'],
        variables: [['DEPLOY_ACCOUNT', accounts[0]]],
      });
      restore();

      cpln.intercept = () => new Answer(503);
      expect(await blockedIn('apply', '--yes')).toEqual([1, 'api', 'edge']);
      expect(await live()).toMatchObject({ settings: [{ LOG_LEVEL: 'info' }], cpln: ['gvc shop'] });
      cpln.intercept = () => {};

      // An object that cannot be read is never taken for one that was deleted.
      relay.meddlers.set(/./, (response) => response.destroy());
      project.edit('live/worker.conf', 'workers = 4', 'workers = 8');
      const declared = [project.read(), project.read('k8s/report.yaml')];
      const captured = await project.run('capture', '--yes', '--prune');
      expect([captured.status, project.read('host/worker.conf')]).toEqual([1, expect.stringContaining('workers = 8')]);
      expect([project.read(), project.read('k8s/report.yaml')]).toEqual(declared);
      relay.meddlers.clear();

      project.edit('host/worker.conf', 'workers = 8', 'workers = 4');
      github.intercept = () => new Answer(503);
      expect(await blockedIn('apply', '--yes')).toEqual([1, 'deploy-account']);
      await expectBuilt(stack);
    });

    describe('when it is killed', () => {
      const binary = withBinary();

      async function expectSameEnd(stack: Everything, building: Crash, destroying: Crash) {
        const { project } = stack;
        expect((await runUntilCrash(project, building, 'apply', '--yes')).crashed).toBe(true);
        await project.apply();
        await expectBuilt(stack);
        expect((await runUntilCrash(project, destroying, ...DESTROY)).crashed).toBe(true);
        await project.must(...DESTROY);
        await expectGone(stack);
        project.remove('.trueup');
      }

      it('ends the same after any record of the journal', async () => {
        const stack = await everything(bed);
        await synthesizeOnce(stack);
        const [building, destroying] = [shuffledCrashes(RECORDS.apply), shuffledCrashes(RECORDS.destroy)];

        for (const [index, crash] of building.slice(0, Number(process.env.FUZZ_RUNS ?? 2)).entries()) {
          const pair = [crash, destroying[index % destroying.length]!] as const;
          await expectSameEnd(stack, ...pair).catch((cause: unknown) => {
            throw new Error(`with the crashes ${JSON.stringify(pair)}`, { cause });
          });
        }
      });

      it('ends the same after a kill -9 in the middle of what OpenTofu creates', async () => {
        const stack = await everything(bed);
        const { project, relay } = stack;
        await synthesizeOnce(stack);
        const env = { ...project.env, PATH: `${project.env.PATH}:${binary.PATH}` };
        const child = spawn('trueup', ['apply', '--yes'], { cwd: project.folder, env, stdio: 'ignore' });
        onTestFinished(() => void child.kill('SIGKILL'));
        const ended = once(child, 'close');
        relay.meddlers.set(/^POST .*serviceaccounts/, async (response, ask) => {
          const made = await ask();
          child.kill('SIGKILL');
          await ended;
          // The next run thus finds OpenTofu still at work.
          await sleep(2000);
          const type = made.toString().startsWith('k8s') ? 'vnd.kubernetes.protobuf' : 'json';
          response.writeHead(201, { 'content-type': `application/${type}` }).end(made);
        });
        expect(await ended).toEqual([null, 'SIGKILL']);
        relay.meddlers.clear();

        await project.apply();

        await expectBuilt(stack);
        await project.must(...DESTROY);
        await expectGone(stack);
      });
    });
  });
});
