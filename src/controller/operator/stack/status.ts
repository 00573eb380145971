/** A `Stack`'s status, from what the controller says of it. */
import * as z from 'zod';
import type { PlanDocument } from '../../../model/documents.ts';
import { isError } from '../../../model/diagnostic.ts';
import { equal, type Plain, type PlainMap } from '../../../model/value.ts';
import { mapAt, textAt } from '../../../support/pick.ts';
import type { Operation, ResourceStatus, RunSummary, StackStatus } from '../../status.ts';
import { type Condition, conditionOf } from '../resource.ts';
import { clip } from '../writer.ts';
import { APPROVE, type Stack } from './spec.ts';

/** Routine syncs that find nothing new are written down only this often. */
const QUIET_MS = 600_000;
const MOST_LINES = 20;
const LONGEST_LINE = 300;

const text = z.string();
const time = z.string().meta({ format: 'date-time' });
const lines = z.array(text);

export const STACK_STATUS: z.ZodType = z.object({
  health: text,
  replica: text.describe('The one that runs it, and whose page shows it.'),
  commit: text.describe('The one that the last run read.'),
  appliedCommit: text,
  resources: z.record(text, z.int()).describe('How many have each health.'),
  problems: lines.describe('What is wrong with the source, and the first resources that are not healthy.'),
  retryCount: z.int(),
  nextRetryTime: time,
  lastSyncTime: time.describe('Up to ten minutes behind, while syncs find nothing new.'),
  nextSyncTime: time.describe('The one after lastSyncTime.'),
  lastResult: z.object({ operation: text, cause: text, outcome: text, summary: text, commit: text, time }).partial(),
  pendingPlan: z
    .object({ id: text, since: time, reason: text, summary: text, changes: lines })
    .partial()
    .describe(`To approve it, set the annotation ${APPROVE} to its id.`),
  pullRequest: text,
  lastHandledReconcileAt: text,
});

export interface Report {
  readonly status: StackStatus;
  /** Whether a run has had the spec as it is now. */
  readonly isCurrent: boolean;
  readonly resources: readonly ResourceStatus[];
  readonly plan: PlanDocument | undefined;
}

const isRoutine = (operation: Operation | undefined): boolean => operation === 'routine' || operation === 'watch';
const isSync = (operation: Operation | undefined): boolean => isRoutine(operation) || operation === 'retry-sync';

export const hasDoneWork = ({ done, captured }: RunSummary): boolean =>
  captured > 0 || Object.entries(done).some(([action, count]) => action !== 'none' && count > 0);

/** `needs-approval` as `NeedsApproval`. */
export const reasonOf = (word: string): string =>
  word.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());

export function fieldsOf(stack: Stack, { status, resources, plan }: Report, own: PlainMap): object {
  const { approval, lastSyncAt: lastSyncTime, nextSyncAt: nextSyncTime } = status;
  const fields = {
    ...own,
    health: status.health,
    commit: status.commit,
    appliedCommit: status.appliedCommit,
    resources: Object.fromEntries(Object.entries(status.counts).filter(([, count]) => count > 0)),
    problems: someOf(problemsOf(status, resources)),
    retryCount: status.retryCount,
    nextRetryTime: status.nextRetryAt,
    lastResult: resultOf(status.lastRun, mapAt(stack.status, 'lastResult')),
    pendingPlan: approval && { ...approval, reason: clip(approval.reason), ...(plan && outlineOf(plan)) },
    pullRequest: status.pullRequest,
  };
  const isSame = Object.entries(JSON.parse(JSON.stringify(fields)) as PlainMap).every(([key, value]) =>
    equal(value, stack.status[key]),
  );
  const [writtenLast, writtenNext] = [textAt(stack.status, 'lastSyncTime'), textAt(stack.status, 'nextSyncTime')];
  const isRecent = Date.parse(nextSyncTime ?? '') - Date.parse(writtenLast ?? '') <= QUIET_MS;
  const isQuiet =
    isSame && isRecent && writtenNext !== undefined && stack.status.observedGeneration === stack.generation;
  // While a sync runs, the next has no time yet.
  if (isQuiet || status.activity !== 'idle') return { ...fields, lastSyncTime: writtenLast, nextSyncTime: writtenNext };
  return { ...fields, lastSyncTime, nextSyncTime };
}

export function conditionsOf(stack: Stack, report: Report): Condition[] {
  const { status, isCurrent } = report;
  const { health, activity, operation, lastRun, counts } = status;
  const isWorking = health !== 'suspended' && (!isCurrent || (activity !== 'idle' && !isRoutine(operation)));
  const failure = failureOf(report);
  const applied = appliedOf(stack, report, failure);
  const unsynced = (['drifted', 'out-of-sync', 'blocked', 'failing'] as const).filter((each) => counts[each] > 0);
  const unsyncedText = unsynced.map((each) => `${counts[each]} ${each}`).join(', ');

  function ready(): Omit<Condition, 'type'> {
    if (health === 'suspended') return no('Suspended', 'it is suspended');
    if (!isCurrent) return { status: 'Unknown', reason: 'Progressing', message: 'its spec has yet to be run' };
    if (failure) return no(failure.reason, failure.message);
    if (status.approval || applied.status !== 'True') return unappliedOf(status) ?? applied;
    if (stack.isDeleting) return no('Deleting', 'it is being destroyed');
    return yes(reasonOf(health), [applied.message, unsyncedText].filter(Boolean).join('; '));
  }
  function inSync(): Omit<Condition, 'type'> {
    if (!status.isDriftKnown) return { status: 'Unknown', reason: failure ? 'CheckFailed' : 'NotChecked' };
    return unsynced[0] ? no(reasonOf(unsynced[0]), unsyncedText) : yes('Agreed');
  }
  return [
    { type: 'Ready', ...ready() },
    { type: 'Reconciling', ...(isWorking ? yes(reasonOf(operation ?? 'change')) : no('Idle')) },
    { type: 'Applied', ...applied },
    { type: 'InSync', ...inSync() },
    { type: 'Failed', ...(failure ? yes(reasonOf(lastRun?.operation ?? 'change'), failure.message) : no('None')) },
  ];
}

