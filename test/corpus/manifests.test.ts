import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { isError } from '../../src/model/diagnostic.ts';
import { formatPath, valueAt, withValueAt } from '../../src/model/field-path.ts';
import { equal } from '../../src/model/value.ts';
import { changedLines } from '../../src/support/align.ts';
import { loadPath, manifestsIn, pathsIn, withField, withoutObject } from '../formats/manifests-harness.ts';

const corpus = process.env.TRUEUP_CORPUS ?? '';
const names = globSync('kubernetes/**/*.{yaml,yml,json}', { cwd: corpus, ignore: '**/kustomization.yaml' }).sort();

const PLACES_PER_OBJECT = Number(process.env.FUZZ_RUNS ?? 10);

it('finds manifests in the corpus', () => {
  expect(names).not.toEqual([]);
});

describe.each(names)('%s', (name) => {
  const path = join(corpus, name);
  const text = readFileSync(path, 'utf8');
  // An anchor that is edited alone is handed on to its first alias.
  const mostPlaces = /: &\w/.test(text) ? 2 : 1;

  it('loads', async () => {
    const { declarations, diagnostics } = await loadPath(path);
    expect(diagnostics.filter(isError)).toEqual([]);
    expect(declarations).not.toEqual([]);
  });

  it('takes a new value at one place', async () => {
    const objects = manifestsIn(text);
    for (const [index, object] of objects.entries()) {
      const all = pathsIn(object).filter((field) => field.length > 2 && typeof valueAt(object, field) !== 'object');
      for (const field of all.filter((_, nth) => nth % Math.ceil(all.length / PLACES_PER_OBJECT) === 0)) {
        const wanted = withValueAt(objects, [index, ...field], 'on');
        const edited = (await withField(text, field, 'on', index)).find((each) => equal(manifestsIn(each), wanted));
        expect(edited, formatPath(field)).toBeDefined();
        expect(changedLines(text, edited ?? '').length, formatPath(field)).toBeLessThanOrEqual(mostPlaces);
      }
    }
  });

  it('gives up each object, and only loses lines by it', async () => {
    const objects = manifestsIn(text);
    const lines = new Set(text.split('\n'));
    for (const index of objects.keys()) {
      const edited = (await withoutObject(text, index))[0] ?? '';
      expect(manifestsIn(edited)).toEqual(objects.toSpliced(index, 1));
      expect(edited.split('\n').filter((line) => line !== '' && !lines.has(line))).toEqual([]);
    }
  });
});
