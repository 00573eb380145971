import type { FieldPath } from '../../model/field-path.ts';
import type { PlainMap } from '../../model/value.ts';
import { fold, speller } from './names.ts';
import type { Scope } from './scope.ts';

export interface Grants {
  readonly value: PlainMap;
  readonly added: readonly FieldPath[];
}

/** Of all who have a role, those who count, spelt as the source spells them. */
export function grantsIn(
  scope: Scope,
  key: string,
  roles: Iterable<readonly [string, string]>,
  same: (name: string) => string = fold,
): Grants {
  const names = scope.names(key, same);
  const [known, spelt] = [new Set(names), speller(names, same)];
  const inborn = new Set(same === fold ? scope.memory.inborn : []);
  const counted = Array.from(roles, ([name, role]) => [spelt(name), role] as const).filter(
    ([name]) => known.has(name) || (scope.isWhole(key) && !inborn.has(fold(name))),
  );
  const declared = new Set(scope.declaredNames(key));
  return {
    value: { [key]: Object.fromEntries(counted) },
    added: scope.isWhole(key) ? counted.flatMap(([name]) => (declared.has(name) ? [] : [[key, name]])) : [],
  };
}
