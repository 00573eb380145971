import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import type { Format } from '../../model/format.ts';
import { textOrNothing } from '../../support/source-files.ts';
import { hasTopKey } from '../../support/yaml/top-key.ts';

const FILE_NAMES = ['forjar.yaml', 'forjar.yml'];
/** They show even in a file that does not parse, so that it gets its real errors. */
const hasOwnKey = (text: string): boolean =>
  hasTopKey(text, 'machines') ||
  hasTopKey(text, 'version', String.raw`[ \t]*["']?1\.0["']?\s`) ||
  /"machines"\s*:|"version"\s*:\s*"1\.0"/.test(text);
const hasManifestKey = (text: string): boolean => hasTopKey(text, 'apiVersion|kind') || /"apiVersion"\s*:/.test(text);

/** `forjar.yaml`. Every run on manifests asks it to detect them, so the rest is loaded only when it is needed. */
export const forjarFormat: Format = {
  name: 'forjar',
  detect,
  stackPath,
  load: async (request) => (await import('./load.ts')).load({ ...request, path: stackPath(request.path) }),
};

function stackPath(path: string): string {
  return FILE_NAMES.map((name) => join(path, name)).find(existsSync) ?? path;
}

async function detect(path: string, files: SourceFiles): Promise<boolean> {
  if (FILE_NAMES.includes(basename(stackPath(path)))) return true;
  if ((await files.kind(path)) !== 'file') return false;
  const text = await textOrNothing(path, files);
  return hasOwnKey(text) && !hasManifestKey(text);
}
