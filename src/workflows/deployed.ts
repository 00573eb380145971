import { isDrifted } from '../engine/compare.ts';
import type { Change, Plan } from '../engine/plan.ts';
import type { Stack } from '../engine/stack.ts';
import { commitBefore, commitNamed, isShallow } from '../git/commits.ts';
import type { Context } from '../model/context.ts';
import { fail, UserError } from '../model/diagnostic.ts';
import type { Deployment, Present } from '../model/resource-type.ts';
import { cached } from '../support/collections.ts';

export interface Repository {
  readonly context: Context;
  readonly folder: string;
  /** The baseline. */
  readonly ref: string;
  load(commit: string): Promise<Stack | undefined>;
}

const presentIn = ({ situation }: Change): Present | undefined =>
  situation?.live.status === 'present' ? situation.live : undefined;

/**
 * A deployer may lag behind the baseline, and what it has yet to apply is no drift. For each object that seems to have
 * drifted, this finds the source that its deployer did apply, if that is another one.
 */
export async function deployedSources(
  { changes }: Plan,
  repository: Repository,
): Promise<Map<string, Stack | undefined>> {
  const { context, folder, ref } = repository;
  const deployed = new Map<string, Stack | undefined>();
  const baseline = (await commitNamed(context, folder, ref)) as string;
  const commits = new Map<string, Promise<string | undefined>>();
  const stacks = new Map<string, Promise<Stack | undefined>>();
  const commitOf = async ({ revision, at }: Deployment): Promise<string | undefined> =>
    (revision && (await cached(commits, revision, () => commitNamed(context, folder, revision)))) ??
    (at && (await cached(commits, at, () => commitBefore(context, folder, baseline, at))));
  const load = (commit: string): Promise<Stack | undefined> =>
    repository.load(commit).catch((error: unknown) => (error instanceof UserError ? undefined : Promise.reject(error)));

  const onTarget = new Map<string, Promise<Deployment | undefined>>();
  for (const change of changes.filter(({ isBaseline, drift }) => isBaseline && drift)) {
    const { address, target, drift, fields } = change;
    const live = presentIn(change);
    const neighbours = (): Promise<Deployment | undefined> =>
      commonDeployment(changes.filter((other) => other.target === target));
    const deployment = await (live ? live.deployment?.() : cached(onTarget, target, neighbours));
    if (deployment === undefined) continue;
    const isSigned = drift === 'edited' && fields.filter(isDrifted).every(({ field }) => live?.authorOf?.(field.path));
    const commit = await commitOf(isSigned ? secondLater(deployment) : deployment);
    if (commit === undefined && !isSigned && (await isShallow(context, folder))) {
      fail(
        `cannot tell whether ${address} was changed live or is not deployed yet, as this shallow clone lacks the commit that was deployed`,
        'Run `git fetch --unshallow`, or check out with the history (in GitHub Actions, `fetch-depth: 0`).',
      );
    }
    if (commit === baseline || (commit === undefined && (isSigned || live === undefined))) continue;
    deployed.set(address, commit === undefined ? undefined : await cached(stacks, commit, () => load(commit)));
  }
  return deployed;
}

/** Times are whole seconds. Where the field managers say who made each edit, a tie can count as deployed. */
function secondLater({ revision, at }: Deployment): Deployment {
  return { revision, at: at && new Date(Date.parse(at) + 1000).toISOString() };
}

/** An object that is not there names no deployer, so those beside it have to. */
async function commonDeployment(changes: readonly Change[]): Promise<Deployment | undefined> {
  const all = await Promise.all(changes.flatMap((change) => presentIn(change)?.deployment?.() ?? []));
  if (all.length === 0) return undefined;
  const revisions = new Set(all.map(({ revision }) => revision));
  const times = all.flatMap(({ at }) => at ?? []);
  return { revision: revisions.size === 1 ? all[0]?.revision : undefined, at: times.toSorted().at(-1) };
}
