import { Cron } from 'croner';
import type { Stack } from '../../engine/stack.ts';
import type { Lifecycle, Timing } from '../../model/lifecycle.ts';

/** Resources that are synced together have one key. This is that of those which go by their stack's timing. */
export const STACK_WIDE = 'stack';

/** Undefined for a resource that no routine sync looks at. */
export function groupOf({ sync }: Lifecycle): string | undefined {
  if (sync === undefined) return STACK_WIDE;
  if (!sync.enabled) return undefined;
  return 'periodSeconds' in sync ? `${sync.periodSeconds}s` : `${sync.schedule} ${sync.timezone}`;
}

/** The timings that resources have of their own, by group. */
export function ownTimings({ resources }: Stack): Map<string, Timing> {
  const timings = new Map<string, Timing>();
  for (const { lifecycle } of Array.from(resources.values(), ({ declaration }) => declaration))
    if (lifecycle.sync?.enabled) timings.set(groupOf(lifecycle) as string, lifecycle.sync);
  return timings;
}

/** The time after a sync that ended at `last`. It may have passed already, and is infinite if there is none. */
export function nextAfter(last: number, timing: Timing): number {
  if ('periodSeconds' in timing) return last + timing.periodSeconds * 1000;
  const next = new Cron(timing.schedule, { timezone: timing.timezone }).nextRun(new Date(last));
  return next?.getTime() ?? Number.POSITIVE_INFINITY;
}
