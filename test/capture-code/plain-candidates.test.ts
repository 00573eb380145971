import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Plain } from '../../src/model/value.ts';
import { editing } from './candidates.ts';

const edited = editing(['make(', 'outer(']);

describe('the first candidate', () => {
  it.each<[string, Plain, string, Plain | undefined, string]>([
    ['make({ a: 1, b: 1 })', { a: 1, b: 1 }, 'b', 2, 'make({ a: 1, b: 2 })'],
    [
      'make({ a: JSON.stringify({ n: 4 }) })',
      { a: '{"n":4}' },
      'a',
      '{"n":8}',
      'make({ a: JSON.stringify({ n: 8 }) })',
    ],
    [
      'make({\n  a: 1 /* one */\n}); [1 /* two */, 2]',
      { a: 1 },
      'b',
      2,
      'make({\n  a: 1, /* one */\n  b: 2\n}); [1 /* two */, 2]',
    ],
    [
      'const base = { n: 1 }, c = { dev: { ...base }, prod: { ...base } }[stage]; make({ name: stage, a: c.n })',
      { name: 'prod', a: 1 },
      'a',
      2,
      'const base = { n: 1 }, c = { dev: { ...base }, prod: { ...base, n: 2 } }[stage]; make({ name: stage, a: c.n })',
    ],
    ['const N = 1; make({ a: big ? N : N })', { a: 1 }, 'a', 2, 'const N = 1; make({ a: big ? 2 : N })'],
    [
      'const c = { dev: { n: 1, m: 2 } }; make({ a: c[stage].n })',
      { a: 1 },
      'a',
      undefined,
      'const c = { dev: { m: 2 } }; make({ a: c[stage].n })',
    ],
    ['make({ a: 0o644 })', { a: 420 }, 'a', 384, 'make({ a: 0o600 })'],
    ['make({ a: 10_000 })', { a: 10_000 }, 'a', 20_000, 'make({ a: 20_000 })'],
    ['make({ a: 5 * 60 })', { a: 300 }, 'a', 600, 'make({ a: 10 * 60 })'],
    ['make({ a: 5 * 60 })', { a: 300 }, 'a', 90, 'make({ a: 90 })'],
    ['make({ a: `x ${y} z` })', { a: 'x 1 z' }, 'a', 'x 1 `w`', 'make({ a: `x ${y} \\`w\\`` })'],
    ["const y = 'p'; make({ a: 'x ' + y })", { a: 'x p' }, 'a', 'x q', "const y = 'q'; make({ a: 'x ' + y })"],
    ['make({ a: big ? 2 : 1 })', { a: 1 }, 'a', 3, 'make({ a: big ? 2 : 3 })'],
    ['const { a } = { a: 1 } as const; make({ a })', { a: 1 }, 'a', 3, 'const { a } = { a: 3 } as const; make({ a })'],
    [
      'function f(p) { make({ a: p.n }) } outer({ n: 1 })',
      { a: 1 },
      'a',
      3,
      'function f(p) { make({ a: p.n }) } outer({ n: 3 })',
    ],
    [
      'function f({ n = 1 }) { make({ a: n }) } outer({})',
      { a: 1 },
      'a',
      3,
      'function f({ n = 1 }) { make({ a: n }) } outer({ n: 3 })',
    ],
    [
      'for (const [k, v] of Object.entries({ one: 1, two: 1 })) make({ name: k, a: v })',
      { name: 'two', a: 1 },
      'a',
      3,
      'for (const [k, v] of Object.entries({ one: 1, two: 3 })) make({ name: k, a: v })',
    ],
    ['make({\r\n\ta: 1 // one\r\n})', { a: 1 }, 'b', 'x', "make({\r\n\ta: 1, // one\r\n\tb: 'x'\r\n})"],
    ['make({\n  a: 1,\n  b: 2 // two\n})', { a: 1, b: 2 }, 'b', undefined, 'make({\n  a: 1\n})'],
    ['make({ a: 1, b: 2 })', { a: 1, b: 2 }, 'a', undefined, 'make({ b: 2 })'],
    ['make({ m: { k: "v" } })', { m: { k: 'v' } }, 'm.__proto__', 'x', 'make({ m: { k: "v", ["__proto__"]: "x" } })'],
    ["make({ l: ['a', 'b'] })", { l: ['a', 'b'] }, 'l', ['a', 'b', 'c'], "make({ l: ['a', 'b', 'c'] })"],
    ["make({ l: ['a', 'b', 'c'] })", { l: ['a', 'b', 'c'] }, 'l', ['a'], "make({ l: ['a'] })"],
    ["make({ l: ['a', 'b', 'c'] })", { l: ['a', 'b', 'c'] }, 'l', ['c'], "make({ l: ['c'] })"],
    ['\uFEFFmake({ a: 1 })', { a: 1 }, 'a', 2, '\uFEFFmake({ a: 2 })'],
  ])('for %j', async (code, spec, field, after, expected) => {
    expect((await edited(code, spec, field, after))[0]).toBe(expected);
  });

  it.each([
    ["import { c } from './c.js'; make({ a: c.n })", 'c.ts', 'export const c = { n: 1 };'],
    ["import c from './c.json'; make({ a: c.n })", 'c.json', '{ "n": 1 }'],
    ["const { n } = require('./c'); make({ a: n })", 'c/index.js', 'module.exports = { n: 1 };'],
    ["make({ a: JSON.parse(read(join(__dirname, 'd', 'c.json'))).n })", 'd/c.json', '{ "n": 1 }'],
  ])('is in another file for %s', async (code, name, text) => {
    expect((await edited({ 'main.ts': code, [name]: text }, { a: 1 }, 'a', 2))[0]).toBe(text.replace('1', '2'));
  });

  it('gives exactly the live text, whatever the quotes', async () => {
    const text = fc.string({
      unit: fc.constantFrom(...Array.from('\'"`\\${}\n\r\t\0\u2028\u202e\ud800é😀a')),
      minLength: 1,
    });
    const property = fc.asyncProperty(text, fc.constantFrom("'", '"', '`'), async (live, quote) => {
      const [code] = await edited(`make({ a: ${quote}old${quote} })`, { a: 'old' }, 'a', live);
      expect(runInNewContext(code as string, { make: ({ a }: { a: string }) => a })).toBe(live);
    });
    await fc.assert(property, { seed: 9, numRuns: 150 });
  });
});

