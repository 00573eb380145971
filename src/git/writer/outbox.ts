import { messageOf } from '../../model/diagnostic.ts';
import type { Identity } from '../identity.ts';
import type { FileChange } from '../import-stream.ts';
import { GitFailure, type Repository } from '../repository.ts';
import { Blobs } from './blobs.ts';
import type { BranchSettings, Decision, Refreshed } from './model.ts';
import { MemoryTree, type Tree } from './tree.ts';

const ATTEMPTS = 3;
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
/** Each push leaves a pack in the clone, and Git opens them all. */
const PUSHES_BETWEEN_TIDYING = 100;

export interface Write {
  readonly author: Identity;
  readonly time: Date;
  /** What becomes of it if it changes no file: nothing; a replay may yet fill it; or an empty commit. */
  readonly whenEmpty: 'drop' | 'keep' | 'commit';
  /** Told once, unless it is dropped at once. */
  readonly settled: (outcome: Settled) => void;
}

export type Settled =
  | { readonly refusal: string }
  | {
      readonly refusal?: undefined;
      readonly hash: string | undefined;
      readonly isEmpty: boolean;
      readonly message: string;
    };

interface Pending extends Write {
  readonly decision: Decision;
  readonly bytes: number;
  /** Until it has been made a commit. */
  changes: readonly FileChange[] | undefined;
  isEmpty: boolean;
  hash: string | undefined;
  /** A push has had it as its tip, and may have landed without saying so. */
  wasOffered: boolean;
}

/** The writes that await a push, in the order of their decisions, and the tree that they lead to. One call at a time. */
export class Outbox {
  readonly #repository: Repository;
  readonly #settings: BranchSettings;
  readonly #blobs: Blobs;
  readonly #tree: MemoryTree;
  #pending: Pending[] = [];
  /** What the pending writes rest on: the tip, or that of the parent while the branch is not there. */
  #base: string | undefined;
  #pushes = 0;
  tip: string | undefined;
  bytes = 0;
  hasFetched = false;
  /** How often somebody has deleted the branch, or taken commits off it. */
  rewinds = 0;
  /** Each is told the paths that somebody else's commits have changed. */
  readonly observers: Set<(paths: readonly string[]) => void> = new Set();

  constructor(repository: Repository, settings: BranchSettings) {
    this.#repository = repository;
    this.#settings = settings;
    this.#blobs = new Blobs(repository);
    this.#tree = new MemoryTree((id) => this.#blobs.read(id));
  }

  get tree(): Tree {
    return this.#tree;
  }

  /** Undefined if nothing awaits a push. */
  get oldest(): Date | undefined {
    return this.#pending[0]?.time;
  }

