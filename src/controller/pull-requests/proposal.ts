/** What a pull request would make of its base branch. Nothing here checks a file out. */
import { once } from 'node:events';
import { posix } from 'node:path';
import type { OpenPull } from '../../git/forges/forge.ts';
import type { Repository } from '../../git/repository.ts';
import { fail } from '../../model/diagnostic.ts';

export interface Proposal {
  readonly base: string;
  readonly head: string;
  /** The one to plan: their merge or, where they conflict, the head. */
  readonly commit: string;
  /** They were not merged only for want of a newer Git. */
  readonly isGitTooOld: boolean;
  /** What that is compared with: the base, or where they parted. */
  readonly from: string;
  /** The paths that it adds, edits or removes. Not all of them if it is too large. */
  readonly changed: readonly string[];
  readonly isTooLarge: boolean;
  /** Whoever put its head there may push to the repository itself. */
  readonly isOwn: boolean;
}

/** A small push can unpack into any number of files, of any size. */
export const MOST_FILES = 20_000;
export const MOST_BYTES: number = 2 ** 28;
const MOST_LISTED_BYTES = 2 ** 23;

const CHANGE = /:\d+ (\d+) \w+ (\w+) \w\0([^\0]*)\0/gy;

export async function proposalOf(repository: Repository, base: string, pull: OpenPull): Promise<Proposal> {
  const head = (await repository.fetch(pull.headRef)) ?? fail(`the repository has no ${pull.headRef}`);
  // The forge's word is not enough: Gitea lets anybody who can read open a pull request that has no fork.
  const isOwn = pull.ownBranch !== undefined && (await repository.tipOf(pull.ownBranch))?.commit === head;
  const tree = await repository.ask(['merge-tree', '--write-tree', '--no-messages', base, head]);
  const merging = { author: repository.committer, time: new Date(0), message: 'Merge' };
  const commit = tree === undefined ? head : await repository.commitTree(tree, [base, head], merging);
  const from = tree === undefined ? ((await repository.ask(['merge-base', base, head])) ?? base) : base;

  const listing = await differences(repository, from, commit);
  const changes = [...listing.toString().matchAll(CHANGE)];
  const blobs = changes.flatMap(([, mode = '', id = '']) => (/^1[02]/.test(mode) ? id : []));
  const isTooLarge =
    listing.length > MOST_LISTED_BYTES || changes.length > MOST_FILES || (await sizeOf(repository, blobs)) > MOST_BYTES;
  const changed = changes.slice(0, MOST_FILES).map((change) => change[3] as string);
  const isGitTooOld = tree === undefined && !(await repository.canMerge());
  return { base, head, commit, isGitTooOld, from, changed, isTooLarge, isOwn };
}

/** For one that is too large to list. It opens no folder below that one. */
export async function changesFolder(
  repository: Repository,
  { from, commit }: Proposal,
  folder: string,
): Promise<boolean> {
  const path = posix.join('/', folder).slice(1);
  const [before, after] = await Promise.all([from, commit].map((at) => repository.ask(['rev-parse', `${at}:${path}`])));
  return before !== after;
}

/** Ends soon after the limit. */
async function differences(repository: Repository, from: string, to: string): Promise<Buffer> {
  const child = repository.start(['diff-tree', '-r', '-z', '--no-renames', from, to]);
  const chunks: Buffer[] = [];
  let size = 0;
  child.stdin?.end();
  child.stdout?.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_LISTED_BYTES) child.kill();
  });
  await once(child, 'close');
  return child.exitCode === 0 || size > MOST_LISTED_BYTES
    ? Buffer.concat(chunks)
    : fail(`cannot compare ${from} with ${to}`);
}

async function sizeOf(repository: Repository, blobs: readonly string[]): Promise<number> {
  const input = blobs.map((id) => `${id}\n`).join('');
  const sizes = await repository.git(['cat-file', '--batch-check=%(objectsize)'], { input });
  return sizes.split('\n').reduce((sum, size) => sum + Number(size), 0);
}
