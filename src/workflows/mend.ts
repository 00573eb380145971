import { followRename } from '../engine/bookkeeping.ts';
import { moveAddress } from '../engine/moves.ts';
import { candidatesOf, matchAddress } from '../engine/selection.ts';
import { Address, type AddressParts, parseAddress } from '../model/address.ts';
import { fail } from '../model/diagnostic.ts';
import type { Entry } from '../state/entries.ts';
import type { Ledger } from '../state/ledger.ts';

export const NOT_RECORDED = '`trueup state list` shows what is recorded.';

/** Drops records, and leaves their objects as they are. */
export async function forgetRecords(ledger: Ledger, addresses: readonly string[]): Promise<void> {
  const { records, intents } = ledger.state;
  const chosen = new Set(addresses);
  await ledger.record([
    ...[...intents]
      .filter(([, { record }]) => chosen.has(record.address))
      .map(([close]): Entry => ({ op: 'result', close })),
    ...[...records].filter(([, { address }]) => chosen.has(address)).map(([drop]): Entry => ({ op: 'result', drop })),
    { op: 'result', clear: addresses },
  ]);
}

/** Gives records a new address, as a `moved` entry would. Returns the new address of each old one. */
export async function moveRecords(ledger: Ledger, from: string, to: string): Promise<Map<string, string>> {
  const { state } = ledger;
  const partsOf = (text: string): AddressParts =>
    parseAddress(text) ?? fail(`"${text}" is not an address`, 'An address reads [include/]id[[key]][@target].');
  const move = { from: partsOf(from), to: partsOf(to) };
  const recorded = matchAddress(candidatesOf(undefined, state), from, NOT_RECORDED);
  const moves = new Map(recorded.map((old) => [old, moveAddress(Address.from(old), move).text]));

  const open = [...state.intents.values()].find(({ record }) => moves.has(record.address));
  if (open) fail(`a change of ${open.record.address} was cut short`, 'Run `trueup apply` to settle it first.');
  const taken = new Set(Array.from(state.records.values(), ({ address }) => address));
  for (const address of moves.values()) {
    if (taken.has(address))
      fail(`${address} would have two records`, 'Choose another address, or forget the record that is there.');
    taken.add(address);
  }
  const entries = [...state.records.values()].flatMap((record): Entry[] => {
    const address = moves.get(record.address);
    if (address === undefined && !record.dependsOn?.some((other) => moves.has(other))) return [];
    const dependsOn = record.dependsOn?.map((other) => moves.get(other) ?? other);
    const put = { ...record, dependsOn, ...(address && { address, target: Address.from(address).target }) };
    return [...(address ? followRename(state, record.address, address) : []), { op: 'result', put }];
  });
  await ledger.record(entries);
  return moves;
}
