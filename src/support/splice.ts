import type { Splice } from '../model/format.ts';

/** In text order. Insertions at one offset keep their given order, ahead of a replacement that starts there. */
export function inTextOrder(splices: readonly Splice[]): Splice[] {
  return splices.toSorted((a, b) => a.start - b.start || a.end - b.end);
}

export function hasOverlap(splices: readonly Splice[]): boolean {
  return inTextOrder(splices).some(({ start }, index, ordered) => start < (ordered[index - 1]?.end ?? 0));
}

/** All offsets count in `text` as given. Throws if two splices overlap. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = '';
  let done = 0;
  for (const splice of inTextOrder(splices)) {
    if (splice.start < done) throw new Error('two edits overlap');
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return result + text.slice(done);
}
