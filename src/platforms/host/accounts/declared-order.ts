import { isList, type Value } from '../../../model/value.ts';

/** The declared items come first and in their order, so that capturing a set moves none of them. */
export function inDeclaredOrder(items: readonly string[], declared: Value | undefined): string[] {
  const live = new Set<Value>(items);
  const kept = isList(declared) ? declared.filter((item): item is string => live.has(item)) : [];
  return [...new Set([...kept, ...items])];
}
