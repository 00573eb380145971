import type { Node } from '@babel/types';
import { fail } from '../../model/diagnostic.ts';
import type { Edit } from '../../model/format.ts';
import { isList, isMap, type Plain } from '../../model/value.ts';
import { type Module, startOf } from './module.ts';

/** Where code is being written. */
export interface Pen {
  readonly module: Module;
  /** What else the code needs, such as an import. */
  readonly more: Edit[];
}

/** Code, spelt to suit the file that it goes into. Undefined if it cannot stand there. */
export type Writing = (pen: Pen) => string | undefined;

/** Characters that end a line, or that hide or reorder what is around them. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** What goes between the quotes. */
function escaped(text: string, quote: string): string {
  const inner = JSON.stringify(text)
    .slice(1, -1)
    .replace(UNSEEN, (found) =>
      found
        .split('')
        .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
        .join(''),
    );
  if (quote === '"') return inner;
  const plain = inner.replace(/\\./g, (pair) => (pair === '\\"' ? '"' : pair));
  return plain.replace(quote === '`' ? /`|\$\{/g : /'/g, '\\$&');
}

/** As a part of a template literal, whose line breaks stay if it had any. */
export function inTemplate(text: string, hasLines: boolean): string {
  return (hasLines ? text.split('\n') : [text]).map((line) => escaped(line, '`')).join('\n');
}

export function keyText(key: string, module: Module, isQuoted = false): string {
  const quoted = module.quote + escaped(key, module.quote) + module.quote;
  if (module.isJson) return quoted;
  // Written plainly, it would set the prototype.
  if (key === '__proto__') return `[${quoted}]`;
  return !isQuoted && /^[a-z_$][\w$]*$/i.test(key) ? key : quoted;
}

function joined(parts: readonly (string | undefined)[], wrap: (text: string) => string): string | undefined {
  return parts.includes(undefined) ? undefined : wrap(parts.join(', '));
}

export function listOf(items: readonly Writing[]): Writing {
  return (pen) =>
    joined(
      items.map((item) => item(pen)),
      (text) => `[${text}]`,
    );
}

export function propertyOf(key: string, value: Writing, isQuoted = false): Writing {
  return (pen) => joined([value(pen)], (text) => `${keyText(key, pen.module, isQuoted)}: ${text}`);
}

export function objectOf(entries: readonly (readonly [string, Writing])[]): Writing {
  return (pen) =>
    joined(
      entries.map(([key, value]) => propertyOf(key, value)(pen)),
      (text) => (text === '' ? '{}' : `{ ${text} }`),
    );
}

/** `{ a: { b: value } }` */
export function nested(keys: readonly string[], value: Writing): Writing {
  return keys.reduceRight((inner, key) => objectOf([[key, inner]]), value);
}

export function literal(value: Plain, spell: (key: string) => string = String): Writing {
  if (isList(value)) return listOf(value.map((item) => literal(item, spell)));
  if (isMap(value)) return objectOf(Object.entries(value).map(([key, part]) => [spell(key), literal(part, spell)]));
  if (typeof value === 'string') return ({ module: { quote } }) => quote + escaped(value, quote) + quote;
  if (typeof value === 'object' && value !== null) fail('it is not text', 'Keep it in a file of its own.');
  return () => String(value);
}

/** A literal in the manner of the one that it replaces. */
export function literalLike(module: Module, node: Node, value: string | number | boolean): Writing {
  const old = module.sourceOf(node);
  if (typeof value === 'string' && node.type === 'TemplateLiteral')
    return () => `\`${inTemplate(value, old.includes('\n'))}\``;
  if (typeof value === 'string' && node.type === 'StringLiteral') {
    const quote = module.text.charAt(startOf(node));
    return () => quote + escaped(value, quote) + quote;
  }
  if (typeof value !== 'number' || !Number.isSafeInteger(value) || value < 0) return literal(value);
  const radix = { '0x': 16, '0o': 8 }[old.slice(0, 2)];
  if (radix) return () => old.slice(0, 2) + value.toString(radix);
  return () => (old.includes('_') ? String(value).replace(/\B(?=(?:\d{3})+$)/g, '_') : String(value));
}

/** The value of a literal. */
export function scalarOf(node: Node | undefined): string | number | boolean | undefined {
  if (node?.type === 'StringLiteral' || node?.type === 'NumericLiteral' || node?.type === 'BooleanLiteral')
    return node.value;
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0)
    return node.quasis[0]?.value.cooked ?? undefined;
  const isNegative = node?.type === 'UnaryExpression' && node.operator === '-';
  return isNegative && node.argument.type === 'NumericLiteral' ? -node.argument.value : undefined;
}
