import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJson, stringifyJson } from './json.ts';

describe('JSON with exact integers', () => {
  it.each([
    ['9007199254740991', 9_007_199_254_740_991],
    ['9007199254740993', 9_007_199_254_740_993n],
    ['[-9223372036854775808,9223372036854775807]', [-(2n ** 63n), 2n ** 63n - 1n]],
    ['{"a":"x\\\\","b":9007199254740993}', { a: 'x\\', b: 9_007_199_254_740_993n }],
    ['["a\\":9007199254740993,"," 9007199254740993"]', ['a":9007199254740993,', ' 9007199254740993']],
    ['[0.1234567890123456,100000000000000000000]', [0.123_456_789_012_345_6, 1e20]],
  ])('reads and writes %s', (text, value) => {
    expect(parseJson(text)).toEqual(value);
    expect(stringifyJson(value)).toBe(text);
  });

  it('leaves a long number with a fraction or an exponent a number', () => {
    expect(parseJson('[9007199254740992.0, 9007199254740992e0]')).toEqual([2 ** 53, 2 ** 53]);
  });

  it('keeps a key named __proto__', () => {
    const text = '{"__proto__":9007199254740993}';
    expect(stringifyJson(parseJson(text))).toBe(text);
  });

  it('refuses what is not JSON', () => {
    expect(() => parseJson('{9007199254740993: 1}')).toThrow(SyntaxError);
  });

  it('gives back any text beside any long integer', () => {
    const long = fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n - 1n });
    const property = fc.property(fc.string(), long, (text, integer) => {
      const value = [`${text}:${integer}`, integer, text, -integer];
      expect(parseJson(stringifyJson(value, 2))).toEqual(value);
    });
    fc.assert(property, { seed: 1 });
  });
});
