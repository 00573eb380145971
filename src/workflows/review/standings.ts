import type { Capture } from '../../capture/capture.ts';
import { viewOf } from '../../capture/view.ts';
import { isUnobserved } from '../../engine/plan.ts';
import type { Courier } from './courier.ts';
import type { Entry, Standing } from './description.ts';
import { digestIn, idOf } from './edits.ts';
import type { Revision } from './replay.ts';

/** Where each edit of a pull request now stands. One that a later edit of its field has replaced is left out. */
export async function withStandings(
  { captured, replayer, bench }: Courier,
  { plan, refusals }: Capture,
  entries: readonly Entry[],
  { base, head }: { readonly base: Revision; readonly head: Revision },
): Promise<Entry[]> {
  const drifted = new Set(captured.map(({ edit }) => idOf(edit)));
  const view = viewOf(plan.stack, plan.outputs);
  const unsure = new Set(refusals.map(({ address }) => address));
  const changes = new Map(plan.changes.map((change) => [change.address, change]));
  const isLive = (entry: Entry): boolean => {
    const change = changes.get(entry.address);
    if (drifted.has(idOf(entry))) return true;
    // What this run did not look at is as it was.
    if (change === undefined || isUnobserved(change) || unsure.has(entry.address)) return entry.standing !== 'reverted';
    return !change.drift && digestIn(view, entry, bench.keys.cipher) === entry.digest;
  };
  const standingOf = async (entry: Entry): Promise<Standing | undefined> => {
    if (await replayer.holds(base, entry)) return 'done';
    if (await replayer.holds(head, entry)) return isLive(entry) ? 'proposed' : 'reverted';
    return isLive(entry) || entry.standing === 'rejected' ? 'rejected' : undefined;
  };
  const kept: Entry[] = [];
  for (const entry of entries) {
    const standing = await standingOf(entry);
    if (standing !== undefined) kept.push({ ...entry, standing });
  }
  return kept;
}
