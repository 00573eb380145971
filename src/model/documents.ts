/** What `--json` prints, the library returns, and the text is made from. Everything in it is masked. */
import type { Origin } from './diagnostic.ts';
import type { Scalar } from './value.ts';
import type { Action, Drift, Reason, Result } from './verdict.ts';

export const FORMAT_VERSION = 1;

/** A value that is fit to print. */
export type Shown = Scalar | readonly Shown[] | { readonly [key: string]: Shown };

export interface StackDocument {
  readonly formatVersion: number;
  readonly stack: string;
  readonly resources: readonly ResourceDocument[];
  readonly outputs: Shown;
}

/** It also has those of its other keys, such as `protect`, that are not as by default. */
export interface ResourceDocument {
  readonly address: string;
  readonly type: string;
  readonly target: string;
  readonly spec: Shown;
  readonly [key: string]: unknown;
}

export interface PlanDocument {
  readonly formatVersion: number;
  readonly stack: string;
  readonly environment: string | null;
  readonly offline: boolean;
  readonly summary: Readonly<Record<Action, number>>;
  readonly changes: readonly ChangeDocument[];
  /** The targets of a rollout, if it has several batches. */
  readonly batches?: readonly (readonly string[])[] | undefined;
  /** The names of the hooks that an apply would run, besides those of single changes. */
  readonly hooks?: readonly string[] | undefined;
}

export interface ChangeDocument {
  readonly address: string;
  readonly type: string;
  readonly target: string;
  readonly identity?: string | undefined;
  /** Where the target's settings put a name that the source leaves open, such as `namespace shop`. */
  readonly within?: string | undefined;
  readonly action: Action;
  readonly reason: Reason;
  readonly detail: string;
  /** Only those that are not agreed. */
  readonly fields: readonly FieldDocument[];
  readonly drift?: Drift | undefined;
  readonly conditional?: true | undefined;
  readonly irreversible?: true | undefined;
  readonly unobserved?: true | undefined;
  readonly nested?: readonly NestedDocument[] | undefined;
  /** The names of the hooks that run around its write. */
  readonly hooks?: readonly string[] | undefined;
  readonly changedAt?: string | undefined;
  readonly changedBy?: string | undefined;
  readonly origin?: Origin | undefined;
}

export interface NestedDocument {
  readonly address: string;
  readonly action: 'create' | 'update' | 'replace' | 'delete';
  readonly note?: string | undefined;
  readonly fields?: readonly { readonly path: string; readonly before: Shown; readonly after: Shown }[] | undefined;
}

export interface FieldDocument {
  readonly path: string;
  readonly side: 'source' | 'live' | 'both';
  readonly declared: Shown;
  readonly recorded: Shown;
  readonly live: Shown;
  /** The action sets it, or takes it along. */
  readonly written: boolean;
  readonly secret?: true | undefined;
  /** Its live value cannot be read, and the record has none. */
  readonly unread?: true | undefined;
  /** Of a live edit, where the target keeps that for each field. */
  readonly changedAt?: string | undefined;
  readonly changedBy?: string | undefined;
}

export interface ApplyDocument {
  readonly formatVersion: number;
  readonly stack: string;
  readonly environment: string | null;
  readonly status: 'succeeded' | 'failed' | 'declined' | 'interrupted';
  /** As `trueup history` numbers them. */
  readonly runs: readonly number[];
  readonly summary: Readonly<Record<Action, number>>;
  readonly changes: readonly AppliedChangeDocument[];
}

export interface AppliedChangeDocument extends ChangeDocument {
  /** Left out where there was no work. */
  readonly result?: Result | undefined;
  readonly error?: string | undefined;
}

export interface CaptureDocument {
  readonly formatVersion: number;
  /** A null path is a declaration that is removed. */
  readonly captured: readonly { readonly address: string; readonly path: string | null }[];
  readonly refused: readonly Refusal[];
  readonly files: readonly FileDocument[];
}

export interface FileDocument {
  readonly file: string;
  readonly size: number;
  readonly deleted?: true;
  /** Null for a file that is not text, or may show a secret. */
  readonly hunks: readonly Hunk[] | null;
}

/** It never quotes a value. */
export interface Refusal {
  readonly address: string;
  readonly path?: string | undefined;
  readonly reason: string;
  readonly hint?: string | undefined;
  readonly origin?: Origin | undefined;
}

export interface Hunk {
  readonly oldStart: number;
  readonly oldLines: number;
  readonly newStart: number;
  readonly newLines: number;
  /** Each starts with a space, `-`, `+`, or `\` for a note. */
  readonly lines: readonly string[];
}

/** Only an error stops a plan. */
export type Severity = 'error' | 'warning' | 'info';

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
