import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { armor, Decrypter, Encrypter, identityToRecipient } from 'age-encryption';
import type { Context } from '../../model/context.ts';
import { codeOf } from '../../model/diagnostic.ts';
import { checkReadable } from '../confinement.ts';
import { systemReason } from '../source-files.ts';

/** Its message never quotes a key or a value. */
export class Undecryptable extends Error {
  /** The file may be sound, and another key would open it. */
  readonly lacksKey: boolean;

  constructor(message: string, lacksKey = false) {
    super(message);
    this.lacksKey = lacksKey;
  }

  get hint(): string {
    return this.lacksKey
      ? 'Put its age key in SOPS_AGE_KEY, or in a file that SOPS_AGE_KEY_FILE names.'
      : 'Restore the file, or encrypt it again.';
  }
}

/** The private keys in a key file. */
export function identitiesIn(text: string): string[] {
  return text.match(/(?<=^|[^\w-])AGE-SECRET-KEY-(?:PQ-)?1[\dA-Z]+/g) ?? [];
}

/** The user's private keys, from the places where `sops` looks for them. */
export function ownIdentities(context: Context): string[] {
  const { env, cwd, secrets } = context;
  const config = env.XDG_CONFIG_HOME || (env.HOME && join(env.HOME, '.config'));
  const texts = [
    env.SOPS_AGE_KEY,
    env.SOPS_AGE_KEY_FILE && readKeyFile(resolve(cwd, env.SOPS_AGE_KEY_FILE), context),
    config && readKeyFile(join(config, 'sops/age/keys.txt'), context, { mayLack: true }),
  ];
  const identities = identitiesIn(texts.join('\n'));
  secrets.add(identities);
  return identities;
}

function readKeyFile(path: string, context: Context, { mayLack = false } = {}): string {
  try {
    checkReadable(context, path);
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (mayLack && codeOf(error) === 'ENOENT') return '';
    throw new Undecryptable(`cannot read the age keys in ${path}: ${systemReason(error)}`, true);
  }
}

export function isRecipient(text: string): boolean {
  try {
    new Encrypter().addRecipient(text);
    return true;
  } catch {
    return false;
  }
}

export async function recipientOf(identity: string): Promise<string> {
  try {
    return await identityToRecipient(identity);
  } catch {
    throw new Undecryptable('an age key is mistyped', true);
  }
}

export async function encryptArmored(data: Uint8Array, recipient: string): Promise<string> {
  const encrypter = new Encrypter();
  encrypter.addRecipient(recipient);
  return armor.encode(await encrypter.encrypt(data));
}

/** `file` is armored or binary. */
export async function decryptAge(file: Buffer, identities: readonly string[]): Promise<Buffer> {
  if (identities.length === 0) throw new Undecryptable('there is no age key', true);
  const decrypter = new Decrypter();
  try {
    for (const identity of identities) decrypter.addIdentity(identity);
  } catch {
    throw new Undecryptable('an age key is mistyped', true);
  }
  try {
    const isArmored = file.subarray(0, 100).includes('-----BEGIN AGE');
    return Buffer.from(await decrypter.decrypt(isArmored ? armor.decode(file.toString()) : file));
  } catch (error) {
    if (String(error).includes('no identity matched')) throw new Undecryptable('it is for another age key', true);
    throw new Undecryptable('it is damaged, or is not encrypted with age');
  }
}
