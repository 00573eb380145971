import type { FieldPath } from '../../model/field-path.ts';
import { type Lifecycle, permitsMore, type Policy, stricter, type Timing } from '../../model/lifecycle.ts';
import { periodSecondsOf, scheduleProblem, timezoneProblem } from '../../support/timing.ts';
import type { Module } from './module.ts';
import type { SyncKeys } from './schema.ts';

/** A checked `sync`, which has yet to meet the policy of a resource. */
export interface WrittenSync {
  readonly path: FieldPath;
  readonly enabled: boolean;
  readonly policy: Policy | undefined;
  readonly timing: Timing;
}

/** Never comes due, as only a sync that is switched off may have no timing. */
const UNUSED: Timing = { periodSeconds: 60 };

export async function checkedSync(
  module: Module,
  entryPath: FieldPath,
  keys: SyncKeys | undefined,
): Promise<WrittenSync | undefined> {
  if (keys === undefined) return undefined;
  const path = [...entryPath, 'sync'];
  return { path, enabled: keys.enabled ?? true, policy: keys.policy, timing: await timingOf(module, path, keys) };
}

async function timingOf(module: Module, path: FieldPath, keys: SyncKeys): Promise<Timing> {
  const { period, schedule, timezone, enabled } = keys;
  if (schedule === undefined) {
    if (timezone !== undefined)
      module.fail([...path, 'timezone'], '"timezone" needs "schedule"', 'A period is the same in every zone.');
    if (period !== undefined) return { periodSeconds: periodSecondsOf(period) ?? 0 };
    if (enabled === false) return UNUSED;
    return module.fail(path, '"sync" needs "period" or "schedule"', 'Add one, such as "period: 5m".');
  }
  if (period !== undefined) module.fail([...path, 'schedule'], '"schedule" cannot go with "period"', 'Remove one.');
  const wrongZone = timezoneProblem(timezone ?? 'UTC');
  if (wrongZone) module.fail([...path, 'timezone'], wrongZone.message, wrongZone.hint);
  const wrongSchedule = await scheduleProblem(schedule);
  if (wrongSchedule) module.fail([...path, 'schedule'], `"sync": ${wrongSchedule.message}`, wrongSchedule.hint);
  return { schedule, timezone: timezone ?? 'UTC' };
}

/** `own` is the entry's policy as it is written, and `general` the one that holds. The command line's is no mistake. */
export function checkSyncPolicy(
  module: Module,
  entryPath: FieldPath,
  sync: WrittenSync | undefined,
  own: Policy | undefined,
  general: Policy,
): void {
  if (!sync?.enabled || sync.policy === undefined || !permitsMore(sync.policy, general)) return;
  if (own === undefined && general === module.stack.givenPolicy) return;
  const isInherited = sync.path[0] === 'defaults';
  module.fail(
    isInherited && own !== undefined ? [...entryPath, 'policy'] : [...sync.path, 'policy'],
    `the sync policy ${sync.policy} permits more than the policy ${general}`,
    isInherited && own !== undefined ? 'Give it a "sync" of its own.' : 'Lower the one, or raise the other.',
  );
}

/** A lifecycle that has a sync keeps it. */
export function withSync(lifecycle: Lifecycle, sync: WrittenSync | undefined): Lifecycle {
  if (sync === undefined || lifecycle.sync !== undefined) return lifecycle;
  const { enabled, policy = lifecycle.policy, timing } = sync;
  const allowed = stricter(policy, lifecycle.policy);
  return { ...lifecycle, sync: { enabled, policy: allowed, ...timing } };
}
