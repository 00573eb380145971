import { readFileSync } from 'node:fs';
import { pause } from './time.ts';

const POLL_MS = 500;

/** The edits to a file from now on. It goes by the text, since a mounted ConfigMap is swapped in through a symlink. */
export class FollowedFile {
  readonly #path: string;
  #taken: string | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#taken = this.#read();
  }

  /** Has it count as edited. */
  touch(): void {
    this.#taken = undefined;
  }

  /** Calls `take` after each edit, until the signal comes. */
  async follow(signal: AbortSignal, take: () => Promise<void>): Promise<void> {
    for (let last = this.#taken; !signal.aborted; await pause(POLL_MS, signal)) {
      const [before, text] = [last, (last = this.#read())];
      // A file that is only half written could mean something else.
      if (text === this.#taken || text !== before) continue;
      this.#taken = text;
      await take();
    }
  }

  #read(): string {
    try {
      return readFileSync(this.#path, 'utf8');
    } catch {
      return '';
    }
  }
}
