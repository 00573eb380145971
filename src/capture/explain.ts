import type { Proposal } from '../model/format.ts';
import type { Finding, Stray } from './proof.ts';
import { type Refusal, refuse, type Want } from './wants.ts';

const BY_HAND = 'Edit the source by hand.';

/** A format that knows what a person can do says so in place of the general hint. */
export function advised(refusal: Refusal, advice: Proposal['advice']): Refusal {
  if (!advice) return refusal;
  const hint = advice.isAddition && refusal.hint ? `${refusal.hint} ${advice.hint}` : advice.hint;
  return { ...refusal, hint, origin: advice.origin ?? refusal.origin };
}

/** Why a want's edit did not hold. */
export function explain(want: Want, finding: Finding): Refusal {
  if (!finding.loads) return refuse(want, finding.problem, BY_HAND);
  return explainStrays(want, finding.strays);
}

/** It names the stray that is the hardest to allow, so that the remedy fits. */
export function explainStrays(want: Want, strays: readonly Stray[]): Refusal {
  const ranked = strays.map((stray) => ({ stray, reach: reachOf(want, stray) }));
  const others = ranked.filter(({ reach }) => reach !== 'itself');
  const [first, ...rest] = others.toSorted((a, b) => REACHES.indexOf(a.reach) - REACHES.indexOf(b.reach));
  if (first === undefined) return refuse(want, 'no edit of the source gives the live value', BY_HAND);
  const { stray, reach } = first;
  const more = rest.length > 0 ? ` and ${rest.length} more` : '';
  return refuse(want, `the edit would also ${effectOf(stray)}${whereOf(stray)}${more}`, remedyFor(want, reach));
}

const REACHES = ['elsewhere', 'item', 'target', 'environment', 'no-environment', 'itself'] as const;
type Reach = (typeof REACHES)[number];

function reachOf({ resource, field }: Want, stray: Stray): Reach {
  const own = resource.declaration.address;
  const { address, environment } = stray;
  const isAlike = field === undefined ? stray.effect === 'remove' : stray.field?.key === field.key;
  if (!isAlike || address?.declaration !== own.declaration) return 'elsewhere';
  if (address.item !== own.item) return 'item';
  if (environment !== undefined) return environment === null ? 'no-environment' : 'environment';
  return address.target === own.target ? 'itself' : 'target';
}

function effectOf({ effect, name, field }: Stray): string {
  if (effect === 'reorder') return `change the order of ${name}`;
  return `${effect} ${field ? `${field.key} of ` : ''}${name}`;
}

function whereOf({ environment }: Stray): string {
  if (environment === undefined) return '';
  return environment === null ? ' when no --env is given' : ` in environment ${environment}`;
}

function remedyFor({ field, change: { target } }: Want, reach: Reach): string {
  switch (reach) {
    case 'item':
      return field
        ? 'Take the part that differs from each.value, or make the same change live to every item.'
        : 'Leave this item out by hand, with "when".';
    case 'target':
      return field
        ? `Give --from ${target} to use this value for all of its targets, or --per-target to write an override.`
        : `Give --from ${target} to remove it from all of its targets, or --per-target for this one alone.`;
    case 'environment':
    case 'no-environment':
      return field
        ? 'Give --all-envs to change it in every environment, or make it a param that each environment sets.'
        : 'Give --all-envs to remove it from every environment, or leave it out of this one with "when".';
    default:
      return field
        ? 'They share the value. Give each its own in the source, or make the same change live to all of them.'
        : BY_HAND;
  }
}
