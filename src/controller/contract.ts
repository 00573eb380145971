/** The loop that `serve` and the operator share. `controller.ts` implements it. */
import type { PlannedWrites } from '../mirror/applying.ts';
import type { Environment } from '../model/context.ts';
import type { CaptureDocument, PlanDocument } from '../model/documents.ts';
import type { Registry } from '../model/format.ts';
import type { RunDocument } from '../report/history.ts';
import type { RunRecord } from '../state/entries.ts';
import type { Clock } from '../support/clock.ts';
import type { StackDefinition } from './definition.ts';
import type { ControllerEvent, Diagnostics, ResourceStatus, RunSummary, StackStatus } from './status.ts';

export interface ControllerSettings {
  /** Absolute. It holds clones and checkouts, and the state of each Git stack that names no other store. */
  readonly folder: string;
  /** For `git` itself. Runs get their definition's. */
  readonly env: Environment;
  /** How many runs go on at a time. */
  readonly slots: number;
  readonly clock?: Clock | undefined;
  /** Left out, files in `folder`. */
  readonly memories?: Memories | undefined;
  readonly createRegistry?: (() => Registry) | undefined;
  /** How long a run that is told to stop may go on, before its programs are killed. */
  readonly graceMs?: number | undefined;
}

/** Keeps what the controller must know of a stack after a restart: retries, last results, times and a waiting plan's id. */
export interface Memories {
  load(stack: string): Promise<string | undefined>;
  /** After each run. The text is JSON with no secret, and grows with the resources that have had work. */
  save(stack: string, text: string): Promise<void>;
  forget(stack: string): Promise<void>;
}

/** The methods that name a stack throw a `UserError` if there is none, but for `status`, `drop` and `gate`. */
export interface Controller {
  /** Starts to look after a stack, or takes its new definition. */
  set(definition: StackDefinition): void;
  /** Stops its run and looks after it no more. Its resources and its state stay. With `forget`, its memory goes. */
  drop(stack: string, options?: { readonly forget?: boolean }): Promise<void>;
  /**
   * From now on its only work is a destroy, with retries and approval as for any other. Its health ends as `destroyed`
   * once nothing is left but what its policy keeps. It stays `blocked` by what is protected or held.
   */
  destroy(stack: string): void;
  /** Queues a run, and resolves once it has ended. But for holds, a suspended stack takes none. */
  request(stack: string, request: Request): Promise<RunSummary>;
  /** What a capture would write. It changes nothing. */
  previewCapture(stack: string, addresses?: readonly string[]): Promise<CaptureDocument>;
  /** It survives a restart. A stack whose definition suspends it stays so. */
  suspend(stack: string, isSuspended: boolean): Promise<void>;
  /** Looks for new commits now: in the repositories whose `RepositoryUrl.key` is among these, or in all. */
  poll(repositories?: readonly string[]): Promise<void>;
  /** Puts a gate around each of its runs from now on, or with none takes it away. The stack need not be set yet. */
  gate(stack: string, gate: Gate | undefined): void;

  definitions(): readonly StackDefinition[];
  /** By name. */
  statuses(): readonly StackStatus[];
  status(stack: string): StackStatus | undefined;
  /** In the order of the plan. Empty until a run has read them. */
  resources(stack: string): readonly ResourceStatus[];
  pendingPlan(stack: string): PlanDocument | undefined;
  /** The latest runs that did something or failed, newest first. */
  activity(stack: string): readonly RunSummary[];
  /** From the state, so with the runs of the command line too. Newest first. */
  history(stack: string): Promise<readonly RunRecord[]>;
  runDetails(stack: string, run: number): Promise<RunDocument>;
  diagnostics(): Diagnostics;
  /** Gives the function that ends it. What a listener throws is ignored. */
  subscribe(listener: (event: ControllerEvent) => void): () => void;
  /** Starts nothing more, lets what is under way finish and be recorded, and closes all. */
  stop(): Promise<void>;
}

/** By address, each one's `ResourceStatus.seen`. */
export type Seen = Readonly<Record<string, string>>;

export type Request = { readonly by: string } & (
  | { readonly kind: 'sync' }
  /** Whatever their `onDrift`. Left out, all that have drifted. With `seen` it is refused as a revert would be. */
  | { readonly kind: 'capture'; readonly addresses?: readonly string[] | undefined; readonly seen?: Seen | undefined }
  /** Overwrites drift, whatever its `onDrift`. The drift alone does not show that undoing it takes a replacement. */
  | { readonly kind: 'revert'; readonly seen: Seen; readonly mayReplace?: boolean | undefined }
  | {
      readonly kind: 'hold';
      readonly addresses: readonly string[];
      readonly forMs: number;
      readonly reason?: string | undefined;
    }
  | { readonly kind: 'release'; readonly addresses: readonly string[] }
  /** `Approval.id`. If the plan is another by now, that one waits in its place. */
  | { readonly kind: 'approve'; readonly id: string }
);

/** For whoever else writes to the stack's branch or follows its target, as a mirror does. */
export interface Gate {
  /** Before a run. Once it resolves the branch is fetched afresh. What it throws fails the run. */
  enter(signal: AbortSignal): Promise<void>;
  /** After each plan that is about to be applied. Gives the addresses to leave for a later run, which it asks for itself. */
  review?(plan: PlannedWrites, signal: AbortSignal): Promise<readonly string[]>;
  /** After each `enter`, whatever came of it. What it throws is a warning. */
  leave(run: RunSummary): void;
}
