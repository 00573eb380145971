import { Bytes } from '../model/bytes.ts';
import { credentialsIn, windowsOf } from '../model/credentials.ts';
import { valueAt } from '../model/field-path.ts';
import type { Found } from '../model/platform.ts';
import type { Value } from '../model/value.ts';
import type { Workbench } from './workbench.ts';

/** Why an object must not be written into the source. A secret that the run knows never is. */
export async function sensitivityOf(
  { keys: { secrets }, catalog }: Workbench,
  { type, identity, spec, suspicion }: Found,
  allowSensitive = false,
): Promise<string | undefined> {
  const fields = (catalog.kind({ type })?.fields.leavesOf(spec) ?? []).map(({ key, path, traits }) => ({
    key,
    traits,
    value: valueAt(spec, path),
  }));
  for (const { key, value } of fields) {
    if (value instanceof Bytes ? await secrets.foundInStream(value.chunks()) : secrets.foundIn(value))
      return `${key} holds a secret`;
  }
  if (allowSensitive) return undefined;

  const refusal = (why: string): string => `${why}; give --allow-sensitive to write it as it is`;
  for (const { key, traits, value } of [...fields, { key: 'its name', traits: {}, value: identity }]) {
    if (traits.secret || (await looksLikeCredential(key, value))) return refusal(`${key} looks like a credential`);
  }
  return suspicion && refusal(suspicion);
}

async function looksLikeCredential(key: string, value: Value | undefined): Promise<boolean> {
  if (!(value instanceof Bytes)) return credentialsIn(key, value).length > 0;
  for await (const window of windowsOf(value)) if (credentialsIn(key, window).length > 0) return true;
  return false;
}
