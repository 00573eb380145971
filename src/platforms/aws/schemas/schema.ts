import { member } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import distilled from './distilled.txt?raw';

/** A number stands for one of the type's structures. `json` may also be written as text. */
export type Shape =
  'text' | 'number' | 'boolean' | 'json' | 'any' | number | { readonly list: Shape } | { readonly map: Shape };

export type Structure = Readonly<Record<string, Shape>>;

/** What AWS says of a resource type. Paths are dotted, with `*` for any item of a list. */
export interface Schema {
  /** The first is the type's properties. With none, it takes any. */
  readonly structures: readonly Structure[];
  readonly attributes: Structure;
  readonly required: readonly string[];
  /** The properties and attributes that Cloud Control joins with `|`. */
  readonly identifier: readonly string[];
  /** What `Ref` gives, where that is not the identifier. */
  readonly ref?: readonly string[];
  readonly tags?: { readonly property: string; readonly variant: 'standard' | 'map' | 'asg' };
  readonly isStateful?: boolean;
  readonly createOnly: readonly string[];
  readonly writeOnly: readonly string[];
  /** Those inside properties. */
  readonly readOnly: readonly string[];
  /** The names of lists, at any depth. */
  readonly unordered: readonly string[];
  /** The property that is its identifier, and that may be left out. */
  readonly naming?: { readonly property: string; readonly length: number };
}

export const OPEN_SCHEMA: Schema = {
  structures: [],
  attributes: {},
  required: [],
  identifier: [],
  createOnly: [],
  writeOnly: [],
  readOnly: [],
  unordered: [],
};

const parsed = new Map<string, Schema>();

export function schemaOf(type: string): Schema | undefined {
  const start = parsed.has(type) ? 0 : distilled.indexOf(`\n${type} `);
  if (start < 0) return undefined;
  const line = (): string => distilled.slice(start + type.length + 2, distilled.indexOf('\n', start + 1));
  return cached(parsed, type, () => JSON.parse(line()) as Schema);
}

export function typeNames(): string[] {
  return distilled.match(/^\S+/gm) ?? [];
}

export function rootOf(schema: Schema): Shape {
  return schema.structures.length > 0 ? 0 : 'any';
}

/** Undefined for a key that a structure does not have. Any item of a list is `*`. */
export function shapeIn(schema: Schema, shape: Shape, key: string): Shape | undefined {
  if (typeof shape === 'number') return member(schema.structures[shape] ?? {}, key);
  if (typeof shape === 'object') return 'list' in shape ? shape.list : shape.map;
  return shape === 'json' ? 'json' : 'any';
}

export function isListShape(shape: Shape | undefined): shape is { readonly list: Shape } {
  return typeof shape === 'object' && 'list' in shape;
}

export function isUnder(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`);
}

export function words(text = ''): string[] {
  return text.match(/\S+/g) ?? [];
}
