import type { FieldPath } from '../model/field-path.ts';
import type { Declaration } from '../model/format.ts';
import type { Rule } from '../model/rule.ts';
import type { OutputLookup, ValueMap } from '../model/value.ts';

/** A resource, as far as it is known. */
export interface Subject {
  readonly declaration: Declaration;
  /** Prepared and revealed. Any part may be unknown. */
  readonly spec: ValueMap;
  /** For what is deferred in `Declaration.written`. Left out, that is unknown. */
  readonly outputs?: OutputLookup | undefined;
}

/** A rule that is ready to be checked, whether or not it is written in CEL. */
export interface Check extends Omit<Rule, 'condition' | 'given'> {
  /** Pure. Undefined if the resource keeps to the rule. */
  judge(subject: Subject): Verdict | undefined;
}

export interface Verdict {
  /** `undecided`: it needs a value that is not known yet. `invalid`: the fault is the rule's own. */
  readonly outcome: 'broken' | 'failed' | 'undecided' | 'invalid';
  /** Why it could not be evaluated. It never quotes a value, which may be secret. */
  readonly reason?: string | undefined;
  /** In place of the rule's own. */
  readonly hint?: string | undefined;
  /** What it is about, from the resource on, as in `['spec', 'mode']`. */
  readonly path: FieldPath;
}
