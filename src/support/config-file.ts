/** The file of a command that runs for long. */
import type { ZodType } from 'zod';
import { isError, type Origin, problem, UserError } from '../model/diagnostic.ts';
import type { FieldPath } from '../model/field-path.ts';
import type { Plain } from '../model/value.ts';
import { schemaProblems } from './schema-problems.ts';
import { diskFiles } from './source-files.ts';
import { YamlFile } from './yaml/document.ts';
import { readYaml } from './yaml/read.ts';

export type Locate = (path: FieldPath) => Origin | undefined;

export async function readConfigFile(path: string): Promise<{ written: Plain; locate: Locate }> {
  const text = await diskFiles().text(path);
  const { documents, diagnostics } = readYaml(path, text);
  if (diagnostics.some(isError)) throw new UserError(diagnostics);
  const yaml = new YamlFile(path, text);
  if (documents.length > 1)
    throw new UserError([problem('a config has one document', 'Remove the "---".', yaml.locate([], 1))]);
  return { written: documents[0] ?? {}, locate: (at) => yaml.locate(at) };
}

export function checkShape(schema: ZodType, written: Plain, locate: Locate): void {
  const found = schemaProblems(schema, written, 'the config');
  if (found.length > 0)
    throw new UserError(found.map(({ path, message, hint }) => problem(message, hint, locate(path))));
}
