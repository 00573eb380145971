import type { AddressParts } from '../../model/address.ts';

/** forjar takes any text for an id, and `for_each` puts its items into them. An address takes fewer signs. */
export function nameFor(id: string): string {
  const spell = (sign: string): string => (sign > '~' ? `u${sign.codePointAt(0)?.toString(16)}` : '_');
  return id.replace(/^[.:-]|[^\w.:-]/gu, spell) || '_';
}

/** `path` holds the recipe uses that lead to a resource, and then its own id. */
export function partsFor(scope: readonly string[], path: readonly string[]): AddressParts {
  return { scope: [...scope, ...path.slice(0, -1).map(nameFor)], id: nameFor(path.at(-1) ?? '') };
}
