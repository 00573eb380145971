import { nameKey } from '../engine/matching.ts';
import { outputsOf, type Resolved, resolveSpec } from '../engine/resolve.ts';
import type { Resource, Stack } from '../engine/stack.ts';
import { UserError } from '../model/diagnostic.ts';
import { hasUnknown, type OutputLookup } from '../model/value.ts';

/** What a source means, resource by resource. Two views are compared to see what an edit has moved. */
export interface View {
  readonly stack: Stack;
  /** By key. */
  readonly resources: ReadonlyMap<string, Viewed>;
  readonly byAddress: ReadonlyMap<string, Viewed>;
  readonly outputs: OutputLookup;
}

export interface Viewed {
  /** Its target and identity where it has one for good, as an edit may shift the addresses of a `forEach`. */
  readonly key: string;
  readonly resource: Resource;
  readonly resolved: Resolved;
}

/** Outputs that follow from a spec come from this source, so that their movement shows; the rest from `current`. */
export function viewOf(stack: Stack, current: OutputLookup): View {
  const byAddress = new Map<string, Viewed>();
  const outputs: OutputLookup = (address, name) => {
    const viewed = byAddress.get(address);
    const predicted = viewed && outputsOf(viewed.resource.kind, viewed.resolved, () => ({}), 'anything')(name);
    return predicted === undefined || hasUnknown(predicted) ? current(address, name) : predicted;
  };
  for (const [address, resource] of stack.resources) {
    const resolved = resolvedNow(resource, stack, outputs);
    const { identity } = resolved;
    const { type } = resource.kind;
    const isNamed = typeof identity === 'string' && !(type.kind === 'object' && type.renamable);
    const key = isNamed ? nameKey(resource.declaration.address.target, identity) : address;
    byAddress.set(address, { key, resource, resolved });
  }
  const resources = new Map(Array.from(byAddress.values(), (viewed) => [viewed.key, viewed]));
  return { stack, outputs, resources, byAddress };
}

function resolvedNow(
  { declaration, kind, resolved, isDeferred }: Resource,
  { root }: Stack,
  outputs: OutputLookup,
): Resolved {
  try {
    return isDeferred ? resolveSpec(declaration, kind, root, outputs) : resolved;
  } catch (error) {
    // The plan has blocked it for this. It is compared by its expressions.
    if (error instanceof UserError) return resolved;
    throw error;
  }
}
