import { type ASTNode, Environment, serialize } from '@marcbachmann/cel-js';
import { Bytes } from '../../model/bytes.ts';
import { fail, messageOf, UserError } from '../../model/diagnostic.ts';
import { isList, isMap, mapValues, type Plain } from '../../model/value.ts';
import { quoteDottedNames } from './dotted-names.ts';
import type { Unavailable } from './namespace.ts';
import { childrenOf, type Use, usesOf } from './uses.ts';

export interface Program {
  readonly uses: readonly Use[];
  /** With a secret among the variables, an error gives only its kind: CEL's own words may quote a value. */
  run(variables: Plain, isSecret: boolean, unavailable: readonly Unavailable[]): Plain;
}

export function newEnvironment(): Environment {
  return new Environment({
    unlistedVariablesAreDyn: true,
    homogeneousAggregateLiterals: false,
    enableOptionalTypes: true,
  }).registerType('Binary', { ctor: Bytes, fields: {} });
}

const cel = newEnvironment();
const BUILT_IN = new Set(cel.getDefinitions().variables.map(({ name }) => name));

export function isBuiltIn(name: string): boolean {
  return BUILT_IN.has(name);
}

export function compile(expression: string): Program {
  const quoted = `\${{ ${expression} }}`;
  const { uses, evaluate } = parse(expression, quoted);
  return {
    uses,
    run(variables, isSecret, unavailable) {
      let result: unknown;
      try {
        result = evaluate(toCel(variables) as Record<string, unknown>);
      } catch (error) {
        const { code, summary } = detailsOf(error);
        const cause = unavailable.find(({ key }) => summary === `No such key: ${key}`);
        if (cause !== undefined) throw new UserError(cause.diagnostics);
        fail(`cannot evaluate ${quoted}: ${isSecret ? code.replaceAll('_', ' ') : summary}`, hintFor(code));
      }
      return fromCel(result, quoted);
    },
  };
}

function parse(expression: string, quoted: string): { uses: Use[]; evaluate: (variables: object) => unknown } {
  if (expression === '') fail('the expression is empty', 'Write one, or write $${{ for a literal ${{.');
  try {
    const source = quoteDottedNames(expression);
    const { ast } = cel.parse(source);
    const evaluate = cel.parse(withoutIndexedHas(source, ast));
    // What no value could mend is reported now, not when a deferred value is computed in the middle of an apply.
    const { error } = evaluate.check();
    if (error !== undefined) throw error;
    return { uses: usesOf(ast, isBuiltIn, serialize), evaluate };
  } catch (error) {
    const hint = 'Correct the CEL expression, or write $${{ for a literal ${{.';
    return fail(`${quoted} is not a valid expression: ${detailsOf(error).summary}`, hint);
  }
}

/** CEL's `has()` takes only identifiers, so a test such as `has(resources["my-db"])` is spelt with `in`. */
export function withoutIndexedHas(source: string, node: ASTNode): string {
  const tested = node.op === 'call' && node.args[0] === 'has' ? node.args[1][0] : undefined;
  if ((tested?.op === '.' || tested?.op === '[]') && serialize(tested).includes('[')) {
    const key = tested.op === '.' ? JSON.stringify(tested.args[1]) : serialize(tested.args[1]);
    return `${source.slice(0, node.start)}((${key}) in ${serialize(tested.args[0])})${source.slice(node.end)}`;
  }
  // Last first, so that the offsets of the others stay true.
  return childrenOf(node).reduceRight(withoutIndexedHas, source);
}

export function detailsOf(error: unknown): { code: string; summary: string } {
  const { code = 'evaluation_failed', summary = messageOf(error) } = error as { code?: string; summary?: string };
  return { code, summary };
}

export function hintFor(code: string): string {
  if (code.endsWith('overload')) return 'CEL does not mix types: convert with string(), int() or double().';
  return code === 'no_such_key' ? 'Correct the key, or test for it with has().' : 'Correct the expression.';
}

function toCel(value: Plain): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (isList(value)) return value.map(toCel);
  if (!isMap(value)) return value;
  const converted = mapValues(value, toCel);
  // The library tells a map by its constructor, which a key of that name hides.
  return Object.hasOwn(value, 'constructor') ? new Map(Object.entries(converted)) : converted;
}

function fromCel(value: unknown, quoted: string): Plain {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || value instanceof Bytes) return value;
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map((item) => fromCel(item, quoted));
  if (value instanceof Map) return fromCel(Object.fromEntries(value), quoted);
  const map = value as Plain;
  if (isMap(map)) return mapValues(map, (item) => fromCel(item, quoted));

  // An unsigned integer is an object around a BigInt.
  const number: unknown = value?.valueOf();
  if (typeof number === 'bigint' && Number.isSafeInteger(Number(number))) return Number(number);
  if (typeof number === 'number' && Number.isFinite(number)) return number;
  if (typeof number === 'bigint' || typeof number === 'number') {
    return fail(`${quoted} gives a number that is out of range`, 'Make text of it with string().');
  }
  return fail(
    `${quoted} gives a value that a file cannot hold`,
    'Make it text, a number, a boolean, a list or a map, for example with .base64() or .orValue().',
  );
}
