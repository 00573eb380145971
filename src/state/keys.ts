import { randomBytes, scryptSync } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Environment } from '../model/context.ts';
import { codeOf, fail } from '../model/diagnostic.ts';
import { systemReason } from '../support/source-files.ts';
import { Cipher, type Sealed } from '../support/cipher.ts';

/**
 * A state's own data key, encrypted with the user's key. Digests of secrets cannot be made again without the secrets,
 * so a new user's key only wraps the same data key anew.
 */
export interface Envelope {
  readonly keyId: string;
  readonly wrapped: Sealed;
}

/** A key this long is taken to be random. A shorter one is a passphrase, and is made slow to guess. */
const RANDOM_KEY_LENGTH = 32;

function userKey(text: string): { id: string; cipher: Cipher } {
  const key = text.trim();
  const cipher = new Cipher(key.length < RANDOM_KEY_LENGTH ? scryptSync(key, 'trueup', 32) : Buffer.from(key));
  return { id: Buffer.from(cipher.digest('key id'), 'base64url').toString('hex', 0, 8), cipher };
}

export function keyFile(env: Environment, keyId: string): string {
  const config = env['XDG_CONFIG_HOME'] || join(env['HOME'] || homedir(), '.config');
  return join(config, 'trueup', 'keys', `${keyId}.key`);
}

/** A key file that is made on first use would be on one machine alone. */
export function requireSharedKey(location: string, env: Environment, envelope?: Envelope): void {
  if (env['TRUEUP_STATE_KEY']?.trim()) return;
  fail(
    `the state in ${location} is shared, so it needs TRUEUP_STATE_KEY`,
    envelope
      ? `Set it to the key with id ${envelope.keyId}. Where that was a key file, it is ${keyFile(env, envelope.keyId)}.`
      : 'Give everybody who uses the state the same key. For a new state, make one with `openssl rand -base64 32`.',
  );
}

export function newDataKey(): Buffer {
  return randomBytes(32);
}

/** Wraps a data key with the given key or, with none, a new one that is saved in the user's configuration folder. */
export async function wrapKey(dataKey: Buffer, given: string | undefined, env: Environment): Promise<Envelope> {
  const text = given?.trim() || randomBytes(32).toString('base64');
  const { id, cipher } = userKey(text);
  if (!given?.trim()) await saveKey(keyFile(env, id), text);
  return { keyId: id, wrapped: cipher.seal(dataKey.toString('base64')) };
}

/** `subject` says what the envelope came from, for the message. */
export async function unwrapKey(envelope: Envelope, subject: string, env: Environment): Promise<Buffer> {
  const file = keyFile(env, envelope.keyId);
  const given = env['TRUEUP_STATE_KEY']?.trim();
  const needs = `${subject} needs the key with id ${envelope.keyId}`;
  const text =
    given ||
    (await readFile(file, 'utf8').catch((error: unknown) =>
      fail(
        `${needs}, and ${file} ${codeOf(error) === 'ENOENT' ? 'is not there' : `cannot be read: ${systemReason(error)}`}`,
        'Set TRUEUP_STATE_KEY to that key, or copy the key file from where it was made.',
      ),
    ));
  const { id, cipher } = userKey(text);
  if (id !== envelope.keyId) {
    const orFile = existsSync(file) ? ', or unset it to use the key file' : '';
    fail(
      `${needs}, but ${given ? 'TRUEUP_STATE_KEY' : file} holds the key with id ${id}`,
      given ? `Set TRUEUP_STATE_KEY to the right key${orFile}.` : 'Restore the key file.',
    );
  }
  return Buffer.from(cipher.unseal(envelope.wrapped) as string, 'base64');
}

async function saveKey(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    // The key must be on disk before any state that needs it.
    await writeFile(file, `${text}\n`, { mode: 0o600, flag: 'wx', flush: true });
    const folder = await open(dirname(file));
    await folder.sync().finally(() => folder.close());
  } catch (error) {
    fail(
      `cannot save the state's key in ${dirname(file)}: ${systemReason(error)}`,
      'Set TRUEUP_STATE_KEY to a key of your own, such as the output of `openssl rand -base64 32`.',
    );
  }
}
