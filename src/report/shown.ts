import { Bytes } from '../model/bytes.ts';
import { CREDENTIAL_MASK, credentialKeyOf, isCredentialField, maskCredentials } from '../model/credentials.ts';
import type { Shown } from '../model/documents.ts';
import { type KnownSecrets, MASK } from '../model/secrets.ts';
import { isList, isMap, mapValues, Secret, type Value } from '../model/value.ts';

export type { Shown };

export const NOT_KNOWN = '(known after apply)';
export const NOT_KEPT = '(not kept)';

/** The one way in which a value reaches a report. `path` is its field, whose name may mark it as a credential. */
export function show(value: Value | undefined, path: string, secrets: KnownSecrets): Shown {
  if (value === undefined || value === null) return null;
  if (value instanceof Secret) return MASK;
  if (value instanceof Bytes) return `(${value.size} bytes, sha256 ${value.sha256.slice(0, 12)})`;
  if (isList(value)) return value.map((item) => show(item, path, secrets));
  if (isMap(value)) {
    const fields = mapValues(value, (item, key) => show(item, key, secrets));
    const credential = credentialKeyOf(value);
    return credential === undefined ? fields : { ...fields, [credential]: CREDENTIAL_MASK };
  }
  if (typeof value === 'object') return NOT_KNOWN;
  if (typeof value !== 'string') return secrets.foundIn(value) ? MASK : value;
  return isCredentialField(path, value) ? CREDENTIAL_MASK : showText(value, secrets);
}

/** For text that may quote a target, such as an error. */
export function showText(text: string, secrets: KnownSecrets): string {
  return maskCredentials(secrets.scrub(text));
}
