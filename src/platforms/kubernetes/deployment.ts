import type { Deployment } from '../../model/resource-type.ts';
import { cached } from '../../support/collections.ts';
import type { Cluster } from './cluster.ts';
import type { Deployer } from './managers.ts';
import { textAt } from '../../support/pick.ts';

/** Where each deployer's own object says what it last applied. */
const REPORTS = new Map([
  ['Kustomization', { group: 'kustomize.toolkit.fluxcd.io', path: ['status', 'lastAppliedRevision'] }],
  ['Application', { group: 'argoproj.io', path: ['status', 'operationState', 'syncResult', 'revision'] }],
]);

const revisions = new WeakMap<Cluster, Map<string, Promise<string | undefined>>>();

export function deploymentOf(cluster: Cluster, deployer: Deployer, at: string | undefined): () => Promise<Deployment> {
  return async () => {
    const known = cached(revisions, cluster, () => new Map<string, Promise<string | undefined>>());
    // The account may have no right to read it, and then the time has to do.
    const ask = (): Promise<string | undefined> => revisionOf(cluster, deployer).catch(() => undefined);
    return { revision: await cached(known, JSON.stringify(deployer), ask), at };
  };
}

async function revisionOf({ api, find }: Cluster, { kind, namespace, name }: Deployer): Promise<string | undefined> {
  const report = REPORTS.get(kind);
  if (report === undefined || name === undefined) return undefined;
  const [resource] = await api.discovery.versionsOf(report.group, kind);
  const own = resource && (await find({ resource, namespace, name }));
  // Argo CD also names the revision of a sync that has failed, or is under way.
  if ((textAt(own, 'status', 'operationState', 'phase') ?? 'Succeeded') !== 'Succeeded') return undefined;
  const reported = textAt(own, ...report.path);
  // Flux writes `main@sha1:ID`, and for an OCI artifact a digest that names no commit.
  return /(?:^|[:/])([\da-f]{40})$/.exec(reported ?? '')?.[1];
}
