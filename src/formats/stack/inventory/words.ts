import type { Plain, Scalar } from '../../../model/value.ts';

const PIECE = /([ \t]+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^'"\\])/sy;

/** Splits a line as a shell would, with nothing expanded. Undefined if a quote is never closed. */
export function wordsOf(line: string, { comments }: { readonly comments: boolean }): string[] | undefined {
  const words: string[] = [];
  let word: string | undefined;
  for (PIECE.lastIndex = 0; PIECE.lastIndex < line.length; ) {
    const match = PIECE.exec(line);
    if (match === null) return undefined;
    const [, space, single, double, escaped, bare] = match;
    if (comments && bare === '#') break;
    if (space === undefined) word = (word ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? bare);
    else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}

const SCALAR = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?|True|False|None`;
const ITEMS = String.raw`(?:(?:${SCALAR})\s*,\s*(?!\s))`;
const LIST = String.raw`\[\s*${ITEMS}*(?:(?:${SCALAR})\s*)?\]`;
const TUPLE = String.raw`\(\s*${ITEMS}+(?:(?:${SCALAR})\s*)?\)|${ITEMS}+(?:${SCALAR})?`;
const LITERAL = new RegExp(String.raw`^\s*(?:(${SCALAR})|(${LIST}|${TUPLE}))\s*(?:#.*)?$`);
/** A dictionary, or a list with lists or dictionaries in it. */
const NESTED = /^(?:\{\s*(?:['"\d][^:]*:.*)?\}$|(?=.*\]$)\[\s*(?:['"\d].*,\s*)?[[{])/;
const KEYWORDS = new Map<string, Scalar>([
  ['True', true],
  ['False', false],
  ['None', null],
]);
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

/**
 * A value in an INI file is a Python literal if it can be read as one, and else text. What is nested can be no label,
 * so an empty map stands for it.
 */
export function iniValue(text: string): Plain {
  const [, scalar, list] = LITERAL.exec(text) ?? [];
  if (scalar !== undefined) return scalarOf(scalar);
  if (list !== undefined) return (list.match(new RegExp(SCALAR, 'g')) ?? []).map(scalarOf);
  return NESTED.test(text) ? {} : text;
}

function scalarOf(text: string): Scalar {
  if (/^['"]/.test(text)) return text.slice(1, -1).replace(/\\([\\'"nrt])/g, (_, one: string) => ESCAPES[one] ?? one);
  const keyword = KEYWORDS.get(text);
  if (keyword !== undefined) return keyword;
  return String(Number(text)) === text ? Number(text) : text;
}
