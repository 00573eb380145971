import { followRename, targetEntries } from '../engine/bookkeeping.ts';
import { type Comparison, isDrifted, type Keys } from '../engine/compare.ts';
import { nextRecord, sightedIn } from '../engine/next-record.ts';
import type { Change } from '../engine/plan.ts';
import { agreedField } from '../engine/records.ts';
import { member } from '../model/value.ts';
import type { Entry, FieldRecord, ResourceRecord } from '../state/entries.ts';
import type { State } from '../state/state.ts';
import { toStored, UNSET } from '../state/stored.ts';
import { groupBy } from '../support/collections.ts';
import type { Capture } from './capture.ts';
import type { View } from './view.ts';
import type { Want } from './wants.ts';

/** Captures of one field with no apply between them. */
const MARKS_KEPT = 20;

/** What the record learns from a capture whose edits are in the source: captured fields are marked, agreed ones advance. */
export function captureEntries({ plan, captured, views }: Capture, state: State, keys: Keys): Entry[] {
  const wantsOf = groupBy(captured, ({ change }) => change);
  const records = new Map<string, ResourceRecord>();
  for (const change of plan.changes) {
    const record = change.resource && !change.isBaseline && markedRecord(change, wantsOf.get(change) ?? [], keys);
    if (record) records.set(record.key, record);
  }
  const renumbered = new Map(views && renumberings(...views));
  for (const record of state.records.values()) {
    const address = renumbered.get(record.address);
    if (address === undefined || record.pruned) continue;
    records.set(record.key, { ...(records.get(record.key) ?? record), address });
  }
  if (records.size === 0) return [];
  const renames = [...renumbered].flatMap(([from, to]) => followRename(state, from, to));
  const results = Array.from(records.values(), (put): Entry => ({ op: 'result', put }));
  return [...targetEntries(plan.changes, plan.stack.root, state, keys.cipher), ...renames, ...results];
}

/** Removing an item from a list of maps shifts the addresses of those after it. */
function* renumberings(before: View, after: View): Generator<[from: string, to: string]> {
  for (const [from, { key }] of before.byAddress) {
    const to = after.resources.get(key)?.resource.declaration.address.text;
    if (to !== undefined && to !== from) yield [from, to];
  }
}

function markedRecord(change: Change, wants: readonly Want[], keys: Keys): ResourceRecord | undefined {
  const { situation, fields } = change;
  if (situation?.kind.type.kind !== 'object') return undefined;
  const record = situation.record ?? adoption(change, wants, keys);
  if (record === undefined) return undefined;
  if (wants.some(({ field }) => field === undefined)) {
    // Whatever turns up under its name from now on is not of trueup's making.
    return { ...record, pruned: true, lifecycle: { ...record.lifecycle, onRemove: 'keep' } };
  }

  const converged = fields.filter((comparison) => comparison.converged && comparison.isDeclared);
  const updates = [
    ...converged.map((comparison) => [comparison.field.key, agreedField(comparison, comparison.live, keys)] as const),
    ...wants
      .flatMap(({ comparisons }) => comparisons.filter(({ isShape }) => !isShape))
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
  const news = { from: undefined, ...sightedIn(live), acceptsLive: true };
  return nextRecord({ ...change, writes: [] }, news, keys);
}

function marked(record: ResourceRecord, { field, live, secret }: Comparison, { cipher }: Keys): FieldRecord {
  const before = member(record.fields, field.key) ?? { declared: UNSET };
  const mark = toStored(field.key, live, secret, cipher);
  return { ...before, captured: [...(before.captured ?? []), mark].slice(-MARKS_KEPT) };
}
