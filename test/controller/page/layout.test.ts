import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { layOut, NODE_HEIGHT, NODE_WIDTH } from '../../../src/controller/page/browser/graph/layout.ts';

const links = fc.array(fc.uniqueArray(fc.nat(24), { maxLength: 4 }), { maxLength: 20 });
const nodesOf = (all: number[][]) => all.map((needs, index) => ({ id: `${index}`, dependsOn: needs.map(String) }));

it('gives each node a place of its own inside the picture, even where they need each other', () => {
  const property = fc.property(links, (all) => {
    const { places, width, height } = layOut(nodesOf(all));
    const points = [...places.values()];
    expect(points).toHaveLength(all.length);
    for (const { x, y } of points) {
      expect(Math.min(x, y, width - x - NODE_WIDTH, height - y - NODE_HEIGHT)).toBeGreaterThanOrEqual(0);
      const near = points.filter((other) => Math.abs(other.x - x) < NODE_WIDTH && Math.abs(other.y - y) < NODE_HEIGHT);
      expect(near).toHaveLength(1);
    }
  });
  fc.assert(property, { seed: 1 });
});

it('draws a line for each need, from left to right', () => {
  const property = fc.property(links, (all) => {
    const earlier = all.map((needs, index) => needs.filter((each) => each < index));
    const { places, edges } = layOut(nodesOf(earlier));
    expect(edges).toHaveLength(earlier.flat().length);
    for (const { from, to } of edges) expect(places.get(from)!.x).toBeLessThan(places.get(to)!.x);
  });
  fc.assert(property, { seed: 1 });
});
