import type { Losses, Present, StackFacts } from '../../../model/resource-type.ts';
import type { Host } from '../host.ts';
import type { Inventory } from './inventory.ts';
import type { Manager, Package } from './manager.ts';
import { identityOf } from './managers.ts';

interface Scene {
  readonly host: Host;
  readonly manager: Manager;
  readonly inventory: Inventory;
  /** What is declared absent, and so needs no leave. */
  readonly going: ReadonlySet<string>;
  readonly stack: StackFacts;
}

/** What the plan was told, by the function that told it. */
const announced = new WeakMap<object, readonly string[]>();

export function lossesOf({ host, manager, inventory, going, stack }: Scene, removed: Package): Present['losses'] {
  if (manager.removals === undefined) return undefined;
  const identityFor = (name: string): string => {
    const { aliases = [], provides = [] } = inventory.named(name) ?? {};
    const identities = [name, ...aliases, ...provides].map((one) => identityOf(one, manager.name));
    return identities.find(stack.names) ?? identityOf(name, manager.name);
  };
  const find = async (): Promise<Losses> => {
    const removals = (await manager.removals?.(host, [{ action: 'remove', name: removed.name }])) ?? [];
    const others = removals.filter((name) => name !== removed.name && !going.has(name));
    announced.set(find, others);
    return {
      summary: others.length === 0 ? '' : listed(others),
      identities: others.map(identityFor),
      isPartial: false,
    };
  };
  return find;
}

/** The other packages that a removal may take along: those that its plan named, and no more. */
export function approvedLosses({ losses }: Present): readonly string[] {
  return (losses && announced.get(losses)) ?? [];
}

export function listed(names: readonly string[]): string {
  return `the ${names.length === 1 ? 'package' : 'packages'} ${names.toSorted().join(', ')}`;
}
