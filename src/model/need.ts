import type { Origin } from './diagnostic.ts';

/** Something outside the source that a stack relies on, and whether it is there. It never holds a secret's value. */
export interface Need {
  readonly kind: 'program' | 'secret' | 'credential' | 'target' | 'state';
  readonly name: string;
  /** A `warning` is missing too, but a plan can do without it. `unchecked` waits for another need, or for an apply. */
  readonly status: 'ok' | 'missing' | 'warning' | 'unchecked';
  /** What was found: starts in lower case, no full stop. */
  readonly detail: string;
  /** What to do about it: whole sentences. */
  readonly hint?: string | undefined;
  /** The place in the source that asks for it. If it is missing, it stands for the source's errors at that place. */
  readonly origin?: Origin | undefined;
}
