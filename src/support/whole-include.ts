import type { AddressParts } from '../model/address.ts';
import type { LoadRequest } from '../model/format.ts';

/** The include through which a source is loaded, if there is one. */
export function wholeInclude({ parent }: Pick<LoadRequest, 'parent'>): AddressParts[] {
  const id = parent?.scope.at(-1);
  return parent === undefined || id === undefined ? [] : [{ scope: parent.scope.slice(0, -1), id }];
}
