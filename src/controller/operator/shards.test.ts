import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { assign, decodeShards, encodeShards, type Member, shardOf } from './shards.ts';

function weightsOf(stacks: number, salt: number) {
  const weights = new Map<number, number>();
  for (let index = 0; index < stacks; index++) {
    const shard = shardOf(`Stack team-${salt}/stack-${index}`);
    weights.set(shard, (weights.get(shard) ?? 0) + 1);
  }
  return weights;
}

const member = (name: string, claims: Iterable<number> = []) => ({ name, claims: new Set(claims), isStopping: false });
const membersOf = (shares: ReturnType<typeof assign>): Member[] => Array.from(shares, (share) => member(...share));

describe('shards', () => {
  it('are written and read back', () => {
    expect(decodeShards(encodeShards([0, 7, 8, 4095]))).toEqual(new Set([0, 7, 8, 4095]));
  });

  it('are even within a fifth as replicas join, from a dozen stacks up, and then stay where they are', () => {
    const property = fc.property(fc.integer({ min: 12, max: 600 }), fc.nat(), (stacks, salt) => {
      const weights = weightsOf(stacks, salt);
      const two = assign([member('b', weights.keys()), member('c')], weights);
      const three = assign([member('a'), ...membersOf(two)], weights);
      const shares = [...three.values()].map((shards) => [...shards]);
      expect(shares.flat().toSorted((a, b) => a - b)).toEqual([...weights.keys()].toSorted((a, b) => a - b));
      for (const shards of shares) {
        const load = shards.reduce((sum, shard) => sum + (weights.get(shard) ?? 0), 0);
        expect(Math.abs(load / (stacks / 3) - 1)).toBeLessThanOrEqual(0.2);
      }
      for (const name of ['b', 'c'])
        expect([...(three.get(name) ?? [])].filter((shard) => !two.get(name)?.has(shard))).toEqual([]);
      expect(assign(membersOf(three).toReversed(), weights)).toEqual(three);
    });
    fc.assert(property, { seed: 10, numRuns: 40 });
  });

  it('of a replica that stops go to the others, which keep their own', () => {
    const weights = new Map([1, 2, 3, 4].map((shard) => [shard, 1]));
    const shares = assign([member('a', [3]), member('b', [4]), { ...member('c', [1, 2]), isStopping: true }], weights);
    expect(Object.fromEntries(shares)).toEqual({ a: new Set([1, 3]), b: new Set([2, 4]) });
  });

  it('do not move while they are busy, and are given up once they are empty', () => {
    const weights = new Map([1, 2, 3, 4].map((shard) => [shard, 1]));
    const shares = assign([member('a', [1, 2, 3, 4, 5]), member('b')], weights, (shard) => shard === 4);
    expect(Object.fromEntries(shares)).toEqual({ a: new Set([1, 2, 3]), b: new Set([4]) });
  });
});
