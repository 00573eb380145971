import * as z from 'zod';
import { didYouMean } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { isList, isMap, member, type Plain } from '../../model/value.ts';

export interface UnknownKey {
  readonly path: FieldPath;
  readonly key: string;
  /** Set if it looks like a slip for a key that is missing. */
  readonly suggestion: string | undefined;
}

/** The keys that a lenient schema lets pass, and that nothing will read. */
export function unknownKeys(schema: z.core.$ZodType, value: Plain | undefined, path: FieldPath = []): UnknownKey[] {
  if (typeof value !== 'object' || value === null) return [];
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable)
    return unknownKeys(schema.unwrap(), value, path);
  if (schema instanceof z.ZodArray && isList(value))
    return value.flatMap((item, index) => unknownKeys(schema.element, item, [...path, index]));
  if (!(schema instanceof z.ZodObject) || schema.def.catchall || !isMap(value)) return [];
  const shape: Record<string, z.ZodType> = schema.shape;
  return Object.entries(value).flatMap(([key, part]) => {
    const inner = member(shape, key);
    if (inner) return unknownKeys(inner, part, [...path, key]);
    const missing = Object.keys(shape).filter((known) => !Object.hasOwn(value, known));
    return { path: [...path, key], key, suggestion: didYouMean(key, missing) };
  });
}
