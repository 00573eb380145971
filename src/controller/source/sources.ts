/** Where stacks' files come from. Stacks of one branch or one folder share its polling. */
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { git } from '../../git/git.ts';
import type { Context } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { LockTaken } from '../../model/store.ts';
import type { Clock } from '../../support/clock.ts';
import { cached } from '../../support/collections.ts';
import { homeOf } from '../../support/home.ts';
import { Limiter } from '../../support/limiter.ts';
import { realPath } from '../../support/source-files.ts';
import { Clone } from './checkouts.ts';
import type { DataFolder } from '../data-folder.ts';
import type { FolderSource, GitSource } from '../definition.ts';

type Source = FolderSource | GitSource;

export interface Revision {
  /** Undefined for a folder that is not in Git. */
  readonly commit: string | undefined;
  readonly branch?: string | undefined;
}

export interface Files extends Revision {
  /** The checkout, or the source's own folder. */
  readonly root: string;
  /** Where the stack's command line would be run. */
  readonly folder: string;
}

export interface Follower {
  readonly source: Source;
  /** After each poll: with none if it failed. */
  polled(revision: Revision | undefined): void;
}

const POLLS_AT_ONCE = 8;

/** What Git leaves in its folder while the working tree is halfway between two commits. */
const UNDER_WAY = ['index.lock', 'MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

export class Sources {
  readonly #context: Context;
  readonly #clock: Clock;
  readonly #data: DataFolder;
  readonly #feeds = new Map<string, Feed>();
  readonly #clones = new Map<string, Clone>();
  readonly #polling = new Limiter(POLLS_AT_ONCE);

  constructor(context: Context, clock: Clock, data: DataFolder) {
    this.#context = context;
    this.#clock = clock;
    this.#data = data;
  }

  follow(follower: Follower): Feed {
    const { source } = follower;
    const key = keyOf(source);
    const feed = cached(this.#feeds, key, () => {
      const clone = source.kind === 'git' ? this.cloneOf(source) : undefined;
      return new Feed(this.#context, this.#clock, this.#polling, clone);
    });
    feed.add(follower);
    return feed;
  }

  /** With `remove`, a clone that nobody follows any more goes from the disk. */
  async unfollow(follower: Follower, remove = false): Promise<void> {
    const key = keyOf(follower.source);
    const feed = this.#feeds.get(key);
    if (feed === undefined || feed.delete(follower) > 0) return;
    this.#feeds.delete(key);
    await feed.close();
    if (remove && !this.#feeds.has(key)) await this.#clones.get(key)?.remove();
  }

  cloneOf(source: GitSource): Clone {
    const key = keyOf(source);
    return cached(this.#clones, key, () => new Clone(this.#context, this.#data.cloneOf(source.url.path, key)));
  }

  async poll(repositories: readonly string[] | undefined): Promise<void> {
    const isNamed = (source: Source | undefined): boolean =>
      repositories === undefined || (source?.kind === 'git' && repositories.includes(source.url.key));
    const feeds = [...this.#feeds.values()].filter(({ source }) => isNamed(source));
    await Promise.allSettled(feeds.map((feed) => feed.poll()));
  }
}

function keyOf(source: Source): string {
  if (source.kind === 'folder') return source.folder;
  return JSON.stringify([source.url.forGit, source.branch, source.credentialsKey]);
}

/** One branch or folder. */
export class Feed {
  /** Pushes to one branch would only overtake each other. */
  readonly delivering: Limiter = new Limiter(1);
  readonly #context: Context;
  readonly #clock: Clock;
  readonly #polling: Limiter;
  readonly #clone: Clone | undefined;
  readonly #followers = new Set<Follower>();
  readonly #closing = new AbortController();
  #latest: Promise<Revision> | undefined;
  /** One that has not begun to ask, and so is as good as a new one. */
  #unasked: Promise<Revision> | undefined;
  #gitFolder: string | undefined;
  #pollMs = Number.POSITIVE_INFINITY;
  #callOff: (() => void) | undefined;

  constructor(context: Context, clock: Clock, polling: Limiter, clone: Clone | undefined) {
    this.#context = context;
    this.#clock = clock;
    this.#polling = polling;
    this.#clone = clone;
  }

  get source(): Source | undefined {
    return this.#followers.values().next().value?.source;
  }

  add(follower: Follower): void {
    this.#followers.add(follower);
    if (follower.source.pollMs >= this.#pollMs) return;
    this.#pollMs = follower.source.pollMs;
    this.#wait();
  }

  /** Gives how many are left. */
  delete(follower: Follower): number {
    this.#followers.delete(follower);
    return this.#followers.size;
  }

  async close(): Promise<void> {
    this.#callOff?.();
    this.#closing.abort();
    await this.#latest?.catch(() => {});
  }

  /** As of the last poll. Its failure is every stack's, so that an outage costs one call and not one for each. */
  latest(): Promise<Revision> {
    return this.#latest ?? this.poll();
  }

  /** As of now. */
  poll(): Promise<Revision> {
    const before = this.#latest?.catch(() => {});
    const ask = async (): Promise<Revision> => {
      this.#unasked = undefined;
      let revision: Revision | undefined;
      try {
        revision = await this.#ask();
        return revision;
      } finally {
        this.#wait();
        for (const follower of this.#followers) follower.polled(revision);
      }
    };
    this.#unasked ??= Promise.resolve(before).then(() => this.#polling.run(ask));
    this.#latest = this.#unasked;
    return this.#latest;
  }

  async withFiles<T>(source: Source, revision: Revision, work: (files: Files) => Promise<T>): Promise<T> {
    if (source.kind === 'folder') {
      this.#checkAtRest(source.folder);
      return work({ ...revision, root: realPath(source.folder), folder: realPath(source.folder) });
    }
    return (this.#clone as Clone).withCheckout(source, revision.commit as string, ({ root, submodules }) => {
      const path = posix.join('/', source.path, '/');
      const near = submodules.find((each) => `/${each}/`.startsWith(path) || path.startsWith(`/${each}/`));
      if (near !== undefined)
        fail(`${near} is a submodule, and those are not checked out`, 'Make it a stack of its own, by its own URL.');
      const folder = realPath(join(root, path));
      if (!existsSync(folder) || !`${folder}/`.startsWith(`${root}/`))
        fail(`the repository has no folder ${source.path}`, 'Nothing was changed.');
      return work({ ...revision, root, folder });
    });
  }

  #checkAtRest(folder: string): void {
    const gitFolder = this.#gitFolder;
    if (gitFolder !== undefined && UNDER_WAY.some((name) => existsSync(join(gitFolder, name))))
      throw new LockTaken(`Git is in the middle of a merge or the like in ${folder}`, 'Finish that.');
  }

  async #ask(): Promise<Revision> {
    const source = this.source ?? fail('no stack follows this source any more');
    if (source.kind === 'git') return (this.#clone as Clone).update(source, this.#closing.signal);
    const { folder } = source;
    if (!existsSync(folder)) fail(`${folder} does not exist`, 'Check the path.');
    if (!existsSync(join(homeOf(folder, folder), '.git'))) return { commit: undefined };
    const { stdout } = await git(this.#context, folder, ['rev-parse', '--absolute-git-dir', '--verify', '-q', 'HEAD']);
    const [gitFolder, commit] = stdout.toString().split('\n');
    this.#gitFolder = gitFolder || undefined;
    return { commit: commit || undefined };
  }

  #wait(): void {
    this.#callOff?.();
    if (this.#followers.size === 0) return;
    this.#pollMs = [...this.#followers].reduce((least, { source }) => Math.min(least, source.pollMs), Infinity);
    // Its followers are told of a failure.
    this.#callOff = this.#clock.at(this.#clock.now() + this.#pollMs, () => {
      this.poll().catch(() => {});
    });
  }
}
