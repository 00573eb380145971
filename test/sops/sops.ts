import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { generateX25519Identity, identityToRecipient } from 'age-encryption';
import { AGE, SOPS } from '../../scripts/git-bed.js';
import { lacks } from '../needs.ts';
import { scratchFolder } from '../scratch.ts';

export const lacksSops = () => lacks(SOPS, AGE);

/** An age key, and the real programs with that key. */
export class AgeKey {
  readonly identity: string;
  readonly recipient: string;

  private constructor(identity: string, recipient: string) {
    this.identity = identity;
    this.recipient = recipient;
  }

  static async generate() {
    const identity = await generateX25519Identity();
    return new AgeKey(identity, await identityToRecipient(identity));
  }

  sops(text: string, args: string[], name = 'file.yaml') {
    const cwd = scratchFolder({ [name]: text });
    const env = { HOME: cwd, SOPS_AGE_KEY: this.identity, SOPS_DISABLE_VERSION_CHECK: 'true' };
    return execFileSync(SOPS, [...args, join(cwd, name)], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  }

  encrypt(text: string, ...flags: string[]) {
    return this.sops(text, ['encrypt', '--age', this.recipient, ...flags]);
  }

  /** As Flux's users do. */
  encryptManifest(text: string) {
    return this.encrypt(text, '--encrypted-regex', '^(data|stringData)$');
  }

  /** It throws if the MAC does not match. */
  decrypt(text: string) {
    return this.sops(text, ['decrypt']);
  }

  age(input: string, ...flags: string[]) {
    return execFileSync(AGE, ['--recipient', this.recipient, ...flags], { input });
  }
}
