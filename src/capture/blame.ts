import { hasUnknown, type Plain } from '../model/value.ts';
import { addTo, groupBy } from '../support/collections.ts';
import { type Edit, editKey, isApart } from './edits.ts';
import type { Stray, Views } from './proof.ts';
import { propose, type Trial } from './trial.ts';
import type { Want } from './wants.ts';

/**
 * Finds whose edits moved the strays, without loading the source again: asked how to give a stray its new value, the
 * format names the places that it comes from. `waiting` are the trials that the batch's edits had no room for.
 */
export async function blame(
  strays: readonly Stray[],
  base: Views,
  batch: readonly Trial[],
  waiting: readonly Trial[],
): Promise<Map<Trial, Stray[]>> {
  const blamed = new Map<Trial, Stray[]>();
  const makers = new Map<string, Trial[]>();
  for (const trial of batch) for (const edit of trial.edits) addTo(makers, editKey(edit), trial);
  const waitingAt = groupBy(waiting, ({ want }) => want.change.address);

  for (const stray of strays) {
    const sources = await sourcesOf(stray, base);
    const exact = [...new Set(sources.flatMap((edit) => makers.get(editKey(edit)) ?? []))];
    const suspects = exact.length > 0 ? exact : batch.filter(({ edits }) => touches(edits, sources));
    // A field that strays despite an edit of its own is first taken to be somebody else's victim.
    const others = suspects.filter((trial) => !isOwn(stray, trial));
    const culprits = others.length > 0 ? others : suspects;
    for (const culprit of culprits) addTo(blamed, culprit, stray);

    const rival = stray.field && waitingAt.get(stray.name)?.find((trial) => isOwn(stray, trial));
    const victim = rival && culprits.find((culprit) => wouldMove(rival, culprit));
    if (rival && victim) addTo(blamed, rival, strayOf(victim.want));
  }
  return blamed;
}

async function sourcesOf({ environment, key, effect, field, value }: Stray, base: Views): Promise<Edit[]> {
  const view = environment === undefined ? base.own : base.others.get(environment);
  const isTraceable = effect === 'remove' || (field !== undefined && !hasUnknown(value));
  if (view === undefined || key === undefined || !isTraceable) return [];
  return (await propose(view, { key, path: field?.path, value: value as Plain | undefined })).candidates.flat();
}

function isOwn({ environment, address, field }: Stray, { want }: Trial): boolean {
  return environment === undefined && address?.text === want.change.address && field?.key === want.field?.key;
}

/** The two share a place, and `rival` writes something else there with nothing to shield `other` from it. */
function wouldMove(rival: Trial, other: Trial): boolean {
  const shields = other.later.flat().filter((edit) => !touches([edit], other.edits));
  return touches(rival.edits, other.edits) && !touches(rival.edits, shields);
}

function strayOf({ resource, field }: Want): Stray {
  const { address } = resource.declaration;
  return { effect: 'change', name: address.text, address, field };
}

function touches(some: readonly Edit[], others: readonly Edit[]): boolean {
  return some.some((a) => others.some((b) => !isApart(a, b)));
}
