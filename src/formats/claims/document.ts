import { dirname } from 'node:path';
import { type Diagnostic, isError, type Origin, UserError } from '../../model/diagnostic.ts';
import type { SourceFiles } from '../../model/context.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Edit, Proposal } from '../../model/format.ts';
import { asMap, type Plain, type PlainMap } from '../../model/value.ts';
import { YamlFile } from '../../support/yaml/document.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { ManifestFile } from '../manifests/manifest-file.ts';
import type { Part } from '../manifests/parts.ts';

/** One YAML document, as it is written. Positions are worked out only when an origin or an edit is asked for. */
export class Document {
  /** Empty for a document that is no map. */
  readonly data: PlainMap;
  readonly whole: Plain;
  readonly #file: ManifestFile;
  readonly #part: Part;
  #yaml: YamlFile | undefined;

  constructor(file: ManifestFile, part: Part, whole: Plain) {
    this.data = asMap(whole);
    this.whole = whole;
    this.#file = file;
    this.#part = part;
  }

  get path(): string {
    return this.#file.path;
  }

  get folder(): string {
    return dirname(this.#file.path);
  }

  at(path: FieldPath): Plain | undefined {
    return valueAt(this.data, path) as Plain | undefined;
  }

  locate(path: FieldPath): Origin {
    return this.#positions().locate(path);
  }

  /** The ways to make it say `data`, best first. */
  rewrite(data: PlainMap): Edit[][] {
    const { body } = this.#part;
    const candidates = this.#positions().set([], data);
    return candidates.map((splices) =>
      splices.map(({ start, end, text }) => ({ file: this.path, start: start + body, end: end + body, text })),
    );
  }

  async remove(): Promise<Proposal> {
    const { removeObject } = await import('../manifests/remove-object.ts');
    return removeObject({ file: this.#file, part: this.#part, document: this.data, path: [] });
  }

  #positions(): YamlFile {
    const options = { firstLine: this.#part.line, itemKeys: ['name', 'branch', 'path', 'team', 'collaborator'] };
    return (this.#yaml ??= new YamlFile(this.path, this.#file.bodyOf(this.#part), options));
  }
}

export interface Contents {
  readonly documents: readonly Document[];
  readonly diagnostics: readonly Diagnostic[];
}

export async function readDocuments(path: string, files: SourceFiles): Promise<Contents> {
  const [documents, diagnostics]: [Document[], Diagnostic[]] = [[], []];
  try {
    const file = new ManifestFile(path, await files.text(path));
    const aliased = { count: 0 };
    for (const part of file.parts) {
      if (part.body === part.end) continue;
      const read = readYaml(path, file.bodyOf(part), { firstLine: part.line, aliased });
      diagnostics.push(...read.diagnostics);
      if (read.diagnostics.some(isError)) continue;
      for (const data of read.documents) if (data !== null) documents.push(new Document(file, part, data));
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    diagnostics.push(...error.diagnostics);
  }
  return { documents, diagnostics };
}
