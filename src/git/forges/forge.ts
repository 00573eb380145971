export interface PullRequest {
  readonly number: number;
  readonly url: string;
  readonly state: 'open' | 'merged' | 'closed';
  readonly body: string;
  /** Where the forge keeps its last commit, even once its branch has gone. */
  readonly headRef: string;
}

export interface Opening {
  readonly branch: string;
  readonly base: string;
  readonly title: string;
  readonly body: string;
}

/** The pull requests of one repository. Its methods throw a `UserError`. */
export interface Forge {
  /** Those from a branch of the repository itself, never of a fork. The newest comes first. */
  list(branch: string): Promise<PullRequest[]>;
  open(opening: Opening): Promise<PullRequest>;
  update(number: number, change: { readonly body: string; readonly close: boolean }): Promise<void>;
}

export type ForgeKind = 'github' | 'gitlab' | 'gitea';

export interface OpenPull {
  readonly number: number;
  /** The branch that it is to be merged into. */
  readonly base: string;
  readonly commit: string;
  readonly headRef: string;
  /** Its branch in the repository itself, as far as the forge says. Undefined for a fork's. */
  readonly ownBranch: string | undefined;
}

export interface Comment {
  readonly id: number;
  readonly body: string;
}

/** The pull requests of one repository, and what the token's account says on them. Its methods throw a `UserError`. */
export interface Discussions {
  openPulls(): Promise<OpenPull[]>;
  /** The number of the merged one that brought this commit. */
  mergedPullOf(commit: string): Promise<number | undefined>;
  /** Those that this account wrote, the oldest first. */
  ownComments(pull: number): Promise<Comment[]>;
  addComment(pull: number, body: string): Promise<Comment>;
  editComment(pull: number, comment: Comment): Promise<void>;
}
