import type { Action, ControllerEvent } from '../types.ts';

/** What a run has said since it started, or since the page began to listen. */
export interface Progress {
  total: number | undefined;
  finished: number;
  failed: number;
  readonly underWay: Map<string, Action>;
  /** The latest. */
  notice?: string;
}

export function noProgress(): Progress {
  return { total: undefined, finished: 0, failed: 0, underWay: new Map() };
}

export function advance(
  progress: Progress,
  event: Extract<ControllerEvent, { type: 'applying' | 'step' | 'notice' }>,
): void {
  if (event.type === 'applying') progress.total = progress.finished + event.total;
  else if (event.type === 'notice') progress.notice = event.text;
  else if (event.result === undefined) progress.underWay.set(event.address, event.action);
  else {
    progress.underWay.delete(event.address);
    progress.finished++;
    if (event.result === 'failed') progress.failed++;
  }
}
