import { type Action, isWrite } from '../engine/plan.ts';
import { ACTIONS } from '../model/verdict.ts';
import { groupBy } from '../support/collections.ts';
import { liveEditLines, paragraphs, sideText, subjectText } from './change-text.ts';
import { originText } from './diagnostics.ts';
import { addressText, type Entry, itemOf } from './entries.ts';
import { transitionLines } from './field-text.ts';
import type { ChangeDocument, FieldDocument, NestedDocument, PlanDocument } from './plan-document.ts';
import { NOT_KNOWN } from './shown.ts';
import { targetsText } from './target-text.ts';
import {
  bareCommand,
  indent,
  listText,
  type Paint,
  printable,
  printableLines,
  type Suggest,
  type Tone,
} from './text.ts';

const LABELS: Readonly<Record<Action, readonly [tone: Tone, text: string]>> = {
  create: ['green', '+ create '],
  update: ['yellow', '~ update '],
  replace: ['red', '± replace'],
  delete: ['red', '- delete '],
  adopt: ['cyan', '= adopt  '],
  forget: ['cyan', '/ forget '],
  move: ['cyan', '→ move   '],
  run: ['magenta', '> run    '],
  blocked: ['red', '! blocked'],
  none: ['dim', '· leave  '],
};

const MOST_BATCHES = 10;
const OFFLINE = 'Offline: the source was compared with the record alone, and nothing live was read.';

const isLeftOver = ({ action, reason }: ChangeDocument): boolean => action === 'none' && reason === 'kept';

export function planText(plan: PlanDocument, paint: Paint, cwd: string, suggest: Suggest = bareCommand): string[] {
  const shown = plan.changes.filter(
    (each) => each.action !== 'none' || each.drift || each.reason === 'policy' || isLeftOver(each),
  );
  return [
    ...paragraphs(shown, (alike) => changeLines(alike, paint, cwd)),
    ...procedureLines(plan),
    paint('bold', summaryLine(plan)),
    ...overwriteWarning(plan, suggest).map((line) => paint('yellow', line)),
    ...(plan.offline ? [OFFLINE] : []),
  ];
}

function changeLines(alike: Entry['changes'], paint: Paint, cwd: string): string[] {
  const [change] = alike;
  const { action, reason, detail, fields, nested = [], hooks, origin, conditional, irreversible } = change;
  const [tone, label] = LABELS[action];
  const remarks = [conditional && 'only if needed', irreversible && 'cannot be undone'].filter(Boolean).join('; ');
  const why = [action === 'blocked' && reason, origin && originText(origin, cwd), detail].filter(Boolean).join(': ');
  const details = [
    ...printableLines(why).map((line) => (action === 'blocked' ? line : paint('dim', line))),
    ...fields.flatMap((field) => fieldLines(field, change, paint)),
    ...nested.flatMap((inner) => nestedLines(inner, paint)),
    ...(hooks ? [paint('magenta', `runs ${hooksText(hooks)}`)] : []),
  ];
  const heading = `${paint(tone, label)} ${subjectText(alike, paint)}${remarks && paint(tone, `  [${remarks}]`)}`;
  return [heading, ...indent(details, 4)];
}

function nestedLines({ action, address, note, fields = [] }: NestedDocument, paint: Paint): string[] {
  const heading = `${paint(...LABELS[action])} ${printable(address)}${note ? paint('yellow', `  (${printable(note)})`) : ''}`;
  return [
    heading,
    ...indent(
      fields.flatMap(({ path, before, after }) => transitionLines(path, before, after, '', paint)),
      4,
    ),
  ];
}

function fieldLines(field: FieldDocument, { action, drift }: ChangeDocument, paint: Paint): string[] {
  const { path, side, declared, recorded, live, written } = field;
  if (action === 'create') return written ? transitionLines(path, null, declared, '', paint) : [];
  if (drift === 'deleted' && !written) return [];
  if (side === 'source' || drift === 'deleted') {
    const from = live ?? recorded;
    const cause = declared === NOT_KNOWN ? 'follows an earlier change' : sideText(field);
    return transitionLines(path, from, declared, from === null && action !== 'update' ? '' : cause, paint);
  }
  if (action === 'run') return [];
  if (!written) return liveEditLines(field, sideText(field), paint);
  if (live === null && side === 'live' && action === 'update')
    return transitionLines(path, live, declared, 'removed live; put back', paint);
  return declared === null && action !== 'update'
    ? liveEditLines(field, `${sideText(field)}; the edit is deleted with it`, paint)
    : transitionLines(path, live, declared, `${sideText(field)}; overwritten`, paint);
}

function procedureLines({ batches = [], hooks }: PlanDocument): string[] {
  const numbered = batches.map((targets, index) => `${index + 1}. ${targetsText(targets)}`);
  const rest = numbered.length - MOST_BATCHES;
  const listed = rest > 1 ? [...numbered.slice(0, MOST_BATCHES), `… ${rest} more; --json has them all`] : numbered;
  const lines = [
    ...(batches.length > 0 ? [`Rolls out in ${batches.length} batches:`, ...indent(listed, 4)] : []),
    ...(hooks ? [`An apply also runs ${hooksText(hooks)}.`] : []),
  ];
  return lines.length > 0 ? [...lines, ''] : [];
}

function hooksText(names: readonly string[]): string {
  return `the ${names.length === 1 ? 'hook' : 'hooks'} ${listText(names)}`;
}

export function summaryLine({ summary, changes, environment }: PlanDocument): string {
  const work = ACTIONS.filter((action) => action !== 'none' && action !== 'blocked' && summary[action] > 0);
  const left = changes.filter(({ action, drift }) => action === 'none' && drift).length;
  const leftOver = changes.filter((each) => isLeftOver(each) && !each.drift).length;
  const unchanged =
    summary.none -
    left -
    leftOver -
    changes.filter(({ action, reason }) => action === 'none' && reason === 'gone').length;
  const counts = [
    ...work.map((action) => `${summary[action]} to ${action}`),
    summary.blocked > 0 && `${summary.blocked} blocked`,
    left > 0 && `${left} drifted and left`,
    leftOver > 0 && `${leftOver} left over`,
    unchanged > 0 && `${unchanged} unchanged`,
  ].filter(Boolean);
  const verdict = work.length > 0 || summary.blocked > 0 ? 'Plan' : 'Nothing to do';
  const heading = environment === null ? verdict : `${verdict} for ${printable(environment)}`;
  return counts.length === 0 ? `${heading}.` : `${heading}: ${counts.join(', ')}.`;
}

function overwriteWarning({ changes }: PlanDocument, suggest: Suggest): string[] {
  const undone = changes.filter(
    ({ action, drift, fields }) =>
      isWrite(action) &&
      (drift === 'deleted' ||
        drift === 'appeared' ||
        (drift === 'edited' && fields.some(({ side, written }) => written && side !== 'source'))),
  );
  if (undone.length === 0) return [];
  // Capture has nowhere to put an edit to an object that the source no longer wants.
  const isCapturable = undone.some(({ action, drift }) => drift === 'edited' && action !== 'delete');
  return [
    `This overwrites live changes to ${listText(Array.from(groupBy(undone, itemOf).values(), addressText))}.`,
    ...(isCapturable ? [`To keep an edit, run ${suggest('capture')} first.`] : []),
  ];
}
