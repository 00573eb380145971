import { type FieldPath, itemKey } from '../model/field-path.ts';
import { equal, isList, isMap, member, type Value } from '../model/value.ts';

export const textOfKey = (item: Value, field: string): string | undefined => itemKey(item, [field])?.[field];

/** A list's items by that field, if it has items and the field tells all of them apart. */
export function itemsBy<T extends Value>(list: readonly T[], field: string): Map<string, T> | undefined {
  const items = new Map<string, T>();
  for (const item of list) {
    const key = textOfKey(item, field);
    if (key === undefined || items.has(key)) return undefined;
    items.set(key, item);
  }
  return items.size > 0 ? items : undefined;
}

/** The leaves of `live` that `declared` lacks or has otherwise, taken apart as the engine takes a spec apart. */
export function* differences(
  live: Value,
  declared: Value | undefined,
  keyFieldOf: (list: FieldPath) => string | undefined,
  path: FieldPath = [],
): Generator<{ readonly path: FieldPath; readonly isDeclared: boolean }> {
  if (equal(live, declared)) return;
  if (isMap(live) && (declared === undefined ? Object.keys(live).length > 0 : isMap(declared))) {
    for (const [key, part] of Object.entries(live))
      yield* differences(part, isMap(declared) ? member(declared, key) : undefined, keyFieldOf, [...path, key]);
    return;
  }
  const field = keyFieldOf(path);
  const keyed =
    field && isList(live) && (declared === undefined || isList(declared)) && itemsBy(declared ?? live, field);
  if (!keyed) {
    yield { path, isDeclared: declared !== undefined };
    return;
  }
  const seen = new Set<string | undefined>([undefined]);
  for (const item of live) {
    const key = textOfKey(item, field) as string;
    if (seen.has(key)) continue;
    seen.add(key);
    yield* differences(item, declared && keyed.get(key), keyFieldOf, [...path, { [field]: key }]);
  }
}
