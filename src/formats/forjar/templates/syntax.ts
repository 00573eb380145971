import { fail } from '../../../model/diagnostic.ts';
import { LIMITS } from '../../../model/limits.ts';

/** Literal text, or what stands between a pair of double braces. */
export interface Part {
  readonly source: string;
  /** Left out for literal text. */
  readonly inner?: string;
}

export type Expression =
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'literal'; readonly text: string }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expression[] };

export const NO_ESCAPE = 'forjar has no escape for a literal "{{": put such text in a file, and give that as "source".';

/** With less in it, forjar takes it for a mere mention. */
export const AGE_MARKER: RegExp = /(ENC\[age,[A-Za-z\d+/]{20,}={0,2}\])/;

/** forjar fills these in first, so they may stand inside another pair of braces, as in `{{params.port_{{item}}}}`. */
const BRACES = /\{\{\s*(?:item|index|inputs\.[\w.-]+)\s*\}\}|\}\}/g;
const NAME = /^(?:(?:params|machine|inputs|data|secrets)\.|(?:item|index)$)/;
const TOKEN = /"[^"]*"|'[^']*'|[(),]|[^"'(),]+|["']/g;

/** Throws a `UserError` that has no origin yet, as `parseExpression` does. */
export function partsOf(template: string): Part[] {
  const parts: Part[] = [];
  let done = 0;
  for (let start = template.indexOf('{{'); start >= 0; start = template.indexOf('{{', done)) {
    const end = closingAfter(template, start + 2) ?? fail('a "{{" is never closed', NO_ESCAPE);
    if (start > done) parts.push({ source: template.slice(done, start) });
    done = end + 2;
    parts.push({ source: template.slice(start, done), inner: template.slice(start + 2, end).trim() });
  }
  return done < template.length ? [...parts, { source: template.slice(done) }] : parts;
}

function closingAfter(template: string, from: number): number | undefined {
  BRACES.lastIndex = from;
  let found = BRACES.exec(template);
  while (found !== null && found[0] !== '}}') found = BRACES.exec(template);
  return found?.index;
}

export function parseExpression(inner: string): Expression {
  if (!/^\w+\s*\(/.test(inner)) return { kind: 'name', name: inner };
  const tokens = (inner.match(TOKEN) ?? [])
    .map((token) => token.trim())
    .filter(Boolean)
    .reverse();
  const expression = takeExpression(tokens, 0);
  return tokens.length === 0 ? expression : malformed();
}

/** The next token is the last of `tokens`. */
function takeExpression(tokens: string[], depth: number): Expression {
  if (depth > LIMITS.nesting) fail(`calls nest deeper than the limit of ${LIMITS.nesting}`, 'Use fewer of them.');
  const word = tokens.pop() ?? malformed();
  if (/^["'(),]$/.test(word)) malformed();
  if (/^["']/.test(word)) return { kind: 'literal', text: word.slice(1, -1) };
  if (tokens.at(-1) !== '(') return NAME.test(word) ? { kind: 'name', name: word } : { kind: 'literal', text: word };

  const args: Expression[] = [];
  do {
    tokens.pop();
    if (tokens.at(-1) !== ')') args.push(takeExpression(tokens, depth + 1));
  } while (tokens.at(-1) === ',');
  return tokens.pop() === ')' ? { kind: 'call', name: word, args } : malformed();
}

function malformed(): never {
  return fail('a call in a template is malformed', 'Write it as name(argument, "text"), and close every quote.');
}
