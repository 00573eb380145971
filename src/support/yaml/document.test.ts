import { describe, expect, it, vi } from 'vitest';
import { contentOf } from '../../model/bytes.ts';
import { type FieldPath, parsePath, withValueAt } from '../../model/field-path.ts';
import type { Splice } from '../../model/format.ts';
import { equal, type Plain } from '../../model/value.ts';
import { applySplices } from '../splice.ts';
import { inlineBytes, MAX_INLINE_BYTES } from './binary.ts';
import { YamlFile } from './document.ts';
import { readYaml } from './read.ts';

const pathOf = (printed: string): FieldPath => parsePath(printed) ?? [];

function results(text: string, path: string, value: Plain | undefined): string[] {
  const file = new YamlFile('/a.yaml', text);
  const candidates = value === undefined ? file.remove(pathOf(path)) : file.set(pathOf(path), value);
  return candidates.map((splices) => applySplices(text, splices));
}

type Case = [name: string, before: string, path: string, value: Plain | undefined, after: string];

/** The best candidate is as expected and means what was asked, with either line ending and a byte order mark. */
function expectEdit(...[, before, path, value, after]: Case): void {
  expect(results(before, path, value)[0]).toBe(after);
  const wanted = withValueAt(readYaml('/a.yaml', before).documents[0], pathOf(path), value);
  expect(readYaml('/a.yaml', after)).toEqual({ documents: [wanted], diagnostics: [] });
  const windows = (text: string): string => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  if (!before.includes('\n')) return;
  expect(results(windows(before), path, value)[0]).toBe(windows(after));
}

describe('locate', () => {
  const text = `# head
base: &base
  size: 1
web:
  <<: *base
  ports: [80, { name: tls, port: 443 }]
  copy: *base
---
- one
`;
  it.each([
    ['', '2:1'],
    ['web', '4:1'],
    ['web.ports[0]', '6:11'],
    ['web.ports[name=tls].port', '6:28'],
    ['web.ports[5].x', '6:3'],
    ['web.missing', '4:1'],
    ['web.size', '3:3'],
    ['web.copy.size', '3:3'],
    ['web.copy.missing', '7:3'],
  ])('finds %j at %s', (path, place) => {
    const { line, column } = new YamlFile('/a.yaml', text).locate(pathOf(path));
    expect(`${line}:${column}`).toBe(place);
  });

  it('looks in a later document', () => {
    expect(new YamlFile('/a.yaml', text).locate([0], 1)).toEqual({ file: '/a.yaml', line: 9, column: 1 });
  });

  it('gives the start of a file that cannot be parsed, and no edit', () => {
    const file = new YamlFile('/a.yaml', 'a: [');
    expect(file.locate(['a'])).toEqual({ file: '/a.yaml', line: 1, column: 1 });
    expect(file.set(['a'], 1)).toEqual([]);
  });
});

describe('scalars', () => {
  it.each<Case>([
    ['a number', 'a: 1 # c\nb: 2', 'a', 2, 'a: 2 # c\nb: 2'],
    ['an empty value', 'a: # c\nb:\n', 'a', 'x', 'a: x # c\nb:\n'],
    ['a key without a colon', '{ a, b }\n', 'a', 1, '{ a: 1, b }\n'],
    ['plain text', 'a: one\n', 'a', 'two words', 'a: two words\n'],
    ['single quotes', "a: 'one'\n", 'a', "it's", "a: 'it''s'\n"],
    ['double quotes', 'a: "one"\n', 'a', 'x\ny', 'a: "x\\ny"\n'],
    ['escapes that stay', 'a: "caf\\xe9 one"\n', 'a', 'café two', 'a: "caf\\xe9 two"\n'],
    ['wrapping that stays', 'a: one two\n  three\n', 'a', 'one 2 three', 'a: one 2\n  three\n'],
    ['lines in single quotes', "a: 'x\n\n  y'\n", 'a', 'x\ny\nz', "a: 'x\n\n  y\n\n  z'\n"],
    ['text like a number', 'a: one\n', 'a', '1', 'a: "1"\n'],
    ['text that YAML 1.1 misreads', "a: one\nb: 'x'\n", 'a', 'no', "a: 'no'\nb: 'x'\n"],
    ['an unquoted mode', 'a: 0640\n', 'a', '0600', 'a: 0600\n'],
    ['a comma in brackets', 'a: [x]\n', 'a[0]', 'x,y', 'a: ["x,y"]\n'],
    ['a control character', "a: 'x'\n", 'a', 'x\r\u0085\u2028\0', 'a: "x\\r\\u0085\\u2028\\u0000"\n'],
    ['text to a number', 'a: "1"\n', 'a', 2, 'a: 2\n'],
    ['an anchor and a tag that fits', 'a: &x !!str 1\n', 'a', 'y', 'a: &x !!str y\n'],
    ['a tag that does not', 'a: !!int &x 1\n', 'a', 'z', 'a: &x z\n'],
    ['one line to several', 'a: x # c\nb: 1\n', 'a', 'x\ny\n', 'a: | # c\n  x\n  y\nb: 1\n'],
    ['a comment that a block would swallow', 'a: x\n   # c\n', 'a', 'x\ny', 'a: "x\\ny"\n   # c\n'],
  ])('%s', expectEdit);
});

