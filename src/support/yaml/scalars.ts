import { floatCoreTag, intCoreTag } from 'js-yaml';
import type { Plain, Scalar } from '../../model/value.ts';
import { decodeBinary } from './binary.ts';

/** Says what a scalar means that has neither quotes nor a tag. */
export type ScalarRule = (text: string) => Scalar;

const KEYWORDS = new Map<string, Scalar>([
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...['true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['false', 'False', 'FALSE'].map((word) => [word, false] as const),
]);

/** YAML 1.2's null, true and false. A number must print back as written, so `0640` and `1.10` stay text. */
export function losslessScalar(text: string): Scalar {
  const keyword = text.length <= 5 ? KEYWORDS.get(text) : undefined;
  if (keyword !== undefined) return keyword;
  if (!/^-?\d/.test(text)) return text;
  const number = Number(text);
  return String(number) === text ? number : text;
}

function keywordOf(text: string, fits: (value: Scalar | undefined) => boolean): Scalar | undefined {
  const value = KEYWORDS.get(text);
  return fits(value) ? value : undefined;
}

function numberOf(value: unknown, fits: (value: number) => boolean): number | undefined {
  return typeof value === 'number' && fits(value) ? value : undefined;
}

/** Gives undefined for text that does not fit the tag. */
export type TagReader = (text: string) => Plain | undefined;

export const SCALAR_TAGS: ReadonlyMap<string, TagReader> = new Map<string, TagReader>([
  ['!', (text) => text],
  ['!!str', (text) => text],
  ['!!timestamp', (text) => text],
  ['!!null', (text) => keywordOf(text, (value) => value === null)],
  ['!!bool', (text) => keywordOf(text, (value) => typeof value === 'boolean')],
  ['!!int', (text) => numberOf(intCoreTag.resolve(text, true, intCoreTag.tagName), Number.isSafeInteger)],
  ['!!float', (text) => numberOf(floatCoreTag.resolve(text, true, floatCoreTag.tagName), Number.isFinite)],
  ['!!binary', decodeBinary],
]);
