import { dirname } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import { type Diagnostic, fail, isError, type Origin, UserError } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Edit } from '../../model/format.ts';
import { isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { YamlFile } from '../../support/yaml/document.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { STACK_VERSION } from './schema.ts';

/** A stack file as it is written. Positions are worked out only when an origin or an edit is asked for. */
export class StackFile {
  readonly path: string;
  readonly folder: string;
  readonly data: PlainMap;
  /** Problems that did not keep it from being read. */
  readonly diagnostics: readonly Diagnostic[];
  readonly #text: string;
  #yaml: YamlFile | undefined;

  private constructor(path: string, text: string, data: PlainMap, diagnostics: readonly Diagnostic[]) {
    this.path = path;
    this.folder = dirname(path);
    this.data = data;
    this.diagnostics = diagnostics;
    this.#text = text;
  }

  /** Throws a `UserError` if there is nothing in it to load. */
  static async read(path: string, files: SourceFiles): Promise<StackFile> {
    const text = await files.text(path);
    const { documents, diagnostics } = readYaml(path, text);
    const [data] = documents;
    if (documents.length !== 1 && diagnostics.some(isError)) throw new UserError(diagnostics);

    const start = { file: path, line: 1, column: 1 };
    const beginning = `Begin it with "version: ${STACK_VERSION}".`;
    if (data === undefined) fail('the stack file is empty', beginning, start);
    if (documents.length > 1) {
      fail('the stack file holds several documents', 'Join them, or move the others to files under "include".', start);
    }
    if (!isMap(data)) fail('the stack file must be a map', beginning, start);

    const file = new StackFile(path, text, data, diagnostics);
    if (typeof data.version === 'number' && data.version > STACK_VERSION) {
      const message = `version ${data.version} of the stack file is newer than this trueup can read`;
      fail(message, `Upgrade trueup. This one reads version ${STACK_VERSION}.`, file.locate(['version']));
    }
    return file;
  }

  at(path: FieldPath): Plain | undefined {
    return valueAt(this.data, path) as Plain | undefined;
  }

  /** What is missing, empty or not a map reads as an empty map. */
  section(...path: FieldPath): PlainMap {
    const found = this.at(path);
    return isMap(found) ? found : {};
  }

  has(section: string, name: string): boolean {
    return member(this.section(section), name) !== undefined;
  }

  locate(path: FieldPath): Origin {
    return this.#positions().locate(path);
  }

  /** Candidates, best first, that write `value` at `path`, or remove what is there. */
  write(path: FieldPath, value: Plain | undefined): Edit[][] {
    const candidates = value === undefined ? this.#positions().remove(path) : this.#positions().set(path, value);
    return candidates.map((splices) => splices.map((splice) => ({ file: this.path, ...splice })));
  }

  #positions(): YamlFile {
    this.#yaml ??= new YamlFile(this.path, this.#text);
    return this.#yaml;
  }
}
