import { CHOMPING_MODE, getScalarValue, SCALAR_STYLE } from 'js-yaml';
import type { Splice } from '../../model/format.ts';
import { align, changedLines, changedTokens, survivorOf } from '../align.ts';
import { isBlockScalar } from './events.ts';
import { closing, continuation } from './lines.ts';
import { type Node, ownerColumn, type ScalarNode } from './nodes.ts';
import { isPrintable } from './quoting.ts';
import { isBlank, type Line, type SourceText } from './source-text.ts';

/** A value as text. A comment may stand between the two parts. */
export interface Spelling {
  /** Goes on the line of the key or dash. */
  readonly head: string;
  /** The lines below, with their indentation. */
  readonly body: readonly string[];
}

export interface BlockLayout {
  /** Of the key or dash. */
  readonly column: number;
  readonly indent: number;
  /** The blank and comment lines that will follow. */
  readonly gap: readonly Line[];
  /** Makes it a `>` block, whose lines wrap at the spaces with these offsets. */
  readonly folds?: ReadonlySet<number> | undefined;
  /** What the header had, and keeps where it can. */
  readonly hadIndicator?: boolean;
  readonly hadKeep?: boolean;
}

const MAX_INDICATOR = 9;

/** Undefined if a block cannot carry the text in that place. */
export function spellBlock(text: string, layout: BlockLayout): Spelling | undefined {
  const { column, indent, gap, folds } = layout;
  if (!isPrintable(text) || !/[^\n]/.test(text)) return undefined;
  const chomping = chompingFor(text, layout.hadKeep ?? false);
  const indicator = layout.hadIndicator || /^\n*[ \t]/.test(text) ? indent - column : undefined;
  if ((indicator ?? 0) > MAX_INDICATOR || swallowed(gap, indent, chomping === '+') !== undefined) return undefined;

  const lines = (text.endsWith('\n') ? text.slice(0, -1) : text).split('\n');
  const margin = ' '.repeat(indent);
  return {
    head: `${folds ? '>' : '|'}${indicator ?? ''}${chomping}`,
    body: (folds ? folded(lines, folds) : lines).map((line) => line && margin + line),
  };
}

function chompingFor(text: string, hadKeep: boolean): '-' | '+' | '' {
  if (!text.endsWith('\n')) return '-';
  return hadKeep || text.endsWith('\n\n') ? '+' : '';
}

/** The last of the lines below a block that would be read as part of its text, or break it. */
function swallowed(gap: readonly Line[], indent: number, keeps: boolean): Line | undefined {
  const isInside = (line: Line): boolean => isBlank(line) || line.text.search(/[^ ]/) >= indent;
  const outside = gap.findIndex((line) => !isInside(line));
  const inside = outside < 0 ? gap : gap.slice(0, outside);
  return inside.findLast(({ text }) => keeps || text.length > indent || text.includes('\t'));
}

/** As `swallowed`, if the lines were to follow this node directly. */
export function swallowedBy(node: Node, gap: readonly Line[]): Line | undefined {
  if (node.kind !== 'scalar' || !isBlockScalar(node.event)) return undefined;
  return swallowed(gap, Math.max(node.event.indent, ownerColumn(node) + 1), keepsEmptyLines(node));
}

export function keepsEmptyLines(node: Node): boolean {
  return node.kind === 'scalar' && node.event.chomping === CHOMPING_MODE.KEEP;
}

/** In a `>` block, a line break between two lines that are not indented is written as an empty line. */
function folded(lines: readonly string[], folds: ReadonlySet<number>): string[] {
  const result: string[] = [];
  let offset = 0;
  let lastWraps = false;
  for (const line of lines) {
    const wraps = /^[^ \t]/.test(line);
    if (wraps && lastWraps) result.push('');
    let start = 0;
    for (const { index } of wraps ? line.matchAll(/ (?=[^ \t])/g) : []) {
      if (!folds.has(offset + index)) continue;
      result.push(line.slice(start, index));
      start = index + 1;
    }
    result.push(line.slice(start));
    if (line !== '') lastWraps = wraps;
    offset += line.length + 1;
  }
  return result;
}

/** Changes only the lines of a block scalar that differ. Undefined if the block cannot carry the text. */
export function editBlock(source: SourceText, node: ScalarNode, text: string): Splice[] | undefined {
  const { event, start, headEnd } = node;
  if (event.indent <= 0) return undefined;
  const gap = source.gapAfter(node.end);
  // Under `+`, the empty lines below the block count as its text.
  const comment = gap.findIndex((line) => !isBlank(line));
  const taken = chompingFor(text, keepsEmptyLines(node)) === '+' ? gap.slice(0, comment < 0 ? undefined : comment) : [];
  const own = bodyOf(source, node);
  const spelling = spellBlock(text, {
    column: ownerColumn(node),
    indent: event.indent,
    gap: gap.slice(taken.length),
    folds: event.style === SCALAR_STYLE.FOLDED_BLOCK ? survivingFolds(source, node, own, text) : undefined,
    hadIndicator: /\d/.test(source.text.slice(start, headEnd)),
    hadKeep: keepsEmptyLines(node),
  });
  if (spelling === undefined) return undefined;

  const { head, body } = spelling;
  const old = [...own, ...taken];
  const endOf = (count: number): number => old[count - 1]?.end ?? source.lineEnd(headEnd);
  const written = old.map((line) => (isEmptyLine(line, event.indent) ? '' : line.text));
  const splices = align(written, body).map((hunk) => ({
    start: endOf(hunk.start),
    end: endOf(hunk.end),
    text: continuation(source, endOf(hunk.start), body.slice(hunk.newStart, hunk.newEnd)),
  }));
  const end = endOf(old.length);
  splices.push({ start: end, end, text: closing(source, end, body) });
  // The two indicators may come in either order.
  const isSameHead = head.split('').sort().join() === source.text.slice(start, headEnd).split('').sort().join();
  return isSameHead ? splices : [{ start, end: headEnd, text: head }, ...splices];
}

function isEmptyLine({ text }: Line, indent: number): boolean {
  return text.length <= indent && !text.includes('\t');
}

function bodyOf(source: SourceText, { headEnd, end }: ScalarNode): Line[] {
  const lines: Line[] = [];
  for (let at = source.lineEnd(headEnd); at < end; ) {
    const start = source.nextLine(at);
    at = source.lineEnd(start);
    lines.push({ start, end: at, text: source.text.slice(start, at) });
  }
  return lines;
}

/** Where the spaces that the block wraps at now are in the new text. */
function survivingFolds(source: SourceText, { event }: ScalarNode, body: readonly Line[], text: string): Set<number> {
  const old = getScalarValue(source.text, event);
  const changes = changedTokens(old, text, changedLines(old, text));
  const folds = new Set<number>();
  let offset = 0;
  for (const line of body) {
    if (isEmptyLine(line, event.indent)) continue;
    const fold = offset > 0 && old[offset] === ' ' ? survivorOf(changes, offset++) : undefined;
    if (fold !== undefined) folds.add(fold);
    while (old[offset] === '\n') offset++;
    offset += line.text.length - event.indent;
  }
  return folds;
}
