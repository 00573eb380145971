import { resolve } from 'node:path';
import { type Credentials, credentialsIn, credentialsOfEnvironment } from '../git/credentials.ts';
import { committerOf } from '../git/identity.ts';
import { readSigningKey, type SigningKey } from '../git/signing-key.ts';
import { Branch } from '../git/writer/branch.ts';
import type { Context } from '../model/context.ts';
import { parsePause } from '../support/time.ts';
import type { MirrorConfig, TargetConfig } from './config/config.ts';
import type { RepositoryKeys } from './config/schema.ts';
import type { BranchReport, Log } from './status.ts';

interface Opened {
  readonly branch: Branch;
  readonly names: Pick<BranchReport, 'repository' | 'branch' | 'signingKey'>;
}

const USUAL = { window: 5000, pushInterval: 5000, refreshInterval: 30_000 };
const SHORTEST_REFRESH_MS = 200;
const USUAL_BUFFER_BYTES = 8 * 2 ** 20;

function millisecondsOf(keys: RepositoryKeys, key: keyof typeof USUAL): number {
  return parsePause(String(keys[key])) ?? USUAL[key];
}

export function refreshMsOf(keys: RepositoryKeys): number {
  return Math.max(millisecondsOf(keys, 'refreshInterval'), SHORTEST_REFRESH_MS);
}

export function isOverlapping(a: string, b: string): boolean {
  const isWithin = (inner: string, outer: string): boolean => outer === '' || `${inner}/`.startsWith(`${outer}/`);
  return isWithin(a, b) || isWithin(b, a);
}

export interface Opening {
  readonly target: TargetConfig;
  readonly keys: RepositoryKeys;
  readonly credentials: () => Credentials;
  readonly key: SigningKey | undefined;
  readonly log: Log;
}

export function openBranch(context: Context, { target, keys, credentials, key, log }: Opening): Promise<Branch> {
  const { url, branch, parentBranch } = target;
  const settings = {
    remote: { url, credentials },
    committer: committerOf(keys.committer ?? {}),
    signing: key?.privateKey ?? false,
    branch,
    parent: parentBranch,
    windowMs: millisecondsOf(keys, 'window'),
    pushIntervalMs: millisecondsOf(keys, 'pushInterval'),
    budgetBytes: keys.bufferBytes ?? USUAL_BUFFER_BYTES,
  };
  return Branch.open(context, settings, {
    pushed: ({ hash, author, message }) =>
      log.note(`pushed ${hash.slice(0, 12)} to ${branch}: ${message.split('\n', 1)[0]} (${author.name})`),
    failing: (reason) => (reason === undefined ? log.note(`${url.shown} works again`) : log.warn(reason)),
  });
}

/** Equal for targets that write to one branch, however they spell its repository. */
export function branchKey({ url, branch }: Pick<TargetConfig, 'url' | 'branch'>): string {
  return `${url.key} ${branch}`;
}

/** One worker for each branch. It has the settings and the credentials of the first target that asks for it. */
export class Branches {
  readonly #context: Context;
  readonly #log: Log;
  readonly #opened = new Map<string, Opened>();

  constructor(context: Context, log: Log) {
    this.#context = context;
    this.#log = log;
  }

  /** One call at a time. */
  async branchOf(target: TargetConfig, config: MirrorConfig): Promise<Branch> {
    const opened = this.#opened.get(branchKey(target)) ?? (await this.#open(target, config));
    this.#opened.set(branchKey(target), opened);
    return opened.branch;
  }

  report(): BranchReport[] {
    const now = this.#context.now().getTime();
    return Array.from(this.#opened.values(), ({ branch, names }) => {
      const { oldestUnpushed, ...status } = branch.status();
      return {
        ...names,
        ...status,
        oldestUnpushedSeconds: oldestUnpushed ? (now - oldestUnpushed.getTime()) / 1000 : 0,
      };
    });
  }

  /** Says whether everything was pushed. */
  async close(): Promise<boolean> {
    const closed = await Promise.allSettled(Array.from(this.#opened.values(), ({ branch }) => branch.close()));
    return closed.every(({ status }) => status === 'fulfilled');
  }

  async #open(target: TargetConfig, { repositories, folder }: MirrorConfig): Promise<Opened> {
    const context = this.#context;
    const { url, branch, repository } = target;
    const keys = repositories[repository] as RepositoryKeys;
    const { credentials: given, signingKey, generateSigningKey: generate = false } = keys;
    // With several repositories there is no telling which of them the token is meant for.
    const isAlone = Object.keys(repositories).length === 1 && url.password === undefined;
    const credentials = (): Credentials =>
      given ? credentialsIn(resolve(folder, given)) : isAlone ? credentialsOfEnvironment(context.env) : {};
    credentials();
    const key =
      signingKey === undefined ? undefined : await readSigningKey(resolve(folder, signingKey), context, { generate });
    const opened = await openBranch(context, { target, keys, credentials, key, log: this.#log });
    return { branch: opened, names: { repository: url.shown, branch, signingKey: key?.publicKey } };
  }
}
