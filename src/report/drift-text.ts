import { timeText } from '../support/time.ts';
import { liveEditLines, paragraphs, sideText, subjectText } from './change-text.ts';
import type { Entry } from './entries.ts';
import type { PlanDocument } from './plan-document.ts';
import { bareCommand, count, indent, type Paint, printable, printableLines, type Suggest } from './text.ts';

const SIGNS = { edited: '~', deleted: '-', appeared: '+', stale: '>' } as const;
const WIDEST = 'appeared'.length;

export function driftText({ changes }: PlanDocument, paint: Paint, suggest: Suggest = bareCommand): string[] {
  if (changes.length === 0) return [paint('bold', 'No drift.')];
  const drifted = changes.filter(({ drift }) => drift).length;
  const parts = [
    drifted > 0 && `${count(drifted, 'resource')} drifted`,
    drifted < changes.length && `${count(changes.length - drifted, 'resource')} not observed`,
  ];
  const next = `${suggest('capture')} writes the edits into the source; ${suggest('plan')} shows what an apply would do.`;
  return [
    ...paragraphs(changes, (alike) => driftLines(alike, paint)),
    paint('bold', `${parts.filter(Boolean).join(', ')}.`),
    ...(changes.some(({ drift }) => drift === 'edited') ? [next] : []),
  ];
}

function driftLines(alike: Entry['changes'], paint: Paint): string[] {
  const [{ drift, fields, changedBy, reason, detail }] = alike;
  const subject = subjectText(alike, paint);
  if (drift === undefined)
    return [`${paint('red', '! not observed')} ${subject}`, ...indent(printableLines(`${reason}: ${detail}`), 4)];
  const when = [timesText(alike), changedBy && `by ${changedBy}`].filter(Boolean);
  const details = [
    ...(drift === 'stale' ? printableLines(detail) : []),
    ...(when.length > 0 && !fields.some((field) => field.changedBy)
      ? [paint('dim', printable(`last changed ${when.join(' ')}`))]
      : []),
    ...(drift === 'edited' ? fields.flatMap((field) => liveEditLines(field, sideText(field), paint)) : []),
  ];
  return [`${paint('yellow', `${SIGNS[drift]} ${drift.padEnd(WIDEST)}`)} ${subject}`, ...indent(details, 4)];
}

function timesText(alike: Entry['changes']): string | undefined {
  const times = alike.flatMap(({ changedAt }) => changedAt ?? []).sort();
  const [first, last] = [times[0], times.at(-1)].map((time) => time && timeText(time));
  return first && (first === last ? `at ${first}` : `between ${first} and ${last}`);
}
