/**
 * What an untrusted source may learn from a record. Masking its plan is not enough: an expression can fail, or a guess
 * can match, depending on a secret. So it learns only what the state keeps in clear.
 */
import type { PlanOptions } from '../../engine/plan.ts';
import type { Stack } from '../../engine/stack.ts';
import { contains, isPlain, mapValues, type PlainMap, UNKNOWN, type ValueMap } from '../../model/value.ts';
import type { Entry, ResourceRecord } from '../../state/entries.ts';
import type { State } from '../../state/state.ts';
import { inDoubt, isStoredSecret, keptValue } from '../../state/stored.ts';
import { cached } from '../../support/collections.ts';

/** No guess matches the digest of a secret any more. */
export function withoutSecretDigests(entries: readonly Entry[]): Entry[] {
  const blinded = (record: ResourceRecord): ResourceRecord => ({
    ...record,
    fields: mapValues(record.fields, (field) =>
      [field.declared, field.live, ...(field.captured ?? [])].some(isStoredSecret)
        ? { declared: inDoubt(true) }
        : field,
    ),
  });
  return entries.map((entry) => {
    if (entry.op === 'intent') return { ...entry, intent: { ...entry.intent, record: blinded(entry.intent.record) } };
    return entry.op === 'result' && entry.put ? { ...entry, put: blinded(entry.put) } : entry;
  });
}

/** An output may hold a secret without being marked as one, as a task's does. One that a field in clear quotes holds none. */
export function outputScreen({ records }: State): NonNullable<PlanOptions['screen']> {
  const clear = new Set<string>();
  for (const { id = '', identity = '', fields } of records.values()) {
    const values = Object.values(fields).map(({ declared }) => keptValue(declared) ?? null);
    contains([id, identity, values], (part) => {
      if (typeof part === 'string' || typeof part === 'number') clear.add(String(part));
      return false;
    });
  }
  let joined: string | undefined;
  const isClear = (text: string): boolean => clear.has(text) || (joined ??= [...clear].join('\0')).includes(text);
  const isHidden = (part: unknown): boolean =>
    (typeof part === 'string' || typeof part === 'number' || typeof part === 'bigint') && !isClear(String(part));
  const screened = new WeakMap<PlainMap, ValueMap>();
  return (outputs) =>
    cached(screened, outputs, () => mapValues(outputs, (value) => (contains(value, isHidden) ? UNKNOWN : value)));
}

/** A target that lacks its token would block all that is on it, though nothing connects. */
export function withoutUnknownSettings(stack: Stack): Stack {
  const targets = Array.from(stack.targets, ([name, target]) => {
    const known = Object.entries(target.settings).filter(([, value]) => isPlain(value));
    return [name, { ...target, settings: Object.fromEntries(known) }] as const;
  });
  return { ...stack, targets: new Map(targets) };
}
