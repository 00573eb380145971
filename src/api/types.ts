import type { Diagnostic } from '../model/diagnostic.ts';
import type { CaptureDocument, Finding, PlanDocument } from '../model/documents.ts';
import type { Defaults } from '../model/lifecycle.ts';
import type { RunOptions } from '../model/options.ts';
import type { Action, Result } from '../model/verdict.ts';

/** Which stack, and which part of it. Where nothing else is said, an option means what the flag of its name does. */
export interface StackOptions extends RunOptions, Omit<Defaults, 'tags'> {
  /** The process's working directory by default. */
  readonly directory?: string | undefined;
  readonly file?: string | undefined;
  readonly format?: string | undefined;
  /** As `--env`. */
  readonly environment?: string | undefined;
  /** As `--state`. */
  readonly state?: string | undefined;
  readonly params?: Readonly<Record<string, string | number | boolean>> | undefined;
  /** In place of `process.env`. */
  readonly variables?: Readonly<Record<string, string | undefined>> | undefined;
  /** An empty list is refused here, and for `tags` and `targets`, rather than taken for everything. */
  readonly only?: readonly string[] | undefined;
  readonly exclude?: readonly string[] | undefined;
  readonly tags?: readonly string[] | undefined;
  readonly targets?: readonly string[] | undefined;
  readonly parallel?: number | undefined;
  /** Asks for a gentle stop: what is under way is finished and recorded. */
  readonly signal?: AbortSignal | undefined;
  /** If it throws, the call stops gently and rejects with that error. */
  readonly onEvent?: ((event: RunEvent) => void) | undefined;
}

export interface DriftOptions extends StackOptions {
  readonly baseline?: string | undefined;
  readonly retarget?: boolean | undefined;
  readonly owned?: boolean | undefined;
}

interface Choices {
  /** Removes all that the stack has made, as `trueup destroy` does. */
  readonly destroy?: boolean | undefined;
  readonly prefer?: 'source' | 'live' | undefined;
  readonly allowDelete?: boolean | undefined;
  readonly adopt?: boolean | undefined;
  readonly retarget?: boolean | undefined;
  readonly owned?: boolean | undefined;
}

export interface PlanOptions extends DriftOptions, Choices {
  readonly offline?: boolean | undefined;
}

/** `true` goes ahead unasked, as `--yes` does. A function is shown what would be done, and only its `true` is consent. */
export type Approval<Document> = boolean | ((document: Document) => boolean | Promise<boolean>);

export interface ApplyOptions extends StackOptions, Choices {
  readonly allowStale?: boolean | undefined;
  /** Asked for each round that has work, while the lock is held. */
  readonly approve: Approval<PlanDocument>;
  /** False as `--no-wait`. */
  readonly wait?: boolean | undefined;
  readonly timeoutMs?: number | undefined;
}

interface Capturing extends DriftOptions {
  readonly allowStale?: boolean | undefined;
  readonly prefer?: 'source' | 'live' | undefined;
  readonly prune?: boolean | undefined;
  readonly from?: string | undefined;
  readonly perTarget?: boolean | undefined;
  /** One of an apply's `runs`. */
  readonly fromHistory?: number | undefined;
  /** As `--all-envs`. */
  readonly allEnvironments?: boolean | undefined;
  readonly allowSensitive?: boolean | undefined;
  readonly allowOverride?: boolean | undefined;
}

export type CaptureOptions = Capturing &
  (
    | { readonly approve: Approval<CaptureDocument>; readonly dryRun?: boolean | undefined }
    | { readonly approve?: undefined; readonly dryRun: true }
  );

export interface CaptureResult extends CaptureDocument {
  readonly status: 'written' | 'dry-run' | 'declined' | 'nothing';
}

/** More types of event may come, so pass over those that you do not know. */
export type RunEvent =
  | { readonly type: 'started'; readonly address: string; readonly action: Action }
  | {
      readonly type: 'ended';
      readonly address: string;
      readonly action: Action;
      readonly result: Result;
      readonly detail?: string | undefined;
    }
  | { readonly type: 'notice'; readonly address?: string | undefined; readonly text: string }
  | { readonly type: 'diagnostic'; readonly diagnostic: Diagnostic }
  | { readonly type: 'finding'; readonly finding: Finding };
