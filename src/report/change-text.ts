import { timeText } from '../support/time.ts';
import { addressText, type Entry, entriesOf } from './entries.ts';
import { differenceLines } from './field-text.ts';
import type { ChangeDocument, FieldDocument } from './plan-document.ts';
import { indent, listText, type Paint, printable } from './text.ts';

export function subjectText(changes: Entry['changes'], paint: Paint): string {
  const [{ type, identity, within }] = changes;
  // An identity may begin with its type, or with the type's last word, as `team core` does for `github.team`.
  const [first, ...rest] = identity?.split(' ') ?? [];
  const isRepeated = rest.length > 0 && (type === first || type.endsWith(`.${first}`));
  const name = [type, isRepeated ? rest.join(' ') : identity].filter(Boolean).join(' ');
  const what = within ? `${name} in ${within}` : name;
  const where = changes.length > 1 ? `  on ${changes.length} targets` : '';
  return `${paint('bold', printable(addressText(changes)))}  ${paint('dim', printable(what))}${where}`;
}

export function sideText({ side, recorded, unread, changedBy, changedAt }: FieldDocument): string {
  if (unread) return 'the live value is not known';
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

/** A paragraph for each change. Those that differ in their targets alone share one. */
export function paragraphs(
  changes: readonly ChangeDocument[],
  linesOf: (alike: Entry['changes']) => string[],
): string[] {
  return entriesOf(changes).flatMap(({ changes: alike, likewise }) => [
    ...linesOf(alike),
    ...indent(likewise.length > 0 ? [`likewise ${listText(likewise)}`] : [], 4),
    '',
  ]);
}
