import type { Catalog } from '../engine/catalog.ts';
import { anyOf } from '../model/address.ts';
import { fail } from '../model/diagnostic.ts';
import type { Declaration, Registry } from '../model/format.ts';
import type { RuleScope } from '../model/rule.ts';
import { suggest } from '../support/expressions/namespace.ts';

export function scopeTest({ types, tags, targets, under }: RuleScope): (declaration: Declaration) => boolean {
  const isUnder = under && anyOf([under]);
  const [tagSet, targetSet] = [tags && new Set(tags), targets && new Set(targets)];
  return ({ type, address, lifecycle }) =>
    (types?.some((name) => namesType(name, type)) ?? true) &&
    (targetSet?.has(address.target) ?? true) &&
    (tagSet === undefined || lifecycle.tags.some((tag) => tagSet.has(tag))) &&
    (isUnder?.(address) ?? true);
}

function namesType(name: string, type: string): boolean {
  return name.endsWith('*') ? type.startsWith(name.slice(0, -1)) : type === name;
}

/** A misspelt type would put nothing in scope. Other platforms are loaded only for a name that the stack does not use. */
export async function checkTypes(
  { types = [] }: RuleScope,
  declared: readonly string[],
  catalog: Catalog,
  registry: Registry,
): Promise<void> {
  for (const name of types) {
    if (declared.some((type) => namesType(name, type))) continue;
    const own = registry.platformOf(name);
    const known: string[] = [];
    for (const each of own === undefined ? registry.platformNames : [own]) {
      const platform = await catalog.loadPlatform(each);
      known.push(...(platform?.types.map((type) => type.name) ?? []), ...(platform?.moreTypes?.names() ?? []));
    }
    if (!known.some((type) => namesType(name, type))) fail(`there is no type called "${name}"`, suggest(name, known));
  }
}
