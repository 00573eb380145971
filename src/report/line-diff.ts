import { structuredPatch } from 'diff';
import type { Hunk } from '../model/documents.ts';
import { type Paint, printable } from './text.ts';

/** Texts that differ by more lines than this are shown as all old and all new, which keeps the time bounded. */
const MOST_EDITS = 2000;

export function hunksBetween(before: string, after: string, context: number): readonly Hunk[] {
  const patch =
    before === '' || after === ''
      ? undefined
      : structuredPatch('', '', before, after, '', '', { context, maxEditLength: MOST_EDITS });
  if (patch) return patch.hunks;
  const [removed, added] = [linesOf(before), linesOf(after)];
  const lines = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
  return [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }];
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function hunkHeader({ oldStart, oldLines, newStart, newLines }: Hunk): string {
  // A side with no lines is named by the line before it.
  const range = (start: number, lines: number): string => `${lines === 0 ? start - 1 : start},${lines}`;
  return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
}

/** `gap` goes between a line's sign and its text. */
export function paintHunk({ lines }: Hunk, paint: Paint, gap = ''): string[] {
  return lines.map((line) => {
    const sign = line.charAt(0);
    const text = sign === '\\' ? line : sign + gap + printable(line.slice(1));
    return paint(sign === '-' ? 'red' : sign === '+' ? 'green' : 'dim', text);
  });
}
