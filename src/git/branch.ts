/** What those who write to a branch see of its worker. The comments here are the specification. */

export interface Identity {
  readonly name: string;
  readonly email: string;
}

/** Who made a change. It is never guessed. */
export type Attribution = { readonly outcome: 'not-attempted' | 'unresolved' } | Actor;

export interface Actor {
  readonly outcome: 'resolved';
  /** As the target knows them. */
  readonly user: string;
  /** From OIDC claims. Anything may be in them. */
  readonly name?: string | undefined;
  readonly email?: string | undefined;
}

/** Paths in it are absolute. Left out, a credential is whatever the user's own `git` and `ssh` find. */
export interface Remote {
  /** It may hold a user and a password, which are never shown. */
  readonly url: string;
  /** The first of these three that is given is used. */
  readonly sshKey?: string | undefined;
  readonly basic?: { readonly user?: string | undefined; readonly password: string } | undefined;
  readonly bearer?: string | undefined;
  /** The text of a `known_hosts` file. An unknown key is refused with or without it. */
  readonly knownHosts?: string | undefined;
  /** PEM, for a private certificate authority. */
  readonly certificateAuthority?: string | undefined;
}

export interface BranchSettings {
  readonly remote: Remote;
  readonly branch: string;
  /** Where a branch that does not exist starts. By default, the remote's `HEAD`. */
  readonly parent?: string | undefined;
  readonly committer: Partial<Identity>;
  /** The path of an SSH private key to sign with. */
  readonly signingKey?: string | undefined;
  /** How long a window stays open after its last change. With 0 each change is a commit, and is pushed at once. */
  readonly windowMs: number;
  readonly pushIntervalMs: number;
  /** For what is queued, and again for what awaits a push. */
  readonly budgetBytes: number;
}

export interface TreeEntry {
  /** From the repository's root, with `/`. */
  readonly path: string;
  readonly kind: 'file' | 'symlink' | 'submodule';
  /** Equal for equal content. */
  readonly id: string;
}

/** The branch's files, with the edits of the write under way. No call but `list` costs more as the tree grows. */
export interface Tree {
  /** Stands for the tree as it is now. */
  mark(): unknown;
  /** The paths that may differ from when `mark` was taken, by anybody's doing. Undefined if that cannot be told. */
  changedSince(mark: unknown): readonly string[] | undefined;
  /** All that is at or below a path. The root is the empty text. */
  list(folder: string): Promise<readonly TreeEntry[]>;
  entry(path: string): Promise<TreeEntry | undefined>;
  /** Reads that are made together are served together. */
  read(path: string): Promise<Buffer | undefined>;
  /** Throws for a path that Git would not check out, or that leads through a file, a symlink or a submodule. */
  write(path: string, content: string | Uint8Array): void;
  remove(path: string): void;
}

/** What a write came to when it was first planned. Its edits are in the tree by then. */
export interface Decision {
  readonly message: string;
  /** What it holds on to until it is pushed. */
  readonly bytes: number;
  /** Makes the same edits on a newer tip, without planning again. If it throws, the write is refused and leaves no edit. */
  redo(tree: Tree): Promise<void>;
}

/** One folder that is kept on the branch. A commit holds the changes of one contributor and one author. */
export interface Contributor<Change> {
  readonly name: string;
  /** Two changes of one key in one window, as one. */
  merge(earlier: Change, later: Change): Change;
  /** Undefined writes nothing, not even an empty commit. If it throws, the write is refused and leaves no edit. */
  decide(tree: Tree, window: Window<Change>): Promise<Decision | undefined>;
  /** Some of its changes were dropped or refused, so only a resync can put the folder right. */
  lost(reason: string): void;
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
  /** What a resync that covers it has as its `scope`. */
  readonly scope: string;
}

export interface Resync {
  /** A queued resync of the same contributor and scope gives way to it. */
  readonly scope: string;
  readonly bytes: number;
  decide(tree: Tree): Promise<Decision | undefined>;
}

/** `committed` does not mean pushed yet. */
export type Resynced =
  | { readonly result: 'committed' | 'unchanged' | 'superseded' }
  | { readonly result: 'refused'; readonly reason: string };

export interface CommitRequest {
  readonly author: Attribution;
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
  readonly commits: number;
  readonly pushFailures: number;
  /** Why the last fetch or push failed, until one succeeds. */
  readonly failure: string | undefined;
  readonly queuedBytes: number;
  readonly unpushedBytes: number;
  readonly oldestUnpushed: Date | undefined;
  /** The remote's tip as last seen. Undefined while the branch is unborn. */
  readonly tip: string | undefined;
}

/** One ordered queue for one branch of one repository. */
export interface Branch {
  offer<Change>(contributor: Contributor<Change>, offer: Offer<Change>): void;
  /** Each gets exactly one answer. One that is larger than the budget is taken all the same, once nothing else waits. */
  resync<Change>(contributor: Contributor<Change>, resync: Resync): Promise<Resynced>;
  /** Answers once its commit is on the remote, or there is known to be none. */
  request<Change>(contributor: Contributor<Change>, request: CommitRequest): Promise<RequestOutcome>;
  /** Reads the remote's tip again, in its turn, and shows the tree to `look`. It never writes. */
  refresh(look?: (tree: Tree) => Promise<void>): Promise<{ readonly exists: boolean; readonly hasMoved: boolean }>;
  /** Closes the open window and pushes all that is queued. Rejects if that push fails. */
  flush(): Promise<void>;
  status(): BranchStatus;
  /** Flushes if it can, and ends its processes. */
  close(): Promise<void>;
}
