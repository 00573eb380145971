import { expect, it } from 'vitest';
import { loadStack } from '../formats/stack-harness.ts';

it('shares specs and lifecycles between hosts for which nothing differs', async () => {
  const specs = ['{ x: 1 }', '{ x: "${{ params.a }}" }, overrides: { web7: { x: 2 } }', '{ x: "${{ target.name }}" }'];
  const entries = specs.map(
    (spec, n) => `  r${n}: { type: demo.thing, target: { labels: { group: all } }, spec: ${spec} }`,
  );
  const body = ['inventory: hosts', 'params: { a: 1 }', 'resources:', ...entries].join('\n');
  const { declarations } = (await loadStack(body, { files: { hosts: 'web[1:100]' } })).source;
  const distinct = (id: string) =>
    new Set(declarations.filter(({ address }) => address.id === id).map(({ spec }) => spec));
  expect(['r0', 'r1', 'r2'].map((id) => distinct(id).size)).toEqual([1, 2, 100]);
  expect(new Set(declarations.map(({ lifecycle }) => lifecycle)).size).toBe(1);
});
