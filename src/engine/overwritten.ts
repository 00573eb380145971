import type { KnownSecrets } from '../model/secrets.ts';
import type { Overwritten } from '../state/history.ts';
import type { Comparison } from './compare.ts';
import { comparableAt } from './fields.ts';
import { type Change, overwrites, type Plan } from './plan.ts';
import type { Plain } from '../model/value.ts';

/** The live values that a plan writes over or deletes, less the secret ones. */
export function overwrittenBy({ steps }: Plan, secrets: KnownSecrets): Overwritten[] {
  return [...steps.keys()].flatMap((step) => [
    ...[...overwrites(step), ...unrecorded(step)]
      .filter(({ secret, field }) => !secret && !field.traits.implied)
      .map(({ field, live }) => ({ address: step.address, path: field.key, value: live })),
    ...appeared(step).filter(({ value }) => !secrets.foundIn(value)),
  ]);
}

/** A field that is declared for the first time is no drift, but nothing else remembers what it held. */
function unrecorded({ action, writes }: Change): Comparison[] {
  return action === 'create'
    ? []
    : writes.filter(({ side, recorded, live }) => side === 'source' && !recorded && live !== undefined);
}

/** An object that came back where none should be is a live edit as a whole. */
function appeared({ address, action, drift, situation }: Change): Overwritten[] {
  const live = situation?.live;
  if (action !== 'delete' || drift !== 'appeared' || situation === undefined || live?.status !== 'present') return [];
  return situation.kind.fields
    .leavesOf(live.value)
    .filter(({ traits }) => !traits.secret && !traits.implied)
    .map((field) => ({ address, path: field.key, value: comparableAt(live.value, field) as Plain }));
}
