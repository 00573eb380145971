import { expect, it } from 'vitest';
import { UNKNOWN, type Value } from '../model/value.ts';
import type { Comparison } from './compare.ts';
import { staysWithin } from './limit.ts';
import type { Action, Change } from './plan.ts';

const FIELDS = new Map(['size', 'env', 'env.A', 'zone'].map((key) => [key, { key }]));

function decision(action: Action, writes: Record<string, Value> = {}) {
  const comparisons = Object.entries(writes).map(([key, declared]) => ({ field: FIELDS.get(key), declared }));
  return { action, writes: comparisons as readonly Partial<Comparison>[] } as Change;
}

it.each([
  ['the same', decision('update', { size: 1 }), decision('update', { size: 1 }), true],
  ['an unknown value made known', decision('update', { size: UNKNOWN }), decision('update', { size: 2 }), true],
  ['a part of an unknown map', decision('update', { env: UNKNOWN }), decision('update', { 'env.A': 'x' }), true],
  ['nothing after all', decision('update', { size: UNKNOWN }), decision('none'), true],
  [
    'an update for a replacement',
    decision('replace', { size: 1, zone: UNKNOWN }),
    decision('update', { size: 1 }),
    true,
  ],
  ['a replacement for an update', decision('update', { zone: UNKNOWN }), decision('replace', { zone: 'b' }), false],
  ['another field', decision('update', { size: UNKNOWN }), decision('update', { size: 1, zone: 'b' }), false],
  ['another value', decision('update', { size: 1 }), decision('update', { size: 2 }), false],
  ['a conflict after all', decision('update', { size: UNKNOWN }), decision('blocked'), false],
])('holds %s against the approved plan', (_, approved, revised, isWithin) => {
  expect(staysWithin(revised, approved)).toBe(isWithin);
});
