import { Bytes, digestOf } from '../model/bytes.ts';
import { credentialsIn } from '../model/credentials.ts';
import { canonical, contains, equal, hasUnknown, type Plain, type Scalar, type Value } from '../model/value.ts';
import { parseJson, stringifyJson } from '../support/json.ts';
import type { Cipher } from '../support/cipher.ts';

/** A field's value as the record keeps it: enough to tell whether it has changed, and no more than is safe. */
export type Stored =
  | Exclude<Scalar, bigint>
  | { readonly collection: Plain }
  /** As JSON, for what holds an integer that reading the journal would round. */
  | { readonly exact: string }
  | { readonly digest: string; readonly secret?: true }
  | { readonly unset: true };

export const UNSET: Stored = { unset: true };

/** For a value that may or may not have been written. It matches none. */
export const inDoubt = (secret: boolean): Stored => ({ digest: '', ...(secret && { secret }) });

/** Longer values are digested, so that the state stays small however large the files are. */
const LONGEST_KEPT = 4096;

function digest(value: Value, cipher: Cipher): string {
  const isContent = typeof value === 'string' || value instanceof Bytes;
  return cipher.digest(isContent ? digestOf(value) : canonical(value));
}

export function toStored(path: string, value: Plain | undefined, secret: boolean, cipher: Cipher): Stored {
  if (value === undefined) return UNSET;
  if (secret) return { digest: digest(value, cipher), secret: true };
  if (value === null || typeof value === 'boolean' || typeof value === 'number') return value;
  const isKept =
    !contains(value, (part) => part instanceof Bytes) &&
    (typeof value === 'string' ? value : stringifyJson(value)).length <= LONGEST_KEPT &&
    credentialsIn(path, value).length === 0;
  if (!isKept) return { digest: digest(value, cipher) };
  if (contains(value, (part) => typeof part === 'bigint')) return { exact: stringifyJson(value) };
  return typeof value === 'string' ? value : { collection: value };
}

export function matchesStored(value: Value | undefined, stored: Stored, cipher: Cipher): boolean {
  if (!isDigest(stored)) return equal(value, keptValue(stored));
  return value !== undefined && !hasUnknown(value) && digest(value, cipher) === stored.digest;
}

export function isDigest(stored: Stored): stored is Extract<Stored, { digest: string }> {
  return typeof stored === 'object' && stored !== null && 'digest' in stored;
}

export function isStoredSecret(stored: Stored | undefined): boolean {
  return stored !== undefined && isDigest(stored) && stored.secret === true;
}

/** Undefined for a field that was unset, or of which only a digest was kept. */
export function keptValue(stored: Stored): Plain | undefined {
  if (typeof stored !== 'object' || stored === null) return stored;
  if ('exact' in stored) return parseJson(stored.exact);
  return 'collection' in stored ? stored.collection : undefined;
}
