import type { Comparison } from '../engine/compare.ts';
import { comparableAt } from '../engine/fields.ts';
import { inShapeOf } from '../engine/list-shape.ts';
import { declaredNames, nameKey } from '../engine/matching.ts';
import type { Change, Plan } from '../engine/plan.ts';
import type { Resource } from '../engine/stack.ts';
import { valueAt, withValueAt } from '../model/field-path.ts';
import { equal, type PlainMap } from '../model/value.ts';
import type { Overwritten } from '../state/history.ts';
import { cached } from '../support/collections.ts';
import { fieldEdits } from './field-edits.ts';
import { type CaptureOptions, followersOf, type Refusal, type Want, type Wanted } from './wants.ts';

/** The live values that an earlier run wrote over, for the resources that `plan` covers. */
export function wantsOfHistory(
  { changes, options, stack }: Plan,
  overwritten: readonly Overwritten[],
  { from }: CaptureOptions,
): Wanted {
  const isFollower = followersOf(stack, from);
  const refusals: Refusal[] = [];
  const kept = new Map<Change, Overwritten[]>();
  const byAddress = new Map(changes.filter(({ resource }) => resource).map((change) => [change.address, change]));
  const names = new Map(declaredNames(stack));
  for (const [address, { identity, target }] of byAddress) if (identity) names.set(nameKey(target, identity), address);
  for (const entry of overwritten) {
    const { target = '', identity, path } = entry;
    const named = identity === undefined ? undefined : names.get(nameKey(target, identity));
    const address = named ?? entry.address;
    if (options.selected?.has(address) === false) continue;
    const change = byAddress.get(address);
    const resource = change?.resource;
    const isAnother = identity !== undefined && change?.identity !== identity;
    if (change === undefined || resource === undefined || resource.declaration.absent || isAnother) {
      const hint = 'Declare it again, then capture.';
      refusals.push({ address, path, reason: `nothing declares ${identity ?? 'it'} any more`, hint });
    } else if (!isFollower(resource)) cached(kept, change, () => []).push(entry);
  }
  return { wants: [...kept].flatMap(([change, entries]) => wantsOf(change, entries)), refusals };
}

/** The source with the kept values laid over it stands for the live object, and is captured as that would be. */
function wantsOf(change: Change, entries: readonly Overwritten[]): Want[] {
  const resource = change.resource as Resource;
  const { spec } = change.situation?.resolved ?? resource.resolved;
  const comparisons: Comparison[] = [];
  let live = spec as PlainMap;
  for (const { path, value, isShape = false } of entries) {
    const field = resource.kind.fields.named(path);
    const declared = comparableAt(isShape ? live : spec, field);
    const then = isShape ? inShapeOf(value, declared, field) : value;
    if (equal(declared, then)) continue;
    live = withValueAt(live, field.path, then) as PlainMap;
    comparisons.push({ ...DRIFTED, field, declared, live: valueAt(live, field.path) as Comparison['live'], isShape });
  }
  return fieldEdits(resource.kind.fields, spec, live, comparisons).map((edit) => ({ change, resource, ...edit }));
}

const DRIFTED = {
  side: 'live',
  recorded: undefined,
  converged: false,
  isDeclared: false,
  isWatched: true,
  isDeclaredSecret: false,
  secret: false,
} as const;
