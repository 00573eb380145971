import type { FieldPath } from '../../model/field-path.ts';
import { LIMITS } from '../../model/limits.ts';
import { isList, isMap, type Plain, Secret, type Value } from '../../model/value.ts';
import { hasDeferred, isOpaque } from '../../support/expressions/derive.ts';
import { abandon } from '../../support/problems.ts';
import type { Item, Module } from './module.ts';
import { RESOURCE } from './schema.ts';

/** Takes room for more resources. Past the limit, the first to ask is refused and all others give up silently. */
export function reserve(module: Module, path: FieldPath, count: number): void {
  if (module.stack.resourceCount > LIMITS.resources) abandon();
  module.stack.resourceCount += count;
  if (module.stack.resourceCount <= LIMITS.resources) return;
  const hint = 'Each item counts once for each target. Split the stack into several.';
  module.fail(path, `the stack would pass the limit of ${LIMITS.resources} resources`, hint);
}

/** The items of a resource's `forEach`, with room taken for each. Values may hold secrets; keys never do. */
export async function itemsOf(module: Module, resourcePath: FieldPath, written: Plain): Promise<Item[]> {
  const path = [...resourcePath, 'forEach'];
  const items = await module.evaluate(path, written);
  if (hasDeferred(items)) module.failNotKnown(path, items);
  if (isOpaque(items)) module.plain(path, items);
  module.checkKey(RESOURCE, resourcePath, 'forEach', items);

  if (typeof items === 'number') {
    reserve(module, path, items);
    return Array.from({ length: items }, (_, index) => ({ key: index, value: index }));
  }
  if (isList(items)) {
    reserve(module, path, items.length);
    return listItems(module, path, items);
  }
  const entries = isMap(items) ? Object.entries(items) : [];
  reserve(module, path, entries.length);
  return entries.map(([key, value]) => ({ key, value, position: key }));
}

function listItems(module: Module, path: FieldPath, values: readonly Value[]): Item[] {
  if (values.some((value) => isList(value) || isMap(value))) {
    return values.map((value, position) => ({ key: position, value, position }));
  }
  if (values.some((value) => value instanceof Secret)) {
    const hint = 'Each item of a list of texts is printed as its key. Use a map, with the secrets as its values.';
    module.fail(path, 'a "forEach" key cannot be made from a secret', hint);
  }
  const seen = new Set<string>();
  return (module.plain(path, values) as readonly Plain[]).map((value, position) => {
    const at = [...path, position];
    if (typeof value === 'object') module.fail(at, '"forEach" has an empty item', 'Give it a value, or remove it.');
    const key = String(value);
    if (seen.has(key)) module.fail(at, `"forEach" has the item "${key}" twice`, 'Remove one of them.');
    seen.add(key);
    return { key, value, position };
  });
}
