import { type ASTNode, serialize } from '@marcbachmann/cel-js';
import { Bytes } from '../../model/bytes.ts';
import { fail } from '../../model/diagnostic.ts';
import { isList, isMap, Unknown, type Value, type ValueMap } from '../../model/value.ts';
import { detailsOf, hintFor, isBuiltIn, newEnvironment, withoutIndexedHas } from './cel.ts';
import { quoteDottedNames } from './dotted-names.ts';
import { PatternError, Patterns } from './patterns.ts';
import { childrenOf, type Use, usesOf } from './uses.ts';

/** A reason never quotes a value, which may be secret. */
export type Answer =
  | { readonly kind: 'true' | 'false' | 'unknown' | 'not-boolean' }
  | { readonly kind: 'error'; readonly reason: string; readonly hint: string };

/** Bare CEL that is true or false, over values of which any part may be unknown. */
export interface Condition {
  readonly uses: readonly Use[];
  /** `variables` are revealed and resolved. */
  test(variables: ValueMap): Answer;
}

/** The library's `matches` cannot be replaced, so calls of it are renamed. */
const BOUNDED = 'boundedMatches';

/** Compiles the conditions of one run. */
export class Conditions {
  readonly #patterns = new Patterns();
  readonly #cel = newEnvironment()
    .registerType('binary', { ctor: Bytes, fields: { sha256: 'string', size: 'double' } })
    .registerFunction(`string.${BOUNDED}(string): bool`, (text: string, pattern: string) =>
      this.#patterns.test(pattern, text),
    );

  /** Throws a `UserError` that has no origin yet. */
  compile(expression: string): Condition {
    const { ast, evaluate, type } = this.#parse(expression);
    if (type !== 'bool' && type !== 'dyn') fail(`the condition gives ${type}, not true or false`, 'Compare it.');
    return {
      uses: usesOf(ast, isBuiltIn, serialize),
      test: (variables) => answerOf(evaluate, variables, expression),
    };
  }

  #parse(expression: string): { ast: ASTNode; evaluate: Evaluate; type: string | undefined } {
    try {
      const source = quoteDottedNames(expression);
      const { ast } = this.#cel.parse(source);
      const plain = withoutIndexedHas(source, ast);
      const evaluate = this.#cel.parse(this.#withBoundedMatches(plain, this.#cel.parse(plain).ast));
      const { error, type } = evaluate.check();
      if (error !== undefined) throw error;
      return { ast, evaluate, type };
    } catch (error) {
      const hint = expression.includes('${{') ? 'A condition is bare CEL: leave out ${{ }}.' : 'Correct the CEL.';
      return fail(`the condition is not valid: ${summaryOf(error)}`, hint);
    }
  }

  /** Last first, so that the offsets of the others stay true. */
  #withBoundedMatches(source: string, node: ASTNode): string {
    const inside = (text: string, child: ASTNode): string => this.#withBoundedMatches(text, child);
    if (node.op !== 'rcall' || node.args[0] !== 'matches') return childrenOf(node).reduceRight(inside, source);
    const [, receiver, args] = node.args;
    for (const { op, args: pattern } of args)
      if (op === 'value' && typeof pattern === 'string') this.#patterns.compile(pattern);
    const later = args.reduceRight(inside, source);
    const name = later.slice(receiver.end).replace(/^((?:\/\/.*\n|[\s).])*)matches/, `$1${BOUNDED}`);
    return inside(later.slice(0, receiver.end) + name, receiver);
  }
}

type Evaluate = (variables: Record<string, unknown>) => unknown;

/**
 * Reading an unknown throws. CEL passes over an error where the rest settles the answer, as in `false && x`, so an
 * answer that does come holds whatever the value turns out to be.
 */
function answerOf(evaluate: Evaluate, variables: ValueMap, expression: string): Answer {
  let hasReadUnknown = false;
  const readUnknown = (): never => {
    hasReadUnknown = true;
    throw new Error('not known yet');
  };
  try {
    const result = evaluate(toCel(variables, readUnknown) as Record<string, unknown>);
    if (typeof result !== 'boolean') return { kind: 'not-boolean' };
    return { kind: result ? 'true' : 'false' };
  } catch (error) {
    return hasReadUnknown ? { kind: 'unknown' } : errorOf(error, expression);
  }
}

function toCel(value: Value, readUnknown: () => never): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (!isList(value) && !isMap(value)) return value;
  const entries = Object.entries<Value>(value);
  // The library tells a map by its constructor, which a key of that name hides.
  if (Object.hasOwn(value, 'constructor')) {
    if (entries.some(([, part]) => part instanceof Unknown)) readUnknown();
    return new Map(entries.map(([key, part]) => [key, toCel(part, readUnknown)]));
  }
  const converted = isList(value) ? [] : {};
  for (const [key, part] of entries) {
    const access = part instanceof Unknown ? { get: readUnknown } : { value: toCel(part, readUnknown) };
    Object.defineProperty(converted, key, { ...access, enumerable: true });
  }
  return converted;
}

/** CEL's own words are used only where they name types, or a key that the condition spells out. */
function errorOf(error: unknown, expression: string): Answer {
  if (error instanceof PatternError) return { kind: 'error', reason: error.message, hint: 'Simplify or correct it.' };
  const { code, summary } = detailsOf(error);
  const key = code === 'no_such_key' ? summary.replace('No such key: ', '') : undefined;
  const words = [...expression.split(/[^\w-]+/), ...expression.split(/["']/)];
  if (key !== undefined && words.includes(key))
    return { kind: 'error', reason: `there is no "${key}"`, hint: hintFor(code) };
  const reason = code.endsWith('overload') ? summaryOf(error) : code.replaceAll('_', ' ');
  return { kind: 'error', reason, hint: hintFor(code) };
}

function summaryOf(error: unknown): string {
  return detailsOf(error).summary.replaceAll(BOUNDED, 'matches');
}
