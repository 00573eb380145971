import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Context, Environment } from '../model/context.ts';
import { fail, problem, UserError } from '../model/diagnostic.ts';
import { ownContext } from '../support/confinement.ts';
import { forCheckout, forOwnClone } from '../support/git-environment.ts';
import { type Finished, runProgram } from '../support/process.ts';
import { systemReason } from '../support/source-files.ts';
import { type Credentials, type Login, loginFor } from './credentials.ts';
import { gitBefore, requireGit } from './git.ts';
import type { Identity } from './identity.ts';
import { importStream, messageText, type NewCommit, timeStamp } from './import-stream.ts';
import { Scratch } from './scratch.ts';
import type { RepositoryUrl } from './url.ts';

export interface Remote {
  readonly url: RepositoryUrl;
  /** In a checkout, so that what it has configured for that remote holds. */
  readonly name?: string | undefined;
  /** Asked for each time, as they may be rotated. */
  readonly credentials: () => Credentials;
}

export interface Tip {
  readonly branch: string;
  readonly commit: string;
}

export interface RepositorySettings {
  readonly remote: Remote | undefined;
  readonly committer: Identity;
  /** A private SSH key's text, or `true` for whatever the user's Git signs with. */
  readonly signing: string | boolean;
}

/** Its message is Git's own reason, with no credential in it. */
export class GitFailure extends UserError {
  constructor(message: string) {
    super([problem(message)]);
  }
}

interface Call extends Partial<Login> {
  readonly input?: string | Uint8Array;
}

const CLONE_CONFIG = { 'core.compression': '1', 'core.fsync': 'none', 'fastimport.unpackLimit': '0', 'gc.auto': '0' };
/** A small edit to a large folder is mostly that folder's tree, which is hashes and hardly compresses. */
const SMALL_EDIT_BYTES = 16 * 1024;

/** Makes commits and moves them to and from a remote, through the user's own `git`. It touches no branch and no file. */
export class Repository {
  readonly committer: Identity;
  readonly #context: Context;
  readonly #settings: RepositorySettings;
  readonly #scratch: Scratch;
  readonly #checkout: string | undefined;
  readonly #refs = `refs/trueup/${randomUUID()}`;
  #sshCommand = 'ssh';
  #isSmallEdit = false;
  #hasRefs = false;

  private constructor(context: Context, settings: RepositorySettings, checkout: string | undefined) {
    this.#context = context;
    this.#settings = settings;
    this.#checkout = checkout;
    this.#scratch = new Scratch(context.env);
    this.committer = settings.committer;
  }

