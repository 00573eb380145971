import type { Splice } from '../../model/format.ts';
import type { Entry } from './nodes.ts';
import { isBlank, type Range, type SourceText } from './source-text.ts';

/** The end of a block entry's last line. Comments that are indented under the entry are among its lines. */
export function ownEnd(source: SourceText, entry: Entry): number {
  const column = source.column(entry.start);
  let end = source.lineEnd(entry.node.end);
  for (const line of source.gapAfter(end)) {
    if (isBlank(line)) continue;
    if (line.text.indexOf('#') <= column) break;
    end = line.end;
  }
  return end;
}

/** Lines to put at the end of a line, ahead of its ending. So a file that has no final newline gets none. */
export function continuation(source: SourceText, lineEnd: number, lines: readonly string[]): string {
  const ending = source.lineEnding(lineEnd);
  return lines.map((line) => ending + line).join('');
}

/** An empty last line exists only if something ends it. */
export function closing(source: SourceText, end: number, lines: readonly string[]): string {
  return end === source.text.length && lines.at(-1) === '' ? source.lineEnding(end) : '';
}

/** Adds whole lines below the line of `offset`. */
export function insertLines(source: SourceText, offset: number, lines: readonly string[]): Splice {
  const [end, next] = [source.lineEnd(offset), source.nextLine(offset)];
  if (next === end) return { start: end, end, text: continuation(source, end, lines) + closing(source, end, lines) };
  const ending = source.lineEnding(offset);
  return { start: next, end: next, text: lines.map((line) => line + ending).join('') };
}

/** Puts lines, given with their indentation, in the place of text that starts with a key or a dash and ends a line. */
export function replaceLines(source: SourceText, { start, end }: Range, lines: readonly string[]): Splice {
  const text = lines.join(source.lineEnding(start)).slice(source.column(start));
  return { start, end, text: text + closing(source, end, lines) };
}

/** Takes every line that the range touches. */
export function removeLines(source: SourceText, range: Range): Splice {
  const [start, end] = [source.lineStart(range.start), source.nextLine(range.end)];
  const lacksEnding = end === source.lineEnd(range.end);
  if (!lacksEnding || source.isOnFirstLine(start)) return { start, end, text: '' };
  // The line above becomes the last, and loses its ending in turn, unless that is all there is to it.
  const above = source.previousLineEnd(start);
  return { start: source.startsLine(above) ? start : above, end, text: '' };
}