describe('block scalars', () => {
  it.each<Case>([
    ['one line', 'a: | # c\n    x\n  \n    y\n\nb: 1\n', 'a', 'x\n\nz\n', 'a: | # c\n    x\n  \n    z\n\nb: 1\n'],
    ['no final newline in the file', 'a: |\n  x', 'a', 'x\ny\n', 'a: |\n  x\n  y'],
    ['no final newline in the text', 'a: |\n  x\n\nb: 1\n', 'a', 'x', 'a: |-\n  x\n\nb: 1\n'],
    ['empty lines at the end', 'a: |\n  x\n\nb: 1\n', 'a', 'x\n\n\n', 'a: |+\n  x\n\n\nb: 1\n'],
    ['keep stays', 'a: |+\n  x\n\nb: 1\n', 'a', 'x\n', 'a: |+\n  x\nb: 1\n'],
    ['leading spaces', '- a: |\n     x\n', '[0].a', ' x\n', '- a: |3\n      x\n'],
    ['indicators in their order', 'a: |-2\n   x\n', 'a', 'y', 'a: |-2\n  y\n'],
    ['markers and blanks', 'a: |\n  x\n', 'a', '---\n\t# y \n', 'a: |\n  ---\n  \t# y \n'],
    [
      'folds stay',
      'a: >\n  one two\n  three\n\n  four\n',
      'a',
      '1 two three\nfour\n',
      'a: >\n  1 two\n  three\n\n  four\n',
    ],
    ['a new folded line', 'a: >-\n  x\n', 'a', 'x\ny\n  z', 'a: >-\n  x\n\n  y\n    z\n'],
    ['a carriage return', 'a: | # c\n  x\nb: 1\n', 'a', 'x\r\n', 'a: "x\\r\\n" # c\nb: 1\n'],
    ['empty text', 'a: |\n  x\nb: 1\n', 'a', '', 'a: ""\nb: 1\n'],
  ])('%s', expectEdit);

  it('leaves the lines between two edits out of the splices', () => {
    expect(new YamlFile('/a.yaml', 'a: |\n  p1\n  q\n  r1\n').set(['a'], 'p2\nq\nr2\n')).toEqual([
      [
        { start: 8, end: 9, text: '2' },
        { start: 17, end: 18, text: '2' },
      ],
    ]);
  });
});

describe('insertion', () => {
  it.each<Case>([
    ['a key', 'a:\n  b: 1 # c\n# d\ne: 2', 'a.z', 'x', 'a:\n  b: 1 # c\n  z: x\n# d\ne: 2'],
    ['at the very end', 'a: 1\nb: 2', 'c', 3, 'a: 1\nb: 2\nc: 3'],
    ['missing parents', 'a:\n    b: 1\n', 'c.d.e', 1, 'a:\n    b: 1\nc:\n    d:\n        e: 1\n'],
    ['under an empty key', 'a: # c\nb: 1\n', 'a.z', 1, 'a: # c\n  z: 1\nb: 1\n'],
    ['level dashes', 'a:\n- 1\n', 'b', [{ c: 1, d: 2 }], 'a:\n- 1\nb:\n- c: 1\n  d: 2\n'],
    ['a keyed item', '- name: a\n  v: 1\n', '[name=b].v', 2, '- name: a\n  v: 1\n- name: b\n  v: 2\n'],
    ['spaced entries', 'a: 1\n\nb: 2\n', 'c', 3, 'a: 1\n\nb: 2\n\nc: 3\n'],
    ['quoted items', "- 'a'\n", '[1]', 'b', "- 'a'\n- 'b'\n"],
    ['one-line neighbours', '- { a: 1 }\n', '[1]', { a: 2 }, '- { a: 1 }\n- { a: 2 }\n'],
    ['odd keys', 'a: 1\n', '["<<"]', { 'b: c': 1 }, 'a: 1\n"<<":\n  "b: c": 1\n'],
    ['in braces', 'a: {b: 1}\n', 'a.c.d', 2, 'a: {b: 1, c: {d: 2}}\n'],
    ['a trailing comma', '[\n  a, # c\n]\n', '[1]', 'b', '[\n  a, # c\n  b,\n]\n'],
    ['in empty brackets', 'a: []\n', 'a[0]', 'x', 'a: [x]\n'],
    ['in brackets that hold a comment', 'a: [ # c\n  ]\n', 'a[0]', 'x', 'a: [x # c\n  ]\n'],
    ['in empty braces', 'a: {}\n', 'a.b', 'x', 'a:\n  b: x\n'],
  ])('%s', expectEdit);
});

