import { onTestFinished } from 'vitest';
import { type Attribution, committerOf, NOT_ATTEMPTED } from '../../src/git/identity.ts';
import type { RepositorySettings } from '../../src/git/repository.ts';
import { parseRepositoryUrl } from '../../src/git/url.ts';
import { Branch } from '../../src/git/writer/branch.ts';
import type { BranchSettings, CommitRequest, Contributor, Window } from '../../src/git/writer/model.ts';
import type { Tree } from '../../src/git/writer/tree.ts';
import type { Environment } from '../../src/model/context.ts';
import { createContext } from '../../src/support/context.ts';
import { GIT_ENV } from './remote.ts';

/** A path and its new text. */
type Change = readonly [string, string];

export const user = (name: string): Attribution => ({ outcome: 'resolved', user: name });

/** A contributor of plain files, whose messages name them. It refuses a tree that has a file called `stop`. */
export class Files implements Contributor<Change> {
  readonly refusals: string[] = [];
  readonly #branch: Branch;

  constructor(branch: Branch) {
    this.#branch = branch;
  }

  offer(path: string, text: string, author: Attribution = NOT_ATTEMPTED) {
    return this.#branch.offer(this, { key: path, scope: path, author, bytes: text.length, change: [path, text] });
  }

  request(message: string, author: Attribution = NOT_ATTEMPTED, more: Partial<CommitRequest> = {}) {
    return this.#branch.request(this, { message, author, commitEmpty: false, delayMs: 0, ...more });
  }

  resync(path: string, text: string) {
    const decide = (tree: Tree) =>
      this.decide(tree, { changes: [[path, text]], author: NOT_ATTEMPTED, request: `resync ${text}` });
    return this.#branch.resync(this, { scopes: [path], bytes: text.length, decide });
  }

  merge(_earlier: Change, later: Change) {
    return later;
  }

  async decide(tree: Tree, { changes, request }: Window<Change>) {
    const redo = async (on: Tree) => {
      for (const [path, text] of changes) on.write(path, `${text}\n`);
      if (on.entries.has('stop') && changes.some(([path]) => path === 'a')) throw new Error('stopped');
    };
    await redo(tree);
    return { message: request ?? changes.map((change) => change.join('=').slice(0, 20)).join(), bytes: 0, redo };
  }

  refused(reason: string) {
    this.refusals.push(reason);
  }
}

/** Unless told otherwise, nothing closes a window but what a test does. */
export async function openBranch(
  url: string,
  settings: Partial<BranchSettings & RepositorySettings> = {},
  env: Environment = {},
) {
  const failures: (string | undefined)[] = [];
  const usual = { branch: 'main', windowMs: 600_000, pushIntervalMs: 0, budgetBytes: 2 ** 20, signing: false };
  const remote = { url: parseRepositoryUrl(url, '/'), credentials: () => ({}) };
  const branch = await Branch.open(
    createContext({ cwd: '/', env: { ...GIT_ENV, ...env } }),
    { ...usual, remote, committer: committerOf({ name: 'Bot' }), ...settings },
    { pushed: () => {}, failing: (reason) => failures.push(reason) },
  );
  onTestFinished(() => branch.close().catch(() => {}));
  return { branch, failures, files: new Files(branch) };
}
