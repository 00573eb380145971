import type { AddressParts } from './address.ts';
import type { Origin } from './diagnostic.ts';
import type { Finding, Severity } from './documents.ts';
import type { FieldPath } from './field-path.ts';
import type { Peer } from './platform.ts';
import type { PlainMap, ValueMap } from './value.ts';

export const SEVERITIES = ['error', 'warning', 'info'] as const;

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

/** Something that a platform knows to be a mistake. */
export interface BuiltInRule {
  /** Such as `host/world-writable`. No rule of a stack has a slash. */
  readonly id: string;
  readonly severity: Severity;
  /** The message of a fault that has none. */
  readonly summary: string;
  readonly hint: string;
  /** By default, all of its platform. */
  readonly types?: readonly string[];
  /** Pure. What is not known yet is no fault. */
  check(resource: Inspected): Iterable<Fault>;
}

export interface Inspected extends Peer {
  /** The spec as the source gave it, in which a secret or an output is no text. */
  readonly written: ValueMap;
  /** All resources of its target. */
  readonly peers: readonly Peer[];
  /** Of its target. */
  readonly settings: ValueMap;
}

export interface Fault {
  /** Starts at the spec. */
  readonly path: FieldPath;
  /** It may name an object, and quotes no other value. */
  readonly message?: string | undefined;
  /** It may well be meant, so it is only a warning unless the stack gives the rule a severity. */
  readonly isDoubtful?: boolean | undefined;
}

/** What a stack file says of the built-in rules. */
export interface LintSettings {
  /** Left out, the whole stack. */
  readonly under?: AddressParts | undefined;
  /** Their errors stop a plan. */
  readonly enforce?: boolean | undefined;
  readonly severities: Readonly<Record<string, Severity | 'off'>>;
  locate(rule: string): Origin;
}

export type { Finding, Severity };

export function stops({ severity, outcome }: Finding): boolean {
  return severity === 'error' && outcome !== 'undecided';
}
