import { isUtf8 } from 'node:buffer';
import { createHash, hash } from 'node:crypto';

/** Content longer than this is never held as text, so that a large file costs no memory. */
export const MAX_TEXT_BYTES: number = 1024 * 1024;

/** Binary or large content, known by its digest and read only when somebody needs it. */
export class Bytes {
  readonly sha256: string;
  readonly size: number;
  readonly #open: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

  constructor(sha256: string, size: number, open: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>) {
    this.sha256 = sha256;
    this.size = size;
    this.#open = open;
  }

  /** Throws after the last chunk if the content is no longer what was digested. */
  async *chunks(): AsyncGenerator<Uint8Array> {
    const hasher = createHash('sha256');
    for await (const chunk of this.#open()) {
      hasher.update(chunk);
      yield chunk;
    }
    if (hasher.digest('hex') !== this.sha256) throw new Error('the content changed while it was being read');
  }
}

/** What a file holds. A string stands for its UTF-8 bytes. */
export type Content = string | Bytes;

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data);
}

export function digestOf(content: Content): string {
  return typeof content === 'string' ? sha256(content) : content.sha256;
}

export function sizeOf(content: Content): number {
  return typeof content === 'string' ? Buffer.byteLength(content) : content.size;
}

/** Short text becomes a string, byte order mark included; anything else stays bytes. */
export function contentOf(data: Buffer): Content {
  const isText = data.length <= MAX_TEXT_BYTES && isUtf8(data) && !data.includes(0);
  return isText ? data.toString() : new Bytes(sha256(data), data.length, () => [data]);
}

export function chunksOf(content: Content): AsyncIterable<Uint8Array> | Iterable<Uint8Array> {
  return typeof content === 'string' ? [Buffer.from(content)] : content.chunks();
}
