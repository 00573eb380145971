import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatPath, isWithin, parsePath, valueAt, withValueAt } from './field-path.ts';

it('reads back every path that it prints', () => {
  const segment = fc.oneof(
    fc.string(),
    fc.nat(),
    fc.tuple(fc.string(), fc.string()).map(([key, text]) => ({ [key]: text })),
  );
  const property = fc.property(fc.array(segment, { minLength: 1 }), (path) => {
    expect(parsePath(formatPath(path))).toEqual(path);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it.each(['', '.a', 'a..b', 'a[', 'a[1', 'a b', 'a["\\x"]'])('takes %j for no path', (text) => {
  expect(parsePath(text)).toBeUndefined();
});

it('tells a path inside another from one that merely starts alike', () => {
  expect(['env', 'env.A', 'env[0]', 'environment'].map((inner) => isWithin(inner, 'env'))).toEqual([
    true,
    true,
    true,
    false,
  ]);
});

it('sets, adds and removes the items of a keyed list', () => {
  const root = { rules: [{ name: 'ssh', port: 22 }] };
  expect(withValueAt(root, ['rules', { name: 'ssh' }, 'port'], 2222)).toEqual({ rules: [{ name: 'ssh', port: 2222 }] });
  expect(withValueAt(root, ['rules', { name: 'web' }, 'port'], 80)).toEqual({
    rules: [...root.rules, { name: 'web', port: 80 }],
  });
  expect(withValueAt(root, ['rules', { name: 'ssh' }], undefined)).toEqual({ rules: [] });
});

it('takes the names of built-in properties for mere keys', () => {
  expect(valueAt({}, ['constructor'])).toBeUndefined();
  expect(valueAt(withValueAt({}, ['__proto__', 'x'], 1), ['__proto__', 'x'])).toBe(1);
});
