import type { RunRecord, RunSummary } from '../types.ts';
import { doneText, sentence } from '../words.ts';

export interface History {
  readonly activity: readonly RunSummary[];
  readonly runs: readonly RunRecord[];
}

export interface Entry {
  readonly key: string;
  readonly title: string;
  readonly summary: string;
  readonly outcome: RunSummary['outcome'] | RunRecord['outcome'];
  readonly startedAt: string;
  readonly endedAt?: string;
  readonly commit?: string | undefined;
  /** Those that the state has details of. */
  readonly runs: readonly number[];
}

/** The controller's runs and those that only the state knows, such as the command line's. Newest first. */
export function timelineOf({ activity, runs }: History): Entry[] {
  const kept = new Set(runs.map(({ id }) => id));
  const told = new Set(activity.flatMap((run) => run.runs));
  const own = activity.map((run, index) => {
    const twins = activity.slice(index + 1).filter(({ startedAt }) => startedAt === run.startedAt);
    return {
      ...run,
      key: String(run.runs[0] ?? `${run.startedAt}.${twins.length}`),
      title: sentence(run.cause),
      summary: sentence(run.summary),
      runs: run.runs.filter((id) => kept.has(id)),
    };
  });
  const others = runs
    .filter(({ id }) => !told.has(id))
    .map(({ id, command, by, counts, outcome, startedAt }) => ({
      key: String(id),
      title: `${sentence(command)} by ${by}`,
      summary: sentence(doneText(counts)),
      outcome,
      startedAt,
      runs: [id],
    }));
  return [...own, ...others].sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
}
