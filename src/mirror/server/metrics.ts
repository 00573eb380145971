import type { Answer } from '../../support/http-server.ts';
import { type Metric, metricsAnswer } from '../../support/metrics.ts';
import { type BranchReport, type MirrorStatus, OUTCOMES, type TargetReport } from '../status.ts';

type Row<Report> = readonly [name: string, help: string, value: (report: Report) => number];

const OF_BRANCHES: readonly Row<BranchReport>[] = [
  ['commits_total', 'Commits that have been pushed.', (branch) => branch.commits],
  ['push_failures_total', 'Attempts to reach the remote that failed.', (branch) => branch.pushFailures],
  ['queue_bytes', 'Changes and snapshots that are not planned yet.', (branch) => branch.queuedBytes],
  ['unpushed_bytes', 'Writes that await a push.', (branch) => branch.unpushedBytes],
  ['oldest_unpushed_seconds', 'The age of the oldest of them.', (branch) => branch.oldestUnpushedSeconds],
];

const OF_TARGETS: readonly Row<TargetReport>[] = [
  ['target_ready', 'Whether the target follows its cluster.', (target) => Number(target.state === 'ready')],
  ['unresolved_authors_total', 'Changes whose author the audit did not name.', (target) => target.unresolvedAuthors],
  ['dropped_changes_total', 'Changes that a resync stood in for.', (target) => target.droppedChanges],
  ['template_failures_total', 'Message templates that failed.', (target) => target.templateFailures],
  ['unread_types', 'Types that cannot be listed or watched.', (target) => target.unread.length],
];

export function metricsOf({ branches, targets }: MirrorStatus): Promise<Answer> {
  return metricsAnswer('trueup_mirror_', [
    ...OF_BRANCHES.map(
      ([name, help, value]): Metric => [
        name,
        help,
        branches.map((each) => [{ repository: each.repository, branch: each.branch }, value(each)]),
      ],
    ),
    ...OF_TARGETS.map(
      ([name, help, value]): Metric => [name, help, targets.map((each) => [{ target: each.name }, value(each)])],
    ),
    [
      'unmirrored_objects',
      'Objects that Git does not have as the cluster does.',
      targets.flatMap(({ name, unmirrored }) =>
        OUTCOMES.map(
          (outcome) =>
            [{ target: name, outcome }, unmirrored.filter((each) => each.outcome === outcome).length] as const,
        ),
      ),
    ],
  ]);
}
