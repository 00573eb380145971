import type { HostCount, Rollout } from '../model/procedure.ts';
import { type Change, isWrite } from './plan.ts';

const NAMED_AT_MOST = 5;

function amountOf(count: HostCount, total: number): number {
  return typeof count === 'number' ? count : Math.floor((total * count.percent) / 100);
}

/** A host with nothing to write takes no turn. */
export function batchesOf(rollout: Rollout | undefined, steps: Iterable<Change>): string[][] {
  if (rollout === undefined) return [];
  const busy = new Set<string>();
  for (const { action, target } of steps) if (isWrite(action)) busy.add(target);
  const targets = rollout.targets.filter((target) => busy.has(target));
  const batches: string[][] = [];
  for (let start = 0; start < targets.length; ) {
    const count = rollout.serial[batches.length] ?? rollout.serial.at(-1) ?? targets.length;
    const size = Math.max(1, amountOf(count, targets.length));
    batches.push(targets.slice(start, start + size));
    start += size;
  }
  return batches;
}

/** Says so if too many hosts have failed for the batch after `ended` to start. */
export function haltAfter(
  { maxFailures, isPerBatch }: Rollout,
  batches: readonly (readonly string[])[],
  ended: number,
  failed: ReadonlySet<string>,
): string | undefined {
  if (failed.size === 0) return undefined;
  const counted = isPerBatch ? (batches[ended] ?? []) : batches.flat();
  const failures = counted.filter((target) => failed.has(target));
  if (failures.length <= amountOf(maxFailures, counted.length)) return undefined;
  const more = failures.length > NAMED_AT_MOST ? ` and ${failures.length - NAMED_AT_MOST} more` : '';
  const names = failures.slice(0, NAMED_AT_MOST).join(', ');
  return `the rollout stopped after batch ${ended + 1} of ${batches.length}, as ${names}${more} failed`;
}
