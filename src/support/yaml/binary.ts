import { buffer } from 'node:stream/consumers';
import { Bytes, type Content, contentOf } from '../../model/bytes.ts';
import { isList, isMap, type Plain } from '../../model/value.ts';

/** More than this belongs in a file of its own. */
export const MAX_INLINE_BYTES: number = 16 * 1024;

/** Bytes that are in memory, so that they can be written as `!!binary`. */
export class InlineBytes extends Bytes {
  readonly #data: Buffer;

  constructor(sha256: string, data: Buffer) {
    super(sha256, data.length, () => [data]);
    this.#data = data;
  }

  base64(): string {
    return this.#data.toString('base64');
  }
}

/** Reads the small binary contents in a value, which `YamlFile.set` cannot wait for. */
export async function inlineBytes(value: Plain): Promise<Plain> {
  if (isList(value)) return Promise.all(value.map(inlineBytes));
  if (isMap(value)) {
    const entries = Object.entries(value).map(async ([key, item]) => [key, await inlineBytes(item)] as const);
    return Object.fromEntries(await Promise.all(entries));
  }
  if (!(value instanceof Bytes) || value.size > MAX_INLINE_BYTES) return value;
  return new InlineBytes(value.sha256, await buffer(value.chunks()));
}

/** Gives undefined for text that is not base64. */
export function decodeBinary(text: string): Content | undefined {
  const digits = text.replaceAll(/\s/g, '');
  if (!/^[A-Za-z\d+/]*={0,2}$/.test(digits)) return undefined;
  const data = Buffer.from(digits, 'base64');
  const content = contentOf(data);
  return typeof content === 'string' ? content : new InlineBytes(content.sha256, data);
}
