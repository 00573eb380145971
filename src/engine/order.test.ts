import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { orderNodes } from './order.ts';

const edgesIn = (edges: readonly (readonly [number, number, boolean])[]) => (node: number) =>
  edges.filter(([later]) => later === node).map(([, earlier, soft]) => ({ earlier, soft }));

it('keeps the given order where nothing says otherwise', () => {
  expect(orderNodes([0, 1, 2, 3], edgesIn([[1, 3, false]])).order).toEqual([0, 3, 1, 2]);
});

it('reports a cycle whole', () => {
  const edges = [
    [0, 1, false],
    [1, 2, false],
    [2, 3, false],
    [3, 1, false],
  ] as const;
  expect(orderNodes([0, 1, 2, 3], edgesIn(edges)).cycles).toEqual([[1, 2, 3]]);
});

it('orders a chain that is longer than the call stack', () => {
  const nodes = Array.from({ length: 50_000 }, (_, index) => index);
  const { order } = orderNodes(nodes, (node) => (node + 1 < nodes.length ? [{ earlier: node + 1, soft: false }] : []));
  expect(order).toEqual(nodes.toReversed());
});

it('never drops a declared edge for an implied one', () => {
  const node = fc.nat(7);
  const property = fc.property(
    fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6, 7], { minLength: 8 }),
    fc.array(fc.tuple(node, node)),
    (nodes, pairs) => {
      // Edges from a higher node to a lower one cannot form a cycle among themselves.
      const edges = pairs.map(([later, earlier]) => [later, earlier, later <= earlier] as const);
      const { order, after, cycles } = orderNodes(nodes, edgesIn(edges));
      expect([cycles, order.toSorted((a, b) => a - b)]).toEqual([[], [0, 1, 2, 3, 4, 5, 6, 7]]);
      for (const [later, earlier] of edges.filter(([, , soft]) => !soft)) expect(after.get(later)).toContain(earlier);
      for (const [later, all] of after)
        for (const earlier of all) expect(order.indexOf(earlier)).toBeLessThan(order.indexOf(later));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
