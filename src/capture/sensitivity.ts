import { comparableAt } from '../engine/fields.ts';
import { isSecretField } from '../engine/resolve.ts';
import { Bytes } from '../model/bytes.ts';
import { credentialsIn, windowsOf } from '../model/credentials.ts';
import { type KnownSecrets, MASK } from '../model/secrets.ts';
import { contains, type Value } from '../model/value.ts';
import { textOf } from '../support/source-files.ts';
import type { FileEdits } from './edits.ts';
import { type CaptureOptions, type Refusal, refuse, type Want } from './wants.ts';

const USE_A_SECRET = 'Edit the source by hand, with a reference to the secret.';
const ALLOW = 'Keep it in a secret and refer to that, or give --allow-sensitive to write it as it is.';

/** Refuses a live value that would put a secret, or what looks like one, into the source. */
export async function sensitivityOf(
  want: Want,
  secrets: KnownSecrets,
  options: CaptureOptions,
): Promise<Refusal | undefined> {
  const { change, resource, field, value, comparisons } = want;
  if (field === undefined || value === undefined || resource.declaration.site.encrypts?.(field.path)) return undefined;
  const declared = comparableAt((change.situation?.resolved ?? resource.resolved).spec, field);

  if (field.traits.secret) return refuse(want, 'the field is secret', 'Change the secret where it is kept.');
  const holdsMore =
    value instanceof Bytes
      ? await secrets.foundInStream(value.chunks())
      : countSecrets(value, secrets) > countSecrets(declared, secrets);
  if (holdsMore) return refuse(want, 'the live value holds a secret', USE_A_SECRET);
  if (options.allowSensitive) return undefined;

  // The live side may still have a secret's former value, which this run cannot recognise.
  if (comparisons.some(({ secret, side }) => secret && side === 'both'))
    return refuse(want, 'the live value may hold an earlier secret', ALLOW);
  // Where an expression refers to the secret, the format sees to it that the reference stays.
  const isUnmarked = !isSecretField(field, change.situation?.resolved ?? resource.resolved);
  if (isUnmarked && countSecrets(value, secrets) < countSecrets(declared, secrets))
    return refuse(want, 'a secret has gone from the live value, and a new one may stand in its place', ALLOW);
  const familiar = new Set(await credentialsOf(field.key, declared));
  // A field inside a larger edit may be told only by its own name.
  const inner = comparisons.flatMap((part) => (part.field === field ? [] : credentialsIn(part.field.key, part.live)));
  const isNew = [...(await credentialsOf(field.key, value)), ...inner].some((credential) => !familiar.has(credential));
  return isNew ? refuse(want, 'the live value holds what looks like a credential', ALLOW) : undefined;
}

/** The last line of defence: whatever a format proposes, no text gains a known secret. */
export async function gainsSecret(edited: FileEdits, secrets: KnownSecrets): Promise<boolean> {
  for (const { file, before, after } of edited.values()) {
    if (!secrets.foundIn(after)) continue;
    const was = await textOf(file, before).catch(() => '');
    if (countSecrets(after, secrets) > countSecrets(was, secrets)) return true;
  }
  return false;
}

export function countSecrets(value: Value | undefined, secrets: KnownSecrets): number {
  let count = 0;
  contains(value, (part) => {
    if (typeof part === 'string' || typeof part === 'number')
      count += secrets.scrub(String(part)).split(MASK).length - String(part).split(MASK).length;
    return false;
  });
  return count;
}

async function credentialsOf(path: string, value: Value | undefined): Promise<string[]> {
  if (!(value instanceof Bytes)) return credentialsIn(path, value);
  const found = new Set<string>();
  for await (const window of windowsOf(value))
    for (const credential of credentialsIn('', window)) found.add(credential);
  return [...found];
}
