import { withValueAt } from '../model/field-path.ts';
import { DEFAULT_LIFECYCLE, type Lifecycle } from '../model/lifecycle.ts';
import type { Handle, ReadRequest } from '../model/resource-type.ts';
import { equal, hasUnknown, type Plain, type PlainMap, type Value, type ValueMap } from '../model/value.ts';
import type { Cipher, Sealed } from '../support/cipher.ts';
import type { FieldRecord, Kept, ResourceRecord } from '../state/entries.ts';
import { isStoredSecret, keptValue, type Stored, toStored } from '../state/stored.ts';
import { cached } from '../support/collections.ts';
import { stringifyJson } from '../support/json.ts';
import type { Kind } from './catalog.ts';
import { type Comparison, isSourceChanged, type Keys, liveValue, recordedLive } from './compare.ts';
import type { Decision } from './plan.ts';

/** Many records keep the same, so within a run they share one seal, which is then opened once. */
const seals = new WeakMap<Cipher, { readonly byText: Map<string, Sealed>; readonly opened: Map<Sealed, Kept> }>();
const sealsOf = (cipher: Cipher): NonNullable<ReturnType<typeof seals.get>> =>
  cached(seals, cipher, () => ({ byText: new Map(), opened: new Map() }));

export function keptOf(record: ResourceRecord | undefined, cipher: Cipher): Kept {
  const sealed = record?.kept;
  return sealed === undefined ? {} : cached(sealsOf(cipher).opened, sealed, () => cipher.unseal(sealed) as Kept);
}

/** Sealing gives new text each time, so what has not changed keeps its old seal and the record stays the same. */
export function sealKept(
  { data, outputs }: Kept,
  previous: ResourceRecord | undefined,
  cipher: Cipher,
): Sealed | undefined {
  const kept = { data, outputs: Object.keys(outputs ?? {}).length > 0 ? outputs : undefined };
  const text = stringifyJson(kept);
  if (text === '{}') return undefined;
  if (text === stringifyJson(keptOf(previous, cipher))) return previous?.kept;
  return cached(sealsOf(cipher).byText, text, () => cipher.seal(kept));
}

export function handleOf(record: ResourceRecord | undefined, identity: string | undefined, cipher: Cipher): Handle {
  return { identity, id: record?.id, data: keptOf(record, cipher).data };
}

export interface Sought {
  readonly kind: Kind;
  readonly identity: string | undefined;
  readonly record: ResourceRecord | undefined;
  readonly spec?: ValueMap | undefined;
  readonly absent?: boolean | undefined;
}

export function readRequest({ kind, record, identity, spec: declared, absent }: Sought, cipher: Cipher): ReadRequest {
  // What has appeared where nothing should be is read whole, so that history can keep it.
  const spec = absent && record?.standing === 'absent' ? undefined : declared;
  const absentSpec = absent ? declared : undefined;
  const recorded = (): PlainMap =>
    Object.entries(record?.fields ?? {}).reduce<Value | undefined>(
      (value, [key, field]) => withValueAt(value, kind.fields.named(key).path, keptValue(recordedLive(field))),
      {},
    ) as PlainMap;
  const pending = record?.unfinished && { token: record.key, checkpoint: checkpointOf(record, cipher) };
  const { data } = keptOf(record, cipher);
  return { identity, id: record?.id, within: record?.within, data, spec, absentSpec, recorded, pending };
}

export function checkpointOf({ unfinished }: ResourceRecord, cipher: Cipher): Plain | undefined {
  return unfinished?.checkpoint === undefined ? undefined : (cipher.unseal(unfinished.checkpoint) as Plain);
}

export function lifecycleOf(record: ResourceRecord): Lifecycle {
  return { ...DEFAULT_LIFECYCLE, ...record.lifecycle };
}

const departures = new WeakMap<Lifecycle, [string, unknown][]>();

export function lifecycleRecord(lifecycle: Lifecycle): Partial<Lifecycle> | undefined {
  const differing = cached(departures, lifecycle, () =>
    Object.entries(lifecycle).filter(
      ([key, value]) => !equal(value as Value, DEFAULT_LIFECYCLE[key as keyof Lifecycle]),
    ),
  );
  return differing.length > 0 ? Object.fromEntries(differing) : undefined;
}

/**
 * The record advances field by field: what was written or is agreed takes its new value, and what was left keeps its
 * old one. `readBack` is the object after a write. `acceptsLive` settles conflicts as plain drift.
 */
export function fieldRecords(
  { fields, writes }: Pick<Decision, 'fields' | 'writes'>,
  readBack: PlainMap | undefined,
  acceptsLive: boolean,
  keys: Keys,
): Record<string, FieldRecord> {
  const written = new Set(writes);
  const next = (comparison: Comparison): FieldRecord | undefined => {
    const { field, declared, recorded, side, converged, isDeclared, secret } = comparison;
    if (hasUnknown(declared)) return recorded;
    if (side !== undefined && !written.has(comparison)) {
      const isSettled = acceptsLive && isSourceChanged(comparison);
      return isSettled ? agreedField(comparison, declared as Plain | undefined, keys) : recorded;
    }
    if (!isDeclared) return undefined;
    if (readBack !== undefined) return agreedField(comparison, liveValue(readBack, field, declared), keys);
    if (written.has(comparison) || converged) return agreedField(comparison, declared as Plain, keys);
    const hasBecomeSecret = secret && !isStoredSecret(recorded?.declared);
    if (recorded === undefined || hasBecomeSecret)
      return agreedField(comparison, comparison.live ?? (declared as Plain), keys);
    return { declared: recorded.declared, live: recorded.live };
  };
  return Object.fromEntries(
    fields.flatMap((comparison) => {
      const record = next(comparison);
      return record === undefined ? [] : [[comparison.field.key, record]];
    }),
  );
}

export function agreedField(
  { field, declared, secret, side, isDeclaredSecret }: Comparison,
  live: Plain | undefined,
  keys: Keys,
): FieldRecord {
  // Secrecy that came from the old record or the old live value alone ends when that value is replaced.
  const staysSecret = side === undefined ? secret : isDeclaredSecret;
  const store = (value: Plain | undefined): Stored =>
    toStored(field.key, value, staysSecret || keys.secrets.foundIn(value), keys.cipher);
  const isSame = field.traits.writeOnly || equal(declared, live);
  return isSame
    ? { declared: store(declared as Plain | undefined) }
    : { declared: store(declared as Plain | undefined), live: store(live) };
}
