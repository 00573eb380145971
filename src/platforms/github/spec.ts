import * as z from 'zod';
import { InvalidSpec } from '../../model/resource-type.ts';
import { isMap, type Value, type ValueMap } from '../../model/value.ts';
import { groupBy } from '../../support/collections.ts';
import { fold } from './names.ts';

export const TEXT: z.ZodString = z.string().min(1);

/** YAML makes a number or a truth value of much that is text to GitHub. */
export const SCALAR: z.ZodType = z.union([z.string(), z.number(), z.boolean()]);

export const asText = (value: Value): Value =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;

export const VARIABLE_NAME: z.ZodString = z
  .string()
  .regex(/^(?!GITHUB_)[a-z_]\w*$/i, 'must be of letters, digits and _, and start with neither a digit nor GITHUB_');

export const EXCLUSIVE: z.ZodType = z
  .boolean()
  .optional()
  .describe(
    '`false` leaves those alone who have access and are not listed. Otherwise a list that is given is the whole list.',
  );

export const flag = (description: string): z.ZodType => z.boolean().optional().describe(description);

export const textIn = (spec: ValueMap, key: string, convert: (text: string) => string = fold): string | undefined =>
  typeof spec[key] === 'string' ? convert(spec[key]) : undefined;

/** Two entries that GitHub takes for one would undo each other for ever. */
export function refuseNamesakes(spec: ValueMap, key: string, same: (name: string) => string = fold): void {
  for (const [first, second] of groupBy(isMap(spec[key]) ? Object.keys(spec[key]) : [], same).values())
    if (second !== undefined)
      throw new InvalidSpec([key, second], `"${first}" and "${second}" are one to GitHub`, 'Keep one.');
}
