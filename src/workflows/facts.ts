import type { Catalog } from '../engine/catalog.ts';
import { destinationOf } from '../engine/destinations.ts';
import type { Observer } from '../engine/observer.ts';
import { isChosen } from '../engine/selection.ts';
import type { Facts, LoadRequest, TargetDeclaration } from '../model/format.ts';
import { notObserved, Unreachable } from '../model/platform.ts';
import { isPlain } from '../model/value.ts';

/** Asks targets about themselves while the source loads. Those that `chosen` leaves out are not even reached. */
export function factReader(
  observer: Observer,
  catalog: Catalog,
  root: string,
  chosen: readonly string[] | undefined,
): NonNullable<LoadRequest['factsOf']> {
  async function read(target: TargetDeclaration): Promise<Facts> {
    const { name, folder, settings, obstacle } = target;
    if (!isChosen(target, chosen)) throw new Unreachable('filtered', '--target leaves it out');
    const platform = await catalog.loadPlatform(target.platform);
    // The source has not been checked yet, and settings become the arguments of a process.
    if (!platform?.facts || !isPlain(settings) || !platform.targetSchema.safeParse(settings).success)
      throw new Unreachable('no-binding', 'its settings do not say how to reach it');
    // The stack has no name before it has loaded. A platform with facts marks nothing with it.
    const destination = destinationOf({ name, settings, folder, root, stack: '' }, platform, obstacle);
    const { facts = {} } = await observer.visit(destination, () => observer.link(destination));
    return { status: 'read', values: facts };
  }
  return (target) => read(target).catch(notObserved);
}
