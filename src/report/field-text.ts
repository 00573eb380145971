import { MASK } from '../model/secrets.ts';
import { stringifyJson } from '../support/json.ts';
import { hunksBetween, paintHunk } from './line-diff.ts';
import type { Shown } from './shown.ts';
import { count, indent, type Paint, printable, printableLines } from './text.ts';

const LINES_OF_WHOLE_TEXT = 20;
const LINES_OF_DIFF = 200;
const LONGEST_LINE = 1000;
const CONTEXT = 2;

/** Masks and notes, such as `(secret)`, stand for a value and take no quotes. */
const NOTE = /^\((?:secret|sensitive|known after apply|not kept|\d+ bytes, sha256 \w+)\)$/;

/** A field that an action takes from one value to another. Only this form has an arrow. */
export function transitionLines(path: string, from: Shown, to: Shown, note: string, paint: Paint): string[] {
  if (looksSame(from, to)) return [maskedLine(path, to, note, paint)];
  if (isDiffable(from, to)) return [fieldLine(path, '', note, paint), ...diffLines(from, to, paint)];
  const old = from === null ? '' : `${paint('red', valueText(from))} → `;
  return [fieldLine(path, old + paint('green', valueText(to)), note, paint)];
}

/** A field whose live value differs from that of another side. Both are named, as nothing moves between them. */
export function differenceLines(
  path: string,
  [side, value]: readonly [side: string, value: Shown],
  live: Shown,
  note: string,
  paint: Paint,
): string[] {
  if (looksSame(value, live)) return [maskedLine(path, live, note, paint)];
  if (isDiffable(value, live))
    return [fieldLine(path, '', `${note}; - ${side}, + live`, paint), ...diffLines(value, live, paint)];
  const both = `${side} ${paint('red', valueText(value))}, live ${paint('green', valueText(live))}`;
  return [fieldLine(path, both, note, paint)];
}

/** A field's value, with no other to compare it with. */
export function valueLines(path: string, value: Shown, paint: Paint): string[] {
  if (!isDiffable(value)) return [fieldLine(path, valueText(value), '', paint)];
  const lines = printableLines(value as string).map(shortened);
  return [fieldLine(path, '', '', paint), ...indent(atMost(LINES_OF_DIFF, lines, paint), 2)];
}

function fieldLine(path: string, value: string, note: string, paint: Paint): string {
  return `${printable(path)}:${value && ` ${value}`}${note && paint('dim', `  (${note})`)}`;
}

function maskedLine(path: string, value: Shown, note: string, paint: Paint): string {
  return fieldLine(path, value === MASK ? MASK : 'differs only in what is masked', note, paint);
}

function valueText(value: Shown): string {
  if (value === null) return '(unset)';
  return typeof value === 'string' && NOTE.test(value) ? value : printable(shortened(stringifyJson(value)));
}

function looksSame(a: Shown, b: Shown): boolean {
  return a !== null && stringifyJson(a) === stringifyJson(b);
}

/** All are text or unset, and one has several lines. */
function isDiffable(...values: readonly Shown[]): boolean {
  const isText = (value: Shown): boolean => value === null || (typeof value === 'string' && !NOTE.test(value));
  return values.every(isText) && values.some((value) => typeof value === 'string' && value.includes('\n'));
}

function diffLines(from: Shown, to: Shown, paint: Paint): string[] {
  const lines = hunksBetween((from ?? '') as string, (to ?? '') as string, CONTEXT).flatMap((hunk) => [
    ...(hunk.oldStart > 1 ? [paint('dim', `… from line ${hunk.oldStart}`)] : []),
    ...paintHunk({ ...hunk, lines: hunk.lines.map(shortened) }, paint, ' '),
  ]);
  return indent(atMost(from === null ? LINES_OF_WHOLE_TEXT : LINES_OF_DIFF, lines, paint), 2);
}

function atMost(most: number, lines: string[], paint: Paint): string[] {
  if (lines.length <= most + 1) return lines;
  return [...lines.slice(0, most), paint('dim', `… ${count(lines.length - most, 'more line')}; --json has them all`)];
}

function shortened(line: string): string {
  const rest = line.length - LONGEST_LINE;
  return rest > 0 ? `${line.slice(0, LONGEST_LINE)}… ${count(rest, 'more character')}` : line;
}
