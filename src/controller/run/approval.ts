import { posix } from 'node:path';
import { sourceFingerprint, workFingerprints } from '../../engine/fingerprints.ts';
import { type Change, isWork, isWrite, type Plan, type Reason } from '../../engine/plan.ts';
import { count } from '../../report/text.ts';
import type { Cipher } from '../../support/cipher.ts';
import type { StackDefinition } from '../definition.ts';
import { isUnread } from '../steward/retries.ts';

/** Blocks that end by themselves. */
const PASSING: readonly Reason[] = ['held', 'dependency', 'waiting'];

const destroys = ({ action }: { readonly action: string }): boolean => action === 'delete' || action === 'replace';

/** What a workspace or a bundle loses from inside counts too. */
export function deletionsIn({ changes }: Pick<Plan, 'changes'>): number {
  return changes
    .filter(({ action }) => isWrite(action))
    .reduce(
      (sum, change) =>
        sum + Math.max(Number(destroys(change)), change.situation?.preview?.changes.filter(destroys).length ?? 0),
      0,
    );
}

export function originOf({ source, request: { file = '.' } }: StackDefinition): string {
  return source.kind === 'git' ? posix.join(source.url.key, source.path, file) : posix.join(source.folder, file);
}

/** What came before a plan. */
export interface Past {
  /** The deletions of its run's rounds so far. */
  readonly deleted: number;
  /** Where the source was that the state comes from. */
  readonly origin: string | undefined;
  /** It takes the place of a plan that waits. */
  readonly hasWaited: boolean;
}

const NO_PAST: Past = { deleted: 0, origin: undefined, hasWaited: false };

/** Why a plan has to wait, if it does. */
export function reasonToWait(plan: Plan, definition: StackDefinition, past: Past = NO_PAST): string | undefined {
  const needsAnyway = definition.requireApproval && plan.changes.some(isWork);
  return (
    doubtOfSource(plan, definition, past) ??
    excessOfDeletions(plan, definition, past) ??
    (needsAnyway ? 'every plan needs approval' : undefined)
  );
}

/** To another stack's source, or to one that a slip has emptied, all that is recorded is left over. */
function doubtOfSource(plan: Plan, definition: StackDefinition, { origin }: Past): string | undefined {
  const deletions = deletionsIn(plan);
  const forgotten = plan.changes.filter(({ action, reason }) => action === 'forget' && reason === 'kept').length;
  if (deletions + forgotten === 0) return undefined;
  const loss = `it ${deletions > 0 ? 'deletes' : 'forgets'} ${count(deletions || forgotten, 'resource')}`;
  if (origin !== undefined && origin !== originOf(definition))
    return `${loss}, and the stack's source was ${origin} until now`;
  return plan.stack.resources.size === 0 && !plan.options.destroy ? `${loss}, and nothing is declared` : undefined;
}

/** What is only put off counts too, or an outage or a hold would let a plan through piece by piece. */
function excessOfDeletions(plan: Plan, { maxDeletes }: StackDefinition, past: Past): string | undefined {
  const deletions = deletionsIn(plan);
  if (deletions === 0) return undefined;
  const putOff = plan.changes.filter(isPutOff);
  const later = putOff.filter(({ resource }) => resource === undefined).length;
  const loss = `it deletes ${count(deletions, 'resource')}`;
  if (past.deleted + deletions + later > maxDeletes) {
    const others = [past.deleted > 0 && `after ${past.deleted} already`, later > 0 && `with ${later} more to follow`];
    return [loss, ...others, `and maxDeletes is ${maxDeletes}`].filter(Boolean).join(', ');
  }
  return past.hasWaited && putOff.some((change) => isUnread(change) || change.reason === 'held')
    ? `${loss}, and part of the plan that waited may only be put off`
    : undefined;
}

function isPutOff(change: Change): boolean {
  return isUnread(change) || (change.action === 'blocked' && PASSING.includes(change.reason));
}

/** Another source, other work or another live value gives another id. */
export function planId(plan: Plan, cipher: Cipher): string {
  const work = [...workFingerprints(plan, cipher)].flat();
  const digest = cipher.digest([sourceFingerprint(plan.stack, cipher), ...work].join('\n'));
  return Buffer.from(digest, 'base64url').toString('hex', 0, 10);
}
