import type { ResourceRecord } from '../state/entries.ts';
import { isFoundById } from './catalog.ts';
import { compareFields, isSourceChanged } from './compare.ts';
import { UNREAD } from './plan.ts';
import type { Planning } from './planning.ts';
import type { Resolved } from './resolve.ts';
import type { Resource } from './stack.ts';

const [NOTHING, AN_UPDATE, A_REPLACEMENT] = [0, 1, 2];

/**
 * A replacement that stopped halfway has left two objects. If the source has gone back since, this gives the old one,
 * which would otherwise be deleted and made a second time.
 */
export function reinstated(
  { matching, keys }: Planning,
  { declaration: { address, type, lifecycle }, kind }: Resource,
  resolved: Resolved,
  current: ResourceRecord | undefined,
): ResourceRecord | undefined {
  const formers = matching.supersededAt(address.text).filter(({ unfinished }) => !unfinished);
  if (formers.length === 0 || !isFoundById(kind)) return undefined;
  function workFor(record: ResourceRecord | undefined): number {
    if (record?.type !== type) return A_REPLACEMENT;
    const situation = { address: address.text, kind, lifecycle, resolved, absent: false, record, live: UNREAD };
    const changed = compareFields(situation, keys).filter(isSourceChanged);
    return changed.some(({ field }) => field.traits.replace) ? A_REPLACEMENT : changed.length > 0 ? AN_UPDATE : NOTHING;
  }
  const best = formers.reduce((one, other) => (workFor(other) <= workFor(one) ? other : one));
  if (workFor(best) >= workFor(current)) return undefined;
  matching.exchange(current, best);
  return best;
}
