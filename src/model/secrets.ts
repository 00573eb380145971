import { contains, type Value } from './value.ts';

export const MASK = '(secret)';

/** Shorter texts turn up everywhere by chance. A field made from one is still secret; it is only not searched for. */
const SHORTEST_SECRET = 4;
/** The same for a piece of a secret, which is weaker evidence than the whole. */
const SHORTEST_PIECE = 12;
const FEW_SPELLINGS = 100;
/** Where `base64` breaks its lines. */
const BASE64_LINE = /.{1,76}/g;

/** Every secret that a run has met, so that it is recognised in live text, errors and edits. */
export class KnownSecrets {
  readonly #added = new Set<string>();
  readonly #spellings = new Set<string>();
  /** The same, by their first characters. */
  readonly #byStart = new Map<string, string[]>();

  /** Remembers each text in `value`, and the spellings that it commonly takes on the way somewhere. */
  add(value: Value): void {
    contains(value, (part) => {
      const text = textOf(part)?.trim() ?? '';
      if (text.length >= SHORTEST_SECRET && !this.#added.has(text)) {
        this.#added.add(text);
        for (const spelling of spellingsOf(text)) this.#learn(spelling);
      }
      return false;
    });
  }

  #learn(spelling: string): void {
    if (this.#spellings.has(spelling)) return;
    this.#spellings.add(spelling);
    const start = spelling.slice(0, SHORTEST_SECRET);
    const alike = this.#byStart.get(start) ?? [];
    this.#byStart.set(start, alike);
    alike.push(spelling);
  }

  /** With many secrets, one pass over the text is quicker than a search for each. */
  #candidatesIn(text: string): Iterable<string> {
    if (this.#spellings.size <= FEW_SPELLINGS) return this.#spellings;
    const groups = new Set<string[] | undefined>();
    for (let at = 0; at + SHORTEST_SECRET <= text.length; at++)
      groups.add(this.#byStart.get(text.slice(at, at + SHORTEST_SECRET)));
    return [...groups].flatMap((group) => group ?? []);
  }

  foundIn(value: Value | undefined): boolean {
    if (this.#spellings.size === 0) return false;
    return contains(value, (part) => {
      const text = textOf(part);
      if (text === undefined) return false;
      for (const spelling of this.#candidatesIn(text)) if (text.includes(spelling)) return true;
      return false;
    });
  }

  /** Those that stand in `value` as they are, for a later run to know them after they have been replaced. */
  within(value: Value): string[] {
    return [...this.#added].filter((secret) => contains(value, (part) => textOf(part)?.includes(secret) === true));
  }

  /** Secrets that overlap get one mask, so that no end of either is left. A mask that is there already stays. */
  scrub(text: string): string {
    if (this.#spellings.size === 0) return text;
    const spans: [start: number, end: number][] = [];
    for (const spelling of [MASK, ...this.#candidatesIn(text)]) {
      for (let at = text.indexOf(spelling); at !== -1; at = text.indexOf(spelling, at + spelling.length))
        spans.push([at, at + spelling.length]);
    }
    let [scrubbed, done] = ['', 0];
    for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
      if (start >= done) scrubbed += text.slice(done, start) + MASK;
      done = Math.max(done, end);
    }
    return scrubbed + text.slice(done);
  }

  /** For content that is too large or too binary to be text. */
  async foundInStream(chunks: AsyncIterable<Uint8Array>): Promise<boolean> {
    if (this.#spellings.size === 0) return false;
    const needles = Array.from(this.#spellings, (text) => Buffer.from(text));
    const overlap = needles.reduce((longest, needle) => Math.max(longest, needle.length), 0);
    let tail = Buffer.alloc(0);
    for await (const chunk of chunks) {
      const window = Buffer.concat([tail, chunk]);
      if (needles.some((needle) => window.includes(needle))) return true;
      tail = window.subarray(-overlap);
    }
    return false;
  }
}

function textOf(part: Value): string | undefined {
  return typeof part === 'string' || typeof part === 'number' ? String(part) : undefined;
}

function spellingsOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const base64 = base64After(0, bytes);
  const pieces = [
    // A key is as good as lost when its lines are printed one by one; its armour is the same in every key.
    ...text.split('\n').flatMap((line) => (line.trim().startsWith('-----') ? [] : line.trim())),
    ...(base64.match(BASE64_LINE) ?? []),
    base64After(1, bytes),
    base64After(2, bytes),
    bytes.toString('hex'),
  ];
  return [
    text,
    JSON.stringify(text).slice(1, -1),
    encodeURIComponent(bytes.toString()),
    base64,
    ...pieces.filter((piece) => piece.length >= SHORTEST_PIECE),
  ];
}

/** The digits that `bytes` alone decide when they follow `offset` other bytes, as a password follows `user:`. */
function base64After(offset: number, bytes: Buffer): string {
  const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
  return shifted.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((shifted.length * 4) / 3));
}
