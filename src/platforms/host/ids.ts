/** The numeric ids of users and groups. */
import * as z from 'zod';
import type { Value } from '../../model/value.ts';

const MAX_ID = 2 ** 32 - 2;

export function isId(id: string | number): boolean {
  return /^\d+$/.test(String(id)) && Number(id) <= MAX_ID;
}

export const idSchema = (): z.ZodType =>
  z.union([z.number(), z.string()]).refine(isId, `must be a whole number from 0 to ${MAX_ID}`);

/** An id that is given as text becomes a number. */
export function asId(value: Value): Value {
  return typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
}
