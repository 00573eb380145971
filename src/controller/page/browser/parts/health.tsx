import type { VNode } from 'preact';
import type { Report } from '../data/requests.ts';
import type { Health, ResourceHealth, RunRecord } from '../types.ts';
import { HEALTH_WORDS, numberText } from '../words.ts';
import { Icon } from './icon.tsx';

export type AnyHealth = Health | ResourceHealth;
export type Counts = Readonly<Partial<Record<AnyHealth, number>>>;
export type Outcome = Report['outcome'] | RunRecord['outcome'];

/** What needs attention most comes first. */
export const BY_URGENCY = Object.keys(HEALTH_WORDS) as readonly AnyHealth[];

const LOOKS: Readonly<Record<Exclude<Outcome, 'pending'>, AnyHealth>> = {
  succeeded: 'healthy',
  failed: 'failing',
  waiting: 'needs-approval',
  refused: 'blocked',
  interrupted: 'suspended',
  unfinished: 'unknown',
};

export function countsOf(items: readonly { readonly health: AnyHealth }[]): Counts {
  const counts: Partial<Record<AnyHealth, number>> = {};
  for (const { health } of items) counts[health] = (counts[health] ?? 0) + 1;
  return counts;
}

/** It keeps the order of those that are alike. */
export function urgentFirst<T extends { readonly health: AnyHealth }>(items: readonly T[]): T[] {
  return BY_URGENCY.flatMap((health) => items.filter((item) => item.health === health));
}

export function HealthIcon({ health }: { health: AnyHealth }): VNode {
  return <Icon name={health} tone={health} />;
}

export function OutcomeIcon({ outcome }: { outcome: Outcome }): VNode {
  return outcome === 'pending' ? <Icon name="pending" /> : <HealthIcon health={LOOKS[outcome]} />;
}

export function HealthBadge({ health }: { health: AnyHealth }): VNode {
  return (
    <span class={`badge ${health}`}>
      <Icon name={health} />
      {HEALTH_WORDS[health]}
    </span>
  );
}

export function HealthBar({ counts }: { counts: Counts }): VNode {
  const present = BY_URGENCY.filter((health) => counts[health]);
  const text = present.map((health) => `${numberText(counts[health] ?? 0)} ${HEALTH_WORDS[health].toLowerCase()}`);
  return (
    <span class="bar" role="img" aria-label={text.join(', ') || 'No resources'} title={text.join(', ')}>
      {present.map((health) => (
        <span key={health} class={health} style={{ flexGrow: counts[health] }} />
      ))}
    </span>
  );
}
