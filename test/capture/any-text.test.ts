import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { applied, expectAgreed } from './captures.ts';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 12) };

const FRAGMENTS = [
  ['\n', '\n', '\n\n', '\r\n', ' ', '  ', '\t', 'one', 'two', 'é', '😀', '\u00A0', '\u2028', '\uFEFF', '\x1B', '\0'],
  ['---', '...', '- ', ': ', ' #', '"', "'", '\\', ']', '}', ',', '&a', '*a', '!', '|', '>', '%', '<<'],
  ['1', '0640', '1e3', '1.0', 'true', 'null', '~', '$', '${{', '$${{', '}}', '${{ params.x }}', '$(id)'],
].flat();
const anyText = fc.oneof(
  { weight: 4, arbitrary: fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 8 }).map((parts) => parts.join('')) },
  fc.string({ unit: 'binary' }),
);

/** `»` stands for the start of a further line. */
const FLOW_STYLES = ['one', '12', 'true', "'it''s'", '"one\\ttwo"', '!!str 1', 'one»two', '"one \\»two"'];
const BLOCK_STYLES = ['|»one»two', '|-»one', '|+»one', '|2» one', '>»one»two', '>-»one»  two', '!!binary |»b25l'];

/** Each resource is a lead, a scalar and a trail. Only the scalar may change. */
const ENTRIES = [
  ...[...FLOW_STYLES, ...BLOCK_STYLES].map((scalar, index) => ({
    lead: `  r${index}: # lead\n    type: host.file\n    spec:\n      content: `,
    scalar,
    trail: `\n      path: live/${index}   # trail\n\n`,
  })),
  ...FLOW_STYLES.map((scalar, index) => ({
    lead: `  f${index}: {type: host.file,  spec: { content: `,
    scalar,
    trail: `, path: live/${FLOW_STYLES.length + BLOCK_STYLES.length + index} }} # trail\n`,
  })),
];

it('brings any text back byte for byte, in any style, and changes no other byte', async () => {
  const texts = fc.array(anyText, { minLength: ENTRIES.length, maxLength: ENTRIES.length });
  const rounds = fc.tuple(texts, texts);
  const property = fc.asyncProperty(fc.constantFrom('', '\uFEFF'), fc.boolean(), rounds, async (mark, crlf, lives) => {
    const written = (scalarOf: (scalar: string) => string) => {
      const entries = ENTRIES.map(({ lead, scalar, trail }) => lead + scalarOf(scalar) + trail);
      return `${mark}version: 1\nresources:\n${entries.join('')}`.replaceAll('\n', crlf ? '\r\n' : '\n');
    };
    const project = await applied(written((scalar) => scalar.replaceAll('»', '\n        ')));
    const fixed = written(() => '»').split('»');
    const shape = fixed.map((part) => part.replaceAll(/[{}]/g, '\\$&')).join(String.raw`.*(?:\r?\n(?: {7}.*)?)*`);

    for (const live of lives) {
      for (const [index, text] of live.entries()) project.write(`live/${index}`, text);
      await project.capture();
      expect(project.read()).toMatch(new RegExp(`^${shape}$`));
      await expectAgreed(project);
    }
    project.remove('live');
    await project.apply();
    expect(ENTRIES.map((_, index) => project.read(`live/${index}`))).toEqual(lives[1]);
  });
  await fc.assert(property, { ...RUNS, endOnFailure: true });
});
