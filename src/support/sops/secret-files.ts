/** Secrets that a source keeps in encrypted files. Both functions throw `Undecryptable`, or a `UserError` for the file. */
import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import { chunksOf, sha256 } from '../../model/bytes.ts';
import type { Context } from '../../model/context.ts';
import { parsePath, valueAt } from '../../model/field-path.ts';
import { member } from '../../model/value.ts';
import { decryptAge, ownIdentities } from './age.ts';
import { SopsFile } from './file.ts';

export { Undecryptable } from './age.ts';

export async function readAgeSecret(path: string, context: Context): Promise<string> {
  const file = await buffer(Readable.from(chunksOf(await context.files.content(path))));
  return (await decryptAge(file, ownIdentities(context))).toString();
}

/** `key` is a key at the top, or else a path such as `db.password`. Undefined if no text or number is there. */
export async function readSopsSecret(path: string, key: string, context: Context): Promise<string | undefined> {
  const text = await context.files.text(path);
  const [document = {}] = await context.once(
    `sops documents ${sha256(text)}`,
    async () => (await SopsFile.open(text, ownIdentities(context))).documents,
  );
  const value = member(document, key) ?? valueAt(document, parsePath(key) ?? [key]);
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}
