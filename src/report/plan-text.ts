import { ACTIONS, type Action } from '../engine/plan.ts';
import { originText } from './diagnostics.ts';
import { fieldLines } from './field-text.ts';
import type { ChangeDocument, FieldDocument, PlanDocument } from './plan-document.ts';
import { count, indent, type Paint, printable, printableLines, type Tone, timeText } from './text.ts';

const MARKS: Readonly<Record<Action, readonly [sign: string, tone: Tone]>> = {
  create: ['+', 'green'],
  update: ['~', 'yellow'],
  replace: ['±', 'red'],
  delete: ['-', 'red'],
  adopt: ['=', 'cyan'],
  forget: ['/', 'cyan'],
  move: ['→', 'cyan'],
  run: ['>', 'magenta'],
  blocked: ['!', 'red'],
  none: ['·', 'dim'],
};

const SIDES = { source: 'changed in the source', live: 'changed live', both: 'changed on both sides' } as const;

export function planText(plan: PlanDocument, paint: Paint, cwd: string): string[] {
  const shown = plan.changes.filter(({ action, reason, drift }) => action !== 'none' || drift || reason === 'policy');
  const offline = plan.offline
    ? ['Offline: the source was compared with the record alone, and nothing live was read.']
    : [];
  const body = shown.flatMap((change) => [...changeLines(change, paint, cwd), '']);
  return [...body, paint('bold', summaryLine(plan)), ...overwriteWarning(plan, paint), ...offline];
}

function changeLines(change: ChangeDocument, paint: Paint, cwd: string): string[] {
  const { action, reason, fields, nested = [], origin } = change;
  const [sign, tone] = MARKS[action];
  const remarks = [change.conditional && 'only if needed', change.irreversible && 'cannot be undone'].filter(Boolean);
  const heading = `${paint(tone, `${sign} ${action}`)} ${subjectOf(change, paint)}${remarks.length > 0 ? paint(tone, `  [${remarks.join('; ')}]`) : ''}`;
  const why = `${action === 'blocked' ? `${reason}: ` : ''}${origin ? `${originText(origin, cwd)}: ` : ''}${change.detail}`;
  const details = [
    ...printableLines(why).map((line) => paint('dim', line)),
    ...fields.flatMap((field) => plannedField(field, change, paint)),
    ...nested.map(
      (inner) =>
        `${paint(MARKS[inner.action][1], `${MARKS[inner.action][0]} ${inner.action}`)} ${printable(inner.address)}`,
    ),
  ];
  return [heading, ...indent(details, 4)];
}

function subjectOf({ address, type, identity }: ChangeDocument, paint: Paint): string {
  return `${paint('bold', printable(address))}  ${paint('dim', printable(identity === undefined ? type : `${type} ${identity}`))}`;
}

/** What is written reads from live to the source. What is left reads from the source to live, as drift does. */
function plannedField(field: FieldDocument, { action, drift }: ChangeDocument, paint: Paint): string[] {
  const { path, side, declared, recorded, live, written } = field;
  if (drift === 'deleted' && !written) return [];
  if (action === 'run')
    return side === 'source' ? fieldLines(path, recorded, declared, recorded === null ? '' : SIDES.source, paint) : [];
  if (side === 'source' || drift === 'deleted') {
    return fieldLines(
      path,
      live ?? (action === 'create' ? null : recorded),
      declared,
      action === 'create' || ((live ?? recorded) === null && action !== 'update') ? '' : SIDES.source,
      paint,
    );
  }
  if (!written) return driftedField(field, paint);
  const sides = side === 'both' && recorded === null ? 'differs, with no record' : SIDES[side];
  return declared === null && action !== 'update'
    ? fieldLines(path, recorded, live, `${sides}; goes with it`, paint)
    : fieldLines(path, live, declared, `${sides}; overwritten`, paint);
}

function driftedField({ path, side, declared, recorded, live }: FieldDocument, paint: Paint): string[] {
  if (side === 'live') return fieldLines(path, declared ?? recorded, live, SIDES.live, paint);
  return fieldLines(
    path,
    declared,
    live,
    `${recorded === null ? 'differs, with no record' : SIDES.both}; from source to live`,
    paint,
  );
}

function summaryLine({ summary, changes }: PlanDocument): string {
  const work = ACTIONS.filter((action) => action !== 'none' && action !== 'blocked' && summary[action] > 0);
  const left = changes.filter(({ action, drift }) => action === 'none' && drift).length;
  const others = [
    summary.blocked > 0 && `${summary.blocked} blocked`,
    left > 0 && `${left} drifted and left`,
    summary.none > left && `${summary.none - left} unchanged`,
  ].filter(Boolean);
  if (work.length === 0) return others.length === 0 ? 'Nothing to do.' : `Nothing to do: ${others.join(', ')}.`;
  return `Plan: ${[...work.map((action) => `${summary[action]} to ${action}`), ...others].join(', ')}.`;
}

function overwriteWarning({ changes }: PlanDocument, paint: Paint): string[] {
  const overwriting = changes.filter(
    ({ action, drift, fields }) =>
      (drift === 'edited' && fields.some(({ side, written }) => written && side !== 'source')) ||
      (drift === 'appeared' && action === 'delete'),
  );
  if (overwriting.length === 0) return [];
  return [
    paint(
      'yellow',
      `This overwrites live edits to ${count(overwriting.length, 'resource')}. To keep them, run \`trueup capture\` first.`,
    ),
  ];
}

const DRIFTS = {
  edited: ['~', 'edited'],
  deleted: ['-', 'deleted'],
  appeared: ['+', 'appeared'],
  stale: ['>', 'stale'],
} as const;

export function driftText({ changes }: PlanDocument, paint: Paint): string[] {
  const body = changes.flatMap((change) => [...driftLines(change, paint), '']);
  const unobserved = changes.filter((change) => change.unobserved).length;
  const drifted = changes.length - unobserved;
  const parts = [
    drifted > 0 && `${count(drifted, 'resource')} drifted`,
    unobserved > 0 && `${unobserved} not observed`,
  ].filter(Boolean);
  if (parts.length === 0) return [paint('bold', 'No drift.')];
  const next = changes.some(({ drift }) => drift === 'edited')
    ? ['`trueup capture` writes the edits into the source; `trueup plan` shows what an apply would do.']
    : [];
  return [...body, paint('bold', `Drift: ${parts.join(', ')}.`), ...next];
}

function driftLines(change: ChangeDocument, paint: Paint): string[] {
  const { drift, fields, changedAt, changedBy, reason, detail } = change;
  if (drift === undefined) {
    return [
      `${paint('red', '! not observed')} ${subjectOf(change, paint)}`,
      ...indent(printableLines(`${reason}: ${detail}`), 4),
    ];
  }
  const when = [changedAt && `at ${timeText(changedAt)}`, changedBy && `by ${printable(changedBy)}`].filter(Boolean);
  const details = [
    ...(drift === 'stale' ? printableLines(detail) : []),
    ...(when.length > 0 ? [paint('dim', `last changed ${when.join(' ')}`)] : []),
    ...(drift === 'edited' ? fields.flatMap((field) => driftedField(field, paint)) : []),
  ];
  return [`${paint('yellow', DRIFTS[drift].join(' '))} ${subjectOf(change, paint)}`, ...indent(details, 4)];
}
