import { changedLines, changedTokens, type Hunk, hunkUpTo } from './align.ts';
import { linesOf } from './lines.ts';
import { cached, groupBy } from './collections.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

interface Line extends Span {
  readonly text: string;
}

const WORD = /[\p{L}\p{N}]/u;
/** A line's first word with any signs before it, so that `port` and `# port` differ. */
const HEAD = /^[^\p{L}\p{N}]*[\p{L}\p{N}_.-]+/u;

/** Follows stretches of a text into an edited copy of it. */
export class TextTracker {
  readonly #before: string;
  readonly #after: string;
  readonly #lines: readonly Hunk[];
  readonly #pairs: readonly Hunk[];
  readonly #traces = new Map<Hunk | undefined, Trace>();

  constructor(before: string, after: string) {
    this.#before = before;
    this.#after = after;
    this.#lines = changedLines(before, after);
    this.#pairs = pairLines(linesIn(before, this.#lines), linesIn(after, this.newLines()));
  }

  /** The lines of the copy that were added or changed. */
  newLines(): Span[] {
    return this.#lines.map(({ newStart, newEnd }) => ({ start: newStart, end: newEnd }));
  }

  /** The edits to follow a span through: those of its own line if that is recognised, wherever it went. */
  traceFor({ start, end }: Span): Trace {
    const nearest = hunkUpTo(this.#pairs, start);
    const pair = nearest !== undefined && end <= nearest.end ? nearest : undefined;
    return cached(this.#traces, pair, () => {
      const [before, after] = [this.#before, this.#after];
      const tokens = changedTokens(before, after, pair ? [pair] : this.#lines);
      return new Trace(before, after, tokens, pair ? pair.newStart - pair.start : 0);
    });
  }
}

/** Without their endings. */
function linesIn(text: string, spans: readonly Span[]): Line[] {
  return spans.flatMap((span) => {
    let next = span.start;
    return linesOf(text.slice(span.start, span.end)).map((whole) => {
      const [start, line] = [next, whole.replace(/\r?\n$/, '')];
      next += whole.length;
      return { text: line, start, end: start + line.length };
    });
  });
}

/** Pairs lines that only moved, and then those that alone start with the same word. */
function pairLines(old: readonly Line[], next: readonly Line[]): Hunk[] {
  const successors = new Map<Line, Line>();
  const byText = groupBy(next.toReversed(), ({ text }) => text);
  for (const line of old) {
    const same = byText.get(line.text)?.pop();
    if (same !== undefined) successors.set(line, same);
  }

  const headOf = ({ text }: Line): string | undefined => HEAD.exec(text)?.[0].trimStart();
  const byHead = groupBy([...byText.values()].flat(), headOf);
  const unpaired = old.filter((line) => !successors.has(line));
  for (const [head, [line, ...rivals]] of groupBy(unpaired, headOf)) {
    const [similar, ...others] = byHead.get(head) ?? [];
    if (head !== undefined && similar !== undefined && rivals.length + others.length === 0)
      successors.set(line, similar);
  }

  return old.flatMap((line) => {
    const successor = successors.get(line);
    return successor ? [{ start: line.start, end: line.end, newStart: successor.start, newEnd: successor.end }] : [];
  });
}

/** Tells from the words that changed what became of a span. */
export class Trace {
  readonly #before: string;
  readonly #after: string;
  readonly #tokens: readonly Hunk[];
  /** How far the text ahead of the first change has moved. */
  readonly #shift: number;

  constructor(before: string, after: string, tokens: readonly Hunk[], shift: number) {
    this.#before = before;
    this.#after = after;
    this.#tokens = tokens;
    this.#shift = shift;
  }

  /** What stands in the span's place, or undefined if an edit across one of its edges hides that. */
  replacement({ start, end }: Span): Span | undefined {
    const [from, to] = [this.#edge(start, 'start'), this.#edge(end, 'end')];
    return from === undefined || to === undefined || from > to ? undefined : { start: from, end: to };
  }

  /** Where a place between two characters is now. It stays with its line when lines are added around it. */
  point(offset: number): number {
    const startsLine = offset === 0 || this.#before[offset - 1] === '\n';
    return this.#edge(offset, startsLine ? 'start' : 'end') ?? hunkUpTo(this.#tokens, offset)?.newStart ?? offset;
  }

  insertedAt(offset: number): string {
    const hunk = hunkUpTo(this.#tokens, offset);
    return hunk?.start === offset && hunk.end === offset ? this.#after.slice(hunk.newStart, hunk.newEnd) : '';
  }

  /** Whether the span went along with some of the text around it, and no word came in their place. */
  isDeleted({ start, end }: Span): boolean {
    const hunk = hunkUpTo(this.#tokens, start);
    if (hunk === undefined || hunk.end < end || hunk.end - hunk.start === end - start) return false;
    if (start === end && (hunk.start === start || hunk.end === end)) return false;
    return !WORD.test(this.#after.slice(hunk.newStart, hunk.newEnd));
  }

  /** Text that is inserted right at an edge falls outside the span. */
  #edge(offset: number, side: 'start' | 'end'): number | undefined {
    const hunk = hunkUpTo(this.#tokens, offset);
    if (hunk === undefined) return offset + this.#shift;
    if (offset > hunk.end) return offset - hunk.end + hunk.newEnd;
    if (hunk.start === hunk.end) return side === 'start' ? hunk.newEnd : hunk.newStart;
    if (offset === hunk.start) return hunk.newStart;
    if (offset === hunk.end) return hunk.newEnd;

    // The edge is inside a changed word. It can still be found if the word kept one of its halves.
    const now = this.#after.slice(hunk.newStart, hunk.newEnd);
    const [head, tail] = [this.#before.slice(hunk.start, offset), this.#before.slice(offset, hunk.end)];
    const byHead = now.startsWith(head) ? hunk.newStart + head.length : undefined;
    const byTail = now.endsWith(tail) ? hunk.newEnd - tail.length : undefined;
    return side === 'start' ? (byHead ?? byTail) : (byTail ?? byHead);
  }
}
