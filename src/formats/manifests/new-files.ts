import { join } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';

const LONGEST_STEM = 120;

export interface NewDocument {
  /** Below the stack's folder. */
  readonly folder: string;
  readonly name: string;
  readonly text: string;
}

/** The text of each file that takes them. In a folder each gets a new file. A file gets more documents. */
export async function filesFor(
  path: string,
  documents: readonly NewDocument[],
  files: SourceFiles,
): Promise<Map<string, string>> {
  if ((await files.kind(path)) === 'file') return new Map([[path, await appended(path, documents, files)]]);
  const added = new Map<string, string>();
  for (const { folder, name, text } of documents) {
    // Some file systems take two names that differ in case for one.
    const stem = join(
      path,
      folder,
      name
        .toLowerCase()
        .replace(/[^\w.-]/g, '_')
        .slice(0, LONGEST_STEM),
    );
    let file = `${stem}.yaml`;
    for (let copy = 2; added.has(file) || (await files.kind(file)) !== undefined; copy++) file = `${stem}-${copy}.yaml`;
    added.set(file, text);
  }
  return added;
}

async function appended(file: string, documents: readonly NewDocument[], files: SourceFiles): Promise<string> {
  if (/\.json$/i.test(file)) fail(`import cannot add to the JSON file ${file}`, 'Give -f a folder or a YAML file.');
  const text = await files.text(file);
  const addition =
    (text === '' || text.endsWith('\n') ? '' : '\n') + documents.map((each) => `---\n${each.text}`).join('');
  return text + (text.includes('\r\n') ? addition.replaceAll('\n', '\r\n') : addition);
}
