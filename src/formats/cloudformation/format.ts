import type { SourceFiles } from '../../model/context.ts';
import type { Format } from '../../model/format.ts';
import { textOrNothing } from '../../support/source-files.ts';
import { hasTopKey } from '../../support/yaml/top-key.ts';

const hasTemplateKey = (text: string): boolean =>
  hasTopKey(text, 'AWSTemplateFormatVersion|Resources') ||
  /"(?:AWSTemplateFormatVersion|Resources)"\s*:\s*["{]/.test(text);
const hasManifestKey = (text: string): boolean =>
  hasTopKey(text, 'apiVersion|kind') || (/"apiVersion"\s*:/.test(text) && /"kind"\s*:/.test(text));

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
  const text = await textOrNothing(path, files);
  return hasTemplateKey(text) && (/\b(?:AWS|Custom)::/.test(text) || !hasManifestKey(text));
}
