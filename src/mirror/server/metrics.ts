import { Counter, Gauge, Registry } from 'prom-client';
import type { Answer } from '../../support/http-server.ts';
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

export async function metricsOf({ branches, targets }: MirrorStatus): Promise<Answer> {
  const registry = new Registry();
  const add = (name: string, help: string, samples: readonly (readonly [Record<string, string>, number])[]): void => {
    const settings = {
      name: `trueup_mirror_${name}`,
      help,
      labelNames: Object.keys(samples[0]?.[0] ?? {}),
      registers: [registry],
    };
    const metric = name.endsWith('_total') ? new Counter(settings) : new Gauge(settings);
    for (const [labels, value] of samples) metric.inc(labels, Math.max(value, 0));
  };
  for (const [name, help, value] of OF_BRANCHES)
    add(
      name,
      help,
      branches.map((each) => [{ repository: each.repository, branch: each.branch }, value(each)]),
    );
  for (const [name, help, value] of OF_TARGETS)
    add(
      name,
      help,
      targets.map((each) => [{ target: each.name }, value(each)]),
    );
  add(
    'unmirrored_objects',
    'Objects that Git does not have as the cluster does.',
    targets.flatMap(({ name, unmirrored }) =>
      OUTCOMES.map(
        (outcome) => [{ target: name, outcome }, unmirrored.filter((each) => each.outcome === outcome).length] as const,
      ),
    ),
  );
  return { body: await registry.metrics(), contentType: registry.contentType };
}
