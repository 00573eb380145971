import type { SourceFiles } from '../../model/context.ts';
import { UserError } from '../../model/diagnostic.ts';
import type { Format } from '../../model/format.ts';

const TEMPLATE_KEY =
  /^\uFEFF?["']?(?:AWSTemplateFormatVersion|Resources)["']?[ \t]*:|"(?:AWSTemplateFormatVersion|Resources)"\s*:\s*["{]/m;
const MANIFEST_KEY = /^\uFEFF?(?:apiVersion|kind):|"apiVersion"\s*:[^]*"kind"\s*:/m;

/** A CloudFormation template, in JSON or YAML. */
export const cloudFormationFormat: Format = {
  name: 'cloudformation',
  options: ['stackName'],
  detect,
  load: async (request) => (await import('./load.ts')).load(request),
};

/** It does not parse, so that a broken template gets its real errors. */
async function detect(path: string, files: SourceFiles): Promise<boolean> {
  if ((await files.kind(path)) !== 'file') return false;
  try {
    const text = await files.text(path);
    return TEMPLATE_KEY.test(text) && (/\b(?:AWS|Custom)::/.test(text) || !MANIFEST_KEY.test(text));
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}
