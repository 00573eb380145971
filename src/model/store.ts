import { problem, UserError } from './diagnostic.ts';

/** Somebody else holds the lock. */
export class LockTaken extends UserError {
  constructor(message: string, hint: string) {
    super([problem(message, hint)]);
  }
}

/** One journal entry. The store keeps it as JSON and gives it no meaning. */
export type StoredEntry = Readonly<Record<string, unknown>>;

/** Keeps one stack's journal and blobs. Reading takes no lock and creates nothing. */
export interface Store {
  /** For messages. */
  readonly location: string;
  /** Other machines use it too, so its key cannot be a file of this one, and a checkout may be behind it. */
  readonly isShared?: boolean | undefined;
  /** Every entry that an `append` has acknowledged, in order. Refuses a newer format, and damage before the tail. */
  load(): Promise<Journal>;
  readBlob(name: string): Promise<Buffer | undefined>;
  blobNames(): Promise<string[]>;
  /** Throws a `UserError` that names the holder if the lock is taken. It never outlives its process for long. */
  lock(holder: string): Promise<Lease>;
}

export interface Journal {
  readonly entries: readonly StoredEntry[];
  /** Set when a half-written tail was passed over. */
  readonly damage?: string | undefined;
}

/** The right to write. Every method rejects once the lease is released or lost. */
export interface Lease {
  /** Greater than that of every earlier lease of this store. */
  readonly fence: number;
  /** Of a lock that can run out. Aborted, with an error as its reason, once it has or a write has failed. */
  readonly lost?: AbortSignal | undefined;
  /** Of a lock that can run out. Like every write, it resolves only if the lock is held and has a good while left. */
  readonly confirm?: (() => Promise<void>) | undefined;
  /** Of a lock that can run out: whether it is still sure to be held, going by the time alone. */
  readonly isSure?: (() => boolean) | undefined;
  /**
   * Resolves once the entries are durable. Calls keep their order, and those that overlap share one flush.
   * After a crash or a failure, what is found is a prefix of what was appended. After a failure, later calls fail too.
   */
  append(entries: readonly StoredEntry[]): Promise<void>;
  /** Replaces the whole journal in one step. */
  compact(entries: readonly StoredEntry[]): Promise<void>;
  /** Durable, and whole or not at all. Names match `[\w.-]+`. */
  writeBlob(name: string, data: Uint8Array): Promise<void>;
  deleteBlob(name: string): Promise<void>;
  release(): Promise<void>;
}
