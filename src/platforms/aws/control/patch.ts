import { type FieldPath, formatPath, itemKey, valueAt, withValueAt } from '../../../model/field-path.ts';
import { canonical, equal, isList, isMap, type Plain, type PlainMap, type Value } from '../../../model/value.ts';
import { placesOf } from '../lifecycle/route.ts';
import { isUnder, type Schema } from '../schemas/schema.ts';

export type PatchOperation =
  | { readonly op: 'add'; readonly path: string; readonly value: Plain }
  | { readonly op: 'remove'; readonly path: string };

/** Lists are sent whole, since their items may not be where they were. */
function upToList(path: FieldPath): string[] {
  const list = path.findIndex((segment) => typeof segment !== 'string' || segment === '*');
  return path.slice(0, list < 0 ? undefined : list) as string[];
}

/**
 * An RFC 6902 patch from what the read handler gives to what is wanted, in the fields that have changed.
 * The read handler leaves write-only values out, so each is sent again. What cannot change is never mentioned.
 */
export function patchOf(
  schema: Schema,
  current: PlainMap,
  wanted: PlainMap,
  changes: readonly FieldPath[],
): PatchOperation[] {
  const fixed = [...schema.createOnly, ...schema.readOnly].filter((path) => !path.includes('*'));
  const isFixed = (path: readonly string[]): boolean => fixed.some((outer) => isUnder(path.join('.'), outer));
  const holdsFixed = (path: readonly string[]): boolean => fixed.some((inner) => isUnder(inner, path.join('.')));
  const hidden = schema.writeOnly.flatMap((pattern) => placesOf(wanted, pattern.split('.')));

  const operations = new Map<string, PatchOperation>();
  function reach(path: readonly string[]): void {
    const [now, then] = [valueAt(current, path), valueAt(wanted, path)];
    if (isFixed(path)) return;
    if (holdsFixed(path) && isMap(now) && (then === undefined || isMap(then))) {
      for (const key of Object.keys({ ...now, ...then })) reach([...path, key]);
      return;
    }
    const pointer = path.map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
    if (then === undefined && now !== undefined) operations.set(pointer, { op: 'remove', path: pointer });
    if (then === undefined || equal(now, then)) return;
    const inner = fixed
      .filter((each) => isUnder(each, path.join('.')))
      .map((each) => each.split('.').slice(path.length));
    const value = inner.reduce<Value | undefined>((rest, place) => withValueAt(rest, place, undefined), then) as Plain;
    operations.set(pointer, { op: 'add', path: pointer, value });
  }

  for (const path of [...changes, ...hidden].map(upToList).filter((each) => !isFixed(each))) {
    const isOnBothSides = (depth: number): boolean =>
      [current, wanted].every((side) => isMap(valueAt(side, path.slice(0, depth + 1))));
    const depth = path.findIndex((_, index) => !isOnBothSides(index));
    reach(depth < 0 ? path : path.slice(0, depth + 1));
  }
  const pointers = [...operations.keys()];
  return [...operations.values()].filter(({ path }) => !pointers.some((outer) => path.startsWith(`${outer}/`)));
}

/** A list that is sent whole still has the items that the plan was not about: other resources', or a person's. */
export function withBystanders(
  current: PlainMap,
  seen: PlainMap,
  wanted: PlainMap,
  changes: readonly FieldPath[],
): PlainMap {
  const changed = changes.map(formatPath);
  return changes.reduce((result, change) => {
    const path = upToList(change);
    const [now, then = [], key] = [valueAt(current, path), valueAt(result, path), change[path.length]];
    if (!isList(now) || !isList(then)) return result;
    const shown = valueAt(seen, path);
    const labelOf = (item: Value): string =>
      canonical(typeof key === 'object' ? itemKey(item, Object.keys(key)) : item);
    const known = new Set((typeof key === 'object' || !isList(shown) ? then : [...then, ...shown]).map(labelOf));
    const isPlanned = (item: Value): boolean => {
      const own = typeof key === 'object' && itemKey(item, Object.keys(key));
      return !!own && changed.some((each) => each.startsWith(formatPath([...path, own])));
    };
    const isTag = (item: Value): boolean => isMap(item) && typeof item.Key === 'string' && item.Key.startsWith('aws:');
    const others = now.filter((item) => !known.has(labelOf(item)) && !isPlanned(item) && !isTag(item));
    return others.length > 0 ? (withValueAt(result, path, [...then, ...others]) as PlainMap) : result;
  }, wanted);
}
