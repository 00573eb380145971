import type { AddressParts } from './address.ts';
import type { Origin } from './diagnostic.ts';
import type { PlainMap } from './value.ts';

export const SEVERITIES = ['error', 'warning', 'info'] as const;
/** Only an error stops a plan. */
export type Severity = (typeof SEVERITIES)[number];

/** Something that a source demands of its own resources. */
export interface Rule {
  readonly id: string;
  /**
   * Bare CEL that must be true of each resource in scope. It can name `given` and `resource`, which has `id`, `address`,
   * `type`, `target`, `tags`, `absent`, `spec` (prepared by its type) and `written` (`Declaration.written`, or empty).
   */
  readonly condition: string;
  /** Values for the condition, so that text never has to be pasted into it. */
  readonly given?: PlainMap | undefined;
  readonly scope: RuleScope;
  readonly severity: Severity;
  readonly message: string;
  readonly hint?: string | undefined;
  locate(): Origin;
}

/** A resource has to match one entry of each list that is given. */
export interface RuleScope {
  /** A name may end in `*`. */
  readonly types?: readonly string[] | undefined;
  readonly tags?: readonly string[] | undefined;
  readonly targets?: readonly string[] | undefined;
  /** The include that it is limited to. */
  readonly under?: AddressParts | undefined;
}

/** What a rule has against one declaration, at one place. It quotes no value, as any may be secret. */
export interface Finding {
  readonly rule: string;
  /** The rule's. A finding that is `undecided` stops nothing, whatever that is. */
  readonly severity: Severity;
  /** `failed`: the rule could not be evaluated. `undecided`: it needs a value that is not known yet. */
  readonly outcome: 'broken' | 'failed' | 'undecided';
  readonly message: string;
  /** Why it `failed`. */
  readonly reason?: string | undefined;
  readonly hint?: string | undefined;
  /** As `Address.declaration`. */
  readonly address: string;
  /** Its items and targets that have the finding. */
  readonly addresses: readonly string[];
  readonly origin: Origin;
  /** Set if the source has the finding only in these environments. */
  readonly environments?: readonly string[] | undefined;
}

export function stops({ severity, outcome }: Finding): boolean {
  return severity === 'error' && outcome !== 'undecided';
}
