import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Address, parseAddress } from './address.ts';

it('reads back any key that it prints', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (key) => {
    const parts = { scope: ['outer', 'inner'], id: 'app-config', key, target: 'web1' };
    expect(parseAddress(new Address(parts).text)).toEqual(parts);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it.each([
  ['app', true],
  ['app/conf', true],
  ['app/conf[a]', true],
  ['app/conf@web1', true],
  ['app@web1', true],
  ['conf', false],
  ['ap', false],
  ['app[a]', false],
  ['app/conf[b]', false],
  ['app/conf@web2', false],
])('as a selector, %s matches app/conf[a]@web1: %s', (selector, matches) => {
  expect(Address.from('app/conf[a]@web1').matches(parseAddress(selector)!)).toBe(matches);
});
