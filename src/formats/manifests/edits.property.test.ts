import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { configMap, manifestsIn, pathsIn, withField, withoutObject } from '../../../test/formats/manifests-harness.ts';
import { withValueAt } from '../../model/field-path.ts';
import { canonical, type Plain } from '../../model/value.ts';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 400) };

const BODIES = [
  'v:\n  on: 0644 # mode\n  text: |+\n    kept\n\n',
  'v:\n- name: a\n  ports: [1, 2]\n# b\n- name: b\n  args:\n    - x\n    - |\n      y\n',
  'v:\n  base: &base {a: 1, b: 2}\n  over:\n    a: 0\n    <<: *base\n    b: 3\n',
  'v:\n  k: 1\n  l: [\n  "a",\n  ]\n  k: 2\n',
  'v:\n  x:\n    <<: {a: 1}\n    c: 1\n    <<: {b: 2, c: 2}\n',
];
const file = fc
  .record({
    head: fc.constantFrom('', '---\n', '# header\n\n', '# header\n---\n'),
    documents: fc.array(
      fc.tuple(fc.constantFrom(...BODIES), fc.constantFrom('---\n', '--- # c\n', '---\n---\n# c\n', '# c\n---\n')),
      { minLength: 1, maxLength: 4 },
    ),
    bom: fc.constantFrom('', '\uFEFF'),
    ending: fc.constantFrom('\n', '\r\n'),
  })
  .map(({ head, documents, bom, ending }) => {
    const text = documents.map(
      ([body, separator], index) => (index > 0 ? separator : head) + configMap(`c${index}`, body),
    );
    return bom + text.join('').replaceAll('\n', ending);
  });
const word = fc.constantFrom(
  'a',
  'b',
  'name',
  'on',
  'N',
  '0644',
  '1e3',
  '1_0',
  '.inf',
  '<<',
  '---',
  'a\n---\nb\n',
  '${{ x }}',
  '',
);
const { value } = fc.letrec<{ value: Plain }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    word,
    fc.constantFrom<Plain>(null, true, 420, 0.5, 1e21, 1e-7, 2n ** 60n + 1n),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(word, tie('value'), { maxKeys: 3 }),
  ),
}));

it('sets or removes any field, and moves nothing else', async () => {
  const property = fc.asyncProperty(
    file,
    fc.nat(),
    fc.nat(),
    fc.option(value, { nil: undefined }),
    async (text, which, where, wanted) => {
      const objects = manifestsIn(text);
      const index = which % objects.length;
      const paths = pathsIn(objects[index] ?? {}).filter(([key]) => key === 'v');
      const path = paths[where % paths.length] ?? [];
      const outcomes = (await withField(text, path, wanted, index)).map((edited) => canonical(manifestsIn(edited)));
      expect(outcomes).toContain(canonical(withValueAt(objects, [index, ...path], wanted)));
    },
  );
  await fc.assert(property, RUNS);
});

it('removes objects in any order, and leaves the others and the header', async () => {
  const property = fc.asyncProperty(file, fc.infiniteStream(fc.nat()), async (original, choices) => {
    let text = original;
    for (let objects = manifestsIn(text); objects.length > 0; ) {
      const index = Number(choices.next().value) % objects.length;
      text = (await withoutObject(text, index))[0] ?? '';
      objects = objects.toSpliced(index, 1);
      expect(manifestsIn(text)).toEqual(objects);
    }
    expect(text.includes('# header')).toBe(original.includes('# header'));
  });
  await fc.assert(property, RUNS);
});

it('keeps each comment with its item, however the list is shuffled, changed and widened', async () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const linesOf = (name: string) => `  # above ${name}\n  - name: ${name} # beside ${name}\n`;
  const text = configMap('a', `v:\n${names.map((name) => `${linesOf(name)}    value: old\n`).join('')}`);
  const order = fc.shuffledSubarray([...names, 'new', 'newer'], { minLength: 7 });
  const property = fc.asyncProperty(order, fc.subarray(names), async (shuffled, changed) => {
    const wanted = shuffled.map((name) => ({ name, value: changed.includes(name) ? 'changed' : 'old' }));
    const [edited = ''] = await withField(text, ['v'], wanted);
    expect(manifestsIn(edited)[0]?.v).toEqual(wanted);
    for (const name of names) expect(edited).toContain(linesOf(name));
  });
  await fc.assert(property, RUNS);
});
