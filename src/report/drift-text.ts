import { timeText } from '../support/time.ts';
import { liveEditLines, paragraphs, sideText, subjectText } from './change-text.ts';
import type { ChangeDocument, PlanDocument } from './plan-document.ts';
import { count, indent, type Paint, printable, printableLines } from './text.ts';

const SIGNS = { edited: '~', deleted: '-', appeared: '+', stale: '>' } as const;
const WIDEST = 'appeared'.length;
const NEXT = '`trueup capture` writes the edits into the source; `trueup plan` shows what an apply would do.';

export function driftText({ changes }: PlanDocument, paint: Paint): string[] {
  if (changes.length === 0) return [paint('bold', 'No drift.')];
  const drifted = changes.filter(({ drift }) => drift).length;
  const parts = [
    drifted > 0 && `${count(drifted, 'resource')} drifted`,
    drifted < changes.length && `${count(changes.length - drifted, 'resource')} not observed`,
  ];
  return [
    ...paragraphs(changes, (change) => driftLines(change, paint)),
    paint('bold', `${parts.filter(Boolean).join(', ')}.`),
    ...(changes.some(({ drift }) => drift === 'edited') ? [NEXT] : []),
  ];
}

function driftLines(change: ChangeDocument, paint: Paint): string[] {
  const { drift, fields, changedAt, changedBy, reason, detail } = change;
  const subject = subjectText(change, paint);
  if (drift === undefined)
    return [`${paint('red', '! not observed')} ${subject}`, ...indent(printableLines(`${reason}: ${detail}`), 4)];
  const when = [changedAt && `at ${timeText(changedAt)}`, changedBy && `by ${changedBy}`].filter(Boolean);
  const details = [
    ...(drift === 'stale' ? printableLines(detail) : []),
    ...(when.length > 0 && !fields.some((field) => field.changedBy)
      ? [paint('dim', printable(`last changed ${when.join(' ')}`))]
      : []),
    ...(drift === 'edited' ? fields.flatMap((field) => liveEditLines(field, sideText(field), paint)) : []),
  ];
  return [`${paint('yellow', `${SIGNS[drift]} ${drift.padEnd(WIDEST)}`)} ${subject}`, ...indent(details, 4)];
}
