import { targetEntries } from '../engine/bookkeeping.ts';
import { type Comparison, isDrifted, type Keys } from '../engine/compare.ts';
import { nextRecord } from '../engine/next-record.ts';
import type { Change } from '../engine/plan.ts';
import { agreedField } from '../engine/records.ts';
import { member } from '../model/value.ts';
import type { Entry, FieldRecord, ResourceRecord } from '../state/entries.ts';
import type { State } from '../state/state.ts';
import { toStored, UNSET } from '../state/stored.ts';
import { groupBy } from '../support/collections.ts';
import type { Capture } from './capture.ts';
import type { Want } from './wants.ts';

/** Captures of one field with no apply between them. */
const MARKS_KEPT = 20;

/** What the record learns from a capture whose edits are in the source: captured fields are marked, agreed ones advance. */
export function captureEntries({ plan, captured }: Capture, state: State, keys: Keys): Entry[] {
  const byAddress = groupBy(captured, ({ change }) => change);
  const results = plan.changes.flatMap((change): Entry[] => {
    const put =
      change.resource && !change.isBaseline ? markedRecord(change, byAddress.get(change) ?? [], keys) : undefined;
    return put ? [{ op: 'result', put }] : [];
  });
  return results.length === 0 ? [] : [...targetEntries(plan.changes, plan.stack.root, state, keys.cipher), ...results];
}

function markedRecord(change: Change, wants: readonly Want[], keys: Keys): ResourceRecord | undefined {
  const { situation, fields } = change;
  if (situation?.kind.type.kind !== 'object') return undefined;
  const record = situation.record ?? adoption(change, wants, keys);
  if (record === undefined) return undefined;
  if (wants.some(({ field }) => field === undefined)) return { ...record, pruned: true };

  const converged = fields.filter((comparison) => comparison.converged && comparison.isDeclared);
  const updates = [
    ...converged.map((comparison) => [comparison.field.key, agreedField(comparison, comparison.live, keys)] as const),
    ...wants
      .flatMap(({ comparisons }) => comparisons)
      .map((comparison) => [comparison.field.key, marked(record, comparison, keys)] as const),
  ];
  return updates.length === 0 ? undefined : { ...record, fields: { ...record.fields, ...Object.fromEntries(updates) } };
}

/** An object that had no record is adopted once every difference has been captured. */
function adoption(change: Change, wants: readonly Want[], keys: Keys): ResourceRecord | undefined {
  const { situation, fields, record } = change;
  const settled = new Set(wants.flatMap(({ comparisons }) => comparisons));
  const live = situation?.live;
  const isComplete = settled.size > 0 && fields.filter(isDrifted).every((comparison) => settled.has(comparison));
  if (!isComplete || record !== undefined || live?.status !== 'present') return undefined;
  const news = { from: undefined, id: live.id, outputs: live.outputs, data: live.data, acceptsLive: true };
  return nextRecord({ ...change, writes: [] }, news, keys);
}

function marked(record: ResourceRecord, { field, live, secret }: Comparison, { cipher }: Keys): FieldRecord {
  const before = member(record.fields, field.key) ?? { declared: UNSET };
  const mark = toStored(field.key, live, secret, cipher);
  return { ...before, captured: [...(before.captured ?? []), mark].slice(-MARKS_KEPT) };
}