describe('whole lists and maps', () => {
  it.each<Case>([
    ['items in between', '- a # 1\n- c # 3\n', '', ['z', 'a', 'b', 'c'], '- z\n- a # 1\n- b\n- c # 3\n'],
    ['only what differs', 'a: 1 # c\nb: 2\nc: "x"\n', '', { c: 'y', a: 1, d: 4 }, 'a: 1 # c\nc: "y"\nd: 4\n'],
    ['a map for level dashes', 'a:\n- 1\nb: 2\n', 'a', { c: 1 }, 'a:\n  c: 1\nb: 2\n'],
    ['a scalar for a map', 'a: # c\n  b: 1\nd: 2\n', 'a', 'x', 'a: x # c\nd: 2\n'],
    ['a list for an item with an anchor', 'a:\n- &b x\n', 'a[0]', [1], 'a:\n- &b\n  - 1\n'],
    ['a map for an item', '- x\n', '[0]', { a: 1, b: 2 }, '- a: 1\n  b: 2\n'],
  ])('%s', expectEdit);
});

describe('removal', () => {
  it.each<Case>([
    [
      'own lines only',
      '# a\na: 1\n# b\nb: # c\n  - 1\n  # d\n# e\ne: 2\n',
      'b',
      undefined,
      '# a\na: 1\n# b\n# e\ne: 2\n',
    ],
    ['the last line', 'a: 1\nb: 2', 'b', undefined, 'a: 1'],
    ['after a dash', '- a: 1\n  b: 2\n', '[0].a', undefined, '- b: 2\n'],
    ['a keyed item', '- name: a\n- name: b\n', '[name=a]', undefined, '- name: b\n'],
    ['the only key', 'a: # c\n  b: 1\nd: 2\n', 'a.b', undefined, 'a: {} # c\nd: 2\n'],
    ['the only item', 'a:\n- 1\n', 'a[0]', undefined, 'a: []\n'],
    ['below a block that keeps empty lines', 'a: |+\n  x\nb: 1\n\nc: 2\n', 'b', undefined, 'a: |+\n  x\nc: 2\n'],
    ['first in brackets', '[a, b]\n', '[0]', undefined, '[b]\n'],
    ['last in braces', '{ a: 1, b: 2 }\n', 'b', undefined, '{ a: 1 }\n'],
    ['all in braces', 'a: { b: 2 }\n', 'a.b', undefined, 'a: {}\n'],
    ['comments in brackets', '[\n  a, # 1\n  b # 2\n]\n', '[1]', undefined, '[\n  a # 1\n]\n'],
    ['what is not there', 'a: 1\n', 'b.c', undefined, 'a: 1\n'],
  ])('%s', expectEdit);
});

describe('JSON', () => {
  it.each<Case>([
    ['text for a number', '{"a": 1}', 'a', 'x', '{"a": "x"}'],
    ['without spaces', '{"a":1}', 'b', { c: [1, 'x'] }, '{"a":1,"b":{"c":[1,"x"]}}'],
    ['tabs', '{\n\t"a": 1\n}\n', 'b', { c: 'x\n' }, '{\n\t"a": 1,\n\t"b": {\n\t\t"c": "x\\n"\n\t}\n}\n'],
    ['an empty object', '{}\n', 'a', true, '{\n  "a": true\n}\n'],
    ['the last key', '{\n  "a": 1,\n  "b": 2\n}\n', 'b', undefined, '{\n  "a": 1\n}\n'],
  ])('%s', expectEdit);
});

