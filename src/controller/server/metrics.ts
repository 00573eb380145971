/** No label is an address, a commit or a message, so the series grow with the stacks alone. */
import { ACTIONS } from '../../model/verdict.ts';
import type { Metric, Sample } from '../../support/metrics.ts';
import type { Controller } from '../contract.ts';
import { HEALTHS, OPERATIONS, RESOURCE_HEALTHS, type RunSummary, type StackStatus } from '../status.ts';
import { secondsOf } from './chronicle.ts';

const OUTCOMES: readonly RunSummary['outcome'][] = ['succeeded', 'failed', 'waiting', 'refused', 'interrupted'];

const OF_STACKS: readonly (readonly [name: string, help: string, value: (status: StackStatus) => number])[] = [
  ['stack_drifted_resources', 'Its resources that changed live.', ({ counts }) => counts.drifted],
  ['stack_failing_resources', 'Its resources that fail.', ({ counts }) => counts.failing],
  ['stack_retries', 'Its retries that have failed.', ({ retryCount }) => retryCount],
  [
    'stack_last_sync_timestamp_seconds',
    'When it was last synced, or 0.',
    ({ lastSyncAt }) => (lastSyncAt === undefined ? 0 : Date.parse(lastSyncAt) / 1000),
  ],
];

export interface Extras {
  readonly now: number;
  readonly streams: number;
  readonly notifications: Readonly<Record<string, number>>;
}

export class Meter {
  readonly #sums = new Map<string, number>();

  count(run: RunSummary): void {
    const add = (key: string, amount: number): unknown => this.#sums.set(key, this.#sum(key) + amount);
    add(`runs ${run.operation} ${run.outcome}`, 1);
    add(`seconds ${run.operation}`, secondsOf(run));
    add('captured', run.captured);
    for (const [action, amount] of Object.entries(run.done)) add(`done ${action}`, amount);
  }

  metrics(controller: Controller, { now, streams, notifications }: Extras): Metric[] {
    const statuses = controller.statuses();
    const { slots, running, queued, retries, totals } = controller.diagnostics();
    const one = (value: number): Sample[] => [[{}, value]];
    const by = <T extends string>(label: string, values: readonly T[], value: (each: T) => number): Sample[] =>
      values.map((each) => [{ [label]: each }, value(each)]);
    const oldest = queued.reduce((earliest, { since }) => Math.min(earliest, Date.parse(since)), now);
    const { user, system } = process.cpuUsage();
    return [
      [
        'stacks',
        'Stacks, by health.',
        by('health', HEALTHS, (health) => statuses.filter((each) => each.health === health).length),
      ],
      [
        'resources',
        'Resources of all stacks, by health.',
        by('health', RESOURCE_HEALTHS, (health) => statuses.reduce((sum, { counts }) => sum + counts[health], 0)),
      ],
      [
        'stack_health',
        'Always 1, for the health that it has.',
        statuses.map(({ name, health }) => [{ stack: name, health }, 1]),
      ],
      ...OF_STACKS.map(
        ([name, help, value]): Metric => [name, help, statuses.map((each) => [{ stack: each.name }, value(each)])],
      ),
      [
        'runs_total',
        'Runs that have ended.',
        OPERATIONS.flatMap((operation) =>
          OUTCOMES.map((outcome): Sample => [{ operation, outcome }, this.#sum(`runs ${operation} ${outcome}`)]),
        ),
      ],
      [
        'run_seconds_total',
        'The time that they took.',
        by('operation', OPERATIONS, (each) => this.#sum(`seconds ${each}`)),
      ],
      [
        'changes_total',
        'Changes that were carried out.',
        by(
          'action',
          ACTIONS.filter((each) => each !== 'none' && each !== 'blocked'),
          (each) => this.#sum(`done ${each}`),
        ),
      ],
      ['captures_total', 'Live edits that were captured.', one(this.#sum('captured'))],
      ['faults_total', 'Runs that met a fault in trueup or a plug-in.', one(totals.faults)],
      ['slots', 'How many runs may go on at a time.', one(slots)],
      ['running', 'Runs that go on.', one(running.length)],
      ['queued', 'Runs that wait for a slot.', one(queued.length)],
      ['oldest_queued_seconds', 'The longest that one of them has waited.', one((now - oldest) / 1000)],
      [
        'retries_pending',
        'Retries that have a time.',
        one(retries.filter(({ nextAt }) => nextAt !== undefined).length),
      ],
      [
        'notifications_total',
        'Notifications, by result.',
        Object.entries(notifications).map(([result, sum]) => [{ result }, sum]),
      ],
      ['event_streams', 'Event streams that are open.', one(streams)],
      ['resident_memory_bytes', 'The memory of the process.', one(process.memoryUsage.rss())],
      ['cpu_seconds_total', 'Its processor time, less that of the programs it starts.', one((user + system) / 1e6)],
    ];
  }

  #sum(key: string): number {
    return this.#sums.get(key) ?? 0;
  }
}
