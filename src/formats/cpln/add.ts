import type { SourceFiles } from '../../model/context.ts';
import type { WholeFile } from '../../model/format.ts';
import type { Found } from '../../model/platform.ts';
import { nameIn } from '../../platforms/cpln/links.ts';
import { newDocument } from '../../support/yaml/new-document.ts';
import { filesFor } from '../manifests/new-files.ts';
import { CPLN_YAML } from './documents.ts';

export async function addManifests(
  path: string,
  found: readonly Found[],
  files: SourceFiles,
): Promise<Map<string, WholeFile>> {
  const documents = found.map(({ identity, spec }) => {
    const { kind, gvc = '.', name } = nameIn(identity);
    return { folder: gvc, name: `${kind}-${name}`, text: newDocument({ kind, ...spec }, CPLN_YAML) };
  });
  return new Map(Array.from(await filesFor(path, documents, files), ([file, content]) => [file, { content }]));
}
