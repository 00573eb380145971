import { type FieldPath, formatPath, isWithin, valueAt } from '../model/field-path.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { isList, type Plain } from '../model/value.ts';
import type { Overwritten } from '../state/history.ts';
import { type Comparison, isKeyField } from './compare.ts';
import { comparableAt, type Field, outermostMissing } from './fields.ts';
import { shapeOf } from './list-shape.ts';
import { type Change, overwrites } from './plan.ts';

type Kept = Pick<Overwritten, 'path' | 'value' | 'isShape'>;

/** The live values that steps write over or delete, less the secret ones. */
export function overwrittenBy(steps: Iterable<Change>, secrets: KnownSecrets): Overwritten[] {
  return [...steps].flatMap((step) =>
    [...leaves(step), ...[...shapes(step), ...appeared(step)].filter(({ value }) => !secrets.foundIn(value))].map(
      (kept) => ({ address: step.address, target: step.target, identity: step.identity, ...kept }),
    ),
  );
}

/** Fields that went together with what holds them are one entry. */
function leaves(step: Change): Kept[] {
  const object = step.situation?.live;
  const all = [...overwrites(step), ...unrecorded(step)];
  // Without its secret, a new item would come back as a bare key.
  const isBare = ({ field: { path }, live }: Comparison): boolean =>
    isKeyField(path) &&
    live !== undefined &&
    all.some(({ secret, field }) => secret && isWithin(field.key, formatPath(path.slice(0, -1))));
  const kept = all
    .filter((one) => !one.secret && !one.isShape && !one.field.traits.implied && !isBare(one))
    .map(({ field, live }) => {
      const isGone = live === undefined && object?.status === 'present';
      return { path: isGone ? formatPath(outermostMissing(object.value, field.path)) : field.key, value: live };
    });
  return [...new Map(kept.map((entry) => [entry.path, entry])).values()];
}

/** The order of the lists that were reordered, or that gained an item anywhere but at their end. */
function shapes(step: Change): Kept[] {
  const { situation } = step;
  const live = situation?.live;
  if (situation === undefined || live?.status !== 'present') return [];
  const isFollowed = (item: FieldPath): boolean => {
    const list = valueAt(live.value, item.slice(0, -1));
    return isList(list) && list.at(-1) !== valueAt(live.value, item);
  };
  const lists = overwrites(step).flatMap(({ field, isShape, declared }): Field[] => {
    if (isShape) return [field];
    if (declared !== undefined || !isKeyField(field.path) || !isFollowed(field.path.slice(0, -1))) return [];
    return [situation.kind.fields.at(field.path.slice(0, -2))].filter(({ traits }) => traits.ordered);
  });
  return [...new Set(lists)]
    .filter(({ traits }) => !traits.secret)
    .map((list) => ({ path: list.key, value: shapeOf(valueAt(live.value, list.path), list) as Plain, isShape: true }));
}

/** A field that is ignored, or declared for the first time, is no drift, but nothing else remembers what it held. */
function unrecorded({ action, fields, writes, situation }: Change): Comparison[] {
  if (action === 'create') return [];
  const authorOf = situation?.live.status === 'present' ? situation.live.authorOf : undefined;
  // What nobody wrote is the target's own default.
  const isDefault = ({ path }: Field): boolean => authorOf !== undefined && authorOf(path) === undefined;
  // A list may be recorded whole and now be declared item by item, or the other way round.
  const isRecorded = ({ key }: Field): boolean =>
    fields.some(({ field, recorded }) => recorded && (isWithin(key, field.key) || isWithin(field.key, key)));
  return writes.filter(
    ({ field, side, recorded, isWatched, live }) =>
      side === 'source' && live !== undefined && !(isWatched && (recorded || isDefault(field) || isRecorded(field))),
  );
}

/** An object that came back where none should be is a live edit as a whole. */
function appeared({ action, drift, situation }: Change): Kept[] {
  const live = situation?.live;
  if (action !== 'delete' || drift !== 'appeared' || situation === undefined || live?.status !== 'present') return [];
  return situation.kind.fields
    .leavesOf(live.value)
    .filter(({ traits }) => !traits.secret && !traits.implied)
    .map((field) => ({ path: field.key, value: comparableAt(live.value, field) as Plain }));
}
