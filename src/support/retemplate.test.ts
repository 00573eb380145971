import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scanTemplate } from './expressions/scan.ts';
import { escapeTemplate, retemplate, type TemplatePart } from './retemplate.ts';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };

type Values = Readonly<Record<string, string>>;
const VALUES: Values = { port: '8080', host: 'web.example.com', one: '1', also: '1', none: '', list: 'a\nb' };

/** An expression is a name, or text in single quotes. */
function partsOf(template: string, values: Values = VALUES): (TemplatePart & { name: string })[] {
  return scanTemplate(template).map((part) => {
    if (part.kind === 'unclosed') throw new Error(`an expression is left open in ${template}`);
    if (part.kind === 'literal') return { ...part, name: '', isExpression: false };
    const name = part.expression;
    return { source: part.source, name, text: values[name] ?? name.slice(1, -1), isExpression: true };
  });
}

function render(template: string, values: Values): string {
  return partsOf(template, values)
    .map(({ text }) => text)
    .join('');
}

/** The new template and the new values, which together must give the live text. */
function capture(template: string, live: string, values: Values = VALUES): [string, Values] | string {
  const result = retemplate(partsOf(template, values), live);
  if ('refusal' in result) return result.refusal;
  const changed = Object.fromEntries(result.changed.map(({ part, text }) => [part.name, text]));
  expect(render(result.template, { ...values, ...changed })).toBe(live);
  return [result.template, changed];
}

describe('edits in the literal parts', () => {
  it.each([
    ['none', 'port = ${{ port }}\n', 'port = 8080\n', 'port = ${{ port }}\n'],
    ['another line', 'a = 1\nport = ${{port}}\n', 'a = 2\nport = 8080\nb\n', 'a = 2\nport = ${{port}}\nb\n'],
    ['the same line', 'listen ${{ port }};', '  listen *:8080 ssl;', '  listen *:${{ port }} ssl;'],
    ['the same word', 'p${{ port }}x', 'q8080x', 'q${{ port }}x'],
    ['a line commented out', 'port = ${{ port }}\n', '# port = 8080\n', '# port = ${{ port }}\n'],
    ['a line deleted', 'a\nport = ${{ port }}\nb\n', 'a\nb\n', 'a\nb\n'],
    ['an option deleted', 'run --port ${{ port }} -v', 'run -v', 'run -v'],
    ['lines swapped', 'a ${{ one }}\nb ${{ also }}\n', 'b 1\na 1\n', 'b ${{ also }}\na ${{ one }}\n'],
    ['a line moved and edited', 'p ${{ port }}\na\nb\n', 'a\nb\np = 8080\n', 'a\nb\np = ${{ port }}\n'],
    ['expressions swapped', '${{ host }} ${{ port }}', '8080 web.example.com', '${{ port }} ${{ host }}'],
    ['around an empty expression', 'a\n${{ none }}b\n', 'a\nc\nb!\n', 'a\nc\n${{ none }}b!\n'],
    ['other line endings', 'a ${{ port }}\nb\n', 'a 8080\r\nb\r\n', 'a ${{ port }}\r\nb\r\n'],
    ['text like an expression', 'a ${{ port }}', '${{ x }} $${{ 8080', '$${{ x }} $$${{ ${{ port }}'],
    ['dollars before an expression', 'a ${{ port }}', 'a $$8080', "a ${{ '$$' }}${{ port }}"],
  ])('%s', (_, template, live, expected) => {
    expect(capture(template, live)).toEqual([expected, {}]);
  });
});

describe('expressions whose own text changed', () => {
  it.each([
    ['port = ${{ port }}\n', 'port = 9090\n', { port: '9090' }],
    ['port = ${{ port }}\n', 'port = 80800\n', { port: '80800' }],
    ['port = ${{ port }}\n', 'port = \n', { port: '' }],
    ['p${{ port }}x', 'p9090x', { port: '9090' }],
    ['${{ host }}', 'web.example.com.', { host: 'web.example.com.' }],
    ['to ${{ host }}\n', 'to eu.web.example.org\n', { host: 'eu.web.example.org' }],
    ['to ${{ host }}:${{ port }}/', 'to db:5432/', { host: 'db', port: '5432' }],
    ['[\n${{ list }}\n]', '[\na\nc\nb\n]', { list: 'a\nc\nb' }],
  ])('keeps %j for %j', (template, live, changed) => {
    expect(capture(template, live)).toEqual([template, changed]);
  });

  it.each([
    ['# port = 8080\nport = 9090\nz\n', '# port = 8080\nport = ${{ port }}\nz\n'],
    ['# port = 8080\nz\nport = 9090\n', '# port = 8080\nz\nport = ${{ port }}\n'],
    ['admin = 8080\nport = 9090\nz\n', 'admin = 8080\nport = ${{ port }}\nz\n'],
  ])('stays with its setting, not its old value, in %j', (live, expected) => {
    expect(capture('port = ${{ port }}\nz\n', live)).toEqual([expected, { port: '9090' }]);
  });

  it.each([' # hotfix', ' # was 8080', ' ssl', '\nb = 2'])(
    'leaves %j after a new value to the literal part',
    (extra) => {
      expect(capture('a = ${{ port }}\n', `a = 9090${extra}\n`)).toEqual([
        `a = \${{ port }}${extra}\n`,
        { port: '9090' },
      ]);
    },
  );
});

