import * as z from 'zod';
import { InvalidSpec, type Setting } from '../../../model/resource-type.ts';
import type { ValueMap } from '../../../model/value.ts';
import { pathSchema, textWithoutNul } from '../schemas.ts';
import { preparePath } from '../paths.ts';
import { Lines } from './lines.ts';
import { isMarker } from './parts.ts';
import { checkPattern, matching } from './patterns.ts';
import { validateSchema } from '../validate.ts';

export const DEFAULT_COMMENT = '#';

const EXCLUSIVE = [
  ['line', 'block'],
  ['line', 'name'],
  ['line', 'comment'],
  ['match', 'block'],
  ['match', 'name'],
  ['after', 'before'],
] as const;

/** A prepared spec with nothing unknown. */
export interface LineSpec {
  readonly line?: string;
  readonly block?: string;
  readonly comment?: string;
  readonly after?: string;
  readonly before?: string;
  readonly create?: boolean;
  readonly validate?: string;
}

export function lineSchema(): z.ZodType {
  const pattern = textWithoutNul.min(1).optional();
  return z.strictObject({
    path: pathSchema,
    line: textWithoutNul
      .optional()
      .describe('One whole line. Without `match` its text names it, and cannot be secret.'),
    match: pattern.describe('A regular expression for the line that `line` stands in for. It must match `line` too.'),
    block: textWithoutNul.optional().describe('Lines that are kept between two marker comments.'),
    name: z
      .string()
      .regex(/^\s*\S[^\n\r\0]*$/, 'must be one line')
      .optional()
      .describe('Names the block in its markers.'),
    comment: z
      .string()
      .regex(/^[^\s\0]+$/, 'must be what starts a comment, with no space')
      .optional()
      .describe('What the markers start with. Left out, `#`.'),
    after: pattern.describe('A new one goes after the last line that matches this. Left out, at the end.'),
    before: pattern.describe('A new one goes before the first line that matches this.'),
    create: z.boolean().optional().describe('Make the file, with mode 0644, if it is missing.'),
    validate: validateSchema(),
  });
}

export function prepareLine(spec: ValueMap, setting: Setting): ValueMap {
  checkShape(spec, setting.absent);
  for (const field of ['match', 'after', 'before'])
    if (typeof spec[field] === 'string') checkPattern(field, spec[field]);
  const { line: typed, block, ...rest } = spec;
  const { path, name, match, comment = DEFAULT_COMMENT } = spec;
  const common = { ...rest, ...(typeof path === 'string' && preparePath('path', path, setting)) };
  if (name !== undefined) {
    const body = typeof block === 'string' ? tidyBlock(block) : block;
    const named = { ...common, name: typeof name === 'string' ? name.trim() : name };
    return body === undefined ? named : { ...named, comment, block: body };
  }
  const line = typeof typed === 'string' ? tidyLine(typed, match) : typed;
  if (line === undefined) return common;
  if (match === undefined) return { ...common, line, text: line };
  return setting.absent ? common : { ...common, line };
}

function checkShape(spec: ValueMap, absent: boolean): void {
  const has = (field: string): boolean => spec[field] !== undefined;
  const clash = EXCLUSIVE.find((fields) => fields.every(has));
  if (clash) throw new InvalidSpec([clash[1]], `"${clash[1]}" does not go with "${clash[0]}"`, 'Take one of them out.');
  if (has('block') && !has('name')) throw new InvalidSpec(['block'], 'a block needs "name"', 'Add it.');
  if (!(absent ? ['line', 'match', 'name'] : ['line', 'block']).some(has))
    throw new InvalidSpec([], 'it needs "line" or "block"', 'Add one of them.');
}

function tidyLine(text: string, match: unknown): string {
  const line = text.replace(/\r?\n$/, '');
  if (/[\r\n]/.test(line) || line.trim() === '')
    throw new InvalidSpec(['line'], '"line" must be one line, and not blank', 'For several, use "block" and "name".');
  if (isMarker(line)) throw new InvalidSpec(['line'], '"line" is the marker of a block', 'Use "block" and "name".');
  if (typeof match === 'string' && !matchesItself(match, line)) {
    const hint = 'Widen it so that the line is found again once it is written, as "^#?Port " does.';
    throw new InvalidSpec(['match'], '"match" does not match "line"', hint);
  }
  return line;
}

function matchesItself(match: string, line: string): boolean {
  try {
    return matching('match', match, [line]).length > 0;
  } catch (error) {
    throw new InvalidSpec(['match'], (error as Error).message, 'Simplify it.');
  }
}

function tidyBlock(block: string): string {
  const { texts } = new Lines(block);
  if (texts.some(isMarker))
    throw new InvalidSpec(['block'], '"block" holds a marker', 'Take it out: trueup adds them.');
  return texts.map((line) => `${line}\n`).join('');
}
