import { basename, join } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import { UserError } from '../../model/diagnostic.ts';
import { asMap, isMap, type Plain } from '../../model/value.ts';
import { mentionsManifest } from './cpln-text.ts';

/** What a folder's stack file may be called, in the order of looking. */
export const STACK_FILE_NAMES: readonly string[] = ['trueup.yaml', 'trueup.yml', 'trueup.json', 'trueup.ts'];

export const OWN_NAME: RegExp = /(?:^|\.)trueup\.(?:ya?ml|json|m?ts)$/;
export const TYPESCRIPT: RegExp = /\.m?ts$/;
const DATA_NAME = /\.(?:ya?ml|json)$/i;
/** These need none of the keys that tell other files apart. */
const FOREIGN_NAME = /^(?:(?:kustomization|forjar)\.ya?ml|cdk\.json)$/;
const FOREIGN_WORD = /apiVersion|"kind"|Claim|AWSTemplateFormatVersion|Resources|machines|version\W+1\.0/;
/** Keys that a manifest has at its top and a stack file never does. They show even in a file that does not parse. */
const MANIFEST_KEY = /^\uFEFF?(?:apiVersion|kind):/m;
const TEMPLATE_KEY = /^\uFEFF?(?:AWSTemplateFormatVersion|Resources):|"(?:AWSTemplateFormatVersion|Resources)"\s*:/m;
const VERSION_KEY = /^\uFEFF?version:|"version"\s*:/m;

export async function stackFileIn(folder: string, files: SourceFiles): Promise<string | undefined> {
  for (const name of STACK_FILE_NAMES) {
    if ((await files.kind(join(folder, name))) === 'file') return join(folder, name);
  }
  return undefined;
}

/** Claims every YAML or JSON file that is not plainly something else, so that a broken stack gets its real errors. */
export async function detect(path: string, files: SourceFiles): Promise<boolean> {
  if ((await files.kind(path)) === 'folder') return (await stackFileIn(path, files)) !== undefined;
  if (OWN_NAME.test(basename(path))) return true;
  if (TYPESCRIPT.test(path)) return /['"]trueup\/stack['"]/.test(await files.text(path));
  if (!DATA_NAME.test(path) || FOREIGN_NAME.test(basename(path))) return false;
  try {
    const text = await files.text(path);
    if (MANIFEST_KEY.test(text) && !/^version:/m.test(text)) return false;
    if (await mentionsManifest(path, text)) return false;
    if (TEMPLATE_KEY.test(text) && !VERSION_KEY.test(text)) return false;
    if (!FOREIGN_WORD.test(text)) return true;
    // Every command imports this module to find its stack, and few need the parser for that.
    const { readYaml } = await import('../../support/yaml/read.ts');
    const { documents } = readYaml(path, text);
    return documents.length > 0 ? !documents.some(isForeign) : VERSION_KEY.test(text) || !text.includes('apiVersion');
  } catch (error) {
    if (error instanceof UserError) return true;
    throw error;
  }
}

function isForeign(document: Plain): boolean {
  if (!isMap(document)) return false;
  const has = (key: string): boolean => Object.hasOwn(document, key);
  const isTemplate = has('AWSTemplateFormatVersion') || (has('Resources') && !has('version'));
  const isManifest = has('kind') && ['apiVersion', 'metadata', 'providers'].some(has);
  const resources = Object.values(asMap(document.resources));
  const hasSpec = resources.some((resource) => isMap(resource) && Object.hasOwn(resource, 'spec'));
  return (
    isTemplate || isManifest || has('machines') || (document.version === '1.0' && resources.length > 0 && !hasSpec)
  );
}
