import * as z from 'zod';
import type { Context } from '../../model/context.ts';
import { isError, problem, UserError } from '../../model/diagnostic.ts';
import { asMap, isMap, type Plain } from '../../model/value.ts';
import { type SchemaProblem, schemaProblems } from '../../support/schema-problems.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { TYPESCRIPT } from './detect.ts';
import { STATE, STATE_KEYS, type StateSettings } from './schema.ts';
import { previewStackFile, StackFile } from './stack-file.ts';

const STATE_ENTRY = /^\uFEFF?state\s*:.*(?:\r?\n(?:[ \t#].*)?)*/m;

/** What is wrong with the settings of a state, whether a file or a URL gave them. */
export function stateProblems(settings: Plain, subject: string): SchemaProblem[] {
  const expressions = Object.entries(asMap(settings))
    .filter(([, value]) => typeof value === 'string' && value.includes('${{'))
    .map(([key]) => ({
      path: [key],
      message: `"${key}" of ${subject} cannot hold an expression`,
      hint: 'The state is found before any is worked out. Each environment gets its own by itself, and --state overrides.',
    }));
  const found = expressions.length > 0 ? expressions : schemaProblems(STATE.schema, settings, subject);
  if (found.length > 0) return found;
  const { type = 'local' } = settings as StateSettings;
  const { needs, takes } = STATE_KEYS[type];
  const keys = [
    ...needs.map((key) => [key, z.string()]),
    ...['type', ...takes].map((key) => [key, z.any().optional()]),
  ];
  return schemaProblems(z.strictObject(Object.fromEntries(keys)), settings, `${subject} of type ${type}`);
}

/** Throws a `UserError` unless the file's `state` is sound. */
export function stateIn(file: StackFile): StateSettings {
  const settings = file.data.state ?? {};
  const found = stateProblems(settings, '"state"');
  if (found.length === 0) return settings as StateSettings;
  throw new UserError(found.map(({ path, message, hint }) => problem(message, hint, file.locate(['state', ...path]))));
}

/** The file, as far as it tells where the state is. Throws a `UserError` if it is too broken for that. */
export async function fileWithState(path: string, context: Context): Promise<StackFile> {
  try {
    const file = await previewStackFile(path, context);
    if (file.data.state === undefined && file.diagnostics.some(isError)) throw new UserError(file.diagnostics);
    return file;
  } catch (error) {
    if (!(error instanceof UserError) || TYPESCRIPT.test(path)) throw error;
    const text = await context.files.text(path);
    const entry = STATE_ENTRY.exec(text) ?? undefined;
    // The entry alone, on its own lines.
    const alone = entry ? text.slice(0, entry.index).replace(/[^\n]/g, '') + entry[0] : '';
    const {
      documents: [data],
      diagnostics,
    } = readYaml(path, alone);
    if (!isMap(data) || diagnostics.some(isError)) throw error;
    return new StackFile(path, alone, data, []);
  }
}
