import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { canonical, type PlainMap } from '../../src/model/value.ts';
import { parseJson } from '../../src/support/json.ts';
import { KUBECTL_READS, KUBECTL_REFUSES, objectWith } from '../formats/kubectl-scalars.ts';
import { manifestsIn, withField } from '../formats/manifests-harness.ts';
import { scratchFolder } from '../scratch.ts';

const SAMPLES = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: 10 * Number(process.env.FUZZ_RUNS ?? 400) };
const numberLike = fc
  .array(fc.constantFrom(...'0 0 1 7 8 99999999 _ . e E x b o F + - :'.split(' ')), { minLength: 1, maxLength: 6 })
  .map((parts) => parts.join(''));

/** The `v` of each file's object, by the real kubectl, which needs no server for this. */
function readByKubectl(...texts: string[]) {
  const folder = scratchFolder({
    config: '',
    ...Object.fromEntries(texts.map((text, index) => [`${1000 + index}.yaml`, text])),
  });
  const args = ['label', '--local', '--filename=.', 'x=y', '--output=jsonpath={@}{"\\n"}'];
  const env = { PATH: process.env.PATH, HOME: folder, KUBECONFIG: join(folder, 'config') };
  const { status, stdout } = spawnSync('kubectl', args, { cwd: folder, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return {
    status,
    values: stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => (parseJson(line) as PlainMap).v),
  };
}

it('expects of the format what kubectl does', () => {
  const { values } = readByKubectl(...KUBECTL_READS.map(([spelling]) => objectWith(spelling)));
  expect(values.map(canonical)).toEqual(KUBECTL_READS.map(([, value]) => canonical(value)));
  for (const spelling of KUBECTL_REFUSES) expect(readByKubectl(objectWith(spelling)).status, spelling).toBe(1);
});

it('reads what looks like a number as kubectl does', () => {
  const spellings = fc.sample(numberLike, SAMPLES).filter((text) => !/^-$|:$/.test(text));
  const text = objectWith(`\n${spellings.map((spelling) => `- ["${spelling}"]\n- ${spelling}\n`).join('')}`);
  expect(canonical(manifestsIn(text)[0]?.v).split('],')).toEqual(canonical(readByKubectl(text).values[0]).split('],'));
});

it('writes text, as a value and as a key, that kubectl reads as that text', async () => {
  const texts = [...fc.sample(numberLike, SAMPLES), ...KUBECTL_READS.map(([spelling]) => spelling.trim())];
  const value = { list: texts, map: Object.fromEntries(texts.map((text) => [text, 1])), big: 2n ** 62n + 1n };
  const [edited = ''] = await withField(objectWith('old\n'), ['v'], value);
  expect(readByKubectl(edited).values).toEqual([value]);
});
