import { messageOf } from '../../../model/diagnostic.ts';
import type { Discovered, Found, LeftOut } from '../../../model/platform.ts';
import type { StackFacts } from '../../../model/resource-type.ts';
import { cached } from '../../../support/collections.ts';
import type { Host } from '../host.ts';
import { Inventory } from './inventory.ts';
import type { Manager, ManagerName } from './manager.ts';
import { identityOf, MANAGERS, managerOn } from './managers.ts';

/** A name may start with its manager, as in `cargo:ripgrep`. The version is left open, as most people leave it. */
export async function findPackages(host: Host, names: readonly string[], stack: StackFacts): Promise<Discovered> {
  const inventories = new Map<Manager, Promise<Inventory>>();
  const found = new Map<string, Found>();
  const [leftOut, unread]: [LeftOut[], LeftOut[]] = [[], []];
  for (const given of names) {
    const [prefix = '', ...rest] = given.split(':');
    const named = rest.length > 0 && Object.hasOwn(MANAGERS, prefix) ? (prefix as ManagerName) : undefined;
    const name = named ? rest.join(':') : given;
    const what = identityOf(name, named);
    try {
      const manager = managerOn(host, named);
      const inventory = await cached(inventories, manager, () => Inventory.of(host, manager));
      const installed = inventory.named(name);
      if (installed === undefined) {
        const provider = inventory.providerOf(name);
        throw new Error(`it is not installed${provider ? `, though ${provider.name} provides it` : ''}`);
      }
      const { aliases = [], source, unfinished } = installed;
      const identity = identityOf(installed.name, named);
      if ([installed.name, ...aliases].some((one) => stack.names(identityOf(one, named))))
        leftOut.push({ what, reason: 'the stack already declares it' });
      else if (unfinished !== undefined) unread.push({ what, reason: `it is ${unfinished}` });
      else {
        const spec = { name: installed.name, ...(named && { manager: named }), ...(source && { source }) };
        found.set(identity, { type: 'host.package', identity, spec });
      }
    } catch (error) {
      unread.push({ what, reason: messageOf(error) });
    }
  }
  return { found: [...found.values()], leftOut, unread };
}
