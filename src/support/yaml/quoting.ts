import {
  boolYaml11Tag,
  floatCoreTag,
  floatYaml11Tag,
  intCoreTag,
  intYaml11Tag,
  NOT_RESOLVED,
  SCALAR_STYLE,
  timestampTag,
} from 'js-yaml';
import type { Node } from './nodes.ts';
import { losslessScalar, type ScalarRule } from './scalars.ts';

export type Quoting = 'plain' | 'single' | 'double';

/** What only an escape can carry. The Unicode line breaks are here because YAML 1.1 readers fold them. */
const UNPRINTABLE = /[\0-\x08\x0B-\x1F\x7F-\x9F\u2028\u2029\uFEFF\uFFFE\uFFFF\p{Cs}]/u;
const NOT_PLAIN = /^$|^[\s?:,[\]{}#&*!|>'"%@`]|^(?:-|---|\.\.\.)(?: |$)|[\t\n]|: | #|[\s:]$/;
const NOT_PLAIN_IN_FLOW = /[,[\]{}?]/;
/** Go's reader is more lenient than YAML about the digits of a time. */
const GO_TIME = /^\d{4}-\d\d?-\d\d?(?:[Tt ]\d\d?:\d\d?:\d\d?(?:[.,]\d+)?(?:Z|[-+]\d\d:\d\d)?)?$/;
const FOREIGN_TYPES = [boolYaml11Tag, intYaml11Tag, floatYaml11Tag, intCoreTag, floatCoreTag, timestampTag];

export function isPrintable(text: string): boolean {
  return !UNPRINTABLE.test(text);
}

/** Whether some YAML reader would take it, unquoted, for something other than text: `yes`, `0640`, `2024-01-01`. */
export function isAmbiguous(text: string): boolean {
  if (text === '<<' || text === '=' || losslessScalar(text) !== text || GO_TIME.test(text)) return true;
  return FOREIGN_TYPES.some((tag) => tag.resolve(text, false, tag.tagName) !== NOT_RESOLVED);
}

export function needsQuotes(text: string, inFlow: boolean, rule: ScalarRule): boolean {
  if (NOT_PLAIN.test(text) || (inFlow && NOT_PLAIN_IN_FLOW.test(text)) || !isPrintable(text)) return true;
  return rule(text) !== text || isAmbiguous(text);
}

/** What stands between the quotes. In double quotes it is valid JSON too. */
export function escaped(text: string, quoting: Quoting): string {
  if (quoting === 'plain') return text;
  if (quoting === 'single') return text.replaceAll("'", "''");
  return JSON.stringify(text)
    .slice(1, -1)
    .replaceAll(new RegExp(UNPRINTABLE, 'gu'), (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** In single quotes if they are wanted and can carry the text on one line, and else in double ones. */
export function quoted(text: string, wanted: Quoting): string {
  const isSingle = wanted === 'single' && isPrintable(text) && !text.includes('\n');
  return isSingle ? `'${escaped(text, 'single')}'` : `"${escaped(text, 'double')}"`;
}

/** Undefined for anything but a scalar that is written, and not as a block. */
export function quotingOf(node: Node | undefined): Quoting | undefined {
  if (node?.kind !== 'scalar' || node.start === node.end) return undefined;
  const { style } = node.event;
  if (style === SCALAR_STYLE.SINGLE_QUOTED) return 'single';
  if (style === SCALAR_STYLE.DOUBLE_QUOTED) return 'double';
  return style === SCALAR_STYLE.PLAIN ? 'plain' : undefined;
}
