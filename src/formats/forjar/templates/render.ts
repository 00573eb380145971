import { fail } from '../../../model/diagnostic.ts';
import type { Obstacle } from '../../../model/format.ts';
import { UNKNOWN, type Value } from '../../../model/value.ts';
import { derive, located } from '../../../support/expressions/derive.ts';
import type { Entry } from '../entry.ts';
import { functionNamed, joinWithinLimit } from './functions.ts';
import { AGE_MARKER, type Expression, type Part, parseExpression, partsOf } from './syntax.ts';

/** Text, which may be secret, deferred or unknown. */
export interface Rendered {
  readonly value: Value;
  /** Why it is unknown, where that blocks what uses it. */
  readonly obstacle?: Obstacle | undefined;
  /** Where a name's value is written, if capture may edit it there. */
  readonly home?: Home | undefined;
}

export type Home = { readonly param: string } | { readonly input: Entry; readonly names: Names };

/** Gives a name's value to a template at `reader`, or throws a `UserError`. `env(X)` and a marker are asked for as they stand. */
export type Names = (name: string, reader: Entry) => Rendered | Promise<Rendered>;

export type Piece = Part & Rendered;

/** Some more names, laid over others. */
export function withNames(outer: Names, own: ReadonlyMap<string, Rendered>): Names {
  return (name, reader) => own.get(name) ?? outer(name, reader);
}

export async function render(entry: Entry, names: Names, template: string = entry.text ?? ''): Promise<Rendered> {
  if (!template.includes('{{') && !AGE_MARKER.test(template)) return { value: template };
  const pieces = await piecesOf(entry, names, template);
  const values = pieces.map(({ value }) => value);
  return { value: concatenate(entry, values), obstacle: obstacleAmong(pieces) };
}

export async function piecesOf(entry: Entry, names: Names, template: string = entry.text ?? ''): Promise<Piece[]> {
  try {
    const pieces: Piece[] = [];
    for (const part of partsOf(template)) {
      if (part.inner === undefined) pieces.push(...(await deciphered(part.source, entry, names)));
      else pieces.push({ ...part, ...(await withoutMarkers(await fill(part.inner, entry, names), entry, names)) });
    }
    return pieces;
  } catch (error) {
    throw located(error, () => entry.locate());
  }
}

/** Each `ENC[age,...]` marker in a text is a piece of its own. */
function deciphered(text: string, entry: Entry, names: Names): Promise<Piece[]> {
  const pieceOf = async (source: string): Promise<Piece> =>
    AGE_MARKER.test(source) ? { source, inner: source, ...(await names(source, entry)) } : { source, value: source };
  return Promise.all(text.split(AGE_MARKER).filter(Boolean).map(pieceOf));
}

/** A param may hold a marker too. */
async function withoutMarkers(rendered: Rendered, entry: Entry, names: Names): Promise<Rendered> {
  if (typeof rendered.value !== 'string' || !AGE_MARKER.test(rendered.value)) return rendered;
  const pieces = await deciphered(rendered.value, entry, names);
  const values = pieces.map(({ value }) => value);
  return { value: concatenate(entry, values), obstacle: obstacleAmong(pieces) };
}

export function concatenate(entry: Entry, texts: readonly Value[]): Value {
  return transform(entry, 'concatenate', texts, joinWithinLimit);
}

/** A pure function of texts. The result is secret, deferred or unknown if one of them is. */
export function transform(
  entry: Entry,
  name: string,
  texts: readonly Value[],
  compute: (texts: string[]) => string,
): Value {
  return derive(texts, { name, compute: (input) => compute(input as string[]), locate: () => entry.locate() });
}

export function obstacleAmong(parts: readonly Pick<Rendered, 'obstacle'>[]): Obstacle | undefined {
  return parts.find(({ obstacle }) => obstacle !== undefined)?.obstacle;
}

/** For text that decides what is declared. Undefined if it is not known in this run. */
export function plainText(entry: Entry, value: Value | undefined): string | undefined {
  if (value === undefined || value === UNKNOWN) return undefined;
  if (typeof value === 'string') return value;
  const key = entry.path.findLast((segment) => typeof segment === 'string');
  return entry.fail(`"${key}" cannot come from a secret, or from another resource`, 'Use a plain param.');
}

async function fill(inner: string, entry: Entry, names: Names): Promise<Rendered> {
  const filled = await render(entry, names, inner);
  const text = plainText(entry, filled.value);
  return text === undefined ? filled : evaluate(parseExpression(text), entry, names);
}

async function evaluate(expression: Expression, entry: Entry, names: Names): Promise<Rendered> {
  if (expression.kind === 'literal') return { value: expression.text };
  const { name } = expression;
  if (expression.kind === 'name') return names(name, entry);

  const apply = name === 'env' ? undefined : await functionNamed(name);
  const arity = apply?.length ?? 1;
  if (expression.args.length !== arity) {
    fail(`${name}() takes ${arity} ${arity === 1 ? 'argument' : 'arguments'}`, 'Correct the call.');
  }
  const args: Rendered[] = [];
  for (const arg of expression.args) args.push(await evaluate(arg, entry, names));
  const values = args.map(({ value }) => value);
  const obstacle = obstacleAmong(args);
  if (apply !== undefined) return { value: transform(entry, name, values, (texts) => apply(...texts)), obstacle };
  const variable = plainText(entry, values[0]);
  return variable === undefined ? { value: UNKNOWN, obstacle } : names(`env(${variable})`, entry);
}
