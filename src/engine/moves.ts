import { Address, type AddressParts } from '../model/address.ts';
import { type Diagnostic, didYouMean, problem } from '../model/diagnostic.ts';
import type { Move, Source } from '../model/format.ts';

const printed = (parts: AddressParts): string => new Address(parts).text;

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
export function followMoves(
  recorded: string,
  moves: readonly Move[],
  isDeclared: (address: string) => boolean,
): string {
  if (moves.length === 0 || isDeclared(recorded)) return recorded;
  const unused = new Set(moves);
  let address = Address.from(recorded);
  while (!isDeclared(address.text)) {
    const current = address;
    const move = [...unused].find(({ from }) => current.matches(from));
    if (move === undefined) break;
    unused.delete(move);
    address = moveAddress(address, move);
  }
  return address.text;
}

export function moveProblems({ moves, declarations, switchedOff, incomplete }: Source): Diagnostic[] {
  const seen = new Set<string>();
  const others = [...switchedOff, ...incomplete, ...moves.map(({ from }) => from)].map((parts) => new Address(parts));
  return moves.flatMap((move) => {
    const [from, to] = [printed(move.from), printed(move.to)];
    const refuse = (message: string, hint: string): Diagnostic[] => [problem(message, hint, move.locate())];
    if (seen.has(from)) return refuse(`"${from}" is moved twice`, 'Keep one entry for it.');
    seen.add(from);
    if (from === to) return refuse(`"${from}" is moved to itself`, 'Remove the entry.');
    if (declarations.some(({ address }) => address.item === from && address.matches(move.from))) {
      return refuse(`"${from}" is moved, but is still declared`, 'Remove the entry, or rename the declaration.');
    }
    const leadsSomewhere =
      declarations.some(({ address }) => address.matches(move.to)) ||
      others.some((other) => other.matches({ scope: move.to.scope, id: move.to.id }));
    if (leadsSomewhere) return [];
    // Left unsaid, a slip here would turn the rename into a delete and a create.
    const suggestion = didYouMean(to, new Set(declarations.map(({ address }) => address.item)));
    return refuse(`"${from}" is moved to "${to}", which is not declared`, suggestion ?? 'Correct or remove the entry.');
  });
}
