import type { Edit, Splice } from '../../../model/format.ts';
import { applySplices } from '../../../support/splice.ts';

/**
 * The splices as one edit that replaces all from `from` on. Capture makes edits together unless they overlap, and
 * proposes the others again afterwards. So edits that each assume how a thing is written now, such as that the object
 * has no patch yet, all reach back to one offset.
 */
export function exclusive(file: string, text: string, splices: readonly Splice[], from: number = text.length): Edit[] {
  if (splices.length === 0) return [];
  const start = Math.max(Math.min(from, ...splices.map((splice) => splice.start - 1)), 0);
  const end = Math.max(...splices.map((splice) => splice.end));
  const edited = applySplices(text, splices);
  return [{ file, start, end, text: edited.slice(start, edited.length - (text.length - end)) }];
}

export function offsetOfLine(text: string, line: number): number {
  return text.split('\n', line - 1).reduce((offset, before) => offset + before.length + 1, 0);
}
