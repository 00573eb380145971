import type { Splice } from '../../model/format.ts';
import { removeLines } from './lines.ts';
import type { Collection, Entry } from './nodes.ts';
import { type Run, styledEntries } from './runs.ts';
import type { SourceText } from './source-text.ts';
import type { Writer } from './writer.ts';

/** Whether its entries start on a line below the opening bracket. */
export function isSpread(source: SourceText, { style, entries: [first] }: Collection): boolean {
  return style === 'flow' && first !== undefined && source.startsLine(first.start);
}

/** Adds and removes entries between brackets. */
export function editFlowEntries(source: SourceText, writer: Writer, collection: Collection, run: Run): Splice[] {
  const { entries } = collection;
  const [previous, first, last] = [entries[run.start - 1], entries[run.start], entries[run.end - 1]];
  const removes = first !== undefined && last !== undefined && run.end > run.start;
  if (removes && run.added.length === 0) return removal(source, previous, first, last);

  const neighbour = first ?? previous;
  if (neighbour === undefined) {
    return [insertion(collection.start + 1, run.added.map((entry) => writer.flowEntry(entry)).join(', '))];
  }
  const margin = source.startsLine(neighbour.start)
    ? source.lineEnding(neighbour.start) + source.indentation(neighbour.start)
    : undefined;
  const separator = `,${margin ?? writer.habits.flowSpace}`;
  const text = styledEntries(source, collection, run)
    .map((entry) => writer.flowEntry(entry, margin))
    .join(separator);
  if (removes) return [{ start: first.start, end: last.node.end, text }];
  if (first !== undefined) return [insertion(first.start, text + separator)];

  // A comment at the end of the line stays with the entry that it is about.
  const { end } = neighbour.node;
  const comma = commaAfter(source, neighbour);
  const after = comma === undefined ? end : comma + 1;
  if (margin === undefined || !source.endsLine(after)) return [insertion(end, separator + text)];
  if (comma !== undefined) return [insertion(source.lineEnd(after), `${margin}${text},`)];
  return [insertion(end, ','), insertion(source.lineEnd(end), margin + text)];
}

function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

function commaAfter(source: SourceText, { node }: Entry): number | undefined {
  const token = source.nextToken(node.end);
  return source.text[token] === ',' ? token : undefined;
}

/** An entry takes the comma after it, or where there is none, the one before. */
function removal(source: SourceText, previous: Entry | undefined, { start }: Entry, last: Entry): Splice[] {
  const comma = commaAfter(source, last);
  if (comma !== undefined) return [cut(source, start, comma + 1)];
  const { end } = last.node;
  const before = previous && commaAfter(source, previous);
  if (before === undefined) return [cut(source, start, end)];
  const isOwnLine = source.startsLine(start) && source.endsLine(end);
  if (!isOwnLine && !source.text.slice(before, start).includes('#')) return [{ start: before, end, text: '' }];
  return [{ start: before, end: before + 1, text: '' }, cut(source, start, end)];
}

/** Leaves neither an empty line nor blanks at the end of one. */
function cut(source: SourceText, start: number, end: number): Splice {
  if (!source.endsLine(end)) return { start, end: source.skipBlanks(end), text: '' };
  if (source.startsLine(start)) return removeLines(source, { start, end });
  return { start: source.skipBlanksBack(start), end, text: '' };
}
