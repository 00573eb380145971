import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { align, changedLines, changedTokens, survivorOf } from './align.ts';
import { applySplices } from './splice.ts';

it('gives hunks that turn one text into the other', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '😀'), maxLength: 30 });
  const property = fc.property(text, text, (before, after) => {
    const hunks = changedTokens(before, after, changedLines(before, after));
    const splices = hunks.map((hunk) => ({ ...hunk, text: after.slice(hunk.newStart, hunk.newEnd) }));
    expect(applySplices(before, splices)).toBe(after);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('follows the characters that survive', () => {
  const [before, after] = ['a b c', 'long b'];
  const hunks = changedTokens(before, after, changedLines(before, after));
  expect([0, 1, 2, 4].map((offset) => survivorOf(hunks, offset))).toEqual([undefined, 4, 5, undefined]);
});

const items = Array.from({ length: 5000 }, (_, index) => String(index));

it('sees past any number of new items', () => {
  expect(align(['a', 'b', 'c'], [...items, 'b', ...items])).toEqual([
    { start: 0, end: 1, newStart: 0, newEnd: 5000 },
    { start: 2, end: 3, newStart: 5001, newEnd: 10_001 },
  ]);
});

it('gives up on a reordering that would take too long', () => {
  expect(align(items, items.toReversed())).toEqual([{ start: 0, end: 5000, newStart: 0, newEnd: 5000 }]);
});
