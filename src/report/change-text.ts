import { timeText } from '../support/time.ts';
import { differenceLines } from './field-text.ts';
import type { ChangeDocument, FieldDocument } from './plan-document.ts';
import { indent, listText, type Paint, printable } from './text.ts';

export function subjectText({ address, type, identity }: ChangeDocument, paint: Paint): string {
  const what = identity === undefined ? type : `${type} ${identity}`;
  return `${paint('bold', printable(address))}  ${paint('dim', printable(what))}`;
}

export function sideText({ side, recorded, changedBy, changedAt }: FieldDocument): string {
  if (side === 'source') return 'changed in the source';
  const edit =
    changedBy === undefined ? '' : ` by ${printable(changedBy)}${changedAt ? ` at ${timeText(changedAt)}` : ''}`;
  if (side === 'live') return `changed live${edit}`;
  return `${recorded === null ? 'differs, with no record' : 'changed on both sides'}${edit && `; live${edit}`}`;
}

/** A live edit, beside what the source says or, where that says nothing any more, the record. */
export function liveEditLines(field: FieldDocument, note: string, paint: Paint): string[] {
  const { path, declared, recorded, live } = field;
  const other =
    declared === null && recorded !== null ? (['record', recorded] as const) : (['source', declared] as const);
  return differenceLines(path, other, live, note, paint);
}

/** A paragraph for each change. Those that one cause kept from being read, such as a host that is down, share one. */
export function paragraphs(
  changes: readonly ChangeDocument[],
  linesOf: (change: ChangeDocument) => string[],
): string[] {
  const groups = new Map<unknown, { first: ChangeDocument; others: string[] }>();
  for (const change of changes) {
    const { address, target, reason, detail, unobserved, origin } = change;
    const cause = unobserved && !origin ? [target, reason, detail].join('\0') : change;
    const group = groups.get(cause);
    if (group) group.others.push(address);
    else groups.set(cause, { first: change, others: [] });
  }
  return [...groups.values()].flatMap(({ first, others }) => [
    ...linesOf(first),
    ...indent(others.length > 0 ? [`likewise ${listText(others)}`] : [], 4),
    '',
  ]);
}
