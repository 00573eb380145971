import type { SourceFiles } from '../../model/context.ts';
import type { Format } from '../../model/format.ts';
import { textOrNothing } from '../../support/source-files.ts';
import { plainFilesAt } from '../manifests/folder.ts';
import { mentionsManifest } from '../stack/cpln-text.ts';

/** Control Plane's manifests: a file, or a folder of them. */
export const cplnFormat: Format = {
  name: 'cpln',
  options: ['org', 'gvc'],
  detect,
  load: async (request) => (await import('./load.ts')).load(request),
  add: async (...args) => (await import('./add.ts')).addManifests(...args),
};

/** The first file that has manifests of either sort decides. */
async function detect(path: string, files: SourceFiles): Promise<boolean> {
  for (const file of await plainFilesAt(path, files)) {
    const text = await textOrNothing(file, files);
    if (await mentionsManifest(file, text)) return true;
    if (text.includes('apiVersion')) return false;
  }
  return false;
}
