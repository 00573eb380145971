import type { Origin } from './diagnostic.ts';
import type { ValueMap } from './value.ts';

/** A command that goes with a change or a run. It is no resource: it has no record, and a plan never runs it. */
export interface Hook {
  /** As the source calls it, such as `pre_apply`. */
  readonly name: string;
  /** A task type. */
  readonly type: string;
  /** It may hold secrets, and nothing deferred. */
  readonly spec: ValueMap;
  /** Absolute. Where the spec's relative paths start. */
  readonly folder: string;
  locate(): Origin;
}

/** How a source wants its changes to be carried out. */
export interface Procedure {
  readonly rollout?: Rollout | undefined;
  /** Each target takes its declarations one after another, in the source's order. The items of one go together. */
  readonly isSequential?: boolean | undefined;
  /** Nothing more starts on a target once something has failed there. */
  readonly stopsAtFailure?: boolean | undefined;
  readonly hooks?: readonly RunHook[] | undefined;
}

/** Of the hosts that have work. */
export type HostCount = number | { readonly percent: number };

/** Hosts go in batches. A batch starts once the last one has ended, its checks included. */
export interface Rollout {
  /** The targets that take turns, in order. Any other is not held back. */
  readonly targets: readonly string[];
  /** The size of each batch. The last one repeats. A percentage is rounded down, to at least one host. */
  readonly serial: readonly HostCount[];
  /** No further batch starts once more hosts than this have failed. */
  readonly maxFailures: HostCount;
  /** `maxFailures` holds for each batch by itself, and a percentage is of that batch. */
  readonly isPerBatch?: boolean | undefined;
}

export interface RunHook extends Hook {
  readonly target: string;
  /**
   * - `before`: ahead of an apply that has work. If it fails, nothing is changed.
   * - `after`: when an apply that had work has ended.
   * - `always`: after every apply that was not declined.
   * - `success`, `failure`: after such an apply, once for each target on which it had work and ended so.
   * - `drift`: after `trueup drift`, once for each target that has drifted.
   *
   * All but the first only warn if they fail.
   */
  readonly when: 'before' | 'after' | 'always' | 'success' | 'failure' | 'drift';
  /** For a hook that runs once for each target: the spec to use in place of `spec`. */
  readonly specFor?: ((tally: Tally) => ValueMap) | undefined;
}

/** How many resources on one target ended which way. */
export interface Tally {
  readonly target: string;
  readonly changed: number;
  readonly unchanged: number;
  readonly failed: number;
  readonly drifted: number;
}