describe('aliases', () => {
  const base = 'a: &a\n  x: 1\n  z: 2\n';
  it.each<[string, string, string, Plain | undefined, string[]]>([
    ['a scalar', 'a: &a 1\nb: *a\n', 'b', 2, ['a: &a 2\nb: *a\n', 'a: &a 1\nb: 2\n']],
    ['a field', `${base}b: *a\n`, 'b.x', 3, ['a: &a\n  x: 3\n  z: 2\nb: *a\n', `${base}b:\n  <<: *a\n  x: 3\n`]],
    [
      'a merged field',
      `${base}b: { <<: *a }\n`,
      'b.x',
      3,
      ['a: &a\n  x: 3\n  z: 2\nb: { <<: *a }\n', `${base}b: { <<: *a, x: 3 }\n`],
    ],
    [
      'a merged field that goes',
      `${base}b:\n  <<: *a\n  w: 0\n`,
      'b.x',
      undefined,
      ['a: &a\n  z: 2\nb:\n  <<: *a\n  w: 0\n', `${base}b:\n  z: 2\n  w: 0\n`],
    ],
    ['an override that goes', `${base}b:\n  <<: *a\n  x: 0\n`, 'b.x', undefined, [`${base}b:\n  z: 2\n`]],
    ['the anchor itself', '- &a 1\n- *a\n- *a\n', '[0]', 2, ['- &a 2\n- *a\n- *a\n', '- 2\n- &a 1\n- *a\n']],
    ['an anchor that goes', `${base}b: *a\nc: *a\n`, 'a', undefined, ['b: &a\n  x: 1\n  z: 2\nc: *a\n']],
  ])('offers edits for %s', (_, text, path, value, expected) => {
    expect(results(text, path, value)).toEqual(expected);
  });
});

describe('bytes', () => {
  const bytes = (size: number): Plain => contentOf(Buffer.alloc(size));

  it.each([
    [3, 'a: !!binary AAAA\n'],
    [60, `a: !!binary |\n  ${'A'.repeat(76)}\n  AAAA\n`],
  ])('writes %i of them', async (size, expected) => {
    const value = await inlineBytes({ a: bytes(size) });
    expect(results('a: x\n', '', value)).toEqual([expected]);
    expect(equal(readYaml('/a.yaml', expected).documents[0], value)).toBe(true);
  });

  it('has no edit for what the file cannot hold', async () => {
    expect(results('a: x', 'a', await inlineBytes(bytes(MAX_INLINE_BYTES + 1)))).toEqual([]);
    expect(results('{"a": 1}', 'a', await inlineBytes(bytes(1)))).toEqual([]);
    expect(results('a: x', 'a', [Number.NaN])).toEqual([]);
  });
});

it('parses a file once for many edits, which can be made together', () => {
  const ids = Array.from({ length: 1000 }, (_, index) => index);
  const text = ids.map((id) => `r${id}:\n  size: sentinel\n  n: 1\n`).join('');
  const scalarRule = vi.fn((scalar: string) => scalar);
  const file = new YamlFile('/a.yaml', text, { scalarRule });
  const best = ([splices = []]: Splice[][]): Splice[] => splices;
  const splices = ids.flatMap((id) => best(id % 2 ? file.remove([`r${id}`]) : file.set([`r${id}`, 'n'], 2)));

  expect(scalarRule.mock.calls.filter(([scalar]) => scalar === 'sentinel')).toHaveLength(ids.length);
  const kept = ids.filter((id) => id % 2 === 0);
  expect(applySplices(text, splices)).toBe(kept.map((id) => `r${id}:\n  size: sentinel\n  n: 2\n`).join(''));
});

it('writes a large new map in lines, even beside a short one in brackets', () => {
  const text = 'targets: { web: 1 }\n';
  const entries = Array.from({ length: 20 }, (_, index) => [`name${index}`, index] as const);
  const [splices = []] = new YamlFile('', text).set(['resources'], Object.fromEntries(entries));
  expect(applySplices(text, splices)).toBe(
    `${text}resources:\n${entries.map(([key, value]) => `  ${key}: ${value}\n`).join('')}`,
  );
});
