import { type FieldPath, formatPath, indexIn, isWithin, itemKey, valueAt, withValueAt } from '../model/field-path.ts';
import { isList, type PlainMap, type Value } from '../model/value.ts';
import { type Comparison, isKeyField } from './compare.ts';
import { outermostMissing } from './fields.ts';
import { inShapeOf } from './list-shape.ts';
import type { Decision } from './plan.ts';

/** Whatever is not being written keeps its live value: drift that is left, and what is ignored or a controller's. */
export function specToWrite(
  spec: PlainMap,
  live: PlainMap,
  { fields, writes }: Pick<Decision, 'fields' | 'writes'>,
): PlainMap {
  const written = new Set(writes);
  const left = fields.filter(
    (comparison) =>
      (comparison.side || !comparison.isWatched) && !written.has(comparison) && !comparison.field.traits.writeOnly,
  );
  const keep = (result: PlainMap, { field, isShape }: Comparison): PlainMap => {
    const { path } = field;
    const actual = valueAt(live, path);
    if (isShape) return withValueAt(result, path, inShapeOf(actual, valueAt(result, path), field)) as PlainMap;
    if (actual !== undefined) return withValueAt(withItemFor(path, result, live), path, actual) as PlainMap;
    // What is gone live is left out whole, unless a write goes into it.
    const gone = outermostMissing(live, path);
    const isNeeded = writes.some(({ field: { key } }) => isWithin(key, formatPath(gone)));
    return isNeeded && isKeyField(path) ? result : (withValueAt(result, isNeeded ? path : gone, undefined) as PlainMap);
  };
  return left.reduce(keep, spec);
}

/** An item that only the live list has goes behind the one that it follows there. */
function withItemFor(path: FieldPath, spec: PlainMap, live: PlainMap): Value | undefined {
  const missing = outermostMissing(spec, path);
  const [holder, key] = [missing.slice(0, -1), missing.at(-1)];
  const [own, actual] = [valueAt(spec, holder), valueAt(live, holder)];
  if (typeof key !== 'object' || !isList(own) || !isList(actual)) return spec;
  const before = actual.slice(0, indexIn(actual, key)).map((item) => {
    const other = itemKey(item, Object.keys(key));
    return other === undefined ? -1 : indexIn(own, other);
  });
  return withValueAt(spec, holder, own.toSpliced((before.findLast((index) => index >= 0) ?? -1) + 1, 0, key));
}
