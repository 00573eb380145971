import { relative } from 'node:path';
import { type Diagnostic, isError, type Origin } from '../model/diagnostic.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { count, indent, type Paint, printable, printableLines } from './text.ts';

/** Past this, more of them only hide the first. */
export const MOST_SHOWN = 200;

/** A path as the user would type it from `cwd`. */
export function pathText(file: string, cwd: string): string {
  const near = relative(cwd, file);
  return printable(near === '' || near.startsWith('../..') ? file : near);
}

export function originText({ file, line, column }: Origin, cwd: string): string {
  return `${pathText(file, cwd)}:${line}:${column}`;
}

/** Masked, in file order, and each once: a declaration with many items or targets would repeat its problem for each. */
export function shownDiagnostics(diagnostics: readonly Diagnostic[], secrets: KnownSecrets): Diagnostic[] {
  const keyOf = ({ origin, message }: Diagnostic): string =>
    [origin?.file, origin?.line, origin?.column, message].join('\0');
  return [...new Map(diagnostics.map((diagnostic) => [keyOf(diagnostic), diagnostic])).values()]
    .toSorted(inFileOrder)
    .map(({ severity, message, hint, origin }) => ({
      severity,
      message: secrets.scrub(message),
      hint: hint && secrets.scrub(hint),
      origin,
    }));
}

export function diagnosticsText(
  diagnostics: readonly Diagnostic[],
  paint: Paint,
  cwd: string,
  secrets: KnownSecrets,
): string[] {
  const distinct = shownDiagnostics(diagnostics, secrets);
  const lines = distinct.slice(0, MOST_SHOWN).flatMap(({ severity, message, hint, origin }) => {
    const [first, ...rest] = printableLines(withNearPlaces(message, cwd));
    const where = origin ? `${paint('bold', originText(origin, cwd))}: ` : '';
    const advice =
      hint === undefined ? [] : printableLines(withNearPlaces(hint, cwd)).map((line) => paint('dim', line));
    return [
      `${where}${paint(severity === 'error' ? 'red' : 'yellow', severity)}: ${first}`,
      ...indent([...rest, ...advice], 2),
    ];
  });
  const errors = distinct.filter(isError).length;
  const unshown = distinct.length > MOST_SHOWN ? `; the first ${MOST_SHOWN} are shown` : '';
  return errors > 1 ? [...lines, `${count(errors, 'error')}${unshown}.`] : lines;
}

/** A message may name a second place, as `FILE:LINE`. */
function withNearPlaces(text: string, cwd: string): string {
  return text.replace(/(?<=[ (])\/\S+(?=:\d)/g, (file) => (file.startsWith(`${cwd}/`) ? relative(cwd, file) : file));
}

type Placed = Pick<Diagnostic, 'origin'>;

export function inFileOrder({ origin: a }: Placed, { origin: b }: Placed): number {
  if (a === undefined || b === undefined) return Number(a !== undefined) - Number(b !== undefined);
  return a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1;
}
