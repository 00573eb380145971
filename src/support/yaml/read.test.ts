import { describe, expect, it } from 'vitest';
import { Bytes } from '../../model/bytes.ts';
import { LIMITS } from '../../model/limits.ts';
import { readYaml } from './read.ts';

function documentsOf(text: string): unknown[] {
  const { documents, diagnostics } = readYaml('/a.yaml', text);
  expect(diagnostics).toEqual([]);
  return documents;
}

function problemsOf(text: string): string[] {
  return readYaml('/a.yaml', text).diagnostics.map(
    ({ origin, message, hint }) => `${origin?.line}:${origin?.column} ${message} | ${hint}`,
  );
}

describe('values', () => {
  it.each([
    ['8080', 8080],
    ['-1.5', -1.5],
    ['True', true],
    ['false', false],
    ['~', null],
    ['', null],
    ['"1"', '1'],
    ['!!str 1', '1'],
    ['! true', 'true'],
    ['!<tag:yaml.org,2002:str> 1', '1'],
    ['!!int "0x10"', 16],
    ['!!float 1.10', 1.1],
    ['!!bool "true"', true],
    ['!!null ""', null],
    ['!!binary aGk=', 'hi'],
    ['!!seq [1]', [1]],
  ])('reads %s', (written, value) => {
    expect(documentsOf(`a: ${written}`)).toEqual([{ a: value }]);
  });

  it.each([
    '0640',
    '0o640',
    '1.10',
    '1e3',
    '-0',
    '+1',
    '12345678901234567890',
    'NaN',
    '-Infinity',
    '.inf',
    'yes',
    '2024-01-01',
  ])('keeps %s as text', (written) => expect(documentsOf(`a: ${written}`)).toEqual([{ a: written }]));

  it('gives bytes for binary content', () => {
    expect(documentsOf('!!binary AAE=')[0]).toBeInstanceOf(Bytes);
  });

  it('takes another scalar rule', () => {
    const { documents } = readYaml('/a.yaml', '[yes, "yes"]', { scalarRule: (text) => text === 'yes' });
    expect(documents).toEqual([[true, 'yes']]);
  });

  it('reads every key as its text, and as an own key', () => {
    const [map] = documentsOf('1.0: a\nnull: b\n__proto__: { x: 1 }\nconstructor: c\n"<<": d');
    expect(Object.keys(map as object)).toEqual(['1.0', 'null', '__proto__', 'constructor', '<<']);
    expect(Object.getPrototypeOf(map)).toBe(Object.prototype);
  });

  it('merges, with written keys first and earlier sources next', () => {
    const text = '- &a { x: 1, y: 1 }\n- &b { y: 2, z: 2, w: 2 }\n- { x: 0, <<: [*a, *b], w: 0 }';
    expect(documentsOf(text)[0]).toHaveProperty([2], { x: 0, y: 1, z: 2, w: 0 });
  });

  it.each([
    ['a byte order mark', '\uFEFFa: |\n  x\n  y\n'],
    ['CRLF', 'a: |\r\n  x\r\n  y\r\n'],
    ['a directive', '%YAML 1.2\n---\na: |\n  x\n  y\n'],
    ['empty documents', '# one\n---\n---\na: | # two\n  x\n  y\n...\n---\n# three\n'],
    ['tab-indented JSON', '{\n\t"a":\t"x\\ny\\n"\n}\n'],
  ])('is not affected by %s', (_, text) => {
    expect(documentsOf(text)).toEqual([{ a: 'x\ny\n' }]);
  });

  it('keeps a document that says null', () => {
    expect(documentsOf('null\n---\n---\n1')).toEqual([null, 1]);
  });
});

