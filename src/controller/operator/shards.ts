/** Which replica should have which resources. Each replica works this out alike, from what all of them claim. */
import { hash } from 'node:crypto';

/** So many that a few dozen stacks rarely share one, and so few that a replica's claim fits in 700 bytes. */
const SHARDS = 4096;
/** Of the mean load. A gap no wider than this is not worth a move. */
const TOLERANCE = 0.05;

export function shardOf(key: string): number {
  return hash('sha256', key, 'buffer').readUInt16BE() % SHARDS;
}

export function encodeShards(shards: Iterable<number>): string {
  const bits = Buffer.alloc(SHARDS / 8);
  for (const shard of shards) bits[shard >> 3] = (bits[shard >> 3] ?? 0) | (1 << (shard & 7));
  return bits.toString('base64');
}

export function decodeShards(text: string): Set<number> {
  const bits = Buffer.from(text, 'base64');
  const shards = new Set<number>();
  for (let shard = 0; shard < SHARDS; shard++) if ((bits[shard >> 3] ?? 0) & (1 << (shard & 7))) shards.add(shard);
  return shards;
}

export interface Member {
  readonly name: string;
  readonly claims: ReadonlySet<number>;
  /** It takes nothing more, and keeps its claims until their runs have ended. */
  readonly isStopping: boolean;
}

interface Share {
  readonly name: string;
  readonly shards: Set<number>;
  load: number;
}

/**
 * The shards that each member should have, of those that have a weight. Claims stand, the rest go to whoever has least,
 * and then as few move as will even the loads out. `mayMove` is asked only of claimed shards.
 */
export function assign(
  members: readonly Member[],
  weights: ReadonlyMap<number, number>,
  mayMove: (shard: number) => boolean = () => true,
): Map<string, ReadonlySet<number>> {
  const staying = members.filter(({ isStopping }) => !isStopping).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  if (staying.length === 0) return new Map();
  const shares = staying.map(({ name }): Share => ({ name, shards: new Set(), load: 0 }));
  const weightOf = (shard: number): number => weights.get(shard) ?? 0;
  const lightest = (): Share => shares.reduce((best, share) => (share.load < best.load ? share : best));
  const give = (share: Share, shard: number): void => {
    share.shards.add(shard);
    share.load += weightOf(shard);
  };

  const free = new Set<number>();
  for (const shard of [...weights.keys()].toSorted((a, b) => weightOf(b) - weightOf(a) || a - b)) {
    const share = shares[staying.findIndex(({ claims }) => claims.has(shard))];
    if (share) give(share, shard);
    else free.add(shard);
  }
  for (const shard of free) give(lightest(), shard);

  const slack = (TOLERANCE * shares.reduce((sum, { load }) => sum + load, 0)) / shares.length;
  const moveFrom = (from: Share): boolean => {
    const to = lightest();
    const gap = from.load - to.load;
    if (gap <= Math.max(1, slack)) return false;
    for (const shard of from.shards) {
      if (weightOf(shard) >= gap || !(free.has(shard) || mayMove(shard))) continue;
      from.shards.delete(shard);
      from.load -= weightOf(shard);
      give(to, shard);
      return true;
    }
    return false;
  };
  while (shares.toSorted((a, b) => b.load - a.load).some(moveFrom));
  return new Map(shares.map(({ name, shards }) => [name, shards]));
}
