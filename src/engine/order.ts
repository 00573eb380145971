export interface Edge<T> {
  readonly earlier: T;
  /** Implied rather than declared, so it gives way if it closes a cycle. */
  readonly soft: boolean;
}

export interface Ordering<T> {
  /** Each node after all that it waits for, and otherwise as given. */
  readonly order: readonly T[];
  /** What each node waits for, without the edges that were dropped. */
  readonly after: ReadonlyMap<T, readonly T[]>;
  /** Cycles of hard edges, each from a node round to the one before it again. */
  readonly cycles: readonly (readonly T[])[];
}

interface Visit<T> {
  readonly node: T;
  readonly edges: Edge<T>[];
  next: number;
}

const NONE: readonly never[] = [];

/** A depth-first sort with a stack of its own, as a chain of dependencies can be longer than the call stack. */
export function orderNodes<T>(nodes: readonly T[], edgesOf: (node: T) => readonly Edge<T>[]): Ordering<T> {
  const after = new Map<T, readonly T[]>();
  const remaining = new Map<T, Edge<T>[]>();
  const depths = new Map<T, number>();
  const path: Visit<T>[] = [];
  const cycles: T[][] = [];

  const enter = (node: T): void => {
    const edges = remaining.get(node) ?? edgesOf(node).slice();
    if (edges.length === 0) return void after.set(node, NONE);
    remaining.set(node, edges);
    depths.set(node, path.length);
    path.push({ node, edges, next: 0 });
  };

  const breakCycle = (start: number): void => {
    const cycle = path.slice(start);
    const weakest = cycle.findLastIndex((visit) => visit.edges[visit.next]?.soft);
    if (weakest < 0) cycles.push(cycle.map((visit) => visit.node));
    else for (const { node } of path.splice(start + weakest + 1)) depths.delete(node);
    const last = path.at(-1);
    last?.edges.splice(last.next, 1);
  };

  for (const root of nodes) {
    if (!after.has(root)) enter(root);
    for (let visit = path.at(-1); visit !== undefined; visit = path.at(-1)) {
      const edge = visit.edges[visit.next];
      if (edge === undefined) {
        path.pop();
        depths.delete(visit.node);
        remaining.delete(visit.node);
        after.set(visit.node, [...new Set(visit.edges.map(({ earlier }) => earlier))]);
      } else if (after.has(edge.earlier)) visit.next++;
      else {
        const depth = depths.get(edge.earlier);
        if (depth === undefined) enter(edge.earlier);
        else breakCycle(depth);
      }
    }
  }
  return { order: [...after.keys()], after, cycles };
}
