import { changedLines, changedTokens, type Hunk, hunkUpTo, linesOf, survivorOf } from './align.ts';
import { addTo } from './collections.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

const WORD = /[\p{L}\p{N}]/u;

/** Follows stretches of a text into an edited copy of it. */
export class TextTracker {
  readonly #before: string;
  readonly #after: string;
  readonly #lines: readonly Hunk[];
  readonly #tokens: readonly Hunk[];
  readonly #moves: readonly Hunk[];

  constructor(before: string, after: string) {
    this.#before = before;
    this.#after = after;
    this.#lines = changedLines(before, after);
    this.#tokens = changedTokens(before, after, this.#lines);
    this.#moves = this.#movedLines();
  }

  /** The lines of the copy that were added or changed. */
  newLines(): Span[] {
    return this.#lines.map(({ newStart, newEnd }) => ({ start: newStart, end: newEnd }));
  }

  /** Where a span is now, if its line went elsewhere as it was. */
  moved({ start, end }: Span): Span | undefined {
    const line = hunkUpTo(this.#moves, start);
    if (line === undefined || end > line.end) return undefined;
    return { start: start - line.start + line.newStart, end: end - line.start + line.newStart };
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

  /** Widens the replacement of a span by what was inserted right against it, as far as the first blank. */
  withAttachments(old: Span, now: Span): Span {
    const [left, right] = [old.start, old.end].map((offset) => {
      const hunk = hunkUpTo(this.#tokens, offset);
      return hunk?.start === offset && hunk.end === offset ? this.#after.slice(hunk.newStart, hunk.newEnd) : '';
    });
    return {
      start: now.start - (left?.split(/\s/).at(-1)?.length ?? 0),
      end: now.end + (right?.split(/\s/, 1)[0]?.length ?? 0),
    };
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
    if (hunk === undefined || offset > hunk.end) return survivorOf(this.#tokens, offset);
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

  #movedLines(): Hunk[] {
    const arrivals = new Map<string, number[]>();
    for (const { text, start } of linesIn(this.#after, this.newLines()).reverse()) addTo(arrivals, text, start);
    return linesIn(this.#before, this.#lines).flatMap(({ text, start }) => {
      const newStart = arrivals.get(text)?.pop();
      if (newStart === undefined) return [];
      return [{ start, end: start + text.length, newStart, newEnd: newStart + text.length }];
    });
  }
}

/** Without their endings. */
function linesIn(text: string, spans: readonly Span[]): { text: string; start: number }[] {
  return spans.flatMap(({ start, end }) => {
    let offset = start;
    return linesOf(text.slice(start, end)).map((line) => {
      offset += line.length;
      return { text: line.replace(/\r?\n$/, ''), start: offset - line.length };
    });
  });
}