interface Failure {
  readonly reason: 'SyncFailed' | 'ApplyFailed' | 'DestroyFailed';
  readonly message: string;
}

function failureOf({ status, resources }: Report): Failure | undefined {
  const { health, lastRun } = status;
  if (health !== 'failing') return undefined;
  const [message = lastRun?.summary ?? ''] = problemsOf(status, resources);
  // A routine sync that follows a failed apply does not make that any less of one.
  const isOfApply =
    resources.some(({ retry }) => retry?.operation === 'retry') || status.commit !== status.appliedCommit;
  if (lastRun?.operation === 'destroy') return { reason: 'DestroyFailed', message };
  return { reason: isSync(lastRun?.operation) && !isOfApply ? 'SyncFailed' : 'ApplyFailed', message };
}

function appliedOf(stack: Stack, { status, isCurrent }: Report, failure: Failure | undefined): Omit<Condition, 'type'> {
  const before = conditionOf(stack, 'Applied');
  // Neither a check that failed nor a suspension changes what was applied.
  if (before && (failure?.reason === 'SyncFailed' || status.health === 'suspended')) return before;
  if (failure) return no(failure.reason, failure.message);
  if (!isCurrent || status.appliedCommit === undefined) {
    return unappliedOf(status) ?? { status: 'Unknown', reason: 'Progressing', message: 'it has yet to be applied' };
  }
  return unappliedOf(status) ?? yes('Applied', `${status.appliedCommit.slice(0, 7)} is applied`);
}

function unappliedOf({ approval, counts }: StackStatus): Omit<Condition, 'type'> | undefined {
  if (approval) return no('NeedsApproval', `the plan ${approval.id} waits for approval: ${approval.reason}`);
  const health = (['blocked', 'out-of-sync'] as const).find((each) => counts[each] > 0);
  return health && no(reasonOf(health), `${counts[health]} ${health}; see status.problems`);
}

const yes = (reason: string, message?: string): Omit<Condition, 'type'> => ({ status: 'True', reason, message });
const no = (reason: string, message?: string): Omit<Condition, 'type'> => ({ status: 'False', reason, message });

/** A routine sync that ends as the last run did leaves that one standing. */
function resultOf(run: RunSummary | undefined, written: PlainMap): Plain | object | undefined {
  if (run === undefined) return undefined;
  const { operation, outcome, commit, endedAt } = run;
  const summary = clip(run.summary);
  const isRepeat = written.outcome === outcome && (outcome === 'succeeded' || written.summary === summary);
  if (isRoutine(operation) && !hasDoneWork(run) && isRepeat) return written;
  return { operation, cause: clip(run.cause), outcome, summary, commit, time: endedAt };
}

/** The worst first. */
function problemsOf({ problems }: StackStatus, resources: readonly ResourceStatus[]): string[] {
  const ofSource = (isWanted: boolean): string[] =>
    problems
      .filter((found) => isError(found) === isWanted)
      .map(({ origin, message }) => (origin ? `${origin.file}:${origin.line}: ${message}` : message));
  const ofResources = (...healths: string[]): string[] =>
    resources
      .filter(({ health }) => healths.includes(health))
      .map(({ address, health, last, refusal, change }) => {
        const detail = (health === 'failing' ? last?.detail : refusal) ?? change?.detail;
        return `${address} is ${health}${detail ? `: ${detail}` : ''}`;
      });
  const others = ofResources('blocked', 'out-of-sync', 'drifted', 'held');
  return [...ofSource(true), ...ofResources('failing'), ...others, ...ofSource(false)];
}

/** It has no values, as more people may read a status than the objects. */
function outlineOf({ summary, changes }: PlanDocument): object {
  const counted = Object.entries(summary).filter(([action, count]) => action !== 'none' && count > 0);
  const isLoss = ({ action }: { action: string }): number => Number(action === 'delete' || action === 'replace');
  const described = changes
    .filter(({ action }) => action !== 'none')
    .toSorted((a, b) => isLoss(b) - isLoss(a))
    .map(({ action, address, fields }) => {
      const paths = action === 'update' ? fields.filter(({ written }) => written).map(({ path }) => path) : [];
      return `${action} ${address}${paths.length > 0 ? ` (${paths.join(', ')})` : ''}`;
    });
  return { summary: counted.map(([action, count]) => `${count} to ${action}`).join(', '), changes: someOf(described) };
}

function someOf(all: readonly string[]): string[] | undefined {
  const shown = all.slice(0, MOST_LINES).map((line) => clip(line, LONGEST_LINE));
  if (all.length > MOST_LINES) shown.push(`and ${all.length - MOST_LINES} more`);
  return all.length === 0 ? undefined : shown;
}
