import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  hkdfSync,
  type KeyObject,
  randomBytes,
} from 'node:crypto';
import { fail } from '../model/diagnostic.ts';
import { parseJson, stringifyJson } from './json.ts';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Keyed digests and authenticated encryption, each under its own key derived from one. */
export class Cipher {
  readonly #digestKey: KeyObject;
  readonly #sealKey: KeyObject;

  constructor(key: Uint8Array) {
    const derive = (purpose: string): KeyObject =>
      createSecretKey(Buffer.from(hkdfSync('sha256', key, 'trueup', purpose, 32)));
    this.#digestKey = derive('digest');
    this.#sealKey = derive('seal');
  }

  /** Unlike a bare hash, it gives a guesser nothing to test against. */
  digest(text: string): string {
    return createHmac('sha256', this.#digestKey).update(text).digest('base64url');
  }

  encrypt(data: Uint8Array): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#sealKey, nonce);
    return Buffer.concat([nonce, cipher.update(data), cipher.final(), cipher.getAuthTag()]);
  }

  decrypt(data: Buffer): Buffer {
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.#sealKey, data.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(data.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    } catch {
      return fail('encrypted data has been damaged or altered', 'Restore the state or the saved plan from a copy.');
    }
  }

  /** Encrypts a JSON value as text. */
  seal(value: unknown): Sealed {
    return this.encrypt(Buffer.from(stringifyJson(value))).toString('base64');
  }

  unseal(sealed: Sealed): unknown {
    return parseJson(this.decrypt(Buffer.from(sealed, 'base64')).toString());
  }
}

export type Sealed = string;
