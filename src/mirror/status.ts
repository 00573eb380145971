/** What a mirror says of itself. */
import type { BranchStatus } from '../git/writer/model.ts';
import type { PruneMode, Unmirrored } from './model.ts';

export interface MirrorStatus {
  readonly formatVersion: number;
  /** Every remote works, and every target is ready or suspended. */
  readonly ready: boolean;
  readonly branches: readonly BranchReport[];
  readonly targets: readonly TargetReport[];
}

export interface BranchReport extends Omit<BranchStatus, 'oldestUnpushed'> {
  readonly repository: string;
  readonly branch: string;
  readonly oldestUnpushedSeconds: number;
  /** The public half. */
  readonly signingKey: string | undefined;
}

export interface TargetReport {
  readonly name: string;
  readonly state: 'ready' | 'reconciling' | 'stalled' | 'suspended';
  readonly reason: string | undefined;
  readonly prune: PruneMode;
  readonly lastResync: ResyncReport | undefined;
  readonly unresolvedAuthors: number;
  /** Changes that a resync had to stand in for. */
  readonly droppedChanges: number;
  readonly templateFailures: number;
  /** The types that cannot be listed or watched. */
  readonly unread: readonly { readonly what: string; readonly reason: string; readonly expected: boolean }[];
  readonly unmirrored: readonly { readonly object: string; readonly outcome: Outcome; readonly reason: string }[];
}

/** What is `left-out` is not meant to be mirrored. */
export type Outcome = Unmirrored['outcome'] | 'left-out';

export const OUTCOMES: readonly Outcome[] = ['refused', 'retained', 'skipped', 'placement-skipped', 'left-out'];

export interface ResyncReport {
  readonly created: number;
  readonly updated: number;
  readonly deleted: number;
  readonly skipped: number;
  readonly placementSkipped: number;
  readonly refused: number;
  readonly retained: number;
  readonly prune: PruneMode;
}

export interface Log {
  /** One line, which may hold other people's text. */
  readonly note: (text: string) => void;
  readonly warn: (text: string, hint?: string) => void;
}
