/** The order in which the `Stack`s of a namespace start and go. */
import type { Host } from '../kind.ts';
import { conditionOf, keyOf, type Resource } from '../resource.ts';
import { STACK, type Stack, type StackSpec, stackNeeds } from './spec.ts';

type Known = Pick<Host, 'find' | 'dependants'>;

/** Why it cannot start yet, if so. */
export function obstacleOf(stack: Stack, known: Known): string | undefined {
  if (ancestorsOf(stack, known).has(stack.name)) return 'it needs itself, through "parent" or "dependsOn"';
  for (const reference of stackNeeds(stack)) {
    const needed = known.find(reference);
    const ready = needed && conditionOf(needed, 'Ready');
    const waits = `it waits for the Stack ${reference.name}`;
    if (needed === undefined) return `${waits}, which does not exist`;
    if (needed.isDeleting) return `${waits}, which is being deleted`;
    if (ready?.status !== 'True' || ready.observedGeneration !== needed.generation) return `${waits} to be ready`;
  }
  return undefined;
}

/** What has to be gone before it is destroyed. Those that it needs itself do not count, or a cycle would never go. */
export function heirsOf(stack: Stack, known: Known): Resource[] {
  const ancestors = ancestorsOf(stack, known);
  return known
    .dependants(stack)
    .filter(({ kind, name }) => kind !== STACK || !ancestors.has(name))
    .toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

export function isChildOf(parent: Stack, { kind, spec }: Resource): boolean {
  return kind === STACK && (spec as StackSpec).parent === parent.name;
}

function ancestorsOf(stack: Stack, known: Known): Set<string> {
  const names = new Set(stackNeeds(stack).map(({ name }) => name));
  for (const name of names) {
    const next = known.find<StackSpec>({ kind: STACK, namespace: stack.namespace, name });
    for (const needed of next ? stackNeeds(next) : []) names.add(needed.name);
  }
  return names;
}
