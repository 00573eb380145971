import { type Comparison, isDrifted, isSourceChanged } from '../engine/compare.ts';
import type { Field } from '../engine/fields.ts';
import { type Change, isUnobserved, type Plan } from '../engine/plan.ts';
import type { Resource, Stack } from '../engine/stack.ts';
import type { Refusal } from '../model/documents.ts';
import type { Plain } from '../model/value.ts';
import { fieldEdits } from './field-edits.ts';

export interface CaptureOptions {
  readonly prefer?: 'source' | 'live' | undefined;
  readonly prune?: boolean | undefined;
  /** The target whose live values go into declarations that several targets share. */
  readonly from?: string | undefined;
  readonly perTarget?: boolean | undefined;
  /** The captured field may move in other environments too. */
  readonly allEnvironments?: boolean | undefined;
  readonly allowSensitive?: boolean | undefined;
  readonly allowOverride?: boolean | undefined;
  /** Only resources with `onDrift: capture`. */
  readonly byPolicy?: boolean | undefined;
}

/** One thing that the source should come to say. */
export interface Want {
  readonly change: Change;
  readonly resource: Resource;
  /** Undefined if the whole declaration should go. */
  readonly field: Field | undefined;
  /** Undefined if the field should go. */
  readonly value: Plain | undefined;
  /** The drifted fields that it settles. */
  readonly comparisons: readonly Comparison[];
}

export type { Refusal };

export interface Wanted {
  readonly wants: Want[];
  readonly refusals: Refusal[];
}

export function refuse(
  { change, resource, field }: Pick<Want, 'change' | 'resource' | 'field'>,
  reason: string,
  hint?: string,
): Refusal {
  const origin = resource.declaration.site.locate(field ? ['spec', ...field.path] : []);
  return { address: change.address, path: field?.key, reason, hint, origin };
}

/** The live edits of a plan. */
export function wantsOfDrift({ changes, stack }: Plan, options: CaptureOptions): Wanted {
  const wanted: Wanted = { wants: [], refusals: [] };
  const isFollower = followersOf(stack, options.from);
  for (const change of changes) {
    const { resource } = change;
    if (resource === undefined || resource.kind.type.kind === 'task') continue;
    if (options.byPolicy && resource.declaration.lifecycle.onDrift !== 'capture') continue;
    if (!isFollower(resource)) gather(change, resource, options, wanted);
  }
  return wanted;
}

/** Tells the resources that share a declaration with one on `from`, and so take its values. */
export function followersOf({ resources }: Stack, from: string | undefined): (resource: Resource) => boolean {
  const addresses = Array.from(resources.values(), ({ declaration }) => declaration.address);
  const led = new Set(addresses.filter(({ target }) => target === from).map(({ item }) => item));
  return ({ declaration: { address } }) => led.has(address.item) && address.target !== from;
}

const CHOOSE = 'Give --prefer live to capture it all the same, or --prefer source to leave it.';
const BY_COMMIT = 'If it was deployed from a commit, --baseline HEAD lets Git tell.';

function gather(
  change: Change,
  resource: Resource,
  { prefer, prune }: CaptureOptions,
  { wants, refusals }: Wanted,
): void {
  const whole = { change, resource, field: undefined };
  const drifted = change.fields.filter(isDrifted);
  const implied = drifted.find(({ field }) => field.traits.implied);
  const isConflict = change.fields.some(isSourceChanged);

  if (isUnobserved(change)) refusals.push(refuse(whole, `it was not observed: ${change.detail}`));
  else if (change.drift === undefined) return;
  else if (resource.declaration.absent) {
    refusals.push(
      refuse(whole, 'it is declared absent, and exists', 'To keep it, take out "absent" and declare what it holds.'),
    );
  } else if (change.drift === 'deleted') {
    if (isConflict && prefer === 'source') return;
    if (!prune)
      refusals.push(
        refuse(
          whole,
          'it was deleted live',
          'Give --prune to remove its declaration, or apply with onDrift: revert to make it again.',
        ),
      );
    else if (isConflict && !prefer)
      refusals.push(refuse(whole, 'it was deleted live and changed in the source', CHOOSE));
    else wants.push({ ...whole, value: undefined, comparisons: [] });
  } else if (implied) {
    refusals.push(
      refuse(
        whole,
        `its ${implied.field.key} has changed, which a ${change.type} cannot declare`,
        'Rewrite the declaration by hand.',
      ),
    );
  } else {
    const settled = drifted.filter(({ side }) => side === 'live' || prefer === 'live');
    const [why, hint] = change.situation?.record
      ? ['it changed both in the source and live', CHOOSE]
      : ['it differs, and no record tells which side changed', `${CHOOSE} ${BY_COMMIT}`];
    for (const { field, side } of drifted)
      if (side === 'both' && !prefer) refusals.push(refuse({ ...whole, field }, why, hint));
    const { resolved = resource.resolved, live } = change.situation ?? {};
    const edits = fieldEdits(
      resource.kind.fields,
      resolved.spec,
      live?.status === 'present' ? live.value : {},
      settled,
    );
    for (const edit of edits) wants.push({ change, resource, ...edit });
  }
}
