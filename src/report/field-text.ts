import { MASK } from '../model/secrets.ts';
import { hunksBetween, paintHunk } from './line-diff.ts';
import type { Shown } from './shown.ts';
import { count, indent, type Paint, printable } from './text.ts';

const LINES_OF_NEW_TEXT = 20;
const LINES_OF_DIFF = 200;
const CONTEXT = 2;

/** Masks and notes, such as `(secret)`, stand for a value and take no quotes. */
const NOTE = /^\((?:secret|sensitive|known after apply|not kept|\d+ bytes, sha256 \w+)\)$/;

export function valueText(value: Shown): string {
  if (value === null) return '(unset)';
  return typeof value === 'string' && NOTE.test(value) ? value : printable(JSON.stringify(value));
}

/** A field going from one value to another: on one line, or as a line diff if either is text of several lines. */
export function fieldLines(path: string, from: Shown, to: Shown, note: string, paint: Paint): string[] {
  const label = `${printable(path)}:`;
  const remark = note === '' ? '' : paint('dim', `  (${note})`);
  if (from === to && typeof to === 'string') {
    return [`${label} ${to === MASK ? MASK : 'differs only in what is masked'}${remark}`];
  }
  if (!isDiffable(from, to)) {
    const change =
      from === null
        ? paint('green', valueText(to))
        : `${paint('red', valueText(from))} → ${paint('green', valueText(to))}`;
    return [`${label} ${change}${remark}`];
  }
  const hunks = hunksBetween((from ?? '') as string, (to ?? '') as string, CONTEXT);
  const lines = hunks.flatMap((hunk, index) => [
    ...(index > 0 || hunk.oldStart > 1 ? [paint('dim', `  … line ${hunk.oldStart}`)] : []),
    ...paintHunk(hunk, paint, ' '),
  ]);
  const most = from === null ? LINES_OF_NEW_TEXT : LINES_OF_DIFF;
  const cut =
    lines.length > most + 1
      ? [...lines.slice(0, most), paint('dim', `  … ${count(lines.length - most, 'more line')}; --json has them all`)]
      : lines;
  return [label + remark, ...indent(cut, 2)];
}

function isDiffable(...values: readonly Shown[]): boolean {
  const isText = (value: Shown): boolean => value === null || (typeof value === 'string' && !NOTE.test(value));
  return values.every(isText) && values.some((value) => typeof value === 'string' && value.includes('\n'));
}
