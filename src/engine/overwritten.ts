import type { KnownSecrets } from '../model/secrets.ts';
import type { Overwritten } from '../state/history.ts';
import type { Comparison } from './compare.ts';
import { comparableAt } from './fields.ts';
import { type Change, overwrites, type Plan } from './plan.ts';
import type { Plain } from '../model/value.ts';

/** The live values that a plan writes over or deletes, less the secret ones. */
export function overwrittenBy({ steps }: Plan, secrets: KnownSecrets): Overwritten[] {
  return [...steps.keys()].flatMap((step) =>
    [
      ...[...overwrites(step), ...unrecorded(step)]
        .filter(({ secret, field, isShape }) => !secret && !isShape && !field.traits.implied)
        .map(({ field, live }) => ({ path: field.key, value: live })),
      ...appeared(step).filter(({ value }) => !secrets.foundIn(value)),
    ].map(({ path, value }) => ({ address: step.address, target: step.target, identity: step.identity, path, value })),
  );
}

/** A field that is ignored, or declared for the first time, is no drift, but nothing else remembers what it held. */
function unrecorded({ action, writes }: Change): Comparison[] {
  return action === 'create'
    ? []
    : writes.filter(
        ({ side, recorded, isWatched, live }) => side === 'source' && !(recorded && isWatched) && live !== undefined,
      );
}

/** An object that came back where none should be is a live edit as a whole. */
function appeared({ action, drift, situation }: Change): Pick<Overwritten, 'path' | 'value'>[] {
  const live = situation?.live;
  if (action !== 'delete' || drift !== 'appeared' || situation === undefined || live?.status !== 'present') return [];
  return situation.kind.fields
    .leavesOf(live.value)
    .filter(({ traits }) => !traits.secret && !traits.implied)
    .map((field) => ({ path: field.key, value: comparableAt(live.value, field) as Plain }));
}
