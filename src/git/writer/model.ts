/** What those who write to a branch see of its worker. The comments here are the specification. */
import type { Attribution, Identity } from '../identity.ts';
import type { Tree } from './tree.ts';

export interface BranchSettings {
  readonly branch: string;
  /** Where a branch that does not exist starts. By default, at the remote's `HEAD`. */
  readonly parent?: string | undefined;
  /** How long a window stays open after its last change. With 0 each change is a commit, and is pushed at once. */
  readonly windowMs: number;
  readonly pushIntervalMs: number;
  /** For what is queued, and again for what awaits a push. */
  readonly budgetBytes: number;
}

export interface Pushed {
  readonly hash: string;
  readonly author: Identity;
  readonly message: string;
}

export interface BranchListener {
  pushed(commit: Pushed): void;
  /** Told when the reason changes. With none, the remote works again. */
  failing(reason: string | undefined): void;
}

/** What a write came to when it was first planned. Its edits are in the tree by then. */
export interface Decision {
  readonly message: string;
  /** What it holds on to until it is pushed. */
  readonly bytes: number;
  /** Why one of its changes was not written, if so. */
  readonly shortfall?: string | undefined;
  /** Makes the same edits on a newer tip, without planning again. If it throws, the write is refused and leaves no edit. */
  redo(tree: Tree): Promise<void>;
}

/** One folder that is kept on the branch. A commit holds the changes of one contributor and one author. */
export interface Contributor<Change> {
  /** Two changes of one key in one window, as one. */
  merge(earlier: Change, later: Change): Change;
  /** Undefined writes nothing, not even an empty commit. If it throws, the write is refused and leaves no edit. */
  decide(tree: Tree, window: Window<Change>): Promise<Decision | undefined>;
  /** A write was refused, when it was planned or replayed. Its changes are not on the branch. */
  refused(reason: string, window: Window<Change>): void;
  pushed?(commit: Pushed): void;
}

export interface Window<Change> {
  /** In first-seen order. Empty for a request that asks for an empty commit. */
  readonly changes: readonly Change[];
  readonly author: Attribution;
  /** The text of the commit request that closed it. */
  readonly request?: string | undefined;
}

export interface Offer<Change> {
  readonly key: string;
  readonly author: Attribution;
  readonly bytes: number;
  readonly change: Change;
  /** What a resync that covers it has among its `scopes`. */
  readonly scope: string;
}

export interface Resync {
  /** A queued resync of the same contributor and scopes gives way to it. */
  readonly scopes: readonly string[];
  readonly bytes: number;
  readonly decide: (tree: Tree) => Promise<Decision | undefined>;
}

/** `committed` does not mean pushed yet. */
export type Resynced =
  | { readonly result: 'committed' | 'unchanged' | 'superseded' }
  | { readonly result: 'refused'; readonly reason: string };

export interface CommitRequest {
  /** Whose window it closes. */
  readonly author: Attribution;
  /** The author of an empty commit that no window led to. By default, `author`. */
  readonly submitter?: Attribution | undefined;
  readonly message: string;
  readonly commitEmpty: boolean;
  /** How long it waits, from when it is queued, for changes that are still on their way. */
  readonly delayMs: number;
  /** Withdraws it, unless it has been acted on. */
  readonly signal?: AbortSignal | undefined;
}

export interface RequestOutcome {
  readonly result: 'Committed' | 'AlreadyPresent' | 'NoOpenWindow' | 'Withdrawn' | 'Refused';
  /** As it was pushed. An empty commit has one too. */
  readonly hash?: string | undefined;
  readonly reason?: string | undefined;
}

export interface BranchStatus {
  /** Those that have been pushed. */
  readonly commits: number;
  readonly pushFailures: number;
  /** Why the last fetch or push failed, until one succeeds. */
  readonly failure: string | undefined;
  readonly queuedBytes: number;
  readonly unpushedBytes: number;
  readonly oldestUnpushed: Date | undefined;
  /** The remote's tip as last seen. Undefined while the branch is not there. */
  readonly tip: string | undefined;
}

export interface Refreshed {
  readonly exists: boolean;
  readonly hasMoved: boolean;
}
