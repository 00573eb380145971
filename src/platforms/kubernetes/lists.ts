import type { FieldPath } from '../../model/field-path.ts';
import type { Value } from '../../model/value.ts';
import { itemsBy, textOfKey } from '../../support/differences.ts';

const CONTAINER_LISTS: ReadonlySet<unknown> = new Set(['containers', 'initContainers', 'ephemeralContainers']);

const KEYS: ReadonlyMap<unknown, string> = new Map([
  ['volumeMounts', 'mountPath'],
  ['volumeDevices', 'devicePath'],
  ['hostAliases', 'ip'],
  ['ports', 'port'],
]);

const UNORDERED: ReadonlySet<unknown> = new Set([...KEYS.keys(), 'volumes', 'imagePullSecrets', 'secrets', 'subjects']);

/**
 * The field that tells a list's items apart, in plans and records. It must be known with no server at hand, so it goes
 * by the list's name. A list whose items it does not tell apart is compared as a whole.
 */
export function itemKeyOf(list: FieldPath): string {
  const name = list.at(-1);
  return name === 'ports' && CONTAINER_LISTS.has(list.at(-3)) ? 'containerPort' : (KEYS.get(name) ?? 'name');
}

export function isOrdered(list: FieldPath): boolean {
  return !UNORDERED.has(list.at(-1));
}

/** A list's items by their keys, if it has items and the keys tell all of them apart. */
export function keyedItems<T extends Value>(list: readonly T[], path: FieldPath): Map<string, T> | undefined {
  return itemsBy(list, itemKeyOf(path));
}

export function keyOf(item: Value, list: FieldPath): string | undefined {
  return textOfKey(item, itemKeyOf(list));
}
