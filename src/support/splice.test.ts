import { expect, it } from 'vitest';
import type { Splice } from '../model/format.ts';
import { applySplices, hasOverlap, narrowed } from './splice.ts';

const splice = (start: number, end: number, text: string): Splice => ({ start, end, text });

it('counts every offset in the text as given, whatever the order', () => {
  expect(applySplices('abcdef', [splice(4, 6, ''), splice(0, 1, 'xyz'), splice(1, 2, '$&')])).toBe('xyz$&cd');
});

it('keeps insertions at one offset in order, ahead of a replacement there', () => {
  expect(applySplices('ab', [splice(1, 2, 'z'), splice(1, 1, 'x'), splice(1, 1, 'y')])).toBe('axyz');
});

it.each([
  ['share text', [splice(0, 2, ''), splice(1, 3, '')]],
  ['are the same', [splice(0, 1, 'x'), splice(0, 1, 'x')]],
  ['insert into what is replaced', [splice(0, 3, ''), splice(1, 1, 'x')]],
])('refuses splices that %s', (_, splices) => {
  expect(hasOverlap(splices)).toBe(true);
  expect(() => applySplices('abc', splices)).toThrow('overlap');
});

it.each([splice(2, 1, ''), splice(1, 4, '')])('refuses the range $start to $end of three characters', (outside) => {
  expect(() => applySplices('abc', [outside])).toThrow('outside the text');
});

it.each([
  ['port 8080', 'port 8181', [splice(6, 9, '181')]],
  ['aa', 'aaa', [splice(2, 2, 'a')]],
  ['same', 'same', []],
  ['😀', '😁', [splice(0, 2, '😁')]],
  ['\u{1F600}', '\u{1FA00}', [splice(0, 2, '\u{1FA00}')]],
])('narrows %j to %j', (before, after, expected) => {
  expect(narrowed(before, [splice(0, before.length, after)])).toEqual(expected);
});
