import type { Comparison } from '../engine/compare.ts';
import { type Field, type FieldCatalog, outermostMissing } from '../engine/fields.ts';
import { inShapeOf, shapeDifference } from '../engine/list-shape.ts';
import { type FieldPath, isWithin, valueAt, withValueAt } from '../model/field-path.ts';
import type { Plain, PlainMap, Value, ValueMap } from '../model/value.ts';
import { groupBy } from '../support/collections.ts';

/** A place in a spec, the value that it should have, and the drifted fields that this settles. */
export interface FieldEdit {
  readonly field: Field;
  readonly value: Plain | undefined;
  readonly comparisons: readonly Comparison[];
}

/** Fields that came or went together with what holds them are one edit, and so is a list whose order has changed. */
export function fieldEdits(
  fields: FieldCatalog,
  spec: ValueMap,
  live: PlainMap,
  drifted: readonly Comparison[],
): FieldEdit[] {
  const leaves = drifted.filter(({ isShape }) => !isShape);
  const placeOf = ({ field: { path }, live: actual }: Comparison): Field =>
    fields.at(outermostMissing(actual === undefined ? live : spec, path));
  let captured = spec;
  const edits = Array.from(groupBy(leaves, placeOf), ([place, comparisons]): FieldEdit => {
    const isGone = comparisons[0].live === undefined;
    const isLone = comparisons.length === 1 && !isGone && comparisons[0].field.path.length > place.path.length;
    const paths = isGone ? [place.path] : comparisons.map(({ field }) => field.path);
    captured = paths.reduce((value, path) => copied(path, live, value), captured);
    const field = isLone ? comparisons[0].field : place;
    return { field, value: valueAt(captured, field.path) as Plain | undefined, comparisons };
  });

  // A new item goes to the end of its list, which may not be where it is live.
  const grown = edits.flatMap(({ field: { path } }) => {
    const place = outermostMissing(spec, path);
    return typeof place.at(-1) === 'object' ? [fields.at(place.slice(0, -1))] : [];
  });
  // An item that has changed its key is one that goes and one that comes, and its lines should stay all the same.
  const shrunk = edits.flatMap(({ field: { path }, value }) =>
    value === undefined && typeof path.at(-1) === 'object' ? [fields.at(path.slice(0, -1))] : [],
  );
  const isOutOfOrder = (list: Field, order: ValueMap): boolean =>
    shapeDifference(list, order, undefined, live) !== undefined;
  const reshaped = new Set([
    ...drifted.filter(({ isShape }) => isShape).map(({ field }) => field),
    ...grown.filter((list) => !isOutOfOrder(list, spec) && (shrunk.includes(list) || isOutOfOrder(list, captured))),
  ]);
  for (const list of reshaped) {
    const items = inShapeOf(valueAt(live, list.path), valueAt(captured, list.path), list);
    captured = withValueAt(captured, list.path, items) as ValueMap;
  }
  const isInside = (inner: Field, list: Field): boolean => inner !== list && isWithin(inner.key, list.key);
  const lists = [...reshaped].filter((list) => ![...reshaped].some((other) => isInside(list, other)));
  const single = edits.filter(({ field }) => !lists.some((list) => isInside(field, list)));
  return [
    // Removals come last, as a map that is emptied on the way loses its style.
    ...single.toSorted((a, b) => Number(a.value === undefined) - Number(b.value === undefined)),
    ...lists.map((field) => ({
      field,
      value: valueAt(captured, field.path) as Plain,
      comparisons: drifted.filter((comparison) => isWithin(comparison.field.key, field.key)),
    })),
  ];
}

function copied(path: FieldPath, from: Value, to: ValueMap): ValueMap {
  return withValueAt(to, path, valueAt(from, path)) as ValueMap;
}
