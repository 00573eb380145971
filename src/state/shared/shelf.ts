import { setTimeout as sleep } from 'node:timers/promises';
import { problem, UserError } from '../../model/diagnostic.ts';

/**
 * What a shared state needs of a server: one head, which is replaced only on a condition, and pieces, which are written
 * once and never changed. A method makes one attempt, and throws a `UserError` unless it succeeds.
 */
export interface Shelf {
  /** For messages. */
  readonly location: string;
  readHead(): Promise<Fetched | undefined>;
  /** With no `version`, there must be no head yet. Gives the new version, or undefined if the condition failed. */
  swapHead(data: Buffer, version: string | undefined): Promise<string | undefined>;
  readPiece(name: string): Promise<Buffer | undefined>;
  /** The same piece may be written again. */
  writePiece(name: string, data: Buffer): Promise<void>;
  deletePiece(name: string): Promise<void>;
  pieceNames(): Promise<string[]>;
}

export interface Fetched {
  readonly data: Buffer;
  readonly version: string;
  /** At least how long ago it was written, by the server's own clock. */
  readonly ageMs: number;
}

/** A failure that may pass. A write may have had its effect all the same. */
export class Hiccup extends UserError {
  constructor(location: string, reason: string) {
    super([
      problem(`cannot reach the state in ${location}: ${reason}`, 'Nothing that was recorded is lost. Try again.'),
    ]);
  }
}

const TRIES = 6;
const FIRST_DELAY_MS = 100;

/** It heeds no request to stop, since what is under way still has to be recorded. */
export async function patiently<T>(attempt: () => Promise<T>): Promise<T> {
  for (let tried = 1; ; tried++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Hiccup) || tried === TRIES) throw error;
      await sleep(FIRST_DELAY_MS * 2 ** (tried - 1) * (0.5 + Math.random()));
    }
  }
}

/** Both times are the server's, and cut to whole seconds. */
export function ageOf(writtenAt: string | Date | undefined, answeredAt: string | undefined): number {
  return (
    Math.max(0, Number(new Date(answeredAt ?? Number.NaN)) - Number(new Date(writtenAt ?? Number.NaN)) - 1000) || 0
  );
}
