import type { Present } from '../model/resource-type.ts';
import { member } from '../model/value.ts';
import type { Entry, FieldRecord, Intent, ResourceRecord } from '../state/entries.ts';
import { inDoubt, isStoredSecret, keptValue, matchesStored, UNSET } from '../state/stored.ts';
import type { Kind } from './catalog.ts';
import { liveValue } from './compare.ts';
import { type PlanInputs, type Planning, readRecorded, retargeted, startPlanning } from './planning.ts';
import { keptOf, sealKept } from './records.ts';
import type { Survey } from './survey.ts';

type Result = Extract<Entry, { op: 'result' }>;

/** Works out what became of the changes that an earlier run began. One that cannot be read stays open. */
export function settleIntents(inputs: PlanInputs, survey: Survey): Entry[] {
  const planning = startPlanning(inputs, survey);
  return [...inputs.state.intents].flatMap(([close, intent]) => {
    const outcome = settle(planning, intent);
    return outcome ? [{ op: 'result', close, ...outcome }] : [];
  });
}

function settle(planning: Planning, intent: Intent): Omit<Result, 'op'> | undefined {
  const { action, record, effects, checkpoint } = intent;
  if (action === 'run') return effects;
  const kind = planning.catalog.kind(record);
  const unfinished = { ...record, unfinished: { checkpoint } };
  const answer =
    kind && !planning.options.offline
      ? readRecorded(planning, kind, action === 'create' ? unfinished : record)
      : undefined;
  if (kind === undefined || answer === undefined || answer.result.status === 'not-observed') return undefined;
  const live = answer.result;
  if (retargeted(record, answer.place, { within: live.within })) return planning.options.retarget ? {} : undefined;

  if (action === 'delete') return live.status === 'absent' ? effects : {};
  if (action === 'update') return live.status === 'present' ? settleUpdate(planning, kind, intent, live) : {};
  // The create is taken up again with its token, in case the target is still at work on it.
  if (live.status === 'absent' || live.attempt === 'unfinished' || live.attempt === 'failed') {
    return {
      drop: effects.drop,
      supersede: effects.supersede,
      put: { ...unfinished, id: live.status === 'present' ? live.id : undefined },
    };
  }
  const isOurs =
    live.attempt === 'finished' ||
    Object.keys(record.fields).every((key) => holds(planning, kind, record, key, live) !== false);
  return isOurs
    ? { ...effects, put: asFound(planning, kind, record, live) }
    : { drop: effects.drop, fire: effects.fire };
}

/**
 * Each field that was written takes its new record; the others are planned again. One that the target never tells
 * may hold either value, so it is written again whatever the source says by then.
 */
function settleUpdate(
  planning: Planning,
  kind: Kind,
  { record, writes = [], effects }: Intent,
  live: Present,
): Omit<Result, 'op'> {
  if (writes.length === 0) return { fire: effects.fire };
  const missed = writes.filter((key) => !holds(planning, kind, record, key, live));
  const old = planning.state.records.get(record.key);
  const before = old && { ...old.fields, ...doubted(kind, missed, [old, record]) };
  if (missed.length === writes.length)
    return before && missed.some((key) => before[key] !== old.fields[key]) ? { put: { ...old, fields: before } } : {};
  // An object is not adopted by halves: what still differs stays a conflict.
  if (before === undefined && missed.length > 0) return { fire: effects.fire };
  const kept = missed.flatMap((key): [string, FieldRecord][] => {
    const field = before && member(before, key);
    return field ? [[key, field]] : [];
  });
  const landed = Object.entries(record.fields).filter(([key]) => !missed.includes(key));
  const put = asFound(planning, kind, { ...record, fields: Object.fromEntries([...landed, ...kept]) }, live);
  return { drop: effects.drop, supersede: effects.supersede, fire: effects.fire, put };
}

function doubted(kind: Kind, keys: readonly string[], records: readonly ResourceRecord[]): ResourceRecord['fields'] {
  const isSecret = (key: string): boolean =>
    records.some(({ fields }) => isStoredSecret(member(fields, key)?.declared));
  // Doubt must never bring about a replacement.
  const unread = keys.filter(
    (key) => kind.fields.named(key).traits.writeOnly && !kind.fields.named(key).traits.replace,
  );
  return Object.fromEntries(unread.map((key) => [key, { declared: inDoubt(isSecret(key)) }]));
}

/** Whether the object has the value that was meant for a field. Undefined if the target never tells. */
function holds(
  { keys }: Planning,
  kind: Kind,
  { fields }: ResourceRecord,
  key: string,
  live: Present,
): boolean | undefined {
  const field = kind.fields.named(key);
  if (field.traits.writeOnly) return undefined;
  const meant = member(fields, key)?.declared ?? UNSET;
  return matchesStored(liveValue(live.value, field, keptValue(meant)), meant, keys.cipher);
}

function asFound(
  { keys: { cipher } }: Planning,
  { type }: Kind,
  record: ResourceRecord,
  live: Present,
): ResourceRecord {
  const { data, outputs } = keptOf(record, cipher);
  const lasting = Object.entries(live.outputs ?? {}).filter(([name]) => !type.outputs[name]?.fleeting);
  const kept = sealKept(
    { data: live.data ?? data, outputs: { ...outputs, ...Object.fromEntries(lasting) } },
    record,
    cipher,
  );
  return { ...record, id: live.id ?? record.id, parts: live.parts ?? record.parts, kept };
}
