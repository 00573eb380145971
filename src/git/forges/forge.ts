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
