import type { Result } from '../model/verdict.ts';
import type { Change } from './plan.ts';

export interface Outcome {
  /** As it was carried out, which may be less than was planned. */
  readonly change: Change;
  readonly result: Result;
  readonly detail?: string | undefined;
  /** Its batch of a rollout never started. */
  readonly isHalted?: boolean | undefined;
}

export interface Progress {
  started(step: Change): void;
  notice(step: Change, text: string): void;
  /** For each step that had work. */
  ended(step: Change, outcome: Outcome): void;
}

/** What a step passes on: the first thing at or before it that did not happen. */
export type Setback = Outcome | undefined;

export function isFine({ result }: Outcome): boolean {
  return result === 'done' || result === 'unneeded';
}

/** A step that only waits for a later round gives way to one that will not happen. */
export function worstOf(setbacks: readonly Setback[]): Setback {
  return setbacks.find((setback) => setback && setback.result !== 'postponed') ?? setbacks.find(Boolean);
}

export function heldUp(change: Change, { change: { address }, result, detail, isHalted }: Outcome): Outcome {
  if (result === 'interrupted') return { change, result };
  if (result === 'postponed') return { change, result, detail: `it comes after ${address}` };
  return { change, result: 'skipped', detail: isHalted ? detail : `${address} failed`, isHalted };
}
