import type { SourceFiles } from '../../model/context.ts';
import { fail, isError, type Origin, UserError } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { isList, isMap, member, type Plain } from '../../model/value.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { WrittenFile } from '../../support/yaml/written-file.ts';

/** A place in a file, and what is written there. */
export class Entry {
  readonly file: WrittenFile;
  readonly path: FieldPath;
  readonly written: Plain | undefined;

  constructor(file: WrittenFile, path: FieldPath, written: Plain | undefined) {
    this.file = file;
    this.path = path;
    this.written = written;
  }

  /** The top of a file. Throws a `UserError` if there is nothing in it to load. */
  static async read(path: string, files: SourceFiles): Promise<Entry> {
    const text = await files.text(path);
    const { documents, diagnostics } = readYaml(path, text);
    const [data] = documents;
    if (documents.length !== 1 && diagnostics.some(isError)) throw new UserError(diagnostics);
    const start = { file: path, line: 1, column: 1 };
    if (documents.length > 1) fail('the file holds several documents', 'Join them into one.', start);
    if (!isMap(data)) fail('the file is empty, or is not a map', 'Give it keys, such as "resources".', start);
    return new Entry(new WrittenFile(path, text, data, diagnostics), [], data);
  }

  /** Its key in the map that holds it. */
  get name(): string {
    const last = this.path.at(-1);
    return typeof last === 'string' ? last : '';
  }

  /** Files that forjar printed spell out every unused key, as null or as an empty list or map. */
  get isSet(): boolean {
    const { written } = this;
    if (isList(written) || isMap(written)) return Object.keys(written).length > 0;
    return written !== undefined && written !== null;
  }

  /** A number or a truth value counts as the text that spells it. */
  get text(): string | undefined {
    return this.written === undefined || typeof this.written === 'object' ? undefined : String(this.written);
  }

  get number(): number | undefined {
    return this.text === undefined ? undefined : Number(this.text);
  }

  /** The entries of a map. */
  get members(): Entry[] {
    return isMap(this.written) ? Object.keys(this.written).map((key) => this.at(key)) : [];
  }

  /** The items of a list. A lone value counts as a list of one. */
  get items(): Entry[] {
    if (!isList(this.written)) return this.isSet ? [this] : [];
    return this.written.map((item, index) => new Entry(this.file, [...this.path, index], item));
  }

  get texts(): string[] {
    return this.items.flatMap(({ text }) => text ?? []);
  }

  at(key: string): Entry {
    return new Entry(this.file, [...this.path, key], isMap(this.written) ? member(this.written, key) : undefined);
  }

  locate(): Origin {
    return this.file.locate(this.path);
  }

  fail(message: string, hint: string): never {
    return fail(message, hint, this.locate());
  }
}
