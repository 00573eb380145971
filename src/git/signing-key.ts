import { existsSync, readFileSync } from 'node:fs';
import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import { runProgram } from '../support/process.ts';
import { systemReason } from '../support/source-files.ts';
import { Scratch } from './scratch.ts';

export interface SigningKey {
  readonly privateKey: string;
  /** As a line of `authorized_keys`. */
  readonly publicKey: string;
}

export async function readSigningKey(
  path: string,
  context: Context,
  { generate = false }: { generate?: boolean } = {},
): Promise<SigningKey> {
  const refuse = (why: string): never =>
    fail(`cannot sign with ${path}: ${why}`, 'Give a private SSH key that has no passphrase.');
  const keygen = async (...args: string[]): Promise<string> => {
    const ran = await runProgram(context, 'ssh-keygen', args).catch((error: unknown) =>
      fail(`cannot run ssh-keygen: ${systemReason(error)}`, 'Install OpenSSH.'),
    );
    return ran.status === 0 ? ran.stdout.toString().trim() : refuse(ran.stderr.trim().split(': ').at(-1) ?? '');
  };
  if (generate && !existsSync(path)) await keygen('-q', '-t', 'ed25519', '-N', '', '-C', 'trueup', '-f', path);
  let privateKey: string;
  try {
    privateKey = readFileSync(path, 'utf8');
  } catch (error) {
    return refuse(systemReason(error));
  }
  const scratch = new Scratch(context.env);
  const publicKey = scratch.withFiles((keep) => keygen('-y', '-P', '', '-f', keep(privateKey)));
  return { privateKey, publicKey: await publicKey.finally(() => scratch.remove()) };
}
