import { Address, selectorText } from '../model/address.ts';
import { type Diagnostic, didYouMean, problem } from '../model/diagnostic.ts';
import type { Group, Move, Source } from '../model/format.ts';
import type { ResourceRecord } from '../state/entries.ts';

/** Where `address` is once the resource, item or include that `from` names is called `to`. */
export function moveAddress(address: Address, { from, to }: Pick<Move, 'from' | 'to'>): Address {
  const inner = [...address.scope, address.id].slice(from.scope.length + 1);
  const names = [...to.scope, to.id, ...inner];
  return new Address({
    scope: names.slice(0, -1),
    id: names.at(-1) ?? to.id,
    key: to.key ?? (from.key === undefined ? address.key : undefined),
    target: to.target ?? address.target,
  });
}

/** Follows a recorded address through `moves`, in whatever order they stand, until it meets a declared one. */
function moveFollower(moves: readonly Move[], isDeclared: (address: string) => boolean): (recorded: string) => string {
  const byFrom = new Map(moves.map((move) => [selectorText(move.from), move]));
  return (recorded) => {
    if (byFrom.size === 0 || isDeclared(recorded)) return recorded;
    const used = new Set<Move>();
    let address = Address.from(recorded);
    while (!isDeclared(address.text)) {
      const move = address.selectors.map((text) => byFrom.get(text)).find((found) => found && !used.has(found));
      if (move === undefined) break;
      used.add(move);
      address = moveAddress(address, move);
    }
    return address.text;
  };
}

/** Where a record's declaration is now, by `moved` or because its whole group has been given another target or scope. */
export function recordFollower(
  { moves, declarations }: Source,
  isDeclared: (address: string) => boolean,
): (record: ResourceRecord) => string {
  const follow = moveFollower(moves, isDeclared);
  const homeOf = ({ scope }: Group, target: string): string => [...scope, target].join('\0');
  const homes = new Map<string, { group: Group; target: string }>();
  for (const {
    group,
    address: { target },
  } of declarations)
    if (group) homes.set(homeOf(group, target), { group, target });
  return ({ address, group, target, pin }) => {
    const followed = follow(address);
    if (group === undefined || isDeclared(followed) || homes.has(homeOf(group, target))) return followed;
    const now = [...homes.values()].find((home) => home.group.name === group.name && (home.group.pin ?? pin) === pin);
    const { scope, id } = Address.from(address);
    return now
      ? new Address({ scope: [...now.group.scope, ...scope.slice(group.scope.length)], id, target: now.target }).text
      : followed;
  };
}

export function moveProblems({ moves, declarations, switchedOff, incomplete }: Source): Diagnostic[] {
  if (moves.length === 0) return [];
  const addresses = declarations.map(({ address }) => address);
  const items = new Set(addresses.flatMap(({ item, target }) => [item, `${item}@${target}`]));
  const declared = new Set(addresses.flatMap(({ selectors }) => selectors));
  const excused = new Set(
    [...switchedOff, ...incomplete, ...moves.map(({ from }) => from)].flatMap((parts) => new Address(parts).selectors),
  );
  const seen = new Set<string>();
  return moves.flatMap((move) => {
    const [from, to] = [selectorText(move.from), selectorText(move.to)];
    const refuse = (message: string, hint: string): Diagnostic[] => [problem(message, hint, move.locate())];
    if (seen.has(from)) return refuse(`"${from}" is moved twice`, 'Keep one entry for it.');
    seen.add(from);
    if (from === to) return refuse(`"${from}" is moved to itself`, 'Remove the entry.');
    if (items.has(from))
      return refuse(`"${from}" is moved, but is still declared`, 'Remove the entry, or rename the declaration.');
    if (declared.has(to) || excused.has(new Address(move.to).declaration)) return [];
    // Left unsaid, a slip here would turn the rename into a delete and a create.
    return refuse(
      `"${from}" is moved to "${to}", which is not declared`,
      didYouMean(to, items) ?? 'Correct or remove the entry.',
    );
  });
}
