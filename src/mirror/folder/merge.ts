import type { FieldPath } from '../../model/field-path.ts';
import { equal, isList, isMap, member, type Plain } from '../../model/value.ts';
import { keyedItems } from '../../platforms/kubernetes/lists.ts';

type Side = Plain | undefined;

/** `written`, changed as `before` changed into `after`. Where both have changed a value, `after` wins. */
export function merged(before: Side, after: Side, written: Side, path: FieldPath = []): Side {
  if (equal(before, after)) return written;
  if (equal(before, written)) return after;
  const sides = [before, after, written];
  // A map or a list that one side lacks counts as empty, so that both may start one, and one may empty it.
  if (sides.every((side) => side === undefined || isMap(side))) {
    if (isUndone(before, after, written, path)) return after;
    const [old = {}, live = {}, own = {}] = sides;
    const entries = Object.keys({ ...own, ...live }).flatMap((key): [string, Plain][] => {
      const value = merged(member(old, key), member(live, key), member(own, key), [...path, key]);
      return value === undefined ? [] : [[key, value]];
    });
    return entries.length > 0 || (after && written) ? Object.fromEntries(entries) : undefined;
  }
  const [old, live, own] = sides.map((side = []) =>
    isList(side) ? (side.length === 0 ? new Map<string, Plain>() : keyedItems(side, path)) : undefined,
  );
  if (!old || !live || !own) return after;
  const keptOf = (a: typeof old, b: typeof old): string[] => [...a.keys()].filter((key) => b.has(key));
  const items = orderOf(equal(keptOf(old, live), keptOf(live, old)) ? [own, live] : [live, own]).flatMap((key) => {
    const item = merged(old.get(key), live.get(key), own.get(key), [...path, 0]);
    return item === undefined ? [] : [item];
  });
  return items.length > 0 || (after && written) ? items : undefined;
}

const OPEN_MAPS: ReadonlySet<unknown> = new Set(['labels', 'annotations', 'data', 'binaryData', 'stringData']);

/** One side has removed what the other has changed. Half of an item or of a probe would not be valid. */
function isUndone(before: Side, after: Side, written: Side, path: FieldPath): boolean {
  return before !== undefined && (after === undefined || written === undefined) && !OPEN_MAPS.has(path.at(-1));
}

/** The keys of the first, with each that only the second has after its predecessor there. */
function orderOf([first, second]: readonly [ReadonlyMap<string, Plain>, ReadonlyMap<string, Plain>]): string[] {
  const followers = new Map<string | undefined, string[]>([[undefined, []]]);
  let anchor: string | undefined;
  for (const key of second.keys()) {
    if (first.has(key)) followers.set((anchor = key), []);
    else followers.get(anchor)?.push(key);
  }
  return [undefined, ...first.keys()].flatMap((key) => [key ?? [], followers.get(key) ?? []].flat());
}
