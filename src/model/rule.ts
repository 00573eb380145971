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
