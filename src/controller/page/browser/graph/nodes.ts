/** What a graph shows of a stack. It is never more than can be read. */
import { GROUP_OF, type Grouping, namesOf } from '../names.ts';
import { type AnyHealth, type Counts, countsOf, urgentFirst } from '../parts/health.tsx';
import type { ResourceStatus } from '../types.ts';
import { count } from '../words.ts';

export const MOST_NODES = 120;
/** On each side of a resource, for each step away from it. */
const MOST_NEIGHBOURS = 8;

export interface GraphNode {
  readonly id: string;
  readonly title: string;
  readonly note: string;
  readonly health: AnyHealth;
  /** It may name what is not shown. */
  readonly dependsOn: readonly string[];
  /** Of a group. */
  readonly counts?: Counts;
}

export interface Selection {
  readonly nodes: readonly GraphNode[];
  readonly omitted: number;
}

export function everything(resources: readonly ResourceStatus[]): Selection {
  return { nodes: resources.map(nodeOf), omitted: 0 };
}

export function neighbourhood(resources: readonly ResourceStatus[], address: string, steps: number): Selection {
  const centre = resources.filter((each) => each.address === address);
  const shown = new Set(centre);
  const met = new Set(centre);
  for (const nextTo of [neededBy, needing]) {
    let edge = centre;
    for (let step = 0; step < steps; step++) {
      const found = resources.filter(nextTo(edge));
      edge = urgentFirst(found).slice(0, MOST_NEIGHBOURS);
      for (const each of found) met.add(each);
      for (const each of edge) shown.add(each);
    }
  }
  return { nodes: [...shown].map(nodeOf), omitted: met.size - shown.size };
}

function neededBy(some: readonly ResourceStatus[]): (resource: ResourceStatus) => boolean {
  const needed = new Set(some.flatMap(({ dependsOn }) => dependsOn));
  return ({ address }) => needed.has(address);
}

function needing(some: readonly ResourceStatus[]): (resource: ResourceStatus) => boolean {
  const addresses = new Set(some.map(({ address }) => address));
  return ({ dependsOn }) => dependsOn.some((address) => addresses.has(address));
}

export function groups(resources: readonly ResourceStatus[], by: Grouping): Selection {
  const nameOf = GROUP_OF[by];
  const groupOf = new Map(resources.map((resource) => [resource.address, nameOf(resource)]));
  const members = new Map<string, ResourceStatus[]>(resources.map((resource) => [nameOf(resource), []]));
  for (const resource of urgentFirst(resources)) members.get(nameOf(resource))?.push(resource);
  const nodes = [...members]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, all]) => ({
      id,
      title: id,
      note: count(all.length, 'resource'),
      health: all[0]?.health ?? 'healthy',
      counts: countsOf(all),
      dependsOn: [...new Set(all.flatMap(({ dependsOn }) => dependsOn.flatMap((each) => groupOf.get(each) ?? [])))],
    }));
  const omitted = Math.max(0, nodes.length - MOST_NODES);
  return { nodes: omitted > 0 ? urgentFirst(nodes).slice(0, MOST_NODES) : nodes, omitted };
}

function nodeOf(resource: ResourceStatus): GraphNode {
  return { ...namesOf(resource), id: resource.address, health: resource.health, dependsOn: resource.dependsOn };
}
