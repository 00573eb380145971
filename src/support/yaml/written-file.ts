import { dirname } from 'node:path';
import type { Diagnostic, Origin } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Edit } from '../../model/format.ts';
import { asMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { YamlFile } from './document.ts';

/** A file that holds one map, as it is written. Positions are worked out only when an origin or an edit is asked for. */
export class WrittenFile {
  readonly path: string;
  readonly folder: string;
  readonly data: PlainMap;
  /** Problems that did not keep it from being read. */
  readonly diagnostics: readonly Diagnostic[];
  readonly #text: string;
  #yaml: YamlFile | undefined;

  constructor(path: string, text: string, data: PlainMap, diagnostics: readonly Diagnostic[]) {
    this.path = path;
    this.folder = dirname(path);
    this.data = data;
    this.diagnostics = diagnostics;
    this.#text = text;
  }

  at(path: FieldPath): Plain | undefined {
    return valueAt(this.data, path) as Plain | undefined;
  }

  /** What is missing, empty or not a map reads as an empty map. */
  section(...path: FieldPath): PlainMap {
    const found = this.at(path);
    return asMap(found);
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
