import { existsSync, readFileSync } from 'node:fs';
import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import { ownContext } from '../support/confinement.ts';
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
  if (generate && !existsSync(path))
    await keygen(context, path, ['-q', '-t', 'ed25519', '-N', '', '-C', 'trueup', '-f', path]);
  let privateKey: string;
  try {
    privateKey = readFileSync(path, 'utf8');
  } catch (error) {
    return refuse(path, systemReason(error));
  }
  return signingKeyOf(privateKey, path, context);
}

/** `source` says in messages where the text is from. */
export async function signingKeyOf(privateKey: string, source: string, context: Context): Promise<SigningKey> {
  const scratch = new Scratch(ownContext(context).env);
  const publicKey = scratch.withFiles((keep) => keygen(context, source, ['-y', '-P', '', '-f', keep(privateKey)]));
  return { privateKey, publicKey: await publicKey.finally(() => scratch.remove()) };
}

function refuse(source: string, why: string): never {
  return fail(`cannot sign with ${source}: ${why}`, 'Give a private SSH key that has no passphrase.');
}

async function keygen(context: Context, source: string, args: readonly string[]): Promise<string> {
  const ran = await runProgram(ownContext(context), 'ssh-keygen', args).catch((error: unknown) =>
    fail(`cannot run ssh-keygen: ${systemReason(error)}`, 'Install OpenSSH.'),
  );
  if (ran.status !== 0) refuse(source, ran.stderr.trim().split(': ').at(-1) ?? '');
  return ran.stdout.toString().trim();
}