describe('later candidates', () => {
  it('leave a shared constant, and change its use', async () => {
    expect(await edited('const a = 1; make({ a })', { a: 1 }, 'a', 2)).toEqual([
      'const a = 2; make({ a })',
      'const a = 1; make({ a: 2 })',
    ]);
    expect(await edited('const d = { a: 1 }; make({ ...d })', { a: 1 }, 'a', 2)).toContain(
      'const d = { a: 1 }; make({ ...d, a: 2 })',
    );
  });

  it('never put a literal in the place of a parameter or a condition', async () => {
    expect(await edited('const a = big ? 2 : 1; make({ a })', { a: 1 }, 'a', 3)).toHaveLength(1);
    expect(await edited('function f(a) { make({ a }) } outer(1)', { a: 1 }, 'a', 3)).toEqual([
      'function f(a) { make({ a }) } outer(3)',
    ]);
  });
});

describe('a removal', () => {
  it.each([
    "make({ a: big ? 'x' : 'y' })",
    "const a = big ? 'x' : 'y'; make({ a })",
    "const it = make({}); it.add('a', big ? 'x' : 'y');",
    "const it = make({}); if (big) it.add('a', 'x');\nit.add('b', 'y');",
  ])('takes no logic away from %j', async (code) => {
    await expect(edited(code, { a: 'x' }, 'a', undefined)).rejects.toThrow('no literal');
  });

  it('takes a plain statement away', async () => {
    const code = "const it = make({});\nit.add('a', 'x');\n";
    expect(await edited(code, { a: 'x' }, 'a', undefined)).toEqual(['const it = make({});\n']);
  });
});

it('holds a long text against a template of many expressions', async () => {
  const text = '    a b c\n'.repeat(300);
  const code = `other(\`\${a} \${b} \${c} \${d} \${e} \${f} end\`); make({ a: \`${text}\` })`;
  expect((await edited(code, { a: text }, 'a', `${text}more`))[0]).toBe(code.replace('` })', 'more` })'));
});

describe('there is no candidate for a value from', () => {
  it.each([
    ['the environment', { 'main.ts': 'make({ a: Number(process.env.A) })' }],
    ['a package', { 'main.ts': "import { n } from 'p'; make({ a: n })", 'node_modules/p/index.js': 'exports.n = 1;' }],
    [
      'compiled code',
      { 'main.ts': "import { n } from './c'; make({ a: n })", 'c.js': 'exports.n = 1;\n//# sourceMappingURL=c.js.map' },
    ],
    ['a cycle', { 'main.ts': 'const x = y, y = x; make({ a: x })' }],
  ])('%s', async (_, files) => {
    await expect(edited(files, { a: 1 }, 'a', 2)).rejects.toThrow('no literal');
  });
});
