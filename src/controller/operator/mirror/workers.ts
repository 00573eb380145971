import type { Credentials } from '../../../git/credentials.ts';
import { signingKeyOf } from '../../../git/signing-key.ts';
import type { Branch } from '../../../git/writer/branch.ts';
import { branchKey, openBranch } from '../../../mirror/branches.ts';
import type { Log } from '../../../mirror/status.ts';
import type { Context } from '../../../model/context.ts';
import { fail } from '../../../model/diagnostic.ts';
import { KnownSecrets } from '../../../model/secrets.ts';
import type { Setup } from './setup.ts';

/** A Mirror that writes through a worker. */
export interface Member {
  readonly log: Log;
  /** Undefined while this replica may not act for it. */
  credentials(): Credentials | undefined;
  /** Stops its target, as the worker is about to be replaced. */
  evict(): Promise<void>;
}

export interface Worker {
  readonly branch: Branch;
  readonly signingKey: string | undefined;
}

interface Open extends Worker {
  readonly version: string;
  readonly members: Set<Member>;
}

/** At most one worker for each branch. The next one opens when the last has closed, and has a clone of its own. */
export class Workers {
  readonly #context: Context;
  readonly #open = new Map<string, Open>();
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** A worker that was opened on other terms is replaced. */
  join(member: Member, setup: Setup): Promise<Worker> {
    const key = branchKey(setup.target);
    return this.#inTurn(key, async () => {
      const old = this.#open.get(key);
      if (old && old.version !== setup.workerVersion) {
        await Promise.all(Array.from(old.members, (each) => each.evict()));
        await this.#close(key, old);
      }
      const worker = this.#open.get(key) ?? (await this.#start(setup, new Set([member])));
      this.#open.set(key, worker);
      worker.members.add(member);
      return worker;
    });
  }

  /** The last to leave closes it. Says whether all was pushed. */
  leave(member: Member, key: string): Promise<boolean> {
    return this.#inTurn(key, async () => {
      const worker = this.#open.get(key);
      if (!worker?.members.has(member)) return true;
      if (worker.members.size === 1) return this.#close(key, worker);
      const isPushed = await succeeds(worker.branch.flush());
      worker.members.delete(member);
      return isPushed;
    });
  }

  #close(key: string, { branch }: Open): Promise<boolean> {
    this.#open.delete(key);
    return succeeds(branch.close());
  }

  async #start({ target, keys, signingKey, workerVersion }: Setup, members: Set<Member>): Promise<Open> {
    const context = { ...this.#context, secrets: new KnownSecrets() };
    const key = signingKey === undefined ? undefined : await signingKeyOf(signingKey, 'the key of its Secret', context);
    const credentials = (): Credentials =>
      Array.from(members, (member) => member.credentials()).find(Boolean) ??
      fail('this replica no longer has the Mirror');
    const log: Log = {
      note: (text) => [...members][0]?.log.note(text),
      warn(text, hint) {
        for (const member of members) member.log.warn(text, hint);
      },
    };
    const branch = await openBranch(context, { target, keys, credentials, key, log });
    return { branch, signingKey: key?.publicKey, version: workerVersion, members };
  }

  #inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#turns.get(key) ?? Promise.resolve()).then(work);
    const turn: Promise<unknown> = succeeds(result).then(
      () => this.#turns.get(key) === turn && this.#turns.delete(key),
    );
    this.#turns.set(key, turn);
    return result;
  }
}

export const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );
