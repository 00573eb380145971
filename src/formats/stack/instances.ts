import { Address, type AddressParts, LOCAL_TARGET } from '../../model/address.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Obstacle } from '../../model/format.ts';
import type { PlainMap } from '../../model/value.ts';
import { Problems } from '../../support/problems.ts';
import { itemsOf, reserve } from './for-each.ts';
import type { Item, Module, Subject } from './module.ts';
import { requiredTargets, targetsOf } from './placement.ts';
import { RESOURCE, type Selector } from './schema.ts';
import { isSelector } from './selector.ts';

/** One item of a resource on one target. */
export interface Instance extends Subject {
  readonly address: Address;
  readonly target: string;
  /** Its `when` holds, or may hold. */
  readonly isOn: boolean;
  /** Why its `when` is undecided. */
  readonly doubt: Obstacle | undefined;
}

export interface Placed {
  readonly instances: readonly Instance[];
  /** Its targets are chosen by their labels. */
  readonly isSelected: boolean;
  /** Items that are switched off, and whose labels no target has. */
  readonly unplaced: readonly AddressParts[];
}

export async function instancesOf(module: Module, id: string, path: FieldPath, entry: PlainMap): Promise<Placed> {
  const { scope } = module;
  const items: readonly (Item | undefined)[] =
    entry.forEach === undefined ? [undefined] : await itemsOf(module, path, entry.forEach);
  const reserved = entry.forEach === undefined ? 0 : 1;
  const isOnFor = async (subject: Subject): Promise<boolean> =>
    (await module.settle(RESOURCE, path, entry, ['when'], subject)).when ?? true;
  /** Labels need not match in an environment where the resource is off for every target. */
  const isIdle = async (item: Item | undefined, selector: Selector): Promise<boolean> =>
    (await targetsOf(module, path, selector)).length === 0 &&
    (await new Problems().attempt(() => isOnFor({ item }))) === false;

  const placed: { item: Item | undefined; targets: readonly string[] }[] = [];
  const unplaced: AddressParts[] = [];
  let isSelected = false;
  for (const item of items) {
    const { target } = await module.settle(RESOURCE, path, entry, ['target'], { item });
    isSelected ||= isSelector(target);
    if (isSelector(target) && (await isIdle(item, target))) {
      unplaced.push({ scope, id, key: item && String(item.key) });
      continue;
    }
    const given = await requiredTargets(module, path, target);
    const targets = target === undefined && given.length === 0 ? [LOCAL_TARGET] : given;
    reserve(module, path, targets.length - reserved);
    placed.push({ item, targets });
  }

  const peers = entry.when === undefined ? undefined : new Set(placed.flatMap(({ targets }) => targets));
  const instances: Instance[] = [];
  for (const { item, targets } of placed) {
    let common: boolean | undefined;
    for (const target of targets) {
      const subject: Subject = { item, target, peers };
      const isOn = common ?? (await isOnFor(subject));
      if (!subject.isTargetRead) common = isOn;
      const address = new Address({ scope, id, key: item && String(item.key), target });
      instances.push({ address, item, target, isOn, doubt: subject.unread });
    }
  }
  return { instances, isSelected, unplaced };
}
