import type { Outcome } from '../engine/outcome.ts';
import { type Action, type Change } from '../engine/plan.ts';
import { ACTIONS } from '../model/verdict.ts';
import { summaryOf } from './plan-document.ts';

/** What became of a resource, by the action that was carried out. */
export const DONE: Readonly<Record<Action, string>> = {
  create: 'created',
  update: 'updated',
  replace: 'replaced',
  delete: 'deleted',
  adopt: 'adopted',
  forget: 'forgotten',
  move: 'moved',
  run: 'ran',
  blocked: 'blocked',
  none: 'unchanged',
};

/** Such as `2 created, 1 failed`. */
export function tallyText(changes: readonly { change: Change; outcome?: Outcome | undefined }[]): string {
  const done = summaryOf(changes.flatMap(({ outcome }) => (outcome?.result === 'done' ? [outcome.change] : [])));
  const ended = (result: string): number =>
    changes.filter(({ change, outcome }) => (outcome?.result ?? change.action) === result).length;
  return [
    ...ACTIONS.map((action) => [done[action], DONE[action]] as const),
    ...['unneeded', 'failed', 'skipped', 'postponed', 'blocked'].map((result) => [ended(result), result] as const),
    [ended('interrupted'), 'not started'] as const,
  ]
    .flatMap(([amount, word]) => (amount > 0 ? `${amount} ${word}` : []))
    .join(', ');
}
