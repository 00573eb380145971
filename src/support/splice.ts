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
    if (splice.end < splice.start || splice.end > text.length) throw new Error('an edit lies outside the text');
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return result + text.slice(done);
}

/** The same edits, less the text at either end of each that it would leave as it is. */
export function narrowed(text: string, splices: readonly Splice[]): Splice[] {
  return splices.flatMap((splice) => {
    const old = text.slice(splice.start, splice.end);
    const now = splice.text;
    if (old === now) return [];
    const shorter = Math.min(old.length, now.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === now[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
    // Neither cut may fall inside a character.
    if (/[\uD800-\uDBFF]/.test(old.charAt(head - 1))) head--;
    if (tail > 0 && /[\uDC00-\uDFFF]/.test(old.charAt(old.length - tail))) tail--;
    return [{ start: splice.start + head, end: splice.end - tail, text: now.slice(head, now.length - tail) }];
  });
}
