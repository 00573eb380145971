import type { Splice } from '../../model/format.ts';
import { keepsEmptyLines, swallowedBy } from './block-scalar.ts';
import { insertLines, ownEnd, removeLines, replaceLines } from './lines.ts';
import { type Collection, type Entry, lastLeaf } from './nodes.ts';
import { type Run, styledEntries } from './runs.ts';
import { isBlank, type Line, type SourceText } from './source-text.ts';
import type { Writer } from './writer.ts';

/** Adds and removes entries of a block list or map, which must not be left empty. */
export function editBlockEntries(source: SourceText, writer: Writer, collection: Collection, run: Run): Splice[] {
  const { entries, column } = collection;
  const [previous, first, last] = [entries[run.start - 1], entries[run.start], entries[run.end - 1]];
  const linesBefore = (gap: readonly Line[]): string[] =>
    writer.blockEntries(styledEntries(source, collection, run), column, gap);

  if (first !== undefined && last !== undefined && run.end > run.start) {
    const range = { start: first.start, end: ownEnd(source, last) };
    if (run.added.length > 0) return [replaceLines(source, range, linesBefore(source.gapAfter(range.end)))];
    return [removal(source, previous, range.start, range.end)];
  }
  if (previous === undefined) {
    const { start } = collection;
    const lines = linesBefore([]);
    const spacing = isSpacedOut(source, entries[1]) && lines.at(-1) !== '' ? [''] : [];
    return [replaceLines(source, { start, end: start }, [...lines, ...spacing, ' '.repeat(column)])];
  }
  const end = ownEnd(source, previous);
  const isSpaced = isSpacedOut(source, first ?? previous);
  const spacing = isSpaced && !keepsEmptyLines(lastLeaf(previous)) ? [''] : [];
  return [insertLines(source, end, [...spacing, ...linesBefore(source.gapAfter(end))])];
}

/** Whether an empty line sets the entry, with any comments above it, apart from the one before. */
function isSpacedOut(source: SourceText, entry: Entry | undefined): boolean {
  const previous = entry?.node.parent?.entries[entry.index - 1];
  return previous !== undefined && source.gapAfter(previous.node.end).some(isBlank);
}

function removal(source: SourceText, previous: Entry | undefined, start: number, end: number): Splice {
  // After a dash, what comes next moves up into the entry's place.
  if (!source.startsLine(start)) return { start, end: source.skipBlanks(end, ' \t\r\n'), text: '' };
  if (previous === undefined) return removeLines(source, { start, end });

  // Lines that would become part of a block scalar above must go too.
  const gap = [...source.gapAfter(previous.node.end), ...source.gapAfter(end)];
  return removeLines(source, { start, end: Math.max(end, swallowedBy(lastLeaf(previous), gap)?.end ?? end) });
}
