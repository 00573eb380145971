import type { Catalog } from '../engine/catalog.ts';
import { destinationOf } from '../engine/destinations.ts';
import type { Observer } from '../engine/observer.ts';
import { isChosen } from '../engine/selection.ts';
import type { Facts, LoadRequest, TargetDeclaration } from '../model/format.ts';
import { type Connection, notObserved, Unreachable } from '../model/platform.ts';
import { isPlain } from '../model/value.ts';

/** The ways in which a source that is loading may ask its targets. */
export type LookUps = { readonly [Key in 'factsOf' | 'linkTo']: NonNullable<LoadRequest[Key]> } & Pick<
  LoadRequest,
  'outputsOf' | 'recordedGroups'
>;

/** The facts of targets that `chosen` leaves out are not asked for. */
export function lookUpsOn(
  observer: Observer,
  catalog: Catalog,
  root: string,
  chosen: readonly string[] | undefined,
): LookUps {
  const unbound = (): Unreachable => new Unreachable('no-binding', 'its settings do not say how to reach it');

  async function linkTo({ name, platform: kind, folder, settings, obstacle }: TargetDeclaration): Promise<Connection> {
    const platform = await catalog.loadPlatform(kind);
    // The source has not been checked yet, and settings become the arguments of a process.
    if (!platform || !isPlain(settings) || !platform.targetSchema.safeParse(settings).success) throw unbound();
    // The stack has no name before it has loaded. A platform that is asked this early marks nothing with it.
    const destination = destinationOf({ name, settings, folder, root, stack: '' }, platform, obstacle);
    return observer.visit(destination, () => observer.link(destination));
  }

  async function read(target: TargetDeclaration): Promise<Facts> {
    if (!isChosen(target, chosen)) throw new Unreachable('filtered', '--target leaves it out');
    if (!(await catalog.loadPlatform(target.platform))?.facts) throw unbound();
    const { facts = {} } = await linkTo(target);
    return { status: 'read', values: facts };
  }
  return { linkTo, factsOf: (target) => read(target).catch(notObserved) };
}
