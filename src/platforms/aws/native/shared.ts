import { canonical, type Value } from '../../../model/value.ts';
import { picked } from '../lifecycle/kind.ts';
import type { Call, Tag } from '../provider.ts';
import { words } from '../schemas/schema.ts';

type Properties = Readonly<Record<string, unknown>>;

const NOT_NATIVE = 'it has calls of its own, which the native provider does not make';

/** `drops` for properties that share a reason. */
export function dropping(paths: string, reason: string = NOT_NATIVE): Record<string, string> {
  return Object.fromEntries(words(paths).map((path) => [path, reason]));
}

export function only(properties: Properties, names: string): Properties {
  return picked(properties, (name) => words(names).includes(name));
}

export function except(properties: Properties, names: string): Properties {
  return picked(properties, (name) => !words(names).includes(name));
}

/** Those of `names` that have to be written. One that is to go and has no default gets `blank`. */
export function changedOf(
  { props, changed }: Pick<Call, 'props' | 'changed'>,
  names: string,
  blank?: unknown,
): Properties {
  return Object.fromEntries(words(names).flatMap((name) => (changed(name) ? [[name, props[name] ?? blank]] : [])));
}

/** The items of `some` that `others` lacks. */
export function lacking<T>(
  some: readonly T[] = [],
  others: readonly T[] = [],
  keyOf: (item: T) => unknown = (item) => item,
): T[] {
  const known = new Set(others.map((item) => canonical(keyOf(item) as Value)));
  return some.filter((item) => !known.has(canonical(keyOf(item) as Value)));
}

/** None of a list that is not known yet. */
export function itemsOf<T>(list: readonly T[] | undefined): T[] {
  return Array.isArray(list) ? (list as T[]).filter(Boolean) : [];
}

export function hasTag(tags: readonly Partial<Tag>[] | undefined, key: string, value: string): boolean {
  return tags?.some(({ Key, Value }) => Key === key && Value === value) ?? false;
}

/** Undefined in place of an empty list. */
export function ifAny<T>(items: readonly T[] | undefined): readonly T[] | undefined {
  return items?.length ? items : undefined;
}

/** The state, unless it is one of the `steady` ones. */
export function busyUnless(state: string | undefined, steady: string): string | undefined {
  return state === undefined || words(steady).includes(state) ? undefined : state;
}
