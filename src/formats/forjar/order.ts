import { addTo } from '../../support/collections.ts';
import type { Expansion, Link, Resource } from './expand.ts';
import { choose, type Report } from './report.ts';

/** A link, and one resource that it leads to. */
export interface Edge {
  readonly link: Link;
  readonly earlier: Resource;
  /** False for a trigger whose order would close a cycle. */
  readonly isOrdered: boolean;
}

/** Each resource with its edges, in forjar's order: breadth first, and then by id. */
export type Order = ReadonlyMap<Resource, readonly Edge[]>;

export function orderResources(expansion: Expansion, report: Report): Order {
  const edges = new Map(
    expansion.resources.map((resource) => [resource, edgesOf(resource, expansion, report)] as const),
  );
  let sorted = sort(edges);
  if (sorted.size < edges.size) {
    loosenTriggers(edges, sorted, report);
    sorted = sort(edges);
  }
  const stuck = expansion.resources.filter((resource) => !sorted.has(resource));
  if (stuck[0] !== undefined) reportCycle(stuck[0], edges, sorted, report);
  return new Map<Resource, readonly Edge[]>([
    ...[...sorted].map((resource) => [resource, edges.get(resource) ?? []] as const),
    ...stuck.map((resource) => [resource, []] as const),
  ]);
}

/** As in forjar, to depend on a group is to depend on its last member. Any member sets off a trigger. */
function edgesOf(resource: Resource, { groups }: Expansion, report: Report): Edge[] {
  return resource.links.flatMap((link) => {
    const { key, name, within, entry } = link;
    const ids = within.map((_, depth) => [...within.slice(0, within.length - depth), name].join('/'));
    const members = [...ids, name].map((id) => groups.get(id)).find((found) => found !== undefined);
    // The copies and children of what did not load are not there to be found.
    const hasFailed = (id: string): boolean => groups.get(id)?.length === 0 && name.startsWith(id);
    if (members === undefined && !(report.hasErrors && [...groups.keys()].some(hasFailed))) {
      report.error(
        entry,
        `there is no resource "${name}"`,
        choose(name, groups.keys(), 'Declare it, or remove it here.'),
      );
    }
    const named = key === 'depends_on' ? members?.slice(-1) : members?.filter((member) => member !== resource);
    return (named ?? []).map((earlier) => ({ link, earlier, isOrdered: true }));
  });
}

/** Leaves out what is in a cycle, or waits for one. */
function sort(edges: Order): Set<Resource> {
  const waiting = new Map<Resource, number>();
  const followers = new Map<Resource, Resource[]>();
  for (const [resource, own] of edges) {
    const ordered = own.filter(({ isOrdered }) => isOrdered);
    waiting.set(resource, ordered.length);
    for (const { earlier } of ordered) addTo(followers, earlier, resource);
  }
  const byId = (a: Resource, b: Resource): number => Number(a.id > b.id) - Number(a.id < b.id);
  const sorted = new Set([...edges.keys()].filter((resource) => waiting.get(resource) === 0).sort(byId));
  for (const resource of sorted) {
    for (const follower of followers.get(resource)?.sort(byId) ?? []) {
      const left = (waiting.get(follower) ?? 0) - 1;
      waiting.set(follower, left);
      if (left === 0) sorted.add(follower);
    }
  }
  return sorted;
}

/** forjar's triggers add no order, so they may point against it. */
function loosenTriggers(edges: Map<Resource, Edge[]>, sorted: ReadonlySet<Resource>, report: Report): void {
  const leadsTo = (start: Resource, end: Resource): boolean => {
    const seen = new Set([start]);
    for (const resource of seen) {
      for (const { earlier, isOrdered } of edges.get(resource) ?? []) if (isOrdered) seen.add(earlier);
      if (seen.has(end)) return true;
    }
    return false;
  };
  for (const [resource, own] of edges) {
    for (const [index, edge] of sorted.has(resource) ? [] : own.entries()) {
      const { link, earlier } = edge;
      if (link.key === 'depends_on' || !leadsTo(earlier, resource)) continue;
      own[index] = { ...edge, isOrdered: false };
      const message = `"${link.name}" comes after "${resource.entry.name}", so it cannot set that off in the same run`;
      report.warn(link.entry, message, `Take it out of "${link.key}", or turn the dependency round.`);
    }
  }
}

function reportCycle(start: Resource, edges: Order, sorted: ReadonlySet<Resource>, report: Report): void {
  const next = (resource: Resource): Edge | undefined =>
    edges.get(resource)?.find(({ earlier, isOrdered }) => isOrdered && !sorted.has(earlier));
  const trail = new Set([start]);
  let edge = next(start);
  for (; edge !== undefined && !trail.has(edge.earlier); edge = next(edge.earlier)) trail.add(edge.earlier);
  if (edge === undefined) return;
  const ids = [...trail].map(({ id }) => id);
  const cycle = [...ids.slice(ids.indexOf(edge.earlier.id)), edge.earlier.id].join(' -> ');
  report.error(edge.link.entry, `resources depend on each other in a cycle: ${cycle}`, 'Remove one of these links.');
}
