import type { Environment } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import type { Lease, Store, StoredEntry } from '../model/store.ts';
import { member } from '../model/value.ts';
import { Cipher } from '../support/cipher.ts';
import type { Entry, ResourceRecord, Revision } from './entries.ts';
import { type Envelope, newDataKey, requireSharedKey, unwrapKey, wrapKey } from './keys.ts';
import { State } from './state.ts';
import { isDigest, isStoredSecret } from './stored.ts';

/** Entries that a journal may have beyond what its state needs, before it is compacted. */
const SLACK = 200;

/** A stack's state, opened with its key: for reading or, under the lock, for writing too. */
export class Ledger {
  readonly state: State;
  readonly cipher: Cipher;
  readonly #store: Store;
  readonly #lease: Lease | undefined;
  readonly #env: Environment;
  readonly #dataKey: Buffer;
  #length: number;
  #keyed: Promise<void> | undefined;
  #broken = false;
  /** Older lines of the journal have in clear what has since become a secret. */
  #exposes = false;
  /** What was passed over at the end of the journal. */
  damage: string | undefined;

  private constructor(
    store: Store,
    lease: Lease | undefined,
    env: Environment,
    state: State,
    dataKey: Buffer,
    length: number,
  ) {
    this.state = state;
    this.cipher = new Cipher(dataKey);
    this.#store = store;
    this.#lease = lease;
    this.#env = env;
    this.#dataKey = dataKey;
    this.#length = length;
  }

  /** With a `holder`, takes the lock. A state that does not exist yet gets its key only when it is first written. */
  static async open(store: Store, env: Environment, holder?: string): Promise<Ledger> {
    if (store.isShared) requireSharedKey(store.location, env);
    const lease = holder === undefined ? undefined : await store.lock(holder);
    try {
      const { entries, damage } = await store.load();
      const state = new State(entries as readonly Entry[]);
      refuseIfMoved(state, store);
      const dataKey = state.envelope
        ? await unwrapKey(state.envelope, `the state in ${store.location}`, env)
        : newDataKey();
      return Object.assign(new Ledger(store, lease, env, state, dataKey, entries.length), { damage });
    } catch (error) {
      await lease?.release();
      throw error;
    }
  }

  get isWritable(): boolean {
    return this.#lease !== undefined;
  }

  get isShared(): boolean {
    return this.#store.isShared === true;
  }

  /** As `Lease.lost`. */
  get lost(): AbortSignal | undefined {
    return this.#lease?.lost;
  }

  /** A write has failed or the lock is lost, so nothing more can be recorded and nothing more may be changed. */
  get isBroken(): boolean {
    return this.#broken || this.lost?.aborted === true;
  }

  /** Call it right before a change to the world that no record comes just before. It rejects if the lock is lost. */
  async confirmLock(): Promise<void> {
    await this.#lease?.confirm?.();
  }

  /** False if the lock may have run out since it was last confirmed. */
  get isLockSure(): boolean {
    return this.#lease?.isSure?.() ?? true;
  }

  /** Resolves once the entries are durable. */
  async record(entries: readonly Entry[]): Promise<void> {
    if (entries.length === 0) return;
    await this.ensureKey();
    await this.#append(entries);
  }

  /** From then on `cipher` is the same in every run. */
  ensureKey(): Promise<void> {
    this.#keyed ??= this.state.envelope
      ? Promise.resolve()
      : this.envelope().then((envelope) => this.#append([{ op: 'key', envelope }]));
    return this.#keyed;
  }

  async recordRevision(revision: Revision | undefined): Promise<void> {
    const { applied } = this.state;
    if (revision && (revision.commit !== applied?.commit || revision.folder !== applied.folder))
      await this.record([{ op: 'applied', revision }]);
  }

  async writeBlob(name: string, data: Uint8Array): Promise<void> {
    await this.ensureKey();
    await this.#writer().writeBlob(name, this.cipher.encrypt(data));
  }

  async readBlob(name: string): Promise<Buffer | undefined> {
    const data = await this.#store.readBlob(name);
    return data && this.cipher.decrypt(data);
  }

  deleteBlob(name: string): Promise<void> {
    return this.#writer().deleteBlob(name);
  }

  /** The state's envelope or, with no state yet, one for `cipher` all the same. */
  async envelope(): Promise<Envelope> {
    return this.state.envelope ?? wrapKey(this.#dataKey, this.#env['TRUEUP_STATE_KEY'], this.#env);
  }

  /** Wraps the data key with `newKey`, or a new key file, and leaves no trace of the old wrapping. */
  async rekey(newKey: string | undefined): Promise<Envelope> {
    if (this.state.envelope === undefined) fail('there is no state yet, so it has no key', 'Run `trueup apply` first.');
    if (this.isShared && newKey === undefined) {
      fail(
        'a shared state cannot have a key file',
        'Set TRUEUP_NEW_STATE_KEY to the new key, such as the output of `openssl rand -base64 32`.',
      );
    }
    const envelope = await wrapKey(this.#dataKey, newKey, this.#env);
    this.state.advance({ op: 'key', envelope });
    await this.#compact(this.state.snapshot());
    return envelope;
  }

  async close(): Promise<void> {
    if (this.#lease === undefined) return;
    const snapshot = this.state.snapshot();
    if (!this.isBroken && (this.#exposes || this.#length > snapshot.length * 1.5 + SLACK)) {
      // The journal is whole as it is, so a disk too full for a second copy of it is no failure.
      await this.#compact(snapshot).catch(() => {});
    }
    await this.#lease.release();
  }

  async #compact(snapshot: readonly Entry[]): Promise<void> {
    await this.#writer().compact(snapshot as readonly StoredEntry[]);
    this.#length = snapshot.length;
  }

  async #append(entries: readonly Entry[]): Promise<void> {
    try {
      await this.#writer().append(entries as readonly StoredEntry[]);
    } catch (error) {
      this.#broken = true;
      throw error;
    }
    for (const entry of entries) {
      if (entry.op === 'result' && entry.put)
        this.#exposes ||= hidesMore(entry.put, this.state.records.get(entry.put.key));
      this.state.advance(entry);
    }
    this.#length += entries.length;
  }

  #writer(): Lease {
    if (this.#lease === undefined) throw new Error('the state was opened for reading');
    return this.#lease;
  }
}

export function refuseIfMoved({ movedTo, arrival }: State, { location, isShared }: Store): void {
  if (arrival !== undefined) {
    fail(
      `the state in ${location} is being copied from ${arrival.from}, or that was cut short`,
      'Run the same `trueup state migrate` again.',
    );
  }
  if (movedTo !== undefined) {
    const afresh = isShared ? '' : ` To start with an empty state here, remove ${location}.`;
    fail(
      `the state is no longer in ${location}, but ${movedTo === 'local' ? 'on the machine that took it' : `in ${movedTo}`}`,
      `Name that place with "state" in the stack file, or with --state.${afresh}`,
    );
  }
}

function hidesMore({ fields }: ResourceRecord, before: ResourceRecord | undefined): boolean {
  return Object.entries(before?.fields ?? {}).some(
    ([key, { declared }]) => !isDigest(declared) && isStoredSecret(member(fields, key)?.declared),
  );
}
