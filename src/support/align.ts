import { diffArrays } from 'diff';
import { linesOf } from './lines.ts';

/** A stretch of the old sequence, and the stretch of the new one that stands in its place. Either may be empty. */
export interface Hunk {
  readonly start: number;
  readonly end: number;
  readonly newStart: number;
  readonly newEnd: number;
}

/** The search costs up to the length times the number of edits, so both that product and the edits are capped. */
const MAX_STEPS = 50_000_000;
const MAX_EDITS = 1000;
/** Enough for 30 edits, however small a part of the text a line is. */
const MIN_SHARE = 0.001;

const TOKEN = /[\p{L}\p{N}_]+|[^]/gu;

/**
 * Where two sequences differ, in order. Past the caps, all between the common ends is one hunk.
 * `share` is the part of the allowed work that this call may take.
 */
export function align(before: readonly string[], after: readonly string[], share = 1): Hunk[] {
  let [start, end, newEnd] = [0, before.length, after.length];
  while (start < end && start < newEnd && before[start] === after[start]) start++;
  while (start < end && start < newEnd && before[end - 1] === after[newEnd - 1]) [end, newEnd] = [end - 1, newEnd - 1];

  const hunks: Hunk[] = [];
  let [from, newFrom] = [start, start];
  const reach = (to: number, newTo: number): void => {
    if (to > from || newTo > newFrom) hunks.push({ start: from, end: to, newStart: newFrom, newEnd: newTo });
    [from, newFrom] = [to + 1, newTo + 1];
  };
  for (const [old, next] of matches(before.slice(start, end), after.slice(start, newEnd), share)) {
    reach(start + old, start + next);
  }
  reach(end, newEnd);
  return hunks;
}

function* matches(before: readonly string[], after: readonly string[], share: number): Generator<[number, number]> {
  // What only one side has cannot match. Leaving it out makes rewrites and large additions cost nothing.
  const [old, next] = [sharedWith(before, after), sharedWith(after, before)];
  const affordable = (MAX_STEPS * share) / (old.length + next.length + 1);
  const runs = diffArrays(
    old.map(({ item }) => item),
    next.map(({ item }) => item),
    { maxEditLength: Math.ceil(Math.min(MAX_EDITS * Math.sqrt(share), affordable)) },
  );
  let [at, newAt] = [0, 0];
  for (const { added, removed, count } of runs ?? []) {
    if (added) newAt += count;
    else if (removed) at += count;
    else for (let left = count; left > 0; left--) yield [old[at++]?.index ?? 0, next[newAt++]?.index ?? 0];
  }
}

function sharedWith(items: readonly string[], others: readonly string[]): { item: string; index: number }[] {
  const known = new Set(others);
  return items.map((item, index) => ({ item, index })).filter(({ item }) => known.has(item));
}

/** The lines that differ, as offsets in the two texts. */
export function changedLines(before: string, after: string): Hunk[] {
  return alignPieces(linesOf(before), linesOf(after), 1);
}

/** Narrows changed lines down to the words and signs that differ. */
export function changedTokens(before: string, after: string, lines: readonly Hunk[]): Hunk[] {
  return lines.flatMap((hunk) => {
    const old = before.slice(hunk.start, hunk.end).match(TOKEN) ?? [];
    const next = after.slice(hunk.newStart, hunk.newEnd).match(TOKEN) ?? [];
    const share = (hunk.end - hunk.start + (hunk.newEnd - hunk.newStart)) / (before.length + after.length + 1);
    return alignPieces(old, next, Math.max(share, MIN_SHARE), hunk.start, hunk.newStart);
  });
}

function alignPieces(old: string[], next: string[], share: number, base = 0, newBase = 0): Hunk[] {
  const [offset, newOffset] = [offsetsOf(old, base), offsetsOf(next, newBase)];
  return align(old, next, share).map(({ start, end, newStart, newEnd }) => ({
    start: offset(start),
    end: offset(end),
    newStart: newOffset(newStart),
    newEnd: newOffset(newEnd),
  }));
}

function offsetsOf(pieces: readonly string[], base: number): (index: number) => number {
  let offset = base;
  const ends = pieces.map((piece) => (offset += piece.length));
  return (index) => ends[index - 1] ?? base;
}

/** The last of the ordered hunks that starts at or before `offset`. */
export function hunkUpTo(hunks: readonly Hunk[], offset: number): Hunk | undefined {
  let [low, high] = [0, hunks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((hunks[middle]?.start ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return hunks[low - 1];
}

/** Where the character at `offset` went, or undefined if it did not survive. */
export function survivorOf(hunks: readonly Hunk[], offset: number): number | undefined {
  const hunk = hunkUpTo(hunks, offset);
  if (hunk === undefined) return offset;
  return offset < hunk.end ? undefined : offset - hunk.end + hunk.newEnd;
}
