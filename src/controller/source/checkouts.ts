import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Credentials } from '../../git/credentials.ts';
import { committerOf } from '../../git/identity.ts';
import { Repository, type Tip } from '../../git/repository.ts';
import type { Context } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { Limiter } from '../../support/limiter.ts';
import { signalProgram } from '../../support/process.ts';
import type { GitSource } from '../definition.ts';

export interface Checkout {
  readonly root: string;
  /** Their paths in the repository. They are not checked out. */
  readonly submodules: readonly string[];
}

interface Tree {
  readonly root: string;
  commit: string | undefined;
  submodules: readonly string[];
  users: number;
}

/** A relative `core.hooksPath` in the user's configuration would name programs of the very commit that is checked out. */
const NO_HOOKS = { config: [['core.hooksPath', '/dev/null']] } as const;

export async function credentialsOf({ url, credentials }: GitSource): Promise<Credentials> {
  const given = await credentials();
  return {
    ...given,
    user: given.user ?? url.user,
    password: given.password ?? (given.bearer ? undefined : url.password),
  };
}

/**
 * One branch of a remote. All runs at a commit share a checkout, which moves on only when none is left,
 * so there are never more checkouts than runs, however many stacks there are.
 */
export class Clone {
  readonly #context: Context;
  readonly #folder: string;
  readonly #objects: string;
  readonly #trees: Tree[] = [];
  readonly #fetching = new Limiter(1);
  readonly #moving = new Limiter(1);
  #isSetUp = false;
  #fetched: string | undefined;

  /** Nobody else may work in the folder. */
  constructor(context: Context, folder: string) {
    this.#context = context;
    this.#folder = folder;
    this.#objects = join(folder, 'objects.git');
  }

  /** Asks the remote where the branch is, and fetches that if it is new. */
  update(source: GitSource, signal?: AbortSignal): Promise<Tip> {
    const { url, branch: name } = source;
    const lacking = (): never =>
      fail(`${url.shown} has no ${name === undefined ? 'default branch' : `branch ${name}`}`, 'Nothing was changed.');
    const follow = async (repository: Repository): Promise<Tip> => {
      const { branch, commit } = (await repository.tipOf(name)) ?? lacking();
      if (commit === this.#fetched) return { branch, commit };
      const fetched = (await repository.fetch(`refs/heads/${branch}`)) ?? lacking();
      await repository.git(['update-ref', 'refs/heads/tip', fetched]);
      await repository.ask(['-c', 'gc.autoDetach=false', 'gc', '--auto', '--quiet']);
      this.#fetched = fetched;
      return { branch, commit: fetched };
    };
    return this.#fetching.run(() => this.withRepository(source, follow, signal));
  }

  /** The clone's objects, with no working tree. `signal` ends Git's programs. */
  async withRepository<T>(
    source: GitSource,
    work: (repository: Repository) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const credentials = await credentialsOf(source);
    if (!this.#isSetUp) await this.#moving.run(() => this.#setUp(source));
    const context = signal ? endedBy(signal, this.#context) : this.#context;
    return this.#open(this.#objects, work, { url: source.url, credentials: () => credentials }, context);
  }

  /** `work` must leave the files that Git tracks as they are. */
  async withCheckout<T>(source: GitSource, commit: string, work: (checkout: Checkout) => Promise<T>): Promise<T> {
    const tree = this.#share(commit) ?? (await this.#moving.run(() => this.#take(source, commit)));
    try {
      return await work(tree);
    } finally {
      tree.users--;
    }
  }

  /** It is fetched again on its next use. */
  remove(): Promise<void> {
    return this.#fetching.run(() =>
      this.#moving.run(async () => {
        if (this.#trees.some(({ users }) => users > 0)) return;
        rmSync(this.#folder, { recursive: true, force: true });
        [this.#trees.length, this.#isSetUp, this.#fetched] = [0, false, undefined];
      }),
    );
  }

  #share(commit: string): Tree | undefined {
    const tree = this.#trees.find((each) => each.commit === commit);
    if (tree) tree.users++;
    return tree;
  }

  async #take(source: GitSource, commit: string): Promise<Tree> {
    const shared = this.#share(commit);
    if (shared) return shared;
    const tree = this.#trees.find(({ users }) => users === 0) ?? this.#addTree(source);
    const { root } = tree;
    tree.commit = undefined;
    if (existsSync(join(root, '.git'))) {
      await this.#open(root, (git) => git.git(['checkout', '--quiet', '--force', '--detach', commit], NO_HOOKS));
    } else {
      rmSync(root, { recursive: true, force: true });
      await this.#open(this.#objects, (git) =>
        git.git(['worktree', 'add', '-q', '-ff', '--detach', root, commit], NO_HOOKS),
      );
    }
    const listed = await this.#open(root, (git) => git.git(['ls-files', '--stage', '-z']));
    const submodules = listed.split('\0').flatMap((entry) => /^160000 .*?\t(.*)$/s.exec(entry)?.[1] ?? []);
    // An empty folder could be read as one that declares nothing.
    for (const path of submodules) if (existsSync(join(root, path))) rmdirSync(join(root, path));
    return Object.assign(tree, { commit, submodules, users: 1 });
  }

  /** A stack with no name takes that of its folder, which is then as in anybody's clone. */
  #addTree({ url }: GitSource): Tree {
    const name = posix.basename(url.path).replace(/^\.*$/, 'source');
    const root = join(this.#folder, String(this.#trees.length), name);
    const tree = { root, commit: undefined, submodules: [], users: 0 };
    this.#trees.push(tree);
    return tree;
  }

  async #setUp({ url }: GitSource): Promise<void> {
    if (this.#isSetUp) return;
    mkdirSync(this.#objects, { recursive: true, mode: 0o700 });
    // These are what a kill has left.
    for (const name of readdirSync(this.#objects, { recursive: true, encoding: 'utf8' }))
      if (/\.lock$|^refs\/trueup$/.test(name)) rmSync(join(this.#objects, name), { recursive: true, force: true });
    await this.#open(this.#objects, async (git) => {
      await git.git(['init', '--quiet', '--bare', '--template=']);
      await git.git(['config', 'remote.origin.url', url.forGit]);
    });
    this.#isSetUp = true;
  }

  async #open<T>(
    folder: string,
    work: (repository: Repository) => Promise<T>,
    remote?: Parameters<typeof Repository.open>[1]['remote'],
    context = this.#context,
  ): Promise<T> {
    const repository = await Repository.open(context, { remote, committer: committerOf({}), signing: false }, folder);
    return work(repository).finally(() => repository.close());
  }
}

function endedBy(signal: AbortSignal, context: Context): Context {
  const spawn: Context['spawn'] = (command, args, options) => {
    const child = context.spawn(command, args, options);
    const end = (): void => signalProgram(child, options?.detached === true, 'SIGTERM');
    if (signal.aborted) end();
    signal.addEventListener('abort', end);
    return child.once('close', () => signal.removeEventListener('abort', end));
  };
  return { ...context, spawn };
}
