import { Limiter } from '../../support/limiter.ts';
import { type Contents, damaged, type Head, parseLog, piecesOf, readHead, readPiece } from './format.ts';
import { patiently, type Shelf } from './shelf.ts';

export const PIECES_AT_A_TIME = 8;

const NOTHING: Contents = { entries: [], blobs: new Map() };

/** A piece that a head names is not there. */
class Gone extends Error {}

/** Reads with no lock. Whatever it gives is the whole of what one head names. */
export class Reader {
  readonly #shelf: Shelf;
  readonly #slots = new Limiter(PIECES_AT_A_TIME);
  /** Those of the log. Pieces never change, so each is fetched once. */
  readonly #pieces = new Map<string, Buffer>();
  #last: { readonly head: Head; readonly contents: Contents } | undefined;

  constructor(shelf: Shelf) {
    this.#shelf = shelf;
  }

  contents(): Promise<Contents> {
    return this.#fromOneHead(async (contents) => contents);
  }

  blob(name: string): Promise<Buffer | undefined> {
    return this.#fromOneHead(async ({ blobs }) => {
      const blob = blobs.get(name);
      if (typeof blob !== 'object') return blob === undefined ? undefined : Buffer.from(blob, 'base64');
      return Buffer.concat(await Promise.all(piecesOf(blob).map((piece) => this.#fetch(piece))));
    });
  }

  /** For a piece of the log that was last read. */
  known(piece: string): Buffer | undefined {
    return this.#pieces.get(piece);
  }

  /** A writer deletes the pieces that it has replaced, so one that is missing is damage only if it is missing twice. */
  async #fromOneHead<T>(read: (contents: Contents) => Promise<T>): Promise<T> {
    for (const missed = new Set<string>(); ; ) {
      const found = await patiently(() => readHead(this.#shelf));
      try {
        return await read(found ? await this.#contentsOf(found.head) : NOTHING);
      } catch (error) {
        if (!(error instanceof Gone)) throw error;
        if (missed.has(error.message)) damaged(this.#shelf, `its piece ${error.message} is missing`);
        missed.add(error.message);
      }
    }
  }

  async #contentsOf(head: Head): Promise<Contents> {
    const last = this.#last;
    if (last?.head.tail === head.tail && last.head.pieces.join() === head.pieces.join()) return last.contents;
    // The last piece is the one that a writer replaces soonest.
    const backwards = await Promise.all(
      head.pieces.toReversed().map(async (name) => {
        const data = this.#pieces.get(name) ?? (await this.#fetch(name));
        this.#pieces.set(name, data);
        return data;
      }),
    );
    for (const name of this.#pieces.keys()) if (!head.pieces.includes(name)) this.#pieces.delete(name);
    const contents = parseLog(Buffer.concat(backwards.toReversed()).toString() + head.tail);
    this.#last = { head, contents };
    return contents;
  }

  async #fetch(name: string): Promise<Buffer> {
    const data = await this.#slots.run(() => readPiece(this.#shelf, name));
    if (data === undefined) throw new Gone(name);
    return data;
  }
}
