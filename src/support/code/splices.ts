import type { Node } from '@babel/types';
import type { Edit } from '../../model/format.ts';
import type { Candidates } from '../candidates.ts';
import { endOf, isCall, type Module, startOf } from './module.ts';
import { keyText, type Writing } from './writing.ts';

interface Place {
  readonly module: Module;
  readonly node: Node;
}

const COMMENTS = String.raw`(?:[ \t]*\/\*(?:(?!\*\/).)*\*\/)*[ \t]*`;
const COMMA = new RegExp(String.raw`(?:\s|\/\*(?:(?!\*\/)[^])*\*\/|\/\/.*\r?\n)*,`, 'y');
const REST_OF_LINE = new RegExp(String.raw`${COMMENTS}(?:\/\/.*)?(?=\r?\n|$)`, 'y');

/** Where a match that starts at `offset` ends. */
function past(pattern: RegExp, { text }: Module, offset: number): number | undefined {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

const startsLine = (module: Module, node: Node): boolean =>
  module.text.slice(module.lineStart(startOf(node)), startOf(node)).trim() === '';

/** One candidate, or none if the code cannot stand in that file. */
function written(module: Module, writing: Writing, place: (text: string) => Edit[]): Candidates {
  const more: Edit[] = [];
  const text = writing({ module, more });
  return text === undefined ? [] : [[...more, ...place(text)]];
}

export function replaced({ module, node }: Place, writing: Writing): Candidates {
  const holder = module.holderOf(node);
  const key =
    holder?.type === 'ObjectProperty' && holder.shorthand ? `${keyText(module.sourceOf(node), module)}: ` : '';
  return written(module, writing, (text) => [module.splice(startOf(node), endOf(node), key + text)]);
}

/** The properties, items or arguments. */
export function entriesOf(node: Node): Node[] {
  if (node.type === 'ObjectExpression') return node.properties;
  if (node.type === 'ArrayExpression') return node.elements.filter((item) => item !== null);
  return isCall(node) ? node.arguments : [];
}

/** Adds an entry in the layout of the others: before `next`, or else last. */
export function added({ module, node }: Place, entry: Writing, next?: Node): Candidates {
  const insert = (offset: number, text: string): Edit => module.splice(offset, offset, text);
  const last = entriesOf(node).at(-1);
  return written(module, entry, (text) => {
    if (next) {
      const gap = startsLine(module, next) ? `\n${module.indentOf(next)}` : ' ';
      return [insert(startOf(next), `${text},${gap}`)];
    }
    if (last === undefined) return [intoEmpty(module, node, text)];
    if (!startsLine(module, last)) return [insert(endOf(last), `, ${text}`)];
    const line = `\n${module.indentOf(last)}${text}`;
    const comma = past(COMMA, module, endOf(last));
    const end = past(REST_OF_LINE, module, comma ?? endOf(last)) ?? comma ?? endOf(last);
    if (comma !== undefined) return [insert(end, `${line},`)];
    return end === endOf(last) ? [insert(end, `,${line}`)] : [insert(endOf(last), ','), insert(end, line)];
  });
}

function intoEmpty(module: Module, node: Node, text: string): Edit {
  const close = endOf(node) - 1;
  const lineStart = module.lineStart(close);
  if (lineStart > startOf(node) && module.text.slice(lineStart, close).trim() === '') {
    const indent = module.text.slice(lineStart, close);
    const step = indent.includes('\t') ? '\t' : '  ';
    return module.splice(lineStart, lineStart, `${indent}${step}${text}${module.isJson ? '' : ','}\n`);
  }
  const isSpaced = /\s/.test(module.text.charAt(close - 1));
  return module.splice(close, close, node.type === 'ObjectExpression' ? `${isSpaced ? '' : ' '}${text} ` : text);
}

/** All of its lines with the comment at their end, if nothing else is on them. */
function linesOf(module: Module, node: Node, end: number): Edit | undefined {
  const lineEnd = startsLine(module, node) ? past(REST_OF_LINE, module, end) : undefined;
  if (lineEnd === undefined) return undefined;
  const after = module.text.indexOf('\n', lineEnd) + 1 || lineEnd;
  return module.splice(module.lineStart(startOf(node)), after, '');
}

/** Takes entries out of an object or list. */
export function removed({ module, node }: Place, gone: readonly Node[]): Edit[] {
  const entries = entriesOf(node);
  const kept = entries.findLast((entry) => !gone.includes(entry));
  const [last, isInline] = [entries.at(-1) as Node, !entries.every((entry) => startsLine(module, entry))];
  if (kept === undefined && isInline) return [module.splice(startOf(node) + 1, endOf(node) - 1, '')];
  const tail = kept ? entries.slice(entries.indexOf(kept) + 1) : [];
  const cut = (entry: Node): Edit => {
    const end = past(COMMA, module, endOf(entry)) ?? endOf(entry);
    return linesOf(module, entry, end) ?? module.splice(startOf(entry), past(/[ \t]*/y, module, end) ?? end, '');
  };
  if (kept === undefined || tail.length === 0) return gone.map(cut);
  if (isInline && !tail.every((entry) => startsLine(module, entry)))
    return [...gone.filter((entry) => !tail.includes(entry)).map(cut), module.splice(endOf(kept), endOf(last), '')];
  // A list that had no comma at its end gets none.
  const comma = past(COMMA, module, endOf(last)) === undefined ? past(COMMA, module, endOf(kept)) : undefined;
  return [...gone.map(cut), ...(comma === undefined ? [] : [module.splice(comma - 1, comma, '')])];
}

/** The statement in a block that a node is part of. */
export function statementOf(module: Module, node: Node): Node {
  const chain = [node, ...module.ancestorsOf(node)];
  const block = chain.findIndex(({ type }, index) => index > 0 && (type === 'BlockStatement' || type === 'Program'));
  return chain[block - 1] ?? node;
}

export function withoutStatement(module: Module, statement: Node): Edit {
  return linesOf(module, statement, endOf(statement)) ?? module.splice(startOf(statement), endOf(statement), '');
}

/** A new statement on the line after another. */
export function following(module: Module, statement: Node, writing: Writing): Candidates {
  const end = past(REST_OF_LINE, module, endOf(statement)) ?? endOf(statement);
  const hasSemicolon = module.sourceOf(statement).endsWith(';');
  return written(module, writing, (text) => {
    const line = hasSemicolon ? `${text};` : text.replace(/^\(/, ';(');
    return [module.splice(end, end, `\n${module.indentOf(statement)}${line}`)];
  });
}
