import { expect, it } from 'vitest';
import { withoutObject } from '../../../test/formats/manifests-harness.ts';

/** `<a>` stands for an object on one line. */
const expand = (text: string) =>
  text.replaceAll(/<(\w)>/g, '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "$1"}}');
const LIST = 'apiVersion: v1\nkind: List\nitems:\n';

const CASES: [before: string, index: number, after: string | null][] = [
  ['<a>\n---\n# b\n<b>\n---\n<c>\n', 1, '<a>\n---\n<c>\n'],
  ['<a>\n--- # b\n<b>', 1, '<a>\n'],
  ['# a\n<a>\n---\n# b\n<b>\n', 0, '# b\n<b>\n'],
  ['---\n<a>\n---\n<b>\n', 0, '---\n<b>\n'],
  ['<a>\n--- # b\n<b>\n', 0, '--- # b\n<b>\n'],
  ['# header\n\n# a\n<a>\n---\n<b>\n', 0, '# header\n\n<b>\n'],
  ['# header\n---\n# a\n\n<a>\n---\n<b>\n', 0, '# header\n---\n<b>\n'],
  ['# Copyright Shop\n<a>\n', 0, '# Copyright Shop\n'],
  ['<a>\n---\n<b>\n\n# c\n---\n<c>\n', 1, '<a>\n# c\n---\n<c>\n'],
  ['<a>\n---\n# switched off\n', 0, '# switched off\n'],
  ['<a>\n<b>\n', 0, '<b>\n'],
  ['<a>\n<b>\n', 1, '<a>\n'],
  ['# a\n<a>\n', 0, null],
  ['---\n<a>\n---\n', 0, null],
  [`${LIST}# a\n- <a>\n# b\n- <b>\n`, 0, `${LIST}# b\n- <b>\n`],
  [`${LIST}# a\n- <a>\n# b\n- <b>`, 1, `${LIST}# a\n- <a>`],
  [`${LIST}- <a>\n---\n<b>\n`, 0, '<b>\n'],
  [`${LIST}- <a>\n`, 0, null],
  ['{"kind": "List", "items": [\n  <a>,\n  <b>\n]}\n', 1, '{"kind": "List", "items": [\n  <a>\n]}\n'],
];

it.each(CASES)('takes from %j object %i', async (before, index, after) => {
  expect((await withoutObject(expand(before), index))[0]).toBe(after && expand(after));
});

it.each(CASES)('takes from %j object %i, with a BOM and CRLF', async (before, index, after) => {
  const saved = (text: string) => `\uFEFF${expand(text).replaceAll('\n', '\r\n')}`;
  expect((await withoutObject(saved(before), index))[0]).toBe(after && saved(after));
});

it('also offers to leave an emptied file in place', async () => {
  expect(await withoutObject(expand('<a>\n'), 0)).toEqual([null, '']);
});
