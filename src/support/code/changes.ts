import type { FieldPath } from '../../model/field-path.ts';
import { canonical, equal, isList, isMap, member, type Plain } from '../../model/value.ts';
import { parseJson } from '../json.ts';

export interface Change<T = Plain | undefined> {
  readonly path: FieldPath;
  readonly before: T;
  readonly after: T;
  /** The map or list that holds it, before. */
  readonly holder?: Plain | undefined;
  /** The keys or items that leave the holder together with it. */
  readonly going?: readonly string[] | undefined;
}

export const isItem = ({ path }: Change): boolean => path.length > 0 && typeof path.at(-1) !== 'string';

export function leavesOf(value: Plain | undefined): string[] {
  if (isList(value) || isMap(value)) return Object.values(value).flatMap(leavesOf);
  return value === undefined || typeof value === 'object' ? [] : [String(value)];
}

/** Text that is JSON may be written as the values that `JSON.stringify` is given. */
export function documentParts({ path, before, after }: Change): Change[] | undefined {
  const isDocument = (text: Plain | undefined): text is string => typeof text === 'string' && /^\s*[{[]/.test(text);
  try {
    return isDocument(before) && isDocument(after)
      ? [{ path, before: parseJson(before), after: parseJson(after) }]
      : undefined;
  } catch {
    return undefined;
  }
}

/** The smallest changes that together make this one. */
export function partsOf(change: Change): Change[] {
  const { path, before, after } = change;
  if (equal(before, after)) return [];
  if (isMap(before) && isMap(after)) {
    const going = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      partsOf({ path: [...path, key], before: member(before, key), after: member(after, key), holder: before, going }),
    );
  }
  // In a policy, a list of one is written as that one.
  if ((!isList(before) && !isList(after)) || before === undefined || after === undefined) return [change];
  const [old, now] = [before, after].map((value) => (isList(value) ? value : [value])) as [Plain[], Plain[]];
  const lacking = (items: readonly Plain[], others: readonly Plain[]): number[] => {
    const known = new Set(others.map(canonical));
    return [...items.keys()].filter((index) => !known.has(canonical(items[index])));
  };
  const [gone, come] = [lacking(old, now), lacking(now, old)];
  if (gone.length + come.length === 0 && old.length !== now.length) return [change];
  if (gone.length + come.length === 0)
    return old.flatMap((item, index) =>
      partsOf({ path: [...path, index], before: item, after: now[index], holder: old }),
    );
  const shared = (a: number, b: number): number =>
    leavesOf(old[a]).filter((leaf) => leavesOf(now[b]).includes(leaf)).length;
  const changes: Change[] = [];
  while (gone.length > 0 && come.length > 0) {
    const pairs = gone.flatMap((a) => come.map((b) => [a, b] as const));
    const [a, b] = pairs.reduce((best, pair) => (shared(...pair) > shared(...best) ? pair : best));
    changes.push(...partsOf({ path: [...path, a], before: old[a], after: now[b], holder: old }));
    gone.splice(gone.indexOf(a), 1);
    come.splice(come.indexOf(b), 1);
  }
  const going = gone.flatMap((index) => (isMap(old[index]) ? [] : leavesOf(old[index])));
  return [
    ...changes,
    ...gone.map((index) => ({ path: [...path, index], before: old[index], after: undefined, holder: old, going })),
    ...come.map((index) => ({ path: [...path, index], before: undefined, after: now[index], holder: old })),
  ];
}
