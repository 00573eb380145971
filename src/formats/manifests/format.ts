import type { SourceFiles } from '../../model/context.ts';
import type { Format } from '../../model/format.ts';
import { CONFINED_HINT } from '../../support/confinement.ts';
import { textOrNothing } from '../../support/source-files.ts';
import { holdsKustomization, isKustomizationFile, listManifests } from './folder.ts';
import { load, stackPath } from './load.ts';

const MANIFEST_KEYS = [/\bapiVersion["']?\s*:/, /\bkind["']?\s*:/, /\bmetadata["']?\s*:/];

/** Kubernetes manifests: a file, a folder of them, or a kustomization. */
export const manifestsFormat: Format = {
  name: 'manifests',
  detect,
  stackPath,
  load,
  add: async (...args) => (await import('./add.ts')).addManifests(...args),
};

async function detect(path: string, files: SourceFiles): Promise<boolean> {
  if ((await files.kind(path)) !== 'folder') return isKustomizationFile(path) || mentionsObject(path, files);
  if (await holdsKustomization(path, files)) return true;
  const { paths, diagnostics } = await listManifests(path, files);
  for (const file of paths) if (await mentionsObject(file, files)) return true;
  // Kustomizations and charts further down, and links that a confined stack may not follow, are told about by loading.
  return diagnostics.some(({ origin, hint }) => origin !== undefined || hint === CONFINED_HINT);
}

/** It does not parse, so that a broken manifest gets its real errors. */
async function mentionsObject(file: string, files: SourceFiles): Promise<boolean> {
  const text = await textOrNothing(file, files);
  return MANIFEST_KEYS.filter((key) => key.test(text)).length > 1;
}
