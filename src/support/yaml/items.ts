import { itemKey } from '../../model/field-path.ts';
import type { Splice } from '../../model/format.ts';
import { canonical, equal, isList, isMap, member, type Plain } from '../../model/value.ts';
import { align } from '../align.ts';
import { groupBy } from '../collections.ts';
import { ownEnd } from './lines.ts';
import { type Collection, type Entry, isCollection, type Node } from './nodes.ts';
import type { Range, SourceText } from './source-text.ts';

/** For each new item, the entry that it is a version of: an equal one, or else one that shares one of `keys`. */
export function pairItems(
  { entries }: Collection,
  items: readonly Plain[],
  keys: readonly string[],
): (Entry | undefined)[] {
  const pairs: (Entry | undefined)[] = [];
  const left: Entry[] = [];
  let done = 0;
  for (const { start, end, newStart, newEnd } of align(
    entries.map(({ node }) => canonical(node.value)),
    items.map(canonical),
  )) {
    for (const entry of entries.slice(done, start)) pairs.push(entry);
    for (const entry of entries.slice(start, end)) left.push(entry);
    done = end;
    for (let index = newStart; index < newEnd; index++) pairs.push(undefined);
  }
  for (const entry of entries.slice(done)) pairs.push(entry);

  const open = new Set(left);
  for (const identify of [canonical, ...keys.map((key) => (item: Plain) => itemKey(item, [key])?.[key])]) {
    const alike = groupBy(open, ({ node }) => identify(node.value));
    alike.delete(undefined);
    for (const [index, item] of items.entries()) {
      if (pairs[index] !== undefined) continue;
      const entry = alike.get(identify(item))?.shift();
      pairs[index] = entry;
      if (entry !== undefined) open.delete(entry);
    }
  }
  return pairs;
}

/** Moves the items of block lists, each with its comments, into the order that `value` has. Outer lists go first. */
export function reorderItems(
  source: SourceText,
  node: Node,
  value: Plain | undefined,
  keys: readonly string[],
): Splice[] {
  if (!isCollection(node) || node.style !== 'block' || equal(node.value, value)) return [];
  if (node.kind === 'map') {
    if (!isMap(value)) return [];
    return node.entries.flatMap(({ key = '', node: inner }) => reorderItems(source, inner, member(value, key), keys));
  }
  if (!isList(value) || !source.startsLine(node.start)) return [];
  const pairs = pairItems(node, value, keys);
  const wanted = pairs.filter((entry) => entry !== undefined);
  const moves = wanted
    .toSorted((a, b) => a.index - b.index)
    .flatMap((slot, index) => {
      const entry = wanted[index] ?? slot;
      return entry === slot ? [] : [{ ...linesOf(source, slot), text: source.slice(linesOf(source, entry)) }];
    });
  if (moves.length > 0) return moves;
  return pairs.flatMap((entry, index) => (entry ? reorderItems(source, entry.node, value[index], keys) : []));
}

function linesOf(source: SourceText, entry: Entry): Range {
  return { start: commentsAbove(source, entry), end: ownEnd(source, entry) };
}

/** The start of an item's line, or of the comments that stand right above it and no deeper than its dash. */
export function commentsAbove(source: SourceText, entry: Entry): number {
  const column = source.column(entry.start);
  let start = source.lineStart(entry.start);
  while (!source.isOnFirstLine(start)) {
    const above = source.lineStart(start - 1);
    const mark = source.skipBlanks(above);
    if (source.text[mark] !== '#' || mark - above > column) break;
    start = above;
  }
  return start;
}
