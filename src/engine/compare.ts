import { formatPath, isWithin } from '../model/field-path.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { equal, isMap, member, type Plain, type PlainMap, type Value } from '../model/value.ts';
import type { Cipher } from '../state/cipher.ts';
import type { FieldRecord } from '../state/entries.ts';
import { isStoredSecret, keptValue, matchesStored, type Stored, UNSET } from '../state/stored.ts';
import { comparableAt, type Field } from './fields.ts';
import type { Situation } from './plan.ts';
import { isSecretField } from './resolve.ts';

/** One field's three versions. */
export interface Comparison {
  readonly field: Field;
  readonly declared: Value | undefined;
  readonly live: Plain | undefined;
  /** The record that it was compared with: a captured value, if the source now has that. */
  readonly recorded: FieldRecord | undefined;
  /** Which of them moved since the record. Undefined when the field is agreed. */
  readonly side: 'source' | 'live' | 'both' | undefined;
  /** Agreed, but not at the recorded value. */
  readonly converged: boolean;
  /** It is a leaf of the spec, rather than only recorded or added live. */
  readonly isDeclared: boolean;
  /** Its live value is read, and is neither ignored nor a controller's. */
  readonly isWatched: boolean;
  readonly isDeclaredSecret: boolean;
  /** Secret on any side is secret on all. */
  readonly secret: boolean;
}

/** What it takes to compare with a record without exposing it. */
export interface Keys {
  readonly cipher: Cipher;
  readonly secrets: KnownSecrets;
}

/** The fields that count: those declared, those recorded, and those that a person added to a document. */
export function compareFields(situation: Situation, keys: Keys): Comparison[] {
  const { kind, resolved, absent, record, live, lifecycle } = situation;
  const spec = absent ? undefined : resolved?.spec;
  const leaves = spec ? kind.fields.leavesOf(spec) : [];
  const added = live.status === 'present' ? live.added?.map((path) => kind.fields.at(path)) : undefined;
  const countsRecorded = record && (spec === undefined || kind.type.kind === 'task' || kind.type.document);
  const remembered = countsRecorded ? Object.keys(record.fields).map((key) => kind.fields.named(key)) : undefined;
  const fields = added || remembered ? [...new Set(leaves.concat(added ?? [], remembered ?? []))] : leaves;
  const unwatched = live.status === 'present' ? lifecycle.ignore.concat(live.controlled ?? []).map(formatPath) : [];

  return fields.map((field, index): Comparison => {
    const stored = record && member(record.fields, field.key);
    const declared = spec && comparableAt(spec, field);
    const recorded = stored && spec ? afterCapture(stored, declared, keys.cipher) : stored;
    const isRead = (live.status === 'present' || live.status === 'absent') && !field.traits.writeOnly;
    const actual = live.status === 'present' && isRead ? liveValue(live.value, field, declared) : undefined;
    const isWatched = isRead && !unwatched.some((outer) => isWithin(field.key, outer));

    const sourceMoved =
      spec !== undefined && !matchesStored(declared, recorded ? recorded.declared : UNSET, keys.cipher);
    // A field that is declared for the first time has no recorded live value to have moved from.
    const liveMoved =
      isWatched &&
      (recorded
        ? !matchesStored(actual, recordedLive(recorded), keys.cipher)
        : added?.includes(field) === true || (!record && live.status === 'present'));
    const meets = spec !== undefined && isRead && (equal(declared, actual) || (!isWatched && !record));
    const moved = sourceMoved || liveMoved;
    const side = sourceMoved && liveMoved ? 'both' : sourceMoved ? 'source' : 'live';
    const isDeclaredSecret = isSecretField(field, resolved) || keys.secrets.foundIn(declared);

    return {
      field,
      declared,
      live: live.status === 'unread' && recorded ? keptValue(recordedLive(recorded)) : actual,
      recorded,
      side: moved && !meets ? side : undefined,
      converged: moved && meets,
      isDeclared: index < leaves.length,
      isWatched,
      isDeclaredSecret,
      secret:
        isDeclaredSecret || (stored !== undefined && holdsSecret(stored)) || (moved && keys.secrets.foundIn(actual)),
    };
  });
}

function holdsSecret({ declared, live, captured }: FieldRecord): boolean {
  return isStoredSecret(declared) || isStoredSecret(live) || captured?.some(isStoredSecret) === true;
}

export function recordedLive({ declared, live }: FieldRecord): Stored {
  return live === undefined ? declared : live;
}

/** A captured value counts as recorded only while the source has it, so an edit that was thrown away is drift again. */
function afterCapture(stored: FieldRecord, declared: Value | undefined, cipher: Cipher): FieldRecord {
  const seen = stored.captured?.findLast((value) => matchesStored(declared, value, cipher));
  return seen === undefined ? stored : { declared: seen };
}

/** An empty map declares that there is one, and leaves what is in it to the server. */
export function liveValue(live: PlainMap, field: Field, declared: Value | undefined): Plain | undefined {
  const value = comparableAt(live, field) as Plain | undefined;
  const isOpen = isMap(declared) && Object.keys(declared).length === 0 && !field.traits.normalize;
  return isOpen && isMap(value) ? {} : value;
}

export function isDrifted({ side }: Comparison): boolean {
  return side === 'live' || side === 'both';
}

export function isSourceChanged({ side }: Comparison): boolean {
  return side === 'source' || side === 'both';
}

/** For messages: `content and mode`. */
export function nameFields(fields: readonly Comparison[]): string {
  const names = fields.slice(0, 3).map(({ field }) => field.key);
  if (fields.length > 3) names.push(`${fields.length - 3} more`);
  return [names.slice(0, -1).join(', '), ...names.slice(-1)].filter(Boolean).join(' and ');
}
