/** Three replicas of the operator, in the cluster of `test/beds/with-cluster`. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT, TRUEUP, temporaryFolder } from '../scripts/project.js';
import { newNamespace } from './kubernetes.js';
import { check, execute, mediansOf } from './measure.js';

const STACKS = 40;
const LEASE_SECONDS = 15;
const PATIENCE_MS = 300_000;

const kubectl = (args, input) => execute(['kubectl', ...args], { input });

/** Each stack has one ConfigMap, and all are in one repository. */
function newFleet() {
  const crds = join(ROOT, 'deploy/crds');
  kubectl(['apply', '--server-side', '-f', crds]);
  kubectl(['wait', '--for=condition=Established', '-f', crds]);
  const [namespace, repo] = [newNamespace(), temporaryFolder('bench-stacks')];
  const own = ['--namespace', namespace];
  kubectl(['create', 'rolebinding', 'stacks', '--clusterrole=edit', `--serviceaccount=${namespace}:default`, ...own]);
  const names = Array.from({ length: STACKS }, (_, index) => `stack-${index}`);
  const git = (...args) => execute(['git', '-C', repo, '-c', 'user.name=b', '-c', 'user.email=b@example.com', ...args]);
  git('init', '--quiet');

  function commit() {
    for (const name of names) {
      mkdirSync(join(repo, name), { recursive: true });
      const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { value: randomUUID() } };
      writeFileSync(join(repo, name, 'object.yaml'), JSON.stringify(object));
    }
    git('add', '--all');
    git('commit', '--quiet', '--message', 'Change all');
    return git('rev-parse', 'HEAD').trim();
  }
  commit();
  const items = names.map((name) => ({
    apiVersion: 'trueup.dev/v1alpha1',
    kind: 'Stack',
    metadata: { name },
    spec: { repo, file: `${name}/object.yaml`, poll: '1s' },
  }));
  kubectl(['create', '-f', '-', ...own], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

  /** By the name of its lease. */
  const replicas = new Map();
  const stop = () => {
    for (const child of replicas.values()) child.kill('SIGKILL');
  };
  process.on('exit', stop);
  const kubeconfig = join(temporaryFolder('bench'), 'kubeconfig');
  writeFileSync(kubeconfig, kubectl(['config', 'view', '--raw']));
  kubectl(['config', 'set-context', '--current', '--kubeconfig', kubeconfig, ...own]);
  const env = { ...process.env, KUBECONFIG: kubeconfig, TRUEUP_STATE_KEY: randomUUID() };

  function start() {
    const args = ['operator', '--listen', '127.0.0.1:0', '--lease', `${LEASE_SECONDS}s`, '--trust', namespace, ...own];
    const options = { cwd: temporaryFolder('bench'), env, stdio: ['ignore', 'ignore', 'pipe'] };
    const child = spawn(process.execPath, [TRUEUP, ...args], options);
    return new Promise((resolve, reject) => {
      child.on('exit', () => reject(new Error('a replica did not start')));
      child.stderr.on('data', (text) => {
        const [, name] = /"joined","replica":"(.*?)"/.exec(text) ?? [];
        if (name) resolve(replicas.set(name, child));
      });
    });
  }

  /** Gives the stacks' statuses once they are as wanted. */
  async function until(holds) {
    const path = `/apis/trueup.dev/v1alpha1/namespaces/${namespace}/stacks`;
    for (const begun = performance.now(); ; await sleep(200)) {
      const statuses = JSON.parse(kubectl(['get', '--raw', path])).items.map(({ status = {} }) => status);
      if (holds(statuses)) return statuses;
      check(performance.now() - begun < PATIENCE_MS, 'the replicas did not finish in time');
    }
  }
  return { replicas, commit, start, until, stop };
}

const isHealthy = ({ health }) => health === 'healthy';
const secondsSince = (start) => (performance.now() - start) / 1000;
const peakOf = ({ pid }) =>
  (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024) / 1e6;
const megabytesOf = ({ replicas }) => Math.max(...Array.from(replicas.values(), peakOf));
const sharesOf = ({ replicas }, statuses) =>
  Array.from(replicas.keys(), (name) => statuses.filter(({ replica }) => replica === name).length);

/** Resolves once every replica has stacks and none has moved for two of its rounds. `seconds` is until the last move. */
async function settled(fleet, start) {
  let [last, movedAt] = ['', start];
  const statuses = await fleet.until((all) => {
    const shares = sharesOf(fleet, all);
    if (shares.join() !== last) [last, movedAt] = [shares.join(), performance.now()];
    return all.every(isHealthy) && !shares.includes(0) && secondsSince(movedAt) > LEASE_SECONDS * 0.4;
  });
  return { seconds: (movedAt - start) / 1000, shares: sharesOf(fleet, statuses) };
}

/** One replica has them all, and then two more join. */
export async function evenness(runs) {
  const [rounds, gaps] = [[], []];
  while (rounds.length < runs) {
    const [fleet, start] = [newFleet(), performance.now()];
    await fleet.start();
    await fleet.until((statuses) => statuses.every(isHealthy));
    const [alone, joining] = [{ seconds: secondsSince(start) }, performance.now()];
    await Promise.all([fleet.start(), fleet.start()]);
    const { seconds, shares } = await settled(fleet, joining);
    rounds.push([{ seconds, megabytes: megabytesOf(fleet) }, alone]);
    fleet.stop();
    check(shares.reduce((sum, share) => sum + share) === STACKS, 'a stack has no replica');
    gaps.push(...shares.map((share) => Math.abs(share / (STACKS / 3) - 1)));
  }
  const [own, peer] = mediansOf(rounds);
  return [{ ...own, unevenness: Math.max(...gaps) }, peer];
}

/** A replica is killed while it applies a commit, so it leaves locks behind. The slowest round counts. */
export async function failover(runs) {
  const fleet = newFleet();
  const times = [];
  while (times.length < runs) {
    while (fleet.replicas.size < 3) await fleet.start();
    await settled(fleet, performance.now());
    const [[victim, child]] = fleet.replicas;
    const commit = fleet.commit();
    const isApplied = ({ appliedCommit }) => appliedCommit === commit;
    await fleet.until((statuses) => statuses.some((status) => status.replica === victim && status.commit === commit));
    child.kill('SIGKILL');
    const start = performance.now();
    fleet.replicas.delete(victim);
    await fleet.until((statuses) => statuses.every((status) => status.replica !== victim && isApplied(status)));
    times.push(secondsSince(start));
  }
  const megabytes = megabytesOf(fleet);
  fleet.stop();
  return [{ seconds: Math.max(...times), megabytes }, { seconds: LEASE_SECONDS }];
}
