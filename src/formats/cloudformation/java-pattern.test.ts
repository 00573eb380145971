import { expect, it } from 'vitest';
import { javaPattern } from './java-pattern.ts';

it.each([
  [String.raw`\p{Alnum}+`, 'a1', 'a-1'],
  [String.raw`[\p{Graph}\x20]*`, 'a b!', 'a\tb'],
  [String.raw`[\p{L}\p{N}\_\-]+`, 'é_1-', 'é 1'],
  [String.raw`[\p{L}\s\w-.]+`, 'é a-b.c', 'a/b'],
  ['(?s)a.*', 'a\nb', 'b\na'],
  [String.raw`(?i)\Aab\.\z`, 'AB.', 'ABC'],
])('%s takes %j and not %j', (pattern, good, bad) => {
  expect([good, bad].map((text) => javaPattern(pattern)?.test(text))).toEqual([true, false]);
});

it.each(['a++', '[a-z&&[^b]]'])('cannot read %s', (pattern) => {
  expect(javaPattern(pattern)).toBeUndefined();
});
