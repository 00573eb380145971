import type { Content } from '../model/bytes.ts';
import type { SourceFiles } from '../model/context.ts';
import type { Declaration, Edit, Source } from '../model/format.ts';
import { groupBy } from '../support/collections.ts';
import { overlayFiles } from '../support/source-files.ts';
import { applySplices } from '../support/splice.ts';

/** `files` as they would be after a candidate's edits. */
export async function withEdits(files: SourceFiles, edits: readonly Edit[]): Promise<SourceFiles> {
  const edited = new Map<string, Content | null>();
  for (const [file, group] of groupBy(edits, (edit) => edit.file)) {
    const whole = group.find((edit) => 'content' in edit);
    const splices = group.filter((edit) => 'text' in edit);
    edited.set(file, whole ? whole.content : applySplices(await files.text(file), splices));
  }
  return overlayFiles(files, edited);
}

export function declarationAt(source: Source, address: string): Declaration {
  const found = source.declarations.find((declaration) => declaration.address.text === address);
  if (found === undefined) throw new Error(`${address} is not declared`);
  return found;
}
