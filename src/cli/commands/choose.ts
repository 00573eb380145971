import { type Candidate, hasSelectors, matchAddress, type Selectors, select } from '../../engine/selection.ts';
import { Address } from '../../model/address.ts';
import { fail } from '../../model/diagnostic.ts';

/** The addresses that both the selectors and a command's operand, if it has one, name; sorted. */
export function choose(
  candidates: readonly Candidate[],
  selectors: Selectors,
  operand?: string,
  hint?: string,
): Set<string> {
  const named = (
    operand === undefined ? candidates.map(({ address }) => address.text) : matchAddress(candidates, operand, hint)
  ).toSorted();
  if (!hasSelectors(selectors)) return new Set(named);
  const selected = select(candidates, selectors);
  const chosen = named.filter((address) => selected.has(address));
  if (chosen.length === 0) fail(`"${operand}" matches none of the selected resources`, 'Leave a selector out.');
  return new Set(chosen);
}

/** For addresses that may have neither a declaration nor a record any more. */
export function bareCandidates(addresses: Iterable<string>): Candidate[] {
  return Array.from(new Set(addresses), (text) => ({ address: Address.from(text), tags: [] }));
}