describe('problems', () => {
  it('reports every duplicate key', () => {
    expect(problemsOf('a: 1\nb: { c: 1, "c": 2 }\na: 2\na: 3')).toEqual([
      expect.stringContaining('2:12 duplicate key "c", first on line 2'),
      expect.stringContaining('3:1 duplicate key "a", first on line 1'),
      expect.stringContaining('4:1 duplicate key "a", first on line 1'),
    ]);
  });

  it.each([
    ['a:\n\tb: 1', /^2:\d.*Indent with spaces/],
    ['a:\n  b: 1\n\tc: 1', /^3:\d.*Indent with spaces/],
    ['a: { b: ${{ params.x }} }', /^1:10 .*whole value in quotes/],
    ['a: ["x", ${{ params.x }}]', /^1:11 .*whole value in quotes/],
    ["a: ${{ x ? 'y' : 'z' }}", /^1:\d+ .*whole value in quotes/],
    ['- ${{ x ? 1 : 2 }}', /^1:3 an expression is cut in two/],
    ['a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n', /^2:1 .*conflict markers/],
    ['a: “b: c”', /typographic quotes/],
    ['a: 1\nb:\u00A02\n', /non-breaking space/],
    ['a:\u00A01\nb: 2\n', /line above has a non-breaking space/],
    ['a:\n  b:\u00A01\r\n  c: 2\n', /line above has a non-breaking space/],
    ['a:\n\u00A0\u00A0b: 1', /^2:1 .*non-breaking space/],
    ['a: "C:\\dir"', /backslash/],
    ['{\n\t"a": 1\n\t"b": 2\n}', /^3:.*Add the comma/],
    ['a: [\n  1\n]', /^3:1 .*closing bracket too/],
    ['\uFEFFa: !Ref b', /^1:4 unknown tag/],
    ['a: !!set { b }', /^1:4 unknown tag/],
    ['a: !!int b', /^1:4 the value does not fit its tag !!int/],
    ['a: !!binary "?"', /does not fit its tag !!binary/],
    ['a: {{ b }}', /^1:5 a complex key/],
    ['a: &base {}\nb: { <<: *bsae }', /^2:10 the alias has no anchor \| Did you mean "base"/],
    ['&a 1\n---\n*a', /^3:1 the alias has no anchor/],
    ['a: &a [*a]', /^1:8 the alias is inside its own anchor/],
    ['<<: 1', /^1:1 "<<" can only merge maps/],
  ])('explains %j', (text, expected) => {
    expect(problemsOf(text)).toEqual([expect.stringMatching(expected)]);
  });

  it.each(['a: "hunter2', 'a: hunter2: b', 'a: !hunter2^ b', 'a: !hunter2!x b', 'a: !hunter2', 'a: *hunter2'])(
    'does not quote %j',
    (text) => {
      expect(problemsOf(text)).toEqual([expect.not.stringContaining('hunter2')]);
    },
  );
});

describe('limits', () => {
  const nested = (depth: number, inner = '1'): string => `${'['.repeat(depth)}${inner}${']'.repeat(depth)}`;
  const tooDeep = [expect.stringContaining(`deeper than the limit of ${LIMITS.nesting}`)];

  it('allows nesting up to the limit and no further', () => {
    expect(problemsOf(nested(LIMITS.nesting))).toEqual([]);
    expect(problemsOf(nested(LIMITS.nesting + 1))).toEqual(tooDeep);
    expect(problemsOf(nested(100_000))).toEqual(tooDeep);
  });

  it('counts nesting through aliases', () => {
    expect(problemsOf(`- &a ${nested(50)}\n- ${nested(49, '*a')}`)).toEqual([]);
    expect(problemsOf(`- &a ${nested(50)}\n- ${nested(50, '*a')}`)).toEqual(tooDeep);
  });

  it('refuses aliases that multiply', () => {
    const levels = Array.from({ length: 30 }, (_, level) => `- &a${level + 1} [${`*a${level},`.repeat(9)}]`);
    expect(problemsOf(['- &a0 x', ...levels].join('\n'))).toEqual([expect.stringContaining('1,000,000 values')]);
  });
});
