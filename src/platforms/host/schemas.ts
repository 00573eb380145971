/** Fields that several of a host's types have. */
import * as z from 'zod';

export const textWithoutNul: z.ZodString = z
  .string()
  .refine((text) => !text.includes('\0'), 'must not hold a NUL character');

export const pathSchema: z.ZodType = textWithoutNul
  .min(1)
  .describe('Absolute. On `local` it may be relative, and then starts at the folder of the declaring file.');

export const recursiveSchema: z.ZodType = z
  .boolean()
  .optional()
  .describe('With `absent: true`: whatever is at the path goes, and a folder takes all in it along. No copy is kept.');
