import type { Origin } from '../../model/diagnostic.ts';

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** Without its ending. */
export interface Line extends Range {
  readonly text: string;
}

export function isBlank({ text }: Line): boolean {
  return /^[ \t]*$/.test(text);
}

/** A file's text, seen as lines. A byte order mark comes before the first line and is no part of it. */
export class SourceText {
  readonly file: string;
  readonly text: string;
  readonly #firstLine: number;
  #starts: number[] | undefined;

  constructor(file: string, text: string, firstLine = 1) {
    this.#firstLine = firstLine;
    this.file = file;
    this.text = text;
  }

  origin(offset: number): Origin {
    return { file: this.file, line: this.#lineOf(offset) + this.#firstLine, column: this.column(offset) + 1 };
  }

  isOnFirstLine(offset: number): boolean {
    return this.#lineOf(offset) === 0;
  }

  slice({ start, end }: Range): string {
    return this.text.slice(start, end);
  }

  /** Counts from 0. */
  column(offset: number): number {
    return Math.max(0, offset - this.lineStart(offset));
  }

  lineStart(offset: number): number {
    return this.#lineStarts()[this.#lineOf(offset)] ?? 0;
  }

  /** Where the line's ending begins. */
  lineEnd(offset: number): number {
    const next = this.#lineStarts()[this.#lineOf(offset) + 1];
    if (next === undefined) return this.text.length;
    return next - (this.text.endsWith('\r\n', next) ? 2 : 1);
  }

  /** The start of the following line, or the end of the text. */
  nextLine(offset: number): number {
    return this.#lineStarts()[this.#lineOf(offset) + 1] ?? this.text.length;
  }

  /** The end of the line before, which must exist. */
  previousLineEnd(offset: number): number {
    return this.lineEnd(this.lineStart(offset) - 1);
  }

  restOfLine(offset: number): string {
    return this.text.slice(offset, this.lineEnd(offset));
  }

  /** The line's own ending. A last line that has none borrows that of the line before. */
  lineEnding(offset: number): string {
    const own = this.text.slice(this.lineEnd(offset), this.nextLine(offset));
    return own || (this.#lineOf(offset) > 0 ? this.lineEnding(this.lineStart(offset) - 1) : '\n');
  }

  /** The blanks that the line starts with. */
  indentation(offset: number): string {
    const start = this.lineStart(offset);
    return this.text.slice(start, this.skipBlanks(start));
  }

  startsLine(offset: number): boolean {
    return this.skipBlanksBack(offset) === this.lineStart(offset);
  }

  /** Whether nothing but blanks and a comment follows on the line. */
  endsLine(offset: number): boolean {
    const next = this.skipBlanks(offset);
    return next === this.lineEnd(offset) || this.text[next] === '#';
  }

  skipBlanks(offset: number, blanks = ' \t'): number {
    let at = offset;
    while (at < this.text.length && blanks.includes(this.text.charAt(at))) at++;
    return at;
  }

  skipBlanksBack(offset: number, blanks = ' \t'): number {
    let at = offset;
    while (at > 0 && blanks.includes(this.text.charAt(at - 1))) at--;
    return at;
  }

  /** Skips blanks, line endings and comments. */
  nextToken(offset: number): number {
    let at = this.skipBlanks(offset, ' \t\r\n\uFEFF');
    while (this.text[at] === '#') at = this.skipBlanks(this.lineEnd(at), ' \t\r\n\uFEFF');
    return at;
  }

  /** The blank and comment lines that follow the line of `offset`. */
  gapAfter(offset: number): Line[] {
    const lines: Line[] = [];
    for (let start = this.nextLine(offset); start < this.text.length && this.endsLine(start); ) {
      lines.push({ start, end: this.lineEnd(start), text: this.restOfLine(start) });
      start = this.nextLine(start);
    }
    return lines;
  }

  #lineStarts(): number[] {
    this.#starts ??= [
      this.text.startsWith('\uFEFF') ? 1 : 0,
      ...Array.from(this.text.matchAll(/\r\n?|\n/g), (ending) => ending.index + ending[0].length),
    ];
    return this.#starts;
  }

  #lineOf(offset: number): number {
    const starts = this.#lineStarts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
