import { importedName } from '../../../support/code/bindings.ts';
import type { Change } from '../../../support/code/changes.ts';
import type { Reading, Simple } from '../../../support/code/dialect.ts';
import type { Spot } from '../../../support/code/flow.ts';
import { endOf, startOf } from '../../../support/code/module.ts';
import type { Writing } from '../../../support/code/writing.ts';
import { reached } from './imports.ts';
import { type Library, libraryName, type Member, type Name } from './library.ts';

/** Where the library spells a member otherwise than the service, each of so few can be tried. */
const FEW = 5;

const folded = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');

function standsFor({ key, value }: Member, wanted: Simple): boolean {
  return value === String(wanted) || (folded(key) === folded(String(wanted)) && folded(key) !== '');
}

/** The members that may give a value, best first. */
export function membersFor(library: Library, name: Name, wanted: Simple, mayGuess: boolean): string[] {
  const members = library.members(name);
  const exact = members.filter((member) => standsFor(member, wanted));
  const guessed = mayGuess && members.length <= FEW && typeof wanted === 'string' ? members : [];
  return (exact.length > 0 ? exact.slice(0, 1) : guessed).map(({ key }) => key);
}

export const memberOf = (name: Name, key: string): Writing => reached(name, `.${key}`);

/** The enum that an expression is a member of. */
export function enumAt({ module, node }: Spot): (Name & { key: string }) | undefined {
  const found = node.type === 'MemberExpression' ? libraryName(importedName(module, node)) : undefined;
  return found?.rest.length === 1 ? { ...found, key: found.rest[0] as string } : undefined;
}

export function readMember(
  library: Library,
  spot: Spot,
  { before, after }: Change<Simple>,
  isNamed: boolean,
): Reading[] {
  const found = enumAt(spot);
  const current = found && library.members(found).find(({ key }) => key === found.key);
  if (!found || !current || spot.node.type !== 'MemberExpression' || !(isNamed || standsFor(current, before)))
    return [];
  const { property } = spot.node;
  return membersFor(library, found, after, !standsFor(current, before))
    .filter((key) => key !== found.key)
    .map((key) => ({
      inner: [[spot.module.splice(startOf(property), endOf(property), key)]],
      whole: memberOf(found, key),
    }));
}
