import { expect, it } from 'vitest';
import { parseExactJson, toExactJson } from './exact-json.ts';

it('carries a big integer there and back, and leaves text and other numbers alone', () => {
  const value = {
    big: [9007199254740993n, -(2n ** 63n)],
    text: 'a\\": 9007199254740993',
    safe: 9007199254740991,
    float: 0.1234567890123456,
  };
  expect(toExactJson(value)).toContain('"big":[9007199254740993,-9223372036854775808]');
  expect(parseExactJson(toExactJson(value, 2))).toEqual(value);
  expect(parseExactJson(toExactJson(2n ** 60n))).toBe(2n ** 60n);
});
