/** Which Mirror may write where. It goes by the resources alone, so that all replicas agree. */
import { parseRepositoryUrl } from '../../../git/url.ts';
import { branchKey, isOverlapping } from '../../../mirror/branches.ts';
import { folderPath } from '../../../mirror/config/config.ts';
import { canonical, type Plain } from '../../../model/value.ts';
import { textAt } from '../../../support/pick.ts';
import { keyOf } from '../resource.ts';
import type { MirrorResource } from './spec.ts';

export interface Stall {
  /** One word. */
  readonly reason: string;
  readonly message: string;
}

export interface Destination {
  readonly repository: string;
  readonly branch: string;
  readonly path: string;
}

/** Undefined until it has run. */
export function destinationOf({ status }: MirrorResource): Destination | undefined {
  const [repository, branch, path] = ['repository', 'branch', 'path'].map((key) => textAt(status, 'destination', key));
  return repository && branch && path ? { repository, branch, path } : undefined;
}

/** Undefined for a URL that does not parse. */
export function branchAt(repository: string, branch: string): string | undefined {
  try {
    return branchKey({ url: parseRepositoryUrl(repository, '/'), branch });
  } catch {
    return undefined;
  }
}

const branches = new WeakMap<MirrorResource, string | undefined>();

export function branchOf(mirror: MirrorResource): string | undefined {
  if (!branches.has(mirror)) {
    const { repository, branch } = destinationOf(mirror) ?? { ...mirror.spec, repository: mirror.spec.repo };
    branches.set(mirror, branchAt(repository, branch));
  }
  return branches.get(mirror);
}

const SHARED = [
  'credentialsSecretRef',
  'signingKeySecretRef',
  'committer',
  'window',
  'pushInterval',
  'parentBranch',
] as const;

/** Equal for the Mirrors of a branch that can share its worker. */
export function workerTerms({ namespace, spec }: MirrorResource): string {
  // Two spellings may differ in how they log in, and so in the credentials that they need.
  const { scheme, user } = parseRepositoryUrl(spec.repo, '/');
  return canonical([namespace, scheme, user ?? null, ...SHARED.map((key) => (spec[key] ?? null) as Plain)]);
}

const rankOf = ({ createdAt, namespace, name }: MirrorResource): string => `${createdAt} ${namespace}/${name}`;

/** Why it may not run. Of another namespace's Mirror it tells only that there is one. */
export function objectionTo(mirror: MirrorResource, all: readonly MirrorResource[]): Stall | undefined {
  const { repo, branch, path } = mirror.spec;
  const [first, key] = [destinationOf(mirror), branchAt(repo, branch)];
  if (first && (key !== branchOf(mirror) || folderPath(first.path) !== folderPath(path))) {
    const message = 'its repository, branch and path cannot be changed: delete it and create it again';
    return { reason: 'Immutable', message };
  }
  const elders = all
    .filter((other) => key !== undefined && branchOf(other) === key && keyOf(other) !== keyOf(mirror))
    .filter((other) => rankOf(other) < rankOf(mirror))
    .toSorted((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1));
  const [owner] = elders;
  if (owner === undefined) return undefined;
  if (owner.namespace !== mirror.namespace)
    return { reason: 'BranchTaken', message: 'an older Mirror of another namespace writes to this branch' };
  const isAlike = (other: MirrorResource): boolean =>
    branchAt(other.spec.repo, other.spec.branch) === key && workerTerms(other) === workerTerms(mirror);
  if (!isAlike(owner)) {
    const message = `the older Mirror ${owner.name} writes to this branch with other settings: give both the same ${SHARED.join(', ')}`;
    return { reason: 'BranchTaken', message };
  }
  const rival = elders.find((other) => isAlike(other) && isOverlapping(folderPath(other.spec.path), folderPath(path)));
  return rival && { reason: 'FolderTaken', message: `its folder overlaps with that of the older Mirror ${rival.name}` };
}
