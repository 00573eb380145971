import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getHeapStatistics } from 'node:v8';
import { createContext, runInContext } from 'node:vm';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UserError } from '../../src/model/diagnostic.ts';
import { withValueAt } from '../../src/model/field-path.ts';
import type { Plain, Value } from '../../src/model/value.ts';
import { pathsIn } from '../formats/manifests-harness.ts';
import { scratchFolder } from '../scratch.ts';
import { PARSERS, type Parser } from './parsers.ts';
import { load } from './sample.ts';
import { SAMPLES } from './samples.ts';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const RUNS = Number(process.env.FUZZ_RUNS ?? 200);
/** It only ends a hang, which the runner's own timeout cannot do inside a regular expression. */
const HANG_MS = 60_000;
const timed = createContext();

async function survives({ run }: Parser, text: string) {
  try {
    timed.work = () => run(text);
    await runInContext('work()', timed, { timeout: HANG_MS });
  } catch (error) {
    passUserError(error);
  }
}

function passUserError(error: unknown) {
  if (!(error instanceof UserError)) throw error;
}

const repeated = (word: string, length: number) => word.repeat(length / word.length);

it('runs with less than 512 MiB of heap', () => {
  expect(getHeapStatistics().heap_size_limit).toBeLessThan(512 * 2 ** 20);
});

describe.each(Object.entries(PARSERS))('%s', (_, parser) => {
  const { sound, words } = parser;
  const [place, word] = [fc.nat(sound.length), fc.constantFrom(...words)];

  it('takes the sound sample', async () => {
    await expect((async () => parser.run(sound))().then(() => true)).resolves.toBe(true);
  });

  it('with slips gives a result or a message', async () => {
    const slips = fc.array(fc.tuple(place, fc.nat(4), fc.oneof(word, fc.constant(''))), { minLength: 1, maxLength: 4 });
    const texts = slips.map((all) =>
      all.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sound),
    );

    await fc.assert(
      fc.asyncProperty(texts, (text) => survives(parser, text)),
      { seed: SEED, numRuns: RUNS },
    );
  });

  it('with thousands of one word gives a result or a message', async () => {
    const property = fc.asyncProperty(place, word, word, (at, first, second) =>
      survives(parser, sound.slice(0, at) + repeated(first + second, 20_000) + sound.slice(at)),
    );

    await fc.assert(property, { seed: SEED, numRuns: Math.ceil(RUNS / 40), endOnFailure: true });
  });
});

const ODD_VALUES: Plain[] = [
  null,
  '',
  'a b',
  '__proto__',
  '${{',
  '{{',
  0,
  -1,
  1e21,
  true,
  [],
  [null],
  [[1]],
  {},
  { a: null },
];

it.each(Object.entries(SAMPLES))('%s with odd values gives a result or a message', async (_, sample) => {
  const { file, value, beside, entry = file } = sample;
  const folder = scratchFolder({ ...beside, [file]: '' });
  // The app of cdk.json is a command, and would be run.
  const paths = pathsIn(value).filter(([key]) => key !== 'app');
  const changes = fc.array(fc.tuple(fc.constantFrom(...paths), fc.constantFrom(undefined, ...ODD_VALUES)), {
    maxLength: 3,
  });
  const property = fc.asyncProperty(changes, async (all) => {
    const changed = all.reduce<Value | undefined>((root, [path, odd]) => withValueAt(root, path, odd), value);
    writeFileSync(join(folder, file), JSON.stringify(changed));
    await load(join(folder, entry)).catch(passUserError);
  });

  await fc.assert(property, { seed: SEED, numRuns: Math.ceil(RUNS / 8) });
});

// Were the work to grow with the square of the length, each of these would take many minutes.
it.each([
  ['field paths', 'a[', '-a=b', '"'],
  ['field paths', 'a[name=b', '1', ''],
  ['templates', '${{ ', '\\"', ''],
  ['telling formats apart', '', '[\r', ''],
  ['telling formats apart', 'Resources:\n', '"apiVersion":', ''],
  ['values in INI', '[1,', '{1,', 'x'],
  ['values in INI', '{1', ':', 'x'],
  ['values in INI', '1,', ' ', 'x'],
  ['INI inventories', '[a:children]\na', '#a', ' x'],
  ['host ranges', '[0:9][0:9][0:9][0:9]', 'a', ''],
  ['repository URLs', '', ':', ''],
  ['repository URLs', 'https://a/b', '/', 'c'],
  ['repositories as scp names them', 'a', '@[', ''],
  ['the URLs of states', 's3://', 'a', '#'],
  ['fstab', '//a', ':', ''],
  ['sysctl.conf', '', '\t', 'x'],
  ["a container's ports, volumes, image and command", 'a', '@', '\nx'],
  ["a container's ports, volumes, image and command", 'a', ':', ''],
  ["Go's templates, in a mirror's messages", '{{', ' ', 'a'],
  ["Go's templates, in a mirror's messages", '{{a', ' ', 'a'],
  ['the values of Secrets', '', ' ', ''],
])('%s: %j and then a megabyte of %j comes to an end', async (name, before, word, after) => {
  await expect(survives(PARSERS[name]!, before + repeated(word, 2 ** 20) + after)).resolves.toBeUndefined();
});
