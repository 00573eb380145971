import { Address } from '../model/address.ts';
import type { State } from '../state/state.ts';
import { addTo, cached } from '../support/collections.ts';
import { type Change, isWrite } from './plan.ts';
import type { Resource, Stack } from './stack.ts';

/** What stands in `State.triggered` for a resource that is to be applied again, as against restarted. */
export function againMark(address: string): string {
  return `again ${address}`;
}

/** The marks that a resource has, under its address or the one that it had. */
export function againMarks({ triggered }: State, address: string, former: string = address): string[] {
  return triggered.size === 0
    ? []
    : [...new Set([address, former])].map(againMark).filter((mark) => triggered.has(mark));
}

interface Watchers {
  /** By the declaration that they follow. */
  readonly followers: Map<string, Resource[]>;
  /** By target. */
  readonly checks: Map<string, Resource[]>;
}

const watchers = new WeakMap<Stack, Watchers>();

function watchersIn(stack: Stack): Watchers {
  return cached(watchers, stack, () => {
    const found: Watchers = { followers: new Map(), checks: new Map() };
    for (const resource of stack.resources.values()) {
      const { follows = [], isCheck, address } = resource.declaration;
      for (const followed of follows) addTo(found.followers, followed, resource);
      if (isCheck) addTo(found.checks, address.target, resource);
    }
    return found;
  });
}

/** The addresses of the checks on the target of an address. */
export function checksBeside(stack: Stack, address: string): string[] {
  const { checks } = watchersIn(stack);
  const found = checks.size === 0 ? undefined : checks.get(Address.from(address).target);
  return found?.map(({ declaration }) => declaration.address.text) ?? [];
}

/** By address, why these steps make a resource due again. It reaches all targets, and goes on down each chain. */
export function repeatsAfter(stack: Stack, steps: Iterable<Change>): Map<string, string> {
  const { followers, checks } = watchersIn(stack);
  const repeats = new Map<string, string>();
  if (followers.size + checks.size === 0) return repeats;

  const causes = new Map<string, string>();
  const touched = new Set<string>();
  for (const { action, conditional, address, target, resource } of steps) {
    if (!isWrite(action) || resource?.declaration.isCheck) continue;
    touched.add(target);
    const isLikely = !(conditional && action === 'delete');
    if (resource && isLikely) cached(causes, resource.declaration.address.declaration, () => address);
  }
  for (const [declaration, cause] of causes) {
    for (const { declaration: follower, kind, resolved } of followers.get(declaration) ?? []) {
      cached(causes, follower.address.declaration, () => cause);
      if (kind.type.kind === 'task' && kind.type.isManual(resolved.spec)) continue;
      cached(repeats, follower.address.text, () => `it follows ${cause}, which changes`);
    }
  }
  for (const target of touched)
    for (const check of checks.get(target) ?? []) repeats.set(check.declaration.address.text, 'its target changes');
  return repeats;
}
