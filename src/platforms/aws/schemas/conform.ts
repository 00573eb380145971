import { didYouMean } from '../../../model/diagnostic.ts';
import { type FieldPath, formatPath } from '../../../model/field-path.ts';
import { InvalidSpec } from '../../../model/resource-type.ts';
import { isList, isMap, type Plain, type PlainMap, type Value, type ValueMap } from '../../../model/value.ts';
import { isListShape, rootOf, type Schema, type Shape, shapeIn, type Structure } from './schema.ts';
import { serviceName } from './spellings.ts';

const NOUNS = { text: 'text', number: 'a number', boolean: 'true or false' };

export const isDynamic = (value: unknown): value is `${string}{{resolve:${string}` =>
  typeof value === 'string' && value.includes('{{resolve:');

/** As CloudFormation reads `"60"` and `"true"`. Undefined if it cannot be read so. */
function scalarAs(shape: keyof typeof NOUNS, value: string | number | boolean | bigint): Plain | undefined {
  const text = String(value);
  if (shape === 'text') return text;
  if (shape === 'number') return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : undefined;
  return /^(?:true|false)$/i.test(text) ? text.toLowerCase() === 'true' : undefined;
}

/** A document that is written as text. Other text stays as it is. */
export function parsedDocument(text: string): Plain {
  try {
    return /^\s*[{[]/.test(text) ? (JSON.parse(text) as Plain) : text;
  } catch {
    return text;
  }
}

/** Properties with their schema's types and no nulls. Keys that it lacks stay. Throws `InvalidSpec`. */
export function declaredAs(schema: Schema, properties: ValueMap): ValueMap {
  function convert(value: Value, shape: Shape | undefined, path: FieldPath): Value {
    const refuse = (noun: string): never => {
      throw new InvalidSpec(path, `"${formatPath(path)}" must be ${noun}`, 'Correct the value.');
    };
    const isScalar = typeof value !== 'object';
    if (shape === 'json' && typeof value === 'string') return parsedDocument(value);
    if (shape === undefined || shape === 'json' || shape === 'any' || isDynamic(value)) return value;
    if (!isScalar && !isList(value) && !isMap(value)) return value;
    if (typeof shape === 'string') return (isScalar ? scalarAs(shape, value) : undefined) ?? refuse(NOUNS[shape]);
    if (isListShape(shape)) {
      const items = isList(value) ? value.filter((item) => item !== null) : refuse('a list');
      return items.map((item, index) => convert(item, shape.list, [...path, index]));
    }
    const entries = Object.entries(isMap(value) ? value : refuse('a map')).filter(([, part]) => part !== null);
    return Object.fromEntries(
      entries.map(([key, part]) => [key, convert(part, shapeIn(schema, shape, key), [...path, key])]),
    );
  }
  return convert(properties, rootOf(schema), []) as ValueMap;
}

export interface Stranger {
  readonly path: FieldPath;
  /** Set if it looks like a slip of the keyboard. */
  readonly suggestion: string | undefined;
}

/** The keys that the schema lacks. */
export function strangersIn(
  schema: Schema,
  value: Value,
  shape: Shape = rootOf(schema),
  path: FieldPath = [],
): Stranger[] {
  if (typeof shape === 'string') return [];
  const parts = isList(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return parts.flatMap(([key, part]) => {
    const inner = shapeIn(schema, shape, String(key));
    if (inner !== undefined) return strangersIn(schema, part, inner, [...path, key]);
    const known = Object.keys(schema.structures[shape as number] ?? {});
    return { path: [...path, key], suggestion: didYouMean(String(key), known) };
  });
}

const isRecord = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);

/** What a service answered, as a template would spell it. What `structure` lacks is left out. */
export function observedAs(schema: Schema, structure: Structure | undefined, answer: object): PlainMap {
  const known = (entries: readonly (readonly [string, Plain | undefined])[]): PlainMap =>
    Object.fromEntries(entries.filter((entry): entry is [string, Plain] => entry[1] !== undefined));

  function members(shapes: Structure, value: Readonly<Record<string, unknown>>): PlainMap {
    const names = Object.keys(value).filter((name) => value[name] !== undefined);
    return known(
      Object.entries(shapes).map(([key, shape]) => [key, convert(value[serviceName(key, names) ?? ''], shape)]),
    );
  }

  function convert(value: unknown, shape: Shape): Plain | undefined {
    if (value === undefined || value === null) return undefined;
    if (value instanceof Date) return shape === 'number' ? value.getTime() / 1000 : value.toISOString();
    if (shape === 'json' && typeof value === 'string') return parsedDocument(value);
    if (shape === 'json' || shape === 'any') return JSON.parse(JSON.stringify(value)) as Plain;
    if (typeof shape === 'string')
      return typeof value === 'object' ? JSON.stringify(value) : scalarAs(shape, value as string | number | boolean);
    if (isListShape(shape)) {
      const items: unknown[] = isRecord(value)
        ? Object.entries(value).map(([Key, Value]) => ({ Key, Value }))
        : [value].flat();
      return items.map((item) => convert(item, shape.list)).filter((item) => item !== undefined);
    }
    if (Array.isArray(value) && typeof shape === 'object')
      return Object.fromEntries(
        (value as { Key: string; Value?: string }[]).map(({ Key, Value = '' }) => [Key, Value]),
      );
    if (!isRecord(value)) return undefined;
    if (typeof shape === 'number') return members(schema.structures[shape] ?? {}, value);
    return known(Object.entries(value).map(([key, part]) => [key, convert(part, shape.map)]));
  }
  return structure ? members(structure, answer as Record<string, unknown>) : (convert(answer, 'any') as PlainMap);
}
