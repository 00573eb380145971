import { isFine } from '../../engine/outcome.ts';
import { type Diagnostic, isError } from '../../model/diagnostic.ts';
import type { Action } from '../../model/verdict.ts';
import { tallyText } from '../../report/outcomes.ts';
import { count } from '../../report/text.ts';
import { Outdated } from './errands.ts';
import type { Pass } from './pass.ts';
import type { Run } from './run.ts';
import type { RunSummary } from '../status.ts';

export interface Ending extends Pick<RunSummary, 'operation' | 'cause'> {
  readonly error?: unknown;
  /** Empty unless it failed as a whole. */
  readonly problems: readonly Diagnostic[];
  readonly text?: string | undefined;
}

export function summaryOf(run: Run, pass: Pass, ending: Ending): RunSummary {
  const { operation, cause, problems } = ending;
  const { changes = [], runs = [] } = pass.applied ?? {};
  const done: Partial<Record<Action, number>> = {};
  for (const { outcome } of changes)
    if (outcome?.result === 'done') done[outcome.change.action] = (done[outcome.change.action] ?? 0) + 1;
  const captured = pass.captured?.edits ?? 0;
  const refused = pass.captured?.refusals.length ?? 0;
  const unread = [...(pass.fates?.byAddress.values() ?? [])].filter(({ is }) => is === 'unread').length;
  const parts = [
    ending.text,
    tallyText(changes) || (unread > 0 && `${unread} blocked`),
    captured > 0 && `${count(captured, 'edit')} ${pass.captured?.hasMoved ? 'captured' : 'proposed'}`,
    refused > 0 && `${refused} not captured`,
    pass.waiting && `waits for approval, as ${pass.waiting.reason}`,
  ];
  const hasFailed = unread > 0 || (!pass.waiting && changes.some(({ outcome }) => outcome && !isFine(outcome)));
  return {
    operation,
    cause,
    commit: run.files?.commit,
    startedAt: new Date(run.startedAt).toISOString(),
    endedAt: new Date(run.around.clock.now()).toISOString(),
    outcome:
      problems.length > 0 ? outcomeOfError(run, ending) : pass.waiting ? 'waiting' : hasFailed ? 'failed' : 'succeeded',
    summary: problems.find(isError)?.message.split('\n', 1)[0] ?? (parts.filter(Boolean).join(', ') || 'nothing to do'),
    done,
    captured,
    runs,
  };
}

function outcomeOfError({ signal, hasTimedOut }: Run, { error }: Ending): RunSummary['outcome'] {
  if (signal.aborted && !hasTimedOut) return 'interrupted';
  return error instanceof Outdated ? 'refused' : 'failed';
}

const MOST_KEPT = 20;

/** Newest first. A routine sync that did nothing is no news, nor is one that ends as the last run did. */
export function withRun(activity: readonly RunSummary[], run: RunSummary): readonly RunSummary[] {
  const isIdle = (each: RunSummary): boolean => each.runs.length === 0 && each.captured === 0;
  const isRoutine = run.operation === 'routine' || run.operation === 'watch';
  if (isRoutine && isIdle(run) && run.outcome === 'succeeded') return activity;
  const [last] = activity;
  if (isRoutine && isIdle(run) && last?.outcome === run.outcome && last.summary === run.summary) return activity;
  return [run, ...activity].slice(0, MOST_KEPT);
}
