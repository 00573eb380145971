import { expect, it } from 'vitest';
import type { Peer } from '../../model/platform.ts';
import { UNKNOWN, type ValueMap } from '../../model/value.ts';
import { hostEdges } from './edges.ts';

const at = (kind: string, path: string, absent = false): Peer => ({
  type: `host.${kind}`,
  spec: { path },
  identity: path,
  absent,
});
const task = (spec: ValueMap): Peer => ({
  type: 'host.task',
  spec: { cwd: '/app', ...spec },
  identity: undefined,
  absent: false,
});

const orderOf = (...peers: Peer[]) => [...hostEdges(peers)].map(([later, earlier]) => `${earlier} before ${later}`);

it.each([
  ['a directory and a file below it', at('directory', '/a'), at('file', '/a/b/f')],
  ['a symlink and a file behind it', at('symlink', '/a'), at('file', '/a/f')],
  ['a file and its directory, when both are to go', at('file', '/a/f', true), at('directory', '/a', true)],
  ['a directory and a task that runs in it', at('directory', '/app'), task({})],
  ['a file and a task that reads it', at('file', '/app/in'), task({ inputs: ['in'] })],
  ['a file and a task that reads its folder', at('file', '/app/src/a'), task({ inputs: ['src'] })],
  ['a file and a task whose glob matches it', at('file', '/app/src/x/a.c'), task({ inputs: ['src/**/*.c'] })],
  ['a task and one that reads its output', task({ outputs: ['dist'] }), task({ inputs: ['dist/*.js'] })],
])('orders %s', (_, earlier, later) => {
  expect(orderOf(later, earlier)).toEqual(['1 before 0']);
});

it.each([
  ['names that only start alike', at('directory', '/a'), at('file', '/ab/f')],
  ['a file that a glob does not match', at('file', '/app/a.txt'), task({ inputs: ['*.c'] })],
  ['a task that reads its own output', at('file', '/other'), task({ inputs: ['.'], outputs: ['out'] })],
  ['a task whose folder is not known yet', at('file', '/app/in'), task({ cwd: UNKNOWN, inputs: ['in'] })],
])('implies no order for %s', (_, one, other) => {
  expect(orderOf(one, other)).toEqual([]);
});
