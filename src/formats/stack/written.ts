import {
  contains,
  isMap,
  mapLeaves,
  member,
  referencesOf,
  UNKNOWN,
  type Value,
  type ValueMap,
} from '../../model/value.ts';
import { hasDeferred } from '../../support/expressions/derive.ts';
import { hasExpression, isTemplate } from '../../support/expressions/scan.ts';

/** Whether a value as it is written differs from what it stands for. */
export function needsEvaluation(written: Value | undefined): boolean {
  return contains(written, (part) => typeof part === 'string' && isTemplate(part));
}

export function holdsExpression(written: Value | undefined): boolean {
  return contains(written, (part) => typeof part === 'string' && hasExpression(part));
}

/** Whether all that keeps a value from being known is a fact that was not read. */
export function lacksFact(value: Value | undefined): boolean {
  return value !== undefined && hasDeferred(value) && referencesOf(value).length === 0;
}

export function without<T>(map: Readonly<Record<string, T>>, keys: readonly string[]): Record<string, T> {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
}

/** One name may stand for a list of one. */
export function listOf(names: string | readonly string[] | null | undefined): readonly string[] {
  return typeof names === 'string' ? [names] : (names ?? []);
}

/** Lays one map over another. Maps merge, null removes a key, and `combine` settles every other pair. */
export function layOver(
  base: ValueMap,
  over: ValueMap,
  combine: (under: Value | undefined, above: Value) => Value = (_, above) => above,
): ValueMap {
  const merged = new Map(Object.entries(base));
  for (const [key, above] of Object.entries(over)) {
    const under = member(base, key);
    if (above === null) merged.delete(key);
    else merged.set(key, isMap(under) && isMap(above) ? layOver(under, above, combine) : combine(under, above));
  }
  return Object.fromEntries(merged);
}

export function withUnknownExpressions(written: Value): Value {
  return mapLeaves(written, (leaf) => (typeof leaf === 'string' && hasExpression(leaf) ? UNKNOWN : leaf));
}
