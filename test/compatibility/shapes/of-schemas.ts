import * as z from 'zod';
import type { Json } from '../../github/stand-in/description.ts';
import { type Parts, type Shape, takes } from './shape.ts';

export const shapeOfInput = (schema: z.ZodType): Shape =>
  takes(shapeOfSchema(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })));

/** Keys, types and choices. Patterns and limits are left to the tests of each key. */
export function shapeOfSchema(schema: Json): Shape {
  const { type, properties = {}, required = [], additionalProperties: others, items = {} } = schema;
  const branches =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(type) && type.map((one) => ({ ...schema, type: one })));
  const choices = 'const' in schema ? [schema.const] : schema.enum;
  if (branches) return branches.map(shapeOfSchema);
  if (choices) return choices.map((choice: unknown) => JSON.stringify(choice));
  if (type === 'array') return { '[]': shapeOfSchema(items) };
  if (type !== 'object') return type === 'integer' ? 'number' : (type ?? 'unknown');
  const parts: Parts = others ? { '*': shapeOfSchema(others === true ? {} : others) } : {};
  for (const [key, field] of Object.entries(properties))
    parts[required.includes(key) ? key : `${key}?`] = shapeOfSchema(field);
  return parts;
}
