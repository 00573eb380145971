import { isUtf8 } from 'node:buffer';
import { equal, isMap, type Plain, type PlainMap, type ValueMap } from '../../model/value.ts';
import { mapAt } from '../../support/pick.ts';
import { concealValues, DOCUMENT_START, isTelling, keysNamed } from '../../support/secret-text.ts';

/** Its fields are secret whatever they hold. These are the values to recognise if they turn up anywhere else. */
export function secretValuesIn(manifest: ValueMap): string[] {
  if (manifest.kind !== 'Secret' || manifest.apiVersion !== 'v1') return [];
  return Object.entries(mapAt(manifest, 'data')).flatMap(([key, encoded]) => {
    const text = typeof encoded === 'string' ? Buffer.from(encoded, 'base64').toString() : '';
    return isTelling(key, text) ? [text] : [];
  });
}

/** A Secret that has only `data`, with those values under `stringData` that `written` has there, or would have. */
export function withStringData(secret: PlainMap, written: PlainMap): PlainMap {
  if (secret.kind !== 'Secret' || secret.apiVersion !== 'v1' || !isMap(written.stringData)) return secret;
  const { data, ...rest } = secret;
  const parts: Record<string, [string, Plain][]> = { data: [], stringData: [] };
  for (const [key, encoded] of Object.entries(mapAt(data))) {
    const bytes = Buffer.from(typeof encoded === 'string' ? encoded : '', 'base64');
    const isText = isUtf8(bytes) && (Object.hasOwn(written.stringData, key) || written.data === undefined);
    parts[isText ? 'stringData' : 'data']?.push([key, isText ? bytes.toString() : encoded]);
  }
  const kept = Object.entries(parts).filter(([name, entries]) => entries.length > 0 || equal(written[name], {}));
  return { ...rest, ...Object.fromEntries(kept.map(([name, entries]) => [name, Object.fromEntries(entries)])) };
}

const HOLDS_SECRETS = /\bkind["']?\s*:\s*(?:[&!]\S*\s+)*["']?Secret(?:List)?\b|^secretGenerator:/m;
const KUSTOMIZATION_KEY = /^(?=\w+:)/m;
const VALUES = keysNamed(String.raw`data|stringData|literals|kubectl\.kubernetes\.io/last-applied-configuration`);

/** Masks the values in each document that has a Secret in it, line for line. It errs towards masking. */
export function concealSecrets(text: string): string {
  const conceal = (part: string): string => (HOLDS_SECRETS.test(part) ? concealValues(part, VALUES) : part);
  return text
    .split(DOCUMENT_START)
    .flatMap((document) => (/^secretGenerator:/m.test(document) ? document.split(KUSTOMIZATION_KEY) : document))
    .map(conceal)
    .join('');
}
