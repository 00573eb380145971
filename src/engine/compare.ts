import { type FieldPath, formatPath, isWithin } from '../model/field-path.ts';
import type { Present } from '../model/resource-type.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { equal, isMap, member, type Plain, type PlainMap, type Value, type ValueMap } from '../model/value.ts';
import type { Cipher } from '../support/cipher.ts';
import type { FieldRecord, ResourceRecord } from '../state/entries.ts';
import { isStoredSecret, keptValue, matchesStored, type Stored, UNSET } from '../state/stored.ts';
import { comparableAt, type Field } from './fields.ts';
import { shapeDifference } from './list-shape.ts';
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
  /** Writing it overwrites what a person may have set, which can be neither read nor told by the record. */
  readonly isBlind?: boolean | undefined;
  /** It stands for the order of a keyed list, or its repeated keys. Its values are then the items' keys. */
  readonly isShape: boolean;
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
  const { kind, resolved, absent, record, live, lifecycle, lastSpec } = situation;
  const spec = absent ? undefined : resolved?.spec;
  // What is destroyed is still in the source, with whatever was captured into it.
  const written = spec ?? lastSpec;
  const present = live.status === 'present' ? live : undefined;
  const keyedLists: Field[] = [];
  const leaves = spec ? kind.fields.leavesOf(spec, keyedLists) : [];
  const added = present?.added && new Set(present.added.map((path) => kind.fields.at(path)));
  const countsRecorded = record && (spec === undefined || kind.type.kind === 'task' || kind.type.document);
  const remembered = countsRecorded ? Object.keys(record.fields).map((key) => kind.fields.named(key)) : undefined;
  const fields = added || remembered ? [...new Set([...leaves, ...(added ?? []), ...(remembered ?? [])])] : leaves;
  const unwatched = present ? lifecycle.ignore.concat(present.controlled ?? []).map(formatPath) : [];

  const hasWrittenUnread = (): boolean =>
    Object.keys(record?.fields ?? {}).some((key) => kind.fields.named(key).traits.setByHand);

  const comparisons = fields.map((field, index): Comparison => {
    const stored = record && member(record.fields, field.key);
    const declared = spec && comparableAt(spec, field);
    const recorded =
      stored?.captured && written ? afterCapture(stored, comparableAt(written, field), keys.cipher) : stored;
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
        : added?.has(field) === true || (!record && live.status === 'present'));
    const meets = spec !== undefined && isRead && (equal(declared, actual) || (!isWatched && !record));
    const moved = sourceMoved || liveMoved;
    const side = liveMoved && !isDeployed(present, field) ? (sourceMoved ? 'both' : 'live') : 'source';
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
      isBlind: field.traits.setByHand && present && moved && !hasWrittenUnread(),
      isShape: false,
      isDeclaredSecret,
      secret:
        isDeclaredSecret || (stored !== undefined && holdsSecret(stored)) || (moved && keys.secrets.foundIn(actual)),
    };
  });
  if (present === undefined || spec === undefined) return comparisons;
  if (keyedLists.length === 0) return withItemConflicts(comparisons);

  const compared = new Set(fields);
  const shapes = keyedLists
    .filter((list) => !compared.has(list) && !unwatched.some((outer) => isWithin(list.key, outer)))
    .flatMap((list) => compareShape(list, spec, record, present) ?? []);
  return withItemConflicts(comparisons).concat(shapes);
}

/** An item that one side has removed and the other has changed can only stay or go as a whole. */
function withItemConflicts(comparisons: Comparison[]): Comparison[] {
  if (!comparisons.some(isDrifted) || !comparisons.some(isSourceChanged)) return comparisons;
  const moved = comparisons.filter(({ side }) => side !== undefined);
  const contested = new Set(
    moved.flatMap(({ field: { path }, side, declared, live }) => {
      if (!isKeyField(path) || (side === 'source' ? declared : live) !== undefined) return [];
      const item = formatPath(path.slice(0, -1));
      const parts = moved.filter(({ field }) => isWithin(field.key, item));
      return parts.some((part) => part.side !== side) ? parts : [];
    }),
  );
  return comparisons.map((comparison) => (contested.has(comparison) ? { ...comparison, side: 'both' } : comparison));
}

/** What a deployer wrote is the source as it was at some commit, so where that differs it is the source that has moved. */
function isDeployed(live: Present | undefined, { path }: Field): boolean {
  return live?.authorOf?.(path)?.deploys === true;
}

function compareShape(
  field: Field,
  spec: ValueMap,
  record: ResourceRecord | undefined,
  live: Present,
): Comparison | undefined {
  const difference = shapeDifference(field, spec, record, live.value);
  if (difference === undefined) return undefined;
  return {
    ...difference,
    side: isDeployed(live, field) ? 'source' : difference.side,
    field,
    recorded: undefined,
    converged: false,
    isDeclared: false,
    isWatched: true,
    isShape: true,
    isDeclaredSecret: false,
    secret: false,
  };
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

/** Such as `env[name=A].name`. */
export function isKeyField(path: FieldPath): boolean {
  const [item, name] = path.slice(-2);
  return typeof item === 'object' && typeof name === 'string' && Object.hasOwn(item, name);
}
