import type { ZodType } from 'zod';
import type { SourceFiles } from '../../model/context.ts';
import { isError, problem, UserError } from '../../model/diagnostic.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import { YamlFile } from '../../support/yaml/document.ts';
import { readYaml } from '../../support/yaml/read.ts';

const AS_JSON = { lastKeyWins: true, looseIndentation: true };

/** Throws a `UserError` with each place at which the file does not fit. */
export async function readJson<T>(files: Pick<SourceFiles, 'text'>, file: string, schema: ZodType<T>): Promise<T> {
  const text = await files.text(file);
  const {
    documents: [document = {}],
    diagnostics,
  } = readYaml(file, text, AS_JSON);
  if (diagnostics.some(isError)) throw new UserError(diagnostics);
  const problems = schemaProblems(schema, document, 'the file');
  if (problems.length === 0) return schema.parse(document);
  const yaml = new YamlFile(file, text, AS_JSON);
  throw new UserError(problems.map(({ path, message, hint }) => problem(message, hint, yaml.locate(path))));
}
