import type { SourceFiles } from '../../model/context.ts';
import type { Format } from '../../model/format.ts';
import { textOrNothing } from '../../support/source-files.ts';
import { plainFilesAt } from '../manifests/folder.ts';
import { partsOf } from '../manifests/parts.ts';

const CLAIM =
  /\bkind["']?\s*:\s*["']?(?:Component|Group|User|System|Domain|TFWorkspace|Secrets|OrgWebhook|OrgSettings|ArgoDeploy)Claim\b/;
const API_VERSION = /^\uFEFF?[\s{]?["']?apiVersion["']?\s*:/m;

/** Firestartr's claims: a folder of them, or one file. */
export const claimsFormat: Format = {
  name: 'claims',
  options: ['org'],
  detect,
  load: async (request) => (await import('./load.ts')).load(request),
  add: async (...args) => (await import('./add.ts')).addClaims(...args),
};

const isClaim = (document: string): boolean =>
  CLAIM.test(document) && document.includes('providers') && !API_VERSION.test(document);

/** One claim decides. Nothing is parsed. */
async function detect(path: string, files: SourceFiles): Promise<boolean> {
  for (const file of await plainFilesAt(path, files)) {
    const text = await textOrNothing(file, files);
    if (CLAIM.test(text) && partsOf(text).some(({ body, end }) => isClaim(text.slice(body, end)))) return true;
  }
  return false;
}
