import type { FieldPath } from './field-path.ts';

export const ON_DRIFT = ['revert', 'capture', 'report'] as const;
export const ON_REMOVE = ['delete', 'keep'] as const;
export const POLICIES = ['full-control', 'apply', 'create-only', 'observe'] as const;

export type OnDrift = (typeof ON_DRIFT)[number];
export type OnRemove = (typeof ON_REMOVE)[number];
export type Policy = (typeof POLICIES)[number];

/** How the engine treats a resource, as against what the resource is. The record keeps a copy. */
export interface Lifecycle {
  readonly onDrift: OnDrift;
  /** Left out, what trueup created is deleted and what it adopted is forgotten. */
  readonly onRemove?: OnRemove | undefined;
  /** Whether an object stays once another has replaced it. Left out, `onRemove` says. */
  readonly keepsReplaced?: boolean | undefined;
  /** `destroy` is refused, though the declaration may go. */
  readonly resistsDestroy?: boolean | undefined;
  readonly policy: Policy;
  readonly protect: boolean;
  readonly ignore: readonly FieldPath[];
  readonly tags: readonly string[];
  readonly sync?: Sync | undefined;
}

/** When a controller is to look at a resource unasked, and what it may do then. It never permits more than `policy`. */
export type Sync = { readonly enabled: boolean; readonly policy: Policy } & Timing;

/** A period counts from the end of the last run. A schedule is as for cron. */
export type Timing = { readonly periodSeconds: number } | { readonly schedule: string; readonly timezone: string };

/** What an include, `defaults` or the command line lays down for the resources under it. */
export type Defaults = Partial<Pick<Lifecycle, 'onDrift' | 'onRemove' | 'policy' | 'tags'>>;

export const DEFAULT_LIFECYCLE: Lifecycle = {
  onDrift: 'revert',
  policy: 'full-control',
  protect: false,
  ignore: [],
  tags: [],
};

/** Each policy permits all that the later ones do. */
export function permitsMore(one: Policy, other: Policy): boolean {
  return POLICIES.indexOf(one) < POLICIES.indexOf(other);
}

export function stricter(one: Policy, other: Policy): Policy {
  return permitsMore(one, other) ? other : one;
}