  /** Plans a write. If `decide` throws, so does this, and the tree is as it was. */
  async add(write: Write, decide: (tree: Tree) => Promise<Decision | undefined>): Promise<'kept' | 'dropped'> {
    const decision = await decide(this.#tree).catch((error: unknown) => {
      this.#tree.rollBack();
      throw error;
    });
    if (decision === undefined) this.#tree.rollBack();
    const changes = this.#tree.takeChanges();
    const isEmpty = changes.length === 0;
    if (decision === undefined || (isEmpty && write.whenEmpty === 'drop')) return 'dropped';
    const bytes = changes.reduce(
      (sum, { content }) => sum + (content?.length ?? 0),
      decision.bytes + decision.message.length,
    );
    this.#pending.push({ ...write, decision, bytes, changes, isEmpty, hash: undefined, wasOffered: false });
    this.bytes += bytes;
    return 'kept';
  }

  /** Throws if it cannot, and then keeps all that is not known to be on the remote. */
  async push(): Promise<void> {
    for (let attempt = 1; this.#pending.length > 0; attempt++) {
      const last = await this.#commitAll();
      try {
        if (last !== undefined) await this.#offer(last);
        // With nothing to push, only a look can tell that the remote already has it all.
        else if ((await this.refresh()).hasMoved && (await this.#commitAll())) continue;
        this.#settle(this.#pending.length);
      } catch (error) {
        const isExplained = last !== undefined && (await this.refresh()).hasMoved;
        if (!isExplained || (attempt >= ATTEMPTS && this.#pending.length > 0)) throw error;
      }
    }
    if (this.#pushes >= PUSHES_BETWEEN_TIDYING && this.#base !== undefined) await this.#tidy(this.#base);
  }

  /** Reads the remote's tip. If that has moved, the pending writes are redone on it. */
  async refresh(): Promise<Refreshed> {
    const fetch = (ref: string): Promise<string | undefined> =>
      this.#repository.fetch(ref, { isShallow: this.#base === undefined && this.#pending.length === 0 });
    const { branch, parent } = this.#settings;
    const tip = await fetch(`refs/heads/${branch}`);
    const base = tip ?? (await fetch(parent === undefined ? 'HEAD' : `refs/heads/${parent}`));
    if (base === undefined && parent !== undefined && (await this.#repository.defaultBranch()) !== undefined) {
      throw new GitFailure(`there is no branch ${parent} for ${branch} to start from`);
    }
    const hasMoved = tip !== this.tip || base !== this.#base;
    if (hasMoved) {
      const listing = base === undefined ? '' : await this.#repository.git(['ls-tree', '-r', '-z', base]);
      if (this.tip !== undefined && !(await this.#repository.holds(tip, this.tip))) this.rewinds++;
      const changed = this.hasFetched && this.observers.size > 0 ? await this.#changedUpTo(base) : [];
      await this.#settleLanded(tip);
      [this.tip, this.#base] = [tip, base];
      this.#tree.moveTo(listing);
      await this.#replay();
      for (const observer of this.observers) observer(changed);
    }
    this.hasFetched = true;
    return { exists: tip !== undefined, hasMoved };
  }

  /** The files of an earlier commit. Undefined if the remote no longer has it. */
  async treeAt(commit: string): Promise<Tree | undefined> {
    if (!/^[\da-f]{40}$/.test(commit)) return undefined;
    try {
      if ((await this.#repository.ask(['cat-file', '-e', commit])) === undefined)
        await this.#repository.fetch(commit, { isShallow: true });
    } catch (error) {
      if (/not our ref|unadvertised object/.test(messageOf(error))) return undefined;
      throw error;
    }
    const tree = new MemoryTree((id) => this.#blobs.read(id));
    tree.moveTo(await this.#repository.git(['ls-tree', '-r', '-z', commit]));
    return tree;
  }

  /** Refuses what is still pending. */
  async close(reason: string): Promise<void> {
    for (const write of this.#pending.splice(0)) write.settled({ refusal: reason });
    await this.#blobs.stop();
    await this.#repository.close();
  }

  async #changedUpTo(base: string | undefined): Promise<string[]> {
    const ends = [this.#base ?? EMPTY_TREE, base ?? EMPTY_TREE];
    return (await this.#repository.git(['diff-tree', '-r', '-z', '--name-only', ...ends])).split('\0').filter(Boolean);
  }

  async #offer(last: Pending): Promise<void> {
    last.wasOffered = true;
    await this.#repository.push(this.#settings.branch, last.hash as string, this.tip);
    [this.tip, this.#base] = [last.hash, last.hash];
    this.#pushes++;
  }

  /** Gives the last write that has a commit. */
  async #commitAll(): Promise<Pending | undefined> {
    const lastMade = (): Pending | undefined => this.#pending.findLast(({ hash }) => hash !== undefined);
    const open = this.#pending.filter(
      ({ changes, isEmpty, whenEmpty }) => changes && (!isEmpty || whenEmpty === 'commit'),
    );
    if (open.length === 0) return lastMade();
    const commits = open.map(({ author, time, decision, changes = [] }) => ({
      author,
      time,
      message: decision.message,
      changes,
    }));
    const hashes = await this.#repository.commit(lastMade()?.hash ?? this.#base, commits);
    for (const [index, write] of open.entries()) [write.hash, write.changes] = [hashes[index], undefined];
    this.#tree.noteStored();
    return lastMade();
  }

  async #settleLanded(tip: string | undefined): Promise<void> {
    for (const [index, { hash, wasOffered }] of [...this.#pending.entries()].toReversed()) {
      if (wasOffered && hash !== undefined && (await this.#repository.holds(tip, hash))) return this.#settle(index + 1);
    }
  }

  #settle(count: number): void {
    for (const { bytes, hash, isEmpty, decision, settled } of this.#pending.splice(0, count)) {
      this.bytes -= bytes;
      settled({ hash, isEmpty, message: decision.message });
    }
  }

  async #replay(): Promise<void> {
    const kept: Pending[] = [];
    for (const write of this.#pending) {
      try {
        await write.decision.redo(this.#tree);
        const changes = this.#tree.takeChanges();
        kept.push({ ...write, changes, isEmpty: changes.length === 0, hash: undefined, wasOffered: false });
      } catch (error) {
        this.#tree.rollBack();
        this.bytes -= write.bytes;
        write.settled({ refusal: messageOf(error) });
      }
    }
    this.#pending = kept;
  }

  async #tidy(tip: string): Promise<void> {
    this.#pushes = 0;
    await this.#blobs.stop();
    await this.#repository.forgetAllBut(tip);
  }
}
