import type { Splice } from '../../model/format.ts';
import { isList, isMap, type Plain } from '../../model/value.ts';
import { isSpread } from './flow-entries.ts';
import { closing, continuation, ownEnd, removeLines, replaceLines } from './lines.ts';
import { type Collection, hasLocalTag, isCollection, isInFlow, type Node, outerStart, ownerColumn } from './nodes.ts';
import { quotingOf } from './quoting.ts';
import { SCALAR_TAGS } from './scalars.ts';
import type { SourceText } from './source-text.ts';
import type { Draft, Slot, Writer } from './writer.ts';

export interface Replacement extends Draft {
  /** An anchor to add, with its `&`. */
  readonly anchor?: string | undefined;
}

/** Writes another value in a node's place. Its anchor stays, as does a comment on its first line. */
export function replaceNode(source: SourceText, writer: Writer, node: Node, replacement: Replacement): Splice[] {
  const draft = { ...styleOf(node, replacement.value), ...replacement };
  const keepsTag = node.tag === undefined || fitsTag(node.tag.name, draft.value) || fitsLocalTag(node, draft.value);
  const isBelowKey = isBlock(node) && node.role !== 'root' && source.startsLine(node.start);
  if (isBelowKey && keepsTag) return replaceBelow(source, writer, node, draft);

  const start = keepsTag ? node.start : outerStart(node);
  const anchor = keepsTag ? replacement.anchor : node.anchor && source.slice(node.anchor);
  const headEnd = node.kind === 'scalar' ? node.headEnd : endOf(source, node);
  const lead = start < headEnd ? '' : emptyLead(source, node);
  const headSplice = (head: string): Splice => {
    const text = [anchor, head].filter(Boolean).join(' ');
    if (text !== '') return { start, end: headEnd, text: lead + text };
    return { start: source.skipBlanksBack(start), end: headEnd, text: lead.slice(0, -1) };
  };
  if (isInFlow(node) || node.role === 'key' || writer.habits.isJson) {
    return [headSplice(spellInFlow(source, writer, node, draft))];
  }

  const hasProperties = anchor !== undefined || outerStart(node) < start;
  const compactAt =
    !hasProperties && mayBeCompact(source, node, start) ? source.column(start) + lead.length : undefined;
  const [lineEnd, end] = [source.lineEnd(headEnd), source.lineEnd(Math.max(headEnd, node.end))];
  const { head, body } = writer.block(draft, { ...slotOf(node), compactAt, gap: source.gapAfter(end) });
  const text = continuation(source, lineEnd, body) + closing(source, end, body);
  return [headSplice(head), { start: lineEnd, end, text }];
}

function slotOf(node: Node): Omit<Slot, 'gap'> {
  return { column: ownerColumn(node), isItem: node.role === 'item' };
}

function isBlock(node: Node): node is Collection & { style: 'block' } {
  return isCollection(node) && node.style === 'block';
}

function endOf(source: SourceText, node: Node): number {
  const last = isBlock(node) ? node.entries.at(-1) : undefined;
  return last === undefined ? node.end : ownEnd(source, last);
}

/** Brackets stay brackets. Empty ones say little, so they stay only for a list of scalars. */
function styleOf(node: Node, value: Plain): Omit<Draft, 'value'> {
  if (!isCollection(node)) return { quoting: typeof node.value === 'string' ? quotingOf(node) : undefined };
  if (node.style === 'block' || isInFlow(node) || node.role === 'root') return {};
  return { isInline: node.entries.length > 0 || (isList(value) && value.every(isShortScalar)) };
}

function isShortScalar(value: Plain): boolean {
  return typeof value === 'string' ? !value.includes('\n') : value === null || typeof value !== 'object';
}

/** A tag such as `!Sub` stays for as long as what it stands before is of the same kind. */
function fitsLocalTag(node: Node, value: Plain): boolean {
  if (!hasLocalTag(node)) return false;
  return isCollection(node)
    ? node.kind === 'list'
      ? isList(value)
      : isMap(value)
    : typeof node.value === 'string' && typeof value === 'string';
}

function fitsTag(tag: string, value: Plain): boolean {
  if (isList(value)) return tag === '!!seq';
  if (isMap(value)) return tag === '!!map';
  if (typeof value === 'object' && value !== null) return false;
  return tag !== '!!binary' && SCALAR_TAGS.get(tag)?.(String(value)) === value;
}

/** What must come before a value where there was none. It ends with a space. */
function emptyLead(source: SourceText, node: Node): string {
  if (node.role !== 'colonless') return ' ';
  return isInFlow(node) ? ': ' : `${source.lineEnding(node.start)}${' '.repeat(ownerColumn(node))}: `;
}

/** Keys and dashes may begin at the start of a line, or after a dash. */
function mayBeCompact(source: SourceText, node: Node, start: number): boolean {
  const afterTab = source.text.slice(source.skipBlanksBack(start), start).includes('\t');
  return !afterTab && (node.role === 'item' || source.startsLine(start));
}

function spellInFlow(source: SourceText, writer: Writer, node: Node, draft: Draft): string {
  const spreads = node.parent === undefined ? !isOneLine(source, node) : isSpread(source, node.parent);
  if (!spreads || node.role === 'key') return writer.inline(draft, true);
  return writer.spread({ ...draft, isInline: false }, source.lineEnding(node.start) + source.indentation(node.start));
}

function isOneLine(source: SourceText, node: Node): boolean {
  return isCollection(node) && node.entries.length > 0 && !isSpread(source, node);
}

/** For a list or a map that starts on a line of its own. Comments between it and its key stay. */
function replaceBelow(source: SourceText, writer: Writer, node: Collection, draft: Draft): Splice[] {
  const lines = { start: node.start, end: endOf(source, node) };
  const gap = source.gapAfter(lines.end);
  const column = ownerColumn(node);
  if (writer.isBlockCollection(draft)) {
    // Dashes may stand level with their key, but keys may not.
    const indent = node.column === column && !isList(draft.value) ? column + writer.habits.mapIndent : node.column;
    return [replaceLines(source, lines, writer.blockLines(draft, indent, gap))];
  }
  const { opening } = node;
  const lineEnd = source.lineEnd(opening);
  const { head, body } = writer.block(draft, { ...slotOf(node), gap: [...source.gapAfter(opening), ...gap] });
  return [
    { start: opening, end: opening, text: ` ${head}` },
    { start: lineEnd, end: lineEnd, text: continuation(source, lineEnd, body) + closing(source, lines.end, body) },
    removeLines(source, lines),
  ];
}
