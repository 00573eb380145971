import { compile, validate, type ZodType } from 'zod';
import { version } from 'zod/v4/core';

/** Compiling a schema costs about as much as this many checks without it. */
export const CHECKS_BEFORE_COMPILING = 30;

/** How often each was used, and then its compiled form. */
const schemas = new WeakMap<ZodType, number | ZodType>();

/** Whether a value passes. A large stack checks thousands against a few schemas. */
export function passes(schema: ZodType, value: unknown): boolean {
  const known = schemas.get(schema) ?? 0;
  if (typeof known !== 'number') return validate(known, value);
  // A plug-in brings its own zod, whose schemas this compiler may misread.
  // oxlint-disable-next-line no-underscore-dangle -- zod's own name
  const isDue = known === CHECKS_BEFORE_COMPILING && schema._zod?.version === version;
  schemas.set(schema, isDue ? compile(schema) : known + 1);
  return schema.safeParse(value, { jitless: true }).success;
}
