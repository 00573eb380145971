import { LOCAL_TARGET } from '../model/address.ts';
import { sha256 } from '../model/bytes.ts';
import { groupBy } from '../support/collections.ts';
import { stringifyJson } from '../support/json.ts';
import type { ChangeDocument } from './plan-document.ts';
import { targetsText } from './target-text.ts';

/** Changes that are told as one. */
export interface Entry {
  /** What one item goes through alike on each of some targets. */
  readonly changes: readonly [ChangeDocument, ...ChangeDocument[]];
  /** The other items that the same cause kept from being read there, such as a host that is down. */
  readonly likewise: readonly string[];
}

/** A map tells longer keys apart only by comparing them. */
const LONGEST_KEY = 4096;

/** The documents are masked already, so which changes come together says nothing about their secrets. */
export function entriesOf(changes: readonly ChangeDocument[]): Entry[] {
  const byCause = groupBy(changes, (change) => {
    const { target, reason, detail, unobserved, origin } = change;
    return unobserved && !origin ? [target, reason, detail].join('\0') : change;
  });
  const alike = groupBy(byCause.values(), ([first, ...others]) => {
    const key = stringifyJson([{ ...first, address: itemOf(first), target: '', changedAt: '' }, others.map(itemOf)]);
    return key.length > LONGEST_KEY ? sha256(key) : key;
  });
  return Array.from(alike.values(), ([[first, ...others], ...elsewhere]) => ({
    changes: [first, ...elsewhere.map(([change]) => change)],
    likewise: others.map((change) => (elsewhere.length === 0 ? change.address : itemOf(change))),
  }));
}

/** Such as `config@web[01:50]`. */
export function addressText(changes: Entry['changes']): string {
  const [first] = changes;
  return changes.length === 1 ? first.address : `${itemOf(first)}@${targetsText(changes.map(({ target }) => target))}`;
}

export function itemOf({ address, target }: ChangeDocument): string {
  return target !== LOCAL_TARGET && address.endsWith(`@${target}`) ? address.slice(0, -target.length - 1) : address;
}
