import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { KUBECTL_YAML } from '../../src/formats/manifests/dialect.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { SopsFile } from '../../src/support/sops/file.ts';
import { readYaml } from '../../src/support/yaml/read.ts';
import { AgeKey, lacksSops } from './sops.ts';

const [key, other] = [await AgeKey.generate(), await AgeKey.generate()];
const NOW = new Date('2026-01-02T03:04:05.678Z');
const parse = (text: string) => readYaml('', text, KUBECTL_YAML).documents;
const open = (text: string, { identity } = key) => SopsFile.open(text, [identity], KUBECTL_YAML);

const EVERY_KIND = `# a comment
name: "yes"
data:
  "2": two
  "1": one
  count: -42
  huge: 9007199254740993
  ratio: 0.000000125
  flag: false
  none: null
  empty: ""
  text: |
    línea
    🙂
  list:
    # among items
    - a
    - { deep: [1, true] }
kept_unencrypted: { ratio: 1.5e+21, flag: true }
---
name: second
`;

describe.skipIf(lacksSops())('a file that sops encrypted', () => {
  it.each([
    [[]],
    [['--encrypted-regex', '(?i)^DATA$']],
    [['--unencrypted-regex', '^name$']],
    [['--encrypted-suffix', 'ta', '--mac-only-encrypted']],
  ])('with %j reads as it was written', async (flags) => {
    const [global, own] = [flags.slice(2), flags.slice(0, 2)];
    const text = key.sops(EVERY_KIND, [...global, 'encrypt', '--age', key.recipient, ...own]);
    expect((await open(text)).documents).toEqual(parse(EVERY_KIND));
  });

  it('reads the same as JSON, and with CRLF and a byte order mark', async () => {
    const json = key.sops('{"a": {"b": [1, "c"]}}', ['encrypt', '--age', key.recipient], 'file.json');
    expect((await open(json)).documents).toEqual([{ a: { b: [1, 'c'] } }]);
    const saved = `\uFEFF${key.encrypt(EVERY_KIND).replaceAll('\n', '\r\n')}`;
    expect((await open(saved)).documents).toEqual(parse(EVERY_KIND));
  });

  it('is edited at one value, and sops reads the result', async () => {
    const text = key.encrypt(EVERY_KIND);
    const file = await open(text);
    const [first = {}, second] = file.documents;
    const wanted = { ...first, data: { ...(first.data as PlainMap), count: 7, list: ['a', 'b'], added: 'new' } };
    const edited = file.withDocument(0, wanted, NOW) ?? '';

    expect(parse(key.decrypt(edited))).toEqual([wanted, second]);
    expect(key.decrypt(edited)).toMatch(/# a comment.*# among items/s);
    const gone = text.split('\n').filter((line) => !edited.includes(line));
    expect(
      gone
        .join('\n')
        .match(/^\W*\w+/gm)
        ?.map((start) => start.trim()),
    ).toEqual(expect.not.arrayContaining(['name', 'text', 'huge', 'enc']));
  });

  it.each([
    ['a clear value is changed', (text: string) => text.replace('name: a', 'name: b'), 'MAC'],
    ['a value is removed', (text: string) => text.replace(/ +x: .*\n/, ''), 'MAC'],
    ['a value is moved', (text: string) => text.replace('x: ENC', 'z: ENC'), 'altered'],
    ['a value is added in clear', (text: string) => text.replace('data:\n', 'data:\n    w: clear\n'), 'added'],
    ['an alias is added', (text: string) => text.replace('name: a', 'name: &n a\nmore: *n'), 'alias'],
  ])('is refused once %s', async (_, tamper, reason) => {
    await expect(open(tamper(key.encryptManifest('name: a\ndata: { x: one, z2: two }\n')))).rejects.toThrow(reason);
  });

  it('says when it is for another key', async () => {
    await expect(open(key.encrypt('a: b\n'), other)).rejects.toMatchObject({ lacksKey: true });
  });
});

it.skipIf(lacksSops())('writes any text so that sops reads it, with either key', async () => {
  const texts = fc.sample(fc.string({ unit: 'binary', maxLength: 12 }), { seed: 5, numRuns: 150 });
  const odd = ['yes', '1e3', '0o17', '2024-01-01', '2024-1-1 1:2:3', '1_0', '~', '', 'a\n', ' b', '0x1p-2', '.5'];
  const values = Object.fromEntries([...odd, ...texts].map((text, index) => [index % 2 ? `k${index}` : index, text]));
  const document = { metadata: { annotations: values }, data: values };
  const sealing = { recipients: [key.recipient, other.recipient], encryptedRegex: '^data$', notes: () => ({ a: 'b' }) };
  const text = await SopsFile.create(document, sealing, NOW, KUBECTL_YAML);

  for (const each of [key, other])
    expect(JSON.parse(each.sops(text, ['decrypt', '--output-type=json']))).toEqual(document);
  expect((await open(text)).documents).toEqual([document]);
});
