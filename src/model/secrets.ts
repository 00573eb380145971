import { contains, type Value } from './value.ts';

export const MASK = '(secret)';

/** Shorter texts turn up everywhere by chance. A field made from one is still secret; it is only not searched for. */
const SHORTEST_SECRET = 4;
const SHORTEST_LINE = 12;

/** Every secret that a run has met, so that it is recognised in live text, errors and edits. */
export class KnownSecrets {
  readonly #texts = new Set<string>();
  #longestFirst: string[] | undefined;

  /** Remembers each text in `value`, and the spellings that it commonly takes on the way somewhere. */
  add(value: Value): void {
    contains(value, (part) => {
      if (typeof part === 'string' || typeof part === 'number') this.#addText(String(part).trim());
      return false;
    });
  }

  foundIn(value: Value | undefined): boolean {
    if (this.#texts.size === 0) return false;
    return contains(value, (part) => {
      if (typeof part !== 'string' && typeof part !== 'number') return false;
      const text = String(part);
      return this.#sorted().some((secret) => text.includes(secret));
    });
  }

  scrub(text: string): string {
    return this.#sorted().reduce((scrubbed, secret) => scrubbed.replaceAll(secret, MASK), text);
  }

  /** For content that is too large or too binary to be text. */
  async foundInStream(chunks: AsyncIterable<Uint8Array>): Promise<boolean> {
    if (this.#texts.size === 0) return false;
    const needles = [...this.#texts].map((text) => Buffer.from(text));
    const overlap = needles.reduce((longest, needle) => Math.max(longest, needle.length), 0);
    let tail = Buffer.alloc(0);
    for await (const chunk of chunks) {
      const window = Buffer.concat([tail, chunk]);
      if (needles.some((needle) => window.includes(needle))) return true;
      tail = window.subarray(-overlap);
    }
    return false;
  }

  #addText(text: string): void {
    if (text.length < SHORTEST_SECRET || this.#texts.has(text)) return;
    const bytes = Buffer.from(text);
    const spellings = [
      text,
      JSON.stringify(text).slice(1, -1),
      encodeURIComponent(bytes.toString()),
      bytes.toString('base64').slice(0, Math.floor((bytes.length * 4) / 3)),
    ];
    // A key is as good as lost when its lines are printed one by one; its armour is the same in every key.
    const lines = text.split('\n').map((line) => line.trim());
    const telling = lines.filter((line) => line.length >= SHORTEST_LINE && !line.startsWith('-----'));
    for (const spelling of [...spellings, ...telling]) this.#texts.add(spelling);
    this.#longestFirst = undefined;
  }

  /** Longest first, so that a secret which contains another is masked whole. */
  #sorted(): readonly string[] {
    this.#longestFirst ??= [...this.#texts].toSorted((a, b) => b.length - a.length);
    return this.#longestFirst;
  }
}
