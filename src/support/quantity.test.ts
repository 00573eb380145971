import { expect, it } from 'vitest';
import { isSameQuantity, thousandthsOf } from './quantity.ts';

it.each([
  [0.5, '500m'],
  ['1024Mi', '1Gi'],
  ['1.5Gi', '1536Mi'],
  [20, '20'],
  ['1e3', '1k'],
  ['1E', '1e18'],
  ['.5', '+500m'],
  [1e21, '1000E'],
  [9007199254740993n, '9007199254740993'],
  ['0.0001', '1m'],
  ['0Gi', 0],
])('takes %s for %s', (a, b) => {
  expect(isSameQuantity(a, b)).toBe(true);
});

it.each([
  ['1G', '1Gi'],
  ['1m', '1M'],
  ['-1', '1'],
  ['9007199254740993', '9007199254740992'],
  ['many', 'many'],
])('tells %s from %s', (a, b) => {
  expect(isSameQuantity(a, b)).toBe(false);
});

it.each(['', '.', 'Gi', '1K', '1 Gi', '1GB', '1e9999', true, null, undefined])('finds no quantity in %j', (value) => {
  expect(thousandthsOf(value)).toBeUndefined();
});
