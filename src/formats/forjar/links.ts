import type { Declaration } from '../../model/format.ts';
import { cached } from '../../support/collections.ts';
import type { Resource } from './expand.ts';
import type { Edge } from './order.ts';

/** Turns edges between resources into addresses. Resources are noted in order, each after those that it waits for. */
export class Links {
  /** By target: what it takes for a resource to be done there. */
  readonly #awaited = new Map<Resource, Map<string, readonly string[]>>();
  readonly #declared = new Map<Resource, Map<string, readonly Declaration[]>>();
  /** As `Address.declaration`, on whichever target. */
  readonly #names = new Map<Resource, Set<string>>();

  /** `uncarried` are the edges that the declarations do not have themselves, being those of another resource. */
  note(resource: Resource, target: string, declarations: readonly Declaration[], uncarried: readonly Edge[]): void {
    cached(this.#declared, resource, () => new Map()).set(target, declarations);
    for (const { address } of declarations) cached(this.#names, resource, () => new Set()).add(address.declaration);
    const awaited = [...declarations.map(({ address }) => address.text), ...this.#waitFor(uncarried, target)];
    cached(this.#awaited, resource, () => new Map()).set(target, awaited);
  }

  /** What waits for a resource that is left out still waits for all that this would have. */
  pass(resource: Resource, edges: readonly Edge[], target: string): void {
    this.note(resource, target, [], edges);
  }

  of(
    edges: readonly Edge[],
    target: string,
    restartsOn: readonly string[] = [],
  ): Pick<Declaration, 'dependsOn' | 'triggers'> & { follows: string[] } {
    if (edges.length === 0) return { dependsOn: [], triggers: [], follows: [] };
    const restarting = edges.filter(({ link, isOrdered }) => isOrdered && restartsOn.includes(link.key));
    const triggers = restarting.flatMap(({ earlier }) => nearest(this.#declared.get(earlier), target));
    const follows = edges
      .filter(({ link, isOrdered }) => isOrdered && link.key !== 'restart_on')
      .flatMap(({ earlier }) => [...(this.#names.get(earlier) ?? [])]);
    return {
      dependsOn: this.#waitFor(edges, target),
      triggers: [...new Set(triggers.map(({ address }) => address.text))],
      follows: [...new Set(follows)],
    };
  }

  #waitFor(edges: readonly Edge[], target: string): string[] {
    const ordered = edges.filter(({ isOrdered }) => isOrdered);
    return [...new Set(ordered.flatMap(({ earlier }) => nearest(this.#awaited.get(earlier), target)))];
  }
}

/** What a resource has on the same target, or if it is not for that one, on all of its own. */
function nearest<T>(byTarget: ReadonlyMap<string, readonly T[]> | undefined, target: string): readonly T[] {
  return byTarget?.get(target) ?? [...(byTarget?.values() ?? [])].flat();
}
