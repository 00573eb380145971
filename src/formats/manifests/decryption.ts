/** What the reader of manifests needs to know of files that SOPS has encrypted. Their code loads only when one is met. */
import type { Context } from '../../model/context.ts';
import type { Obstacle, Site } from '../../model/format.ts';
import type { PlainMap, ValueMap } from '../../model/value.ts';
import type { Place } from './site.ts';

export interface Decryption {
  /** Why some file stays shut. */
  readonly failure: { readonly message: string; readonly hint: string; readonly lacksKey: boolean } | undefined;
  /** What is not to be had stays as its ciphertext. */
  reveal(sealed: PlainMap): PlainMap;
  declare(place: Place, sealed: PlainMap): Decrypted;
}

export interface Decrypted {
  /** What was encrypted is secret in it. */
  readonly spec: ValueMap;
  readonly site: Site;
  readonly obstacle: Obstacle | undefined;
}

export function holdsCiphertext(text: string): boolean {
  return text.includes('ENC[AES256_GCM,');
}

export async function decryptionOf(texts: Iterable<string>, context: Context): Promise<Decryption | undefined> {
  const sealed = [...texts].filter((text) => holdsCiphertext(text) && /^[\uFEFF \t]*"?sops"?:/m.test(text));
  return sealed.length === 0 ? undefined : (await import('./encrypted.ts')).openAll(sealed, context);
}
