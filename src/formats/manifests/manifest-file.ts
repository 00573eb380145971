import { cached } from '../../support/collections.ts';
import { type EditOptions, YamlFile } from '../../support/yaml/document.ts';
import type { Habits } from '../../support/yaml/habits.ts';
import { KUBECTL_YAML } from './dialect.ts';
import { type Part, partsOf } from './parts.ts';

/** Enough of a file to show how it is written. */
const HABIT_SAMPLE = 100_000;

/** A file of documents. Each is parsed by itself, and only when a place in it or an edit of it is asked for. */
export class ManifestFile {
  readonly path: string;
  readonly text: string;
  readonly parts: readonly Part[];
  #parsed: Map<Part, YamlFile> | undefined;
  #habits: Habits | undefined;
  readonly #dialect: EditOptions;

  constructor(path: string, text: string, dialect: EditOptions = KUBECTL_YAML) {
    this.#dialect = dialect;
    this.path = path;
    this.text = text;
    this.parts = partsOf(text);
  }

  bodyOf({ body, end }: Part): string {
    return this.text.slice(body, end);
  }

  /** Its offsets count from the part's `body`. */
  yaml(part: Part): YamlFile {
    this.#parsed ??= new Map();
    return cached(this.#parsed, part, () => {
      const surroundings = this.parts.length > 1 ? () => this.#commonHabits() : undefined;
      return new YamlFile(this.path, this.bodyOf(part), { ...this.#dialect, firstLine: part.line, surroundings });
    });
  }

  #commonHabits(): Habits {
    if (this.#habits === undefined) {
      const sample = this.parts.filter(({ start }) => start < HABIT_SAMPLE).map((part) => this.bodyOf(part));
      this.#habits = new YamlFile(this.path, sample.join('\n---\n'), this.#dialect).habits();
    }
    return this.#habits;
  }
}