describe('refusals', () => {
  it.each([
    ['another setting in its place', 'port = ${{ port }}\n', 'timeout = 30\n'],
    ['a line moved and changed past telling', 'port = ${{ port }}\na\nb\n', 'a\nb\nset port = 9090\n'],
    ['two places that it could be', 'port ${{ port }}\na\nb\n', 'a\nb\nx 8080\ny 8080\n'],
    ['a word changed on both sides of its edge', 'p${{ port }}x', 'hunter2'],
  ])('%s', (_, template, live) => {
    expect(capture(template, live)).toBe('the live text no longer shows which part of it comes from ${{ port }}');
  });

  it('does not quote an expression that spells out a value', () => {
    expect(capture("key = ${{ 'hunter2' }}", 'other')).toMatch(/comes from an expression$/);
  });
});

describe('large texts', () => {
  const lines = (line: (index: number) => string): string =>
    Array.from({ length: 10_000 }, (_, index) => `${line(index)}\n`).join('');

  it('follows an edit of every line', () => {
    const template = lines((index) => `key${index} = \${{ port }}`);
    const live = lines((index) => `key${index} = 8080;`);
    expect(capture(template, live)).toEqual([template.replaceAll('\n', ';\n'), {}]);
  });

  it('refuses a wholly different text', () => {
    const live = lines((index) => `${index * 7},x${index}`);
    expect(
      capture(
        lines((index) => `key${index} = \${{ host }}`),
        live,
      ),
    ).toMatch(/^the live text/);
  });
});

describe('any text', () => {
  const fragments = ['$', '{', '}', '${{', '}}', ' ', '\n', '\r\n', '=', 'a', 'b', '1', "'", '😀'];
  const text = fc.string({ unit: fc.constantFrom(...fragments) });

  it('is escaped into a template without expressions', () => {
    const property = fc.property(text, (live) => {
      expect(partsOf(escapeTemplate(live)).filter(({ isExpression }) => isExpression)).toEqual([]);
      expect(render(escapeTemplate(live), {})).toBe(live);
    });
    fc.assert(property, RUNS);
  });

  it('comes back from any edit, or is refused', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(6), text), { maxLength: 3 });
    const property = fc.property(fc.array(fc.tuple(text, text), { maxLength: 4 }), edits, (pairs, steps) => {
      const values = Object.fromEntries(pairs.map(([, value], index) => [`v${index}`, value]));
      const template = pairs.map(([literal], index) => `${escapeTemplate(literal)}.\${{ v${index} }}`).join('');
      let live = render(template, values);
      for (const [at, length, inserted] of steps) {
        const cut = at % (live.length + 1);
        live = live.slice(0, cut) + inserted + live.slice(cut + length);
      }
      capture(template, live, values);
      expect(capture(template, render(template, values), values)).toEqual([template, {}]);
    });
    fc.assert(property, RUNS);
  });

  it('keeps every expression when whole lines come, go and move around it', () => {
    const settings = ['port = ${{ port }}\n', 'url ${{ host }}/${{ one }}\n', 'on: ${{ also }}${{ none }}\n'];
    const filler = fc.array(
      text.map((line) => `${escapeTemplate(line)}\n`),
      { maxLength: 4 },
    );
    const template = filler
      .chain((others) => fc.shuffledSubarray([...settings, ...others], { minLength: settings.length + others.length }))
      .map((all) => all.join(''));
    const property = fc.property(template, template, (before, after) => {
      expect(capture(before, render(after, VALUES))).toEqual([after, {}]);
    });
    fc.assert(property, RUNS);
  });
});
