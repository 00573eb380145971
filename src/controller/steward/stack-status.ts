import { sha256 } from '../../model/bytes.ts';
import { isError } from '../../model/diagnostic.ts';
import { stringifyJson } from '../../support/json.ts';
import type { Agenda } from './agenda.ts';
import type { StackDefinition } from '../definition.ts';
import type { Keeper } from './keeper.ts';
import {
  type Health,
  RESOURCE_HEALTHS,
  type ResourceHealth,
  type ResourceStatus,
  type StackStatus,
} from '../status.ts';
import { isoOf } from './view.ts';

/** What a stack's resources add up to. */
export interface Tally extends Pick<StackStatus, 'counts' | 'edition'> {
  readonly digest: string;
  readonly hasDrift: boolean;
  readonly hasUnobserved: boolean;
}

export function tallyOf(resources: readonly ResourceStatus[], last?: Tally): Tally {
  const digest = sha256(stringifyJson(resources));
  if (digest === last?.digest) return last;
  const counts = Object.fromEntries(RESOURCE_HEALTHS.map((health) => [health, 0])) as Record<ResourceHealth, number>;
  for (const { health } of resources) counts[health]++;
  return {
    counts,
    digest,
    edition: last ? last.edition + 1 : 0,
    hasDrift: resources.some(({ change }) => change?.drift),
    hasUnobserved: resources.some(({ change }) => change?.unobserved),
  };
}

export function statusOf(
  definition: StackDefinition,
  keeper: Keeper,
  agenda: Agenda,
  tally: Tally,
): Omit<StackStatus, 'activity' | 'operation'> {
  const { name, source } = definition;
  const { memory, view, revision } = keeper;
  const { setback, failures, pending, syncedAt } = memory;
  const { counts, edition } = tally;
  const isSuspended = keeper.isSuspended(definition);
  const healths: readonly (readonly [Health, unknown])[] = [
    ['destroyed', keeper.isDestroyed],
    ['suspended', isSuspended],
    ['failing', setback !== undefined || failures.size > 0 || keeper.warnings.some(isError)],
    ['needs-approval', pending],
    ['blocked', counts.blocked],
    ['drifted', tally.hasDrift],
    ['out-of-sync', counts['out-of-sync']],
    ['healthy', !view.isBlank],
  ];
  const isResting = isSuspended || keeper.isDestroyed;
  return {
    name,
    ...(source.kind === 'git'
      ? { source: source.url.shown, branch: source.branch ?? revision?.branch, path: source.path }
      : { source: source.folder }),
    health: healths.find(([, holds]) => holds)?.[0] ?? 'unknown',
    observedVersion: keeper.observedVersion,
    commit: revision?.commit ?? memory.commit,
    appliedCommit: memory.appliedCommit,
    counts,
    isDriftKnown: !view.isBlank && !keeper.hasFailedToLook && !tally.hasUnobserved,
    edition,
    problems: [...(setback?.problems ?? []), ...keeper.warnings],
    approval: pending && keeper.pendingPlan && { id: pending.id, since: pending.since, reason: pending.reason },
    pullRequest: memory.pullRequest,
    lastRun: keeper.lastRun,
    lastSyncAt: isoOf(Math.max(...syncedAt.values())),
    nextSyncAt: isResting ? undefined : isoOf(agenda.nextSync),
    retryCount: [...failures.values()].reduce((most, { count }) => Math.max(most, count), setback?.count ?? 0),
    nextRetryAt: isResting ? undefined : isoOf(agenda.nextRetry),
  };
}
