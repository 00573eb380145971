import { expect, it } from 'vitest';
import { configMap, manifestsIn, withField } from '../../../test/formats/manifests-harness.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Plain } from '../../model/value.ts';

const item = (name: string, value: string) => ({ name, value });
const ENV = 'env:\n# about a\n- name: a # first\n  value: "1"\n# about b\n- name: b\n  value: x # kept\n';
const [A, B] = ['# about a\n- name: a # first\n  value: "1"\n', '# about b\n- name: b\n  value: x # kept\n'];

const CASES: [string, before: string, FieldPath, Plain | undefined, after: string][] = [
  ['quotes a boolean word', 'v: x # c\n', ['v'], 'on', 'v: "on" # c\n'],
  ['quotes an octal', 'v: 2024-01-01\n', ['v'], '0644', 'v: "0644"\n'],
  ["quotes in the file's way", "w: '1'\nv: x\n", ['v'], '1e3', "w: '1'\nv: '1e3'\n"],
  ['quotes a key', 'v:\n  a: b\n', ['v', 'y'], 'c', 'v:\n  a: b\n  "y": c\n'],
  ['finds a key by its meaning', 'v:\n  on: a\n', ['v', 'true'], 'b', 'v:\n  on: b\n'],
  ['writes a big integer', 'v: 1\n', ['v'], 9007199254740993n, 'v: 9007199254740993\n'],
  ['leaves an expression as it is', 'v: x\n', ['v'], '${{ a }}', 'v: ${{ a }}\n'],
  ['edits the duplicate that counts', 'v: a\nv: b\n', ['v'], 'c', 'v: a\nv: c\n'],
  ['removes both duplicates', 'v: a\nw: 1\nv: b\n', ['v'], undefined, 'w: 1\n'],
  ['edits the merge that overrides a key', 'v:\n  a: 1\n  <<: {a: 2}\n', ['v', 'a'], 3, 'v:\n  a: 1\n  <<: {a: 3}\n'],
  ['edits between brackets that are not indented', 'v: [\n"a",\n"b"\n]\n', ['v', 1], 'c', 'v: [\n"a",\n"c"\n]\n'],
  ['edits an item by its key', ENV, ['env', { name: 'b' }, 'value'], 'z', ENV.replace(' x ', ' z ')],
  ['adds an item', ENV, ['env', { name: 'c' }], item('c', 'z'), `${ENV}- name: c\n  value: z\n`],
  ['moves items with their comments', ENV, ['env'], [item('b', 'x'), item('a', '1')], `env:\n${B}${A}`],
  [
    'moves, changes and adds at once',
    ENV,
    ['env'],
    [item('b', 'z'), item('c', 'w'), item('a', '1')],
    `env:\n${B.replace(' x ', ' z ')}- name: c\n  value: w\n${A}`,
  ],
  [
    'adds a first item above the comments of a changed one',
    ENV,
    ['env'],
    [item('c', 'w'), item('a', '2'), item('b', 'x')],
    `env:\n- name: c\n  value: w\n${A.replace('1', '2')}${B}`,
  ],
  ['moves scalars', 'v:\n  - a # one\n  - b # two', ['v'], ['b', 'a'], 'v:\n  - b # two\n  - a # one'],
  ['takes the labels along with the last', '  labels:\n    a: b\n', ['metadata', 'labels', 'a'], undefined, ''],
  [
    'keeps a map that means something empty',
    'emptyDir:\n  medium: Memory\n',
    ['emptyDir', 'medium'],
    undefined,
    'emptyDir: {}\n',
  ],
];

it.each(CASES)('%s', async (_, before, path, value, after) => {
  expect((await withField(configMap('a', before), path, value))[0]).toBe(configMap('a', after));
});

it.each(CASES)('%s, in a later document with a BOM and CRLF', async (_, before, path, value, after) => {
  const fileOf = (rest: string) => `\uFEFF${configMap('first')}---\n${configMap('a', rest)}`.replaceAll('\n', '\r\n');
  expect((await withField(fileOf(before), path, value, 1))[0]).toBe(fileOf(after));
});

it("follows the file's habits where the document shows none", async () => {
  const text = `${configMap('a', "list:\n- '1'\n")}---\n${configMap('b')}`;
  expect((await withField(text, ['v'], ['no'], 1))[0]).toBe(`${text}v:\n- 'no'\n`);
});

it('edits an item of a List, and writes nothing that the list implies', async () => {
  const text = 'apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n- metadata: {name: b}\n';
  expect((await withField(text, ['data', 'k'], 'v', 1))[0]).toBe(`${text}  data: {k: v}\n`);
});

it('keeps JSON as JSON', async () => {
  const [object] = manifestsIn(configMap('a'));
  const [edited] = await withField(JSON.stringify(object, undefined, 4), ['data'], { k: 'a\nb' });
  expect(edited).toBe(JSON.stringify({ ...object, data: { k: 'a\nb' } }, undefined, 4));
});

const secret = (rest: string) => `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n${rest}`;

it.each([
  ['stringData:\n  k: a\n  l: b\n', 'stringData:\n  l: b\n'],
  ['data:\n  k: YQ==\n  l: Yg==\n', 'data:\n  l: Yg==\n'],
  ['data:\n  k: YQ==\n  l: Yg==\nstringData:\n  k: a\n', 'data:\n  l: Yg==\n'],
  ['data:\n  k: YQ==\nstringData:\n  k: a\n', ''],
])("removes a Secret's key wherever it is written: %j", async (before, after) => {
  expect((await withField(secret(before), ['data', 'k'], undefined))[0]).toBe(secret(after));
});

it('writes no value into stringData', async () => {
  expect(await withField(secret('stringData: {k: a}\n'), ['data', 'k'], 'Yg==')).toEqual([]);
});
