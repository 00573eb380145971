import type { Plain } from '../../src/model/value.ts';

const each = (spellings: string, value: Plain): [string, Plain][] =>
  spellings.split(' ').map((text) => [`${text}\n`, value]);
const asText = (spellings: string): [string, Plain][] => spellings.split(' ').map((text) => [`${text}\n`, text]);

/** What follows `v: ` at the end of a file, and what kubectl makes of it. A suite with kubectl at hand checks them. */
export const KUBECTL_READS: readonly (readonly [string, Plain])[] = [
  ...each('0644 0o644 0O644 0x1A4 0X1a4 4_20 420. 4.2e2 +420', 420),
  ...each('1_000 1e3 1E3 1.e3', 1000),
  ...each('0b11 0B11 +0b11', 3),
  ...each('-0b11 0b-11 -0x3', -3),
  ...each('089', 89),
  ...each('.5 +.5 .5_0', 0.5),
  ...each('-0 -0.0', 0),
  ...each('y Y yes Yes YES on On ON true', true),
  ...each('n N no NO off Off False', false),
  ...each('~ null NULL', null),
  ...asText('1:30 2024-01-01 2024-01-01T00:00:00Z yEs nULL ._5 _1 0x 1e999 .e3 = << 0xFFFFFFFFFFFFFFFFF 1.2.3 500m'),
  ...each('9007199254740991', Number.MAX_SAFE_INTEGER),
  ...each('9007199254740993 0x20000000000001', 9007199254740993n),
  ...each('9223372036854775807', 9223372036854775807n),
  ...each('-9223372036854775808', -9223372036854775808n),
  ...each('1e18', 10n ** 18n),
  ...each('9223372036854775808', 2 ** 63),
  ...each('1e21', 1e21),
  [
    '[!!str 12, !!int "12", !!int 0644, !!float 1, !!bool yes, !!binary aGk=, ! 12]\n',
    ['12', 12, 420, 1, true, 'hi', '12'],
  ],
  [
    '{on: a, n: b, 0644: c, "off": d, 2024-01-01: e}\n',
    { true: 'a', false: 'b', 420: 'c', off: 'd', '2024-01-01': 'e' },
  ],
  ['{1.0: a, 3.14159265358: b, 1e7: c, 0.00001: d}\n', { 1: 'a', '3.1415927': 'b', '1e+07': 'c', '1e-05': 'd' }],
  ['{a: 1, <<: [{a: 2, b: 2}, {b: 3, c: 3}], c: 4}\n', { a: 2, b: 2, c: 4 }],
  ['{<<: {a: 1, b: 1}, <<: {b: 2}}\n', { a: 1, b: 2 }],
  ['{a: {x: 1}, a: {z: 2}}\n', { a: { z: 2 } }],
  ['|\n  a', 'a\n'],
  ['>\n  a\n  b', 'a b\n'],
  ['|-\n  a', 'a'],
  ['|+\n  a\n  ', 'a\n\n'],
  ['|\r\n  a\r\n  b\r\n', 'a\nb\n'],
  ['[\n1, # one\n"b\nc", {d:\n2}\n]\nw: 3\n', [1, 'b c', { d: 2 }]],
  ['\n  - k: [\n\t1\n  ]\n    l: &l 2\n    m: *l\n', [{ k: [1], l: 2, m: 2 }]],
  ['"${{ params.x }}"\n', '${{ params.x }}'],
  ['${{ a }}\n', '${{ a }}'],
];

export const KUBECTL_REFUSES: readonly string[] = [
  '.inf\n',
  '-.INF\n',
  '.nan\n',
  '{~: 1}\n',
  '!!int a\n',
  '[1\nw: 2\n',
];

export function objectWith(spelling: string, name = 'a'): string {
  return `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: ${name}}\nv: ${spelling}`;
}
