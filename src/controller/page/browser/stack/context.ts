import type { Progress } from '../data/progress.ts';
import type { ResourceStatus, StackStatus } from '../types.ts';

/** What each part of a stack's view is given. */
export interface StackContext {
  readonly status: StackStatus;
  readonly resources: readonly ResourceStatus[];
  readonly progress: Progress | undefined;
  readonly mayAct: boolean;
  /** Why the stack takes no request now. */
  readonly hindrance: string | undefined;
}

/** Whether it has a live edit to capture or revert. A held one is left alone. */
export function hasOpenDrift({ change, seen, hold }: ResourceStatus): boolean {
  return change?.drift !== undefined && change.drift !== 'stale' && seen !== undefined && hold === undefined;
}
