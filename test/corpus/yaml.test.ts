import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CORE_SCHEMA, loadAll, mergeTag } from 'js-yaml';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../../src/model/field-path.ts';
import { equal, isList, isMap, type Plain } from '../../src/model/value.ts';
import { changedLines } from '../../src/support/align.ts';
import { linesOf } from '../../src/support/lines.ts';
import { applySplices } from '../../src/support/splice.ts';
import { YamlFile } from '../../src/support/yaml/document.ts';
import { readYaml, type YamlContents } from '../../src/support/yaml/read.ts';

const corpus = process.env.TRUEUP_CORPUS ?? '';
const names = globSync('**/*.{yaml,yml,json}', { cwd: corpus, dot: true }).sort();

/** Each edit is proven by reading the file again, so a large file gets an even sample. */
const PLACES_PER_FILE = Number(process.env.FUZZ_RUNS ?? 25);

interface Place {
  readonly doc: number;
  readonly path: FieldPath;
}

function pathsIn(value: Plain, path: FieldPath = []): FieldPath[] {
  const children = isList(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return children.flatMap(([segment, child]) => [[...path, segment], ...pathsIn(child, [...path, segment])]);
}

function structureByJsYaml(text: string): FieldPath[] | undefined {
  try {
    const documents = loadAll(text, { schema: CORE_SCHEMA.withTags(mergeTag) }) as Plain[];
    return pathsIn(documents.filter((root) => root !== null));
  } catch {
    return undefined;
  }
}

interface Sample extends YamlContents {
  readonly name: string;
  readonly text: string;
  readonly file: YamlFile;
}

function sampleOf(name: string): Sample {
  const text = readFileSync(join(corpus, name), 'utf8');
  return { name, text, file: new YamlFile(name, text), ...readYaml(name, text) };
}

/** None if the file is broken. Tags such as CloudFormation's `!Ref` only leave a null. */
function placesIn({ documents, diagnostics }: Sample): Place[] {
  if (diagnostics.some(({ message }) => message !== 'unknown tag')) return [];
  const all = documents.flatMap((root, doc) => pathsIn(root).map((path) => ({ doc, path })));
  return all.filter((_, index) => index % Math.ceil(all.length / PLACES_PER_FILE) === 0);
}

/** Some candidate must change the place and nothing else. Gives the text of the first, which aliases may follow. */
function expectEdit({ name, text, file, documents }: Sample, { doc, path }: Place, value: Plain | undefined): string {
  const wanted = documents.with(doc, withValueAt(documents[doc], path, value) as Plain);
  const candidates = value === undefined ? file.remove(path, doc) : file.set(path, value, doc);
  const texts = candidates.map((splices) => applySplices(text, splices));
  const isProven = texts.some((edited) => equal(readYaml(name, edited).documents, wanted));
  expect(isProven, formatPath(path)).toBe(true);
  if (name.endsWith('.json')) for (const edited of texts) JSON.parse(edited);
  return texts[0] ?? '';
}

it('finds files in the corpus', () => {
  expect(names).not.toEqual([]);
});

describe.each(names)('%s', (name) => {
  it('has the structure that js-yaml gives it, or is refused by both', () => {
    const { text, documents, diagnostics } = sampleOf(name);
    expect(diagnostics.length > 0 ? undefined : pathsIn(documents)).toEqual(structureByJsYaml(text));
  });

  it('takes an edit of a word as an edit of one line', () => {
    const sample = sampleOf(name);
    for (const place of placesIn(sample)) {
      const old = valueAt(sample.documents[place.doc], place.path);
      if (typeof old !== 'string' || !/[a-z]/.test(old)) continue;
      const edited = expectEdit(sample, place, old.replace(/[a-z]+/, 'edited'));
      const changed = changedLines(sample.text, edited).flatMap(({ start, end }) =>
        linesOf(sample.text.slice(start, end)),
      );
      expect(changed.length, formatPath(place.path)).toBeLessThanOrEqual(1);
    }
  });

  it('takes replacements, insertions and removals', () => {
    const sample = sampleOf(name);
    const value = { text: ' one\ntwo: 2\n', list: [1, { mode: '0640' }] };
    for (const { doc, path } of placesIn(sample)) {
      const old = valueAt(sample.documents[doc], path);
      expectEdit(sample, { doc, path }, undefined);
      expectEdit(sample, { doc, path }, value.text);
      expectEdit(sample, { doc, path: [...path, isList(old) ? old.length : 'added'] }, value);
    }
  });
});
