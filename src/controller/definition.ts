/** What a front end tells the controller about a stack: `serve` from its flags or file, the operator from a resource. */
import type { Credentials } from '../git/credentials.ts';
import type { ForgeChoice } from '../git/forges/choose.ts';
import type { RepositoryUrl } from '../git/url.ts';
import type { Environment } from '../model/context.ts';
import type { Policy, Timing } from '../model/lifecycle.ts';
import type { PlainMap } from '../model/value.ts';
import type { StackRequest } from '../workflows/locate.ts';

export interface StackDefinition extends StackSettings {
  /** Unique in the controller. It may hold a slash. */
  readonly name: string;
  /** Differs whenever anything else here does. A new one is fresh work. */
  readonly version: string;
  readonly source: FolderSource | GitSource;
  /** As the command line has them. `file` starts at the source's folder or `path`. */
  readonly request: Omit<StackRequest, 'context' | 'registry' | 'openStore'>;
  /** All the environment that a run gets. Asked for each run, as it may be rotated. What it throws fails the run. */
  variables(): Promise<Environment> | Environment;
  /** The last word on what a run may use. `root` is the checkout, or the source's folder. */
  adapt?(request: StackRequest, root: string): Promise<StackRequest> | StackRequest;
  /** Given the outputs, secret ones in clear, after each run that may have changed them. What it throws fails the run. */
  publish?(outputs: PlainMap): Promise<void>;
}

export interface StackSettings {
  /** Of routine syncs. A resource's own `sync` goes before it. */
  readonly timing: Timing;
  /** The most that a routine sync may do. It never permits more than a resource's own policy. */
  readonly syncPolicy: Policy;
  /** Left out: a pull request where the forge is known, or else a push; for a folder a commit, or outside Git its files. */
  readonly captures?: 'pull-request' | 'push' | 'commit' | 'files' | undefined;
  readonly forge?: ForgeChoice | undefined;
  /** A file that holds a private SSH key. */
  readonly signingKey?: string | undefined;
  /** Whether pull requests to it get their plan, and whose are trusted to run code and reach targets for that. */
  readonly pullRequests: 'off' | 'offline' | 'trust-branches';
  /** Every plan that writes waits for approval. */
  readonly requireApproval: boolean;
  /** A plan that deletes or replaces more than this waits for approval. */
  readonly maxDeletes: number;
  /** As `--allow-delete`, `--adopt` and `--allow-stale`. */
  readonly allowDelete: boolean;
  readonly adopt: boolean;
  readonly allowStale: boolean;
  readonly suspend: boolean;
  /** Whether an edit that a platform reports starts a sync. */
  readonly watch: boolean;
  /** Of one run. */
  readonly timeoutMs: number;
  /** Retry n, from 0, waits this times 2 to the n. */
  readonly retryDelayMs: number;
  readonly retryLimit: number;
}

export const DEFAULT_SETTINGS: StackSettings = {
  timing: { periodSeconds: 60 },
  syncPolicy: 'full-control',
  pullRequests: 'offline',
  requireApproval: false,
  maxDeletes: 10,
  allowDelete: false,
  adopt: false,
  allowStale: false,
  suspend: false,
  watch: true,
  timeoutMs: 86_400_000,
  retryDelayMs: 300_000,
  retryLimit: 5,
};

/** The files as they are, with their state beside them as for any command. */
export interface FolderSource {
  readonly kind: 'folder';
  /** Absolute. */
  readonly folder: string;
  readonly pollMs: number;
}

export interface GitSource {
  readonly kind: 'git';
  readonly url: RepositoryUrl;
  /** Left out, the remote's default branch. */
  readonly branch?: string | undefined;
  /** The stack's folder in the repository, or `.`. */
  readonly path: string;
  readonly pollMs: number;
  /** Asked for each time, as they may be rotated. */
  credentials(this: void): Promise<Credentials> | Credentials;
  /** Stacks share a clone only if this is equal too, so that none reads with another's credentials. */
  readonly credentialsKey: string;
}