  /** Works in a checkout, or with none in a shallow clone of its own that lasts until it is closed. */
  static async open(given: Context, settings: RepositorySettings, checkout?: string): Promise<Repository> {
    const context = ownContext(given);
    const repository = new Repository(context, settings, checkout);
    try {
      if (checkout === undefined)
        await repository.git(['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
      const configured = settings.remote?.url.scheme === 'ssh' && (await repository.ask(['config', 'core.sshCommand']));
      repository.#sshCommand = context.env.GIT_SSH_COMMAND || configured || 'ssh';
      return repository;
    } catch (error) {
      repository.#scratch.remove();
      throw error;
    }
  }

  /** What the command prints, less its last line break. Throws a `GitFailure`. */
  async git(args: readonly string[], call: Call = {}): Promise<string> {
    const ran = await this.#run(args, call);
    if (ran.status !== 0) throw this.#failure(`git ${args[0]} failed`, ran);
    return ran.stdout.toString().replace(/\n$/, '');
  }

  /** The same, for a question to which a failure is the answer "none". */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const { status, stdout } = await this.#run(args, {});
    return status === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
  }

  /** Whether this Git has `merge-tree --write-tree`. */
  async canMerge(): Promise<boolean> {
    return (await gitBefore(this.#context, 38)) === undefined;
  }

  start(args: readonly string[]): ChildProcess {
    return this.#context.spawn('git', args, { ...this.#options({}), stdio: ['pipe', 'pipe', 'ignore'] });
  }

  /** The commit of a ref on the remote, such as `refs/heads/main`. Undefined if the remote has no such ref. */
  async fetch(ref: string, { isShallow = false }: { isShallow?: boolean } = {}): Promise<string | undefined> {
    const fetched = `${this.#refs}/fetched`;
    this.#hasRefs = true;
    const flags = ['--no-tags', '--no-auto-gc', '--no-write-fetch-head', '--no-recurse-submodules'];
    const ran = await this.#reach(['fetch', ...flags, ...(isShallow ? ['--depth=1'] : [])], `+${ref}:${fetched}`);
    if (ran.status === 0) return this.git(['rev-parse', '--verify', fetched]);
    if (ran.stderr.includes("couldn't find remote ref")) return undefined;
    throw this.#failure(`cannot fetch from ${this.#remote.url.shown}`, ran);
  }

  /** The remote's default branch. Undefined if it is empty. */
  async defaultBranch(): Promise<string | undefined> {
    return (await this.tipOf(undefined))?.branch;
  }

  /** Where a branch is on the remote, or with none its default branch. It fetches nothing. */
  async tipOf(name: string | undefined): Promise<Tip | undefined> {
    const ref = name === undefined ? 'HEAD' : `refs/heads/${name}`;
    const ran = await this.#reach(['ls-remote', '--symref'], ref);
    if (ran.status !== 0) throw this.#failure(`cannot read ${this.#remote.url.shown}`, ran);
    const text = ran.stdout.toString();
    const branch = name ?? /^ref: refs\/heads\/(\S+)/.exec(text)?.[1];
    // The pattern also matches refs that only end like it.
    const commit = [...text.matchAll(/^([\da-f]+)\t(.*)$/gm)].find((match) => match[2] === ref)?.[1];
    return branch === undefined || commit === undefined ? undefined : { branch, commit };
  }

  /**
   * Moves a branch on the remote only if it is still at `expected`. That is stricter than a plain push, which would
   * bring back commits that somebody has taken off it.
   */
  async push(branch: string, commit: string, expected: string | undefined): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const flags = ['--no-follow-tags', '--recurse-submodules=no', `--force-with-lease=${ref}:${expected ?? ''}`];
    const ran = await this.#reach(['push', '--quiet', ...flags], `${commit}:${ref}`);
    if (ran.status !== 0) throw this.#failure(`cannot push to ${this.#remote.url.shown}`, ran);
  }

  /** Whether `commit` is `tip` or lies in its history. */
  async holds(tip: string | undefined, commit: string): Promise<boolean> {
    return tip !== undefined && (await this.ask(['merge-base', '--is-ancestor', commit, tip])) !== undefined;
  }

  /** Makes a chain of commits on `parent`, and gives their hashes. */
  async commit(parent: string | undefined, commits: readonly NewCommit[]): Promise<string[]> {
    const input = importStream(`${this.#refs}/made`, parent, commits, this.committer);
    this.#hasRefs = true;
    this.#isSmallEdit = input.length <= SMALL_EDIT_BYTES;
    const unsigned = (await this.git(['fast-import', '--quiet', '--force'], { input })).split('\n');
    if (!this.#settings.signing) return unsigned;
    const signed: string[] = [];
    for (const [index, commit] of commits.entries()) {
      const last = signed.at(-1) ?? parent;
      signed.push(await this.commitTree(`${unsigned[index]}^{tree}`, last === undefined ? [] : [last], commit));
    }
    return signed;
  }

  commitTree(tree: string, parents: readonly string[], commit: Omit<NewCommit, 'changes'>): Promise<string> {
    const { signing } = this.#settings;
    const env = Object.fromEntries(
      Object.entries({ AUTHOR: commit.author, COMMITTER: this.committer }).flatMap(
        ([role, { name, email }]): [string, string][] => [
          [`GIT_${role}_NAME`, name],
          [`GIT_${role}_EMAIL`, email],
          [`GIT_${role}_DATE`, `@${timeStamp(commit.time)}`],
        ],
      ),
    );
    const args = [
      'commit-tree',
      signing ? '-S' : '--no-gpg-sign',
      ...parents.flatMap((parent) => ['-p', parent]),
      tree,
    ];
    return this.#scratch.withFiles(async (keep) => {
      if (typeof signing === 'string') await requireGit(this.#context, 34, 'signing with an SSH key');
      const config = typeof signing === 'string' ? { 'gpg.format': 'ssh', 'user.signingKey': keep(signing) } : {};
      return this.git(args, { env, config: Object.entries(config), input: messageText(commit.message) });
    });
  }

  /** Drops all from its own clone but what `tip` holds. No process of `start` may be running. */
  async forgetAllBut(tip: string): Promise<void> {
    await this.git(['update-ref', '--stdin'], {
      input: `update ${this.#refs}/fetched ${tip}\ndelete ${this.#refs}/made\n`,
    });
    await writeFile(join(this.#scratch.folder, 'clone/shallow'), `${tip}\n`);
    await this.git(['repack', '-a', '-d', '-q', '--window=0', '--no-write-bitmap-index']);
    await this.git(['prune', '--expire=now']);
  }

  async close(): Promise<void> {
    const input = `delete ${this.#refs}/fetched\ndelete ${this.#refs}/made\n`;
    if (this.#checkout !== undefined && this.#hasRefs) await this.#run(['update-ref', '--stdin'], { input });
    this.#scratch.remove();
  }

  get #remote(): Remote {
    return this.#settings.remote ?? fail('the repository has no remote', 'Add one with `git remote add`.');
  }

  get #isUnattended(): boolean {
    return this.#checkout === undefined || this.#context.isUnattended === true;
  }

  #reach(args: readonly string[], refspec: string): Promise<Finished> {
    const { url, name, credentials } = this.#remote;
    const given = credentials();
    this.#context.secrets.add([url.password ?? null, given.password ?? null, given.bearer ?? null]);
    return this.#scratch.withFiles(async (keep) => {
      const means = { keep, sshCommand: this.#sshCommand, isUnattended: this.#isUnattended };
      const login = loginFor(url, given, means);
      // An older one ignores these settings, and would log in as the user.
      if (login.config.length > 0) await requireGit(this.#context, 31, `reaching ${url.shown}`);
      return this.#run([...args, '--', name ?? url.forGit, refspec], login);
    });
  }

  #run(args: readonly string[], call: Call): Promise<Finished> {
    return runProgram(this.#context, 'git', args, { ...this.#options(call), input: call.input ?? '' }).catch(
      (error: unknown) => fail(`cannot run git: ${systemReason(error)}`, 'Install Git.'),
    );
  }

  #options({ env, config = [] }: Call): { cwd: string; env: Environment; detached: boolean } {
    const outer = (this.#isUnattended ? forOwnClone : forCheckout)(this.#context.env);
    const isClone = this.#checkout === undefined;
    const packing = { 'pack.compression': this.#isSmallEdit ? '0' : '1' };
    const pairs = [...(isClone ? Object.entries({ ...CLONE_CONFIG, ...packing }) : []), ...config];
    const first = Number(outer.GIT_CONFIG_COUNT) || 0;
    const settings = pairs.flatMap(([key, value], index): [string, string][] => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]);
    const own = this.#isUnattended && {
      GIT_DIR: isClone ? join(this.#scratch.folder, 'clone') : undefined,
      GIT_TERMINAL_PROMPT: '0',
    };
    const count = { GIT_CONFIG_COUNT: String(first + pairs.length) };
    return {
      cwd: this.#checkout ?? this.#scratch.folder,
      env: {
        ...outer,
        ...own,
        ...env,
        ...Object.fromEntries(settings),
        ...count,
        LANGUAGE: 'en',
        GIT_LITERAL_PATHSPECS: '1',
      },
      // A Ctrl-C must not end the push that it is to wait for.
      detached: this.#isUnattended,
    };
  }

  #failure(what: string, { stderr }: Finished): GitFailure {
    const user = this.#settings.remote?.url.user;
    const lines = stderr
      .split(/[\r\n]+/)
      .map((line) => line.replace(/^(?:fatal|error): /, '').trim())
      .filter((line) => line !== '' && !/^(?:hint:|To |failed to push some|Please make sure|and the repos)/.test(line));
    const reason = lines.join('; ').replace(/:\/\/[^/\s]*@/g, '://');
    return new GitFailure(this.#context.secrets.scrub(`${what}: ${user ? reason.replaceAll(`${user}@`, '') : reason}`));
  }
}

/** Throws unless Git takes it for a branch's name. */
export function checkBranchName(name: string): void {
  if (!/^$|^[-/.]|^(?:@|HEAD)$|^refs\/|[/.]$|[\0- \x7f~^:?*[\\]|\.\.|\/[/.]|@\{|\.lock(?:\/|$)/.test(name)) return;
  fail(`${JSON.stringify(name)} cannot be the name of a branch`, '`git help check-ref-format` has the rules.');
}
