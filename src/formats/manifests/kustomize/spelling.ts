import { type FieldPath, indexIn, itemKey } from '../../../model/field-path.ts';
import { equal, isList, isMap, mapValues, type Plain } from '../../../model/value.ts';
import { itemKeyOf } from '../../../platforms/kubernetes/lists.ts';
import { nameOf } from '../../../platforms/kubernetes/names.ts';
import { cached } from '../../../support/collections.ts';
import { plainAt } from './settings.ts';
import type { Traced } from './trace.ts';

/** The written name for each built one that differs. */
export type Renames = ReadonlyMap<string, string>;

export const NO_RENAMES: Renames = new Map();

const renames = new WeakMap<readonly Traced[], Renames>();

export function renamesOf(all: readonly Traced[]): Renames {
  return cached(renames, all, () => {
    const pairs = all.map(({ manifest, names }) => [nameOf(manifest).name, names[0].name] as const);
    return new Map(pairs.filter(([built, written]) => built !== written));
  });
}

/**
 * What to write in place of `written`, which builds to `built`, for the build to give `wanted`. What does not change
 * stays as it is written, and a new reference uses the written name, so that no prefix, hash or tag is frozen in.
 */
export function respell(
  { written, built, wanted }: { written: Plain | undefined; built: Plain | undefined; wanted: Plain },
  path: FieldPath,
  names: Renames,
): Plain {
  if (written !== undefined && equal(built, wanted)) return written;
  if (typeof wanted === 'string') return isReference(path) ? (names.get(wanted) ?? wanted) : wanted;
  if (isList(wanted)) {
    const [writtenItems, builtItems] = [written, built].map((list) => (isList(list) ? list : [])) as [Plain[], Plain[]];
    return wanted.map((item, index) => {
      const was = counterpart(builtItems, item, path, wanted.length === builtItems.length ? index : -1);
      const at = counterpart(writtenItems, builtItems[was], path, writtenItems.length === builtItems.length ? was : -1);
      return respell({ written: writtenItems[at], built: builtItems[was], wanted: item }, [...path, index], names);
    });
  }
  if (!isMap(wanted)) return wanted;
  const entries = Object.entries(wanted).flatMap(([key, item]) => {
    const part = { written: plainAt(written, [key]), built: plainAt(built, [key]), wanted: item };
    const isSuppliedElsewhere = isMap(written) && part.written === undefined && equal(part.built, item);
    return isSuppliedElsewhere ? [] : [[key, respell(part, [...path, key], names)] as const];
  });
  return Object.fromEntries(entries);
}

/** The path in a written document, where an item may be keyed by a name that the build changes. */
export function writtenPath(written: Plain | undefined, path: FieldPath, names: Renames): FieldPath {
  return path.reduce<FieldPath>((outer, segment) => {
    const isRenamed = typeof segment === 'object' && plainAt(written, [...outer, segment]) === undefined;
    if (!isRenamed) return [...outer, segment];
    const former = mapValues(segment, (text) => names.get(text) ?? text);
    return [...outer, plainAt(written, [...outer, former]) === undefined ? segment : former];
  }, []);
}

function counterpart(items: readonly Plain[], item: Plain | undefined, list: FieldPath, fallback: number): number {
  if (item === undefined) return -1;
  const same = items.findIndex((other) => equal(other, item));
  const key = itemKey(item, [itemKeyOf(list)]);
  if (same >= 0) return same;
  return key === undefined ? fallback : indexIn(items, key);
}

/** An item's own `name`, as of a container or a volume, refers to nothing. */
function isReference(path: FieldPath): boolean {
  const [list, parent, key] = [path.at(-3), path.at(-2), path.at(-1)];
  if (key !== 'name') return typeof key === 'string' && key.endsWith('Name');
  return typeof parent === 'string' || ['imagePullSecrets', 'secrets', 'subjects'].some((name) => name === list);
}
