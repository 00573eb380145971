/** What the controller says of its stacks, on its routes too. Everything here is masked JSON, with times in ISO form. */
import type { Diagnostic } from '../model/diagnostic.ts';
import type { ChangeDocument } from '../model/documents.ts';
import type { OnDrift, Policy } from '../model/lifecycle.ts';
import type { Action, Result } from '../model/verdict.ts';

/** A stack has the first of these that holds. */
export const HEALTHS = [
  'destroyed',
  'suspended',
  'failing',
  'needs-approval',
  'blocked',
  'drifted',
  'out-of-sync',
  'healthy',
  'unknown',
] as const;
export type Health = (typeof HEALTHS)[number];

/**
 * In the queue's order. `change` follows a new commit or definition, `request` is what somebody asked for,
 * `retry-sync` repeats a `watch` or `routine` run with its rights, and `retry` any other.
 */
export const OPERATIONS = ['request', 'change', 'retry', 'retry-sync', 'destroy', 'watch', 'routine'] as const;
export type Operation = (typeof OPERATIONS)[number];

export interface StackStatus {
  readonly name: string;
  /** The repository's URL with no credentials, or the folder. */
  readonly source: string;
  readonly branch?: string | undefined;
  readonly path?: string | undefined;
  readonly health: Health;
  readonly activity: 'idle' | 'queued' | 'running';
  /** What is queued or running. */
  readonly operation?: Operation | undefined;
  /** The `version` of the definition that the last run had. */
  readonly observedVersion?: string | undefined;
  /** The commit that the last run read. */
  readonly commit?: string | undefined;
  /** The last one whose changes were all carried out or refused. */
  readonly appliedCommit?: string | undefined;
  /** How many resources have each health. */
  readonly counts: Readonly<Record<ResourceHealth, number>>;
  /** Not until a run has read the targets, nor after a check that failed. */
  readonly isDriftKnown: boolean;
  /** Goes up whenever `Controller.resources` changes. */
  readonly edition: number;
  /** Why the last run failed as a whole, such as a bad commit, and its warnings. Files start at the repository's root. */
  readonly problems: readonly Diagnostic[];
  readonly approval?: Approval | undefined;
  /** The URL of the open pull request that holds its captures. */
  readonly pullRequest?: string | undefined;
  readonly lastRun?: RunSummary | undefined;
  readonly lastSyncAt?: string | undefined;
  readonly nextSyncAt?: string | undefined;
  /** The highest count and the earliest time, over the stack and its resources. */
  readonly retryCount: number;
  readonly nextRetryAt?: string | undefined;
}

/** A plan that waits. `Controller.pendingPlan` gives it. */
export interface Approval {
  /** Stands for the source, the work and the live values that it was planned against. */
  readonly id: string;
  readonly since: string;
  /** In words, such as `it deletes 12 resources, and maxDeletes is 10`. */
  readonly reason: string;
}

/** A resource has the first of these that holds. `out-of-sync`: the source has a change that is not applied. */
export const RESOURCE_HEALTHS = ['failing', 'held', 'blocked', 'drifted', 'out-of-sync', 'healthy'] as const;
export type ResourceHealth = (typeof RESOURCE_HEALTHS)[number];

export interface ResourceStatus {
  readonly address: string;
  readonly type: string;
  readonly target: string;
  readonly dependsOn: readonly string[];
  readonly onDrift: OnDrift;
  readonly policy: Policy;
  readonly health: ResourceHealth;
  /** As the last plan had it. Left out where source and live agree. */
  readonly change?: ChangeDocument | undefined;
  /** Stands for `change`, so that a request can say what its sender saw. */
  readonly seen?: string | undefined;
  readonly hold?: { readonly until: string; readonly by: string; readonly reason?: string | undefined } | undefined;
  /** Why its drift could not be captured. */
  readonly refusal?: string | undefined;
  readonly last?: LastResult | undefined;
  readonly retry?: Retry | undefined;
}

export interface LastResult {
  readonly at: string;
  readonly action: Action;
  readonly result: Result | 'not-observed';
  readonly detail?: string | undefined;
}

export interface Retry {
  readonly operation: 'retry' | 'retry-sync';
  /** How many retries have failed. */
  readonly count: number;
  readonly limit: number;
  /** Left out once the limit is reached. */
  readonly nextAt?: string | undefined;
}

export interface RunSummary {
  readonly operation: Operation;
  /** In words, such as `commit 1a2b3c4` or `revert by ci`. */
  readonly cause: string;
  readonly commit?: string | undefined;
  readonly startedAt: string;
  readonly endedAt: string;
  /** `waiting`: for approval. `refused`: a request that no longer fits what was seen. */
  readonly outcome: 'succeeded' | 'failed' | 'waiting' | 'refused' | 'interrupted';
  /** One line, such as `2 created, 1 updated`, or the first error. */
  readonly summary: string;
  /** How many of each action were done. */
  readonly done: Readonly<Partial<Record<Action, number>>>;
  readonly captured: number;
  /** As `trueup history` numbers them. */
  readonly runs: readonly number[];
}

export type ControllerEvent = { readonly stack: string } & (
  | { readonly type: 'status'; readonly status: StackStatus }
  | { readonly type: 'dropped' }
  /** `total` steps are about to be carried out. */
  | { readonly type: 'applying'; readonly total: number }
  /** With no `result`, the step has started. */
  | {
      readonly type: 'step';
      readonly address: string;
      readonly action: Action;
      readonly result?: Result | undefined;
      readonly detail?: string | undefined;
    }
  | { readonly type: 'notice'; readonly level: 'info' | 'warning'; readonly text: string }
  | { readonly type: 'ended'; readonly run: RunSummary }
);

export interface Diagnostics {
  readonly stacks: number;
  readonly slots: number;
  readonly running: readonly QueueEntry[];
  /** In the order in which they would start. */
  readonly queued: readonly QueueEntry[];
  /** With no `address`, the run failed as a whole. */
  readonly retries: readonly (Retry & { readonly stack: string; readonly address?: string | undefined })[];
  /** Since the start. `faults` are the runs that ended in an exception which is not the user's to mend. */
  readonly totals: { readonly runs: number; readonly failures: number; readonly faults: number };
}

export interface QueueEntry {
  readonly stack: string;
  readonly operation: Operation;
  readonly since: string;
}
