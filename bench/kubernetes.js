/** Jobs that keep ConfigMaps in the cluster of `test/beds/with-cluster`, with trueup and with kubectl. */
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installClusterBed } from '../scripts/cluster-bed.js';
import { temporaryFolder, WITH_CLUSTER } from '../scripts/project.js';
import { configFiles, edited } from './files.js';
import { check, execute, freePort, once, timed } from './measure.js';
import * as trueup from './trueup.js';

export const APPLY = [...trueup.APPLY, '-f', 'k8s/'];
const PLAN = [...trueup.PLAN, '-f', 'k8s/'];
const KUBECTL_APPLY = ['kubectl', 'apply', '--server-side', '--validate=false', '-f', 'k8s/'];
const KUBECTL_DIFF = ['kubectl', 'diff', '--server-side', '-f', 'k8s/'];

export const CLUSTER_BED = { name: 'Kubernetes, which micromamba installs', install: installClusterBed };

/** So that no row pays for the objects of another, and the rows that need no cluster do not run beside one. */
export function compareInNewCluster(row, runs) {
  const program = join(import.meta.dirname, 'in-cluster.js');
  const env = {
    ...process.env,
    ...(row.isAudited && { KUBE_UP_AUDIT_PORT: freePort() }),
  };
  return JSON.parse(execute([WITH_CLUSTER, process.execPath, program, row.id, String(runs)], { env }));
}

const kubectl = (...args) => execute(['kubectl', ...args]);

export function newNamespace() {
  const namespace = `bench-${randomUUID().slice(0, 8)}`;
  kubectl('create', 'namespace', namespace);
  // It fills kubectl's discovery cache.
  kubectl('get', 'configmaps', '--namespace', namespace);
  return namespace;
}

/** A folder whose `k8s/` has a ConfigMap for each file. */
export function newSource(files, namespace = newNamespace()) {
  const cwd = temporaryFolder('bench');
  mkdirSync(join(cwd, 'k8s'));
  for (const { id, name, content } of files) {
    const head = `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${id}\n  namespace: ${namespace}\n`;
    const data = `data:\n  ${name}: |\n${content.replaceAll(/^(?=.)/gm, '    ')}`;
    writeFileSync(join(cwd, 'k8s', `${id}.yaml`), head + data);
  }
  return { cwd, namespace, files };
}

function checkLive({ namespace, files }) {
  const { items } = JSON.parse(kubectl('get', '--raw', `/api/v1/namespaces/${namespace}/configmaps`));
  const live = new Map(items.map(({ metadata, data }) => [metadata.name, data]));
  for (const { id, name, content } of files) {
    check(live.get(id)?.[name] === content, `the ConfigMap ${id} does not have its declared data`);
  }
}

/** The server's own count, as an apply that changes nothing leaves no other trace. */
function requestsForConfigMaps() {
  const counts = { reads: 0, writes: 0 };
  const series = /^apiserver_request_total\{.*\bresource="configmaps".*\bverb="(\w+)".*\} (\S+)$/gm;
  for (const [, verb, count] of kubectl('get', '--raw', '/metrics').matchAll(series)) {
    if (verb !== 'WATCH') counts[['GET', 'LIST'].includes(verb) ? 'reads' : 'writes'] += Number(count);
  }
  return counts;
}

function timedAndCounted(command, { cwd }) {
  const before = requestsForConfigMaps();
  const sample = timed(command, { cwd });
  const after = requestsForConfigMaps();
  return { ...sample, reads: after.reads - before.reads, writes: after.writes - before.writes };
}

export function firstApply(count) {
  return () => {
    const source = newSource(configFiles(count));
    const sample = timed(APPLY, { cwd: source.cwd });
    checkLive(source);
    execute(PLAN, { cwd: source.cwd });
    return sample;
  };
}

/** `others` more ConfigMaps share the namespace, and are not declared. */
function appliedByTrueup(count, others) {
  const files = configFiles(count + others);
  const source = newSource(files.slice(0, count));
  const { cwd, namespace } = source;
  if (others > 0) execute(KUBECTL_APPLY, { cwd: newSource(files.slice(count), namespace).cwd });
  execute(APPLY, { cwd });
  // A command that did not read the objects would find nothing to do too.
  const { id, name, content } = edited(files[count - 1]);
  kubectl('patch', 'configmap', id, '--namespace', namespace, '--patch', JSON.stringify({ data: { [name]: content } }));
  execute(PLAN, { cwd, expectedStatus: 2 });
  execute(APPLY, { cwd });
  checkLive({ namespace, files });
  return source;
}

function trueupWithNothingToDo(command, count, others = 0) {
  const source = once(() => appliedByTrueup(count, others));
  return () => {
    const sample = timedAndCounted(command, source());
    check(sample.reads > 0, 'trueup did not read the ConfigMaps');
    check(sample.writes === 0, `trueup sent ${sample.writes} writes with nothing to do`);
    return sample;
  };
}

export const emptyPlan = (count, { others = 0 } = {}) => trueupWithNothingToDo(PLAN, count, others);
export const emptyApply = (count) => trueupWithNothingToDo(APPLY, count);

/** A stack of local files, with its state in a new namespace. */
function withStateInCluster(files) {
  const state = `state: { type: kubernetes, namespace: ${newNamespace()}, name: bench }\n`;
  return ['trueup.yaml', state + trueup.stackText(files)];
}

export const stateFirstApply = (count) => trueup.firstApply(count, withStateInCluster);
export const stateEmptyPlan = (count) => trueup.emptyPlan(count, withStateInCluster);

export function kubectlFirstApply(count) {
  return () => {
    const source = newSource(configFiles(count));
    const sample = timed(KUBECTL_APPLY, { cwd: source.cwd });
    checkLive(source);
    return sample;
  };
}

function kubectlWithNothingToDo(command, count) {
  const appliedSource = once(() => {
    const source = newSource(configFiles(count));
    execute(KUBECTL_APPLY, { cwd: source.cwd });
    return source;
  });
  return () => {
    const sample = timedAndCounted(command, appliedSource());
    check(sample.writes >= count, 'kubectl did not send every ConfigMap');
    return sample;
  };
}

export const kubectlDiff = (count) => kubectlWithNothingToDo(KUBECTL_DIFF, count);
export const kubectlEmptyApply = (count) => kubectlWithNothingToDo(KUBECTL_APPLY, count);
