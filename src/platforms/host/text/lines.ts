import { linesOf } from '../../../support/lines.ts';

const BOM = '\ufeff';

/** A text as lines. Those that an edit does not touch keep their bytes, line ending included. */
export class Lines {
  /** Without their endings, or a byte order mark. */
  readonly texts: readonly string[];
  readonly #mark: string;
  readonly #whole: readonly string[];
  readonly #endings: readonly string[];

  /** For a reader to which a carriage return is part of the line, `endings` is just the newline. */
  constructor(text: string, endings: readonly string[] = ['\r\n', '\n']) {
    this.#endings = endings;
    this.#mark = text.startsWith(BOM) ? BOM : '';
    this.#whole = linesOf(text.slice(this.#mark.length));
    this.texts = this.#whole.map((line) => line.slice(0, line.length - this.#endingOf(line).length));
  }

  /** The text with `added` in place of `count` lines from `start`. They end as the lines around them do. */
  splice(start: number, count: number, added: readonly string[]): string {
    const whole = this.#whole;
    const near = [start, start - 1, start - 2].map((index) => this.#endingOf(whole[index] ?? ''));
    const ending = near.find(Boolean) ?? '\n';
    const before = whole.slice(0, start).join('');
    const gap = added.length > 0 && before !== '' && !before.endsWith('\n') ? ending : '';
    const middle = added.map((line) => line + ending).join('');
    return this.#mark + before + gap + middle + whole.slice(start + count).join('');
  }

  append(added: readonly string[]): string {
    return this.splice(this.texts.length, 0, added);
  }

  /** The text with each line that `changes` has a position for replaced by the lines there, which may be none. */
  replace(changes: ReadonlyMap<number, readonly string[]>): string {
    const lines = this.#whole.map((line, index) => {
      const ending = this.#endingOf(line) || this.#endingOf(this.#whole[index - 1] ?? '') || '\n';
      return changes.get(index)?.map((text) => text + ending) ?? line;
    });
    return this.#mark + lines.flat().join('');
  }

  without(positions: readonly number[]): string {
    return this.replace(new Map(positions.map((position) => [position, []])));
  }

  positions(test: (text: string) => boolean): number[] {
    return this.texts.flatMap((text, index) => (test(text) ? [index] : []));
  }

  #endingOf(line: string): string {
    return this.#endings.find((ending) => line.endsWith(ending)) ?? '';
  }
}
