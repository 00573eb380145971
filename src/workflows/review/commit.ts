/** `capture --commit` and `--push`. Nothing is written until every edit is proven wherever it is to go. */
import type { Capture } from '../../capture/capture.ts';
import type { FileChange } from '../../git/import-stream.ts';
import { fail, problem, UserError } from '../../model/diagnostic.ts';
import { recordCapture, writeCapture } from '../capture.ts';
import type { Courier } from './courier.ts';
import type { Replayed, Revision } from './replay.ts';

export interface Committed {
  /** Undefined if the branch already held the edits. */
  readonly hash: string | undefined;
  /** The remote's branch, if it was pushed. */
  readonly branch?: string;
  /** The checkout has the edits in a commit of its own, and lacks the one that was pushed. */
  readonly hasDiverged?: boolean;
}

const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];

export async function commitCapture(courier: Courier, capture: Capture): Promise<Committed> {
  const { head } = courier.checkout;
  const local = await planLocally(courier);
  const hash = await courier.commit(head, local.onHead);
  await settle(courier, capture, hash, local.staged);
  return { hash: hash === head ? undefined : hash };
}

/** The commit is made on the remote's tip, so that commits which the user has not pushed stay theirs to push. */
export async function pushCapture(courier: Courier, capture: Capture, branch: string): Promise<Committed> {
  const { repository, head, upstream } = courier.checkout;
  const local = courier.options.isCheckoutShared ? undefined : await planLocally(courier);
  const { hash, parent } = await courier.publish(branch, async (tip) => {
    const start = tip ?? (await defaultTip(courier));
    return { parent: start.hash, hash: await courier.commit(start.hash, await replayWhole(courier, start)) };
  });
  const pushed = { hash: hash === parent ? undefined : hash, branch };

  // Git refuses if it would have to touch a file that has uncommitted changes.
  const isBehind = parent !== head && (upstream ?? branch) === branch && (await repository.holds(hash, head));
  const forward = ['merge', '--quiet', '--ff-only', '--no-autostash', hash];
  if (local === undefined || (isBehind && (await repository.ask(forward)) !== undefined)) {
    await recordCapture(courier.bench, capture);
    return pushed;
  }
  await settle(courier, capture, parent === head ? hash : await courier.commit(head, local.onHead), local.staged);
  return { ...pushed, hasDiverged: parent !== head };
}

async function defaultTip(courier: Courier): Promise<Revision> {
  const name = await courier.checkout.repository.defaultBranch();
  return (name !== undefined && (await courier.fetch(name))) || fail('the remote is empty', 'Push the source first.');
}

async function replayWhole(courier: Courier, revision: Revision): Promise<Replayed> {
  const replayed = await courier.replayer.replay(revision, courier.captured);
  if (replayed.refusals.length === 0) return replayed;
  throw new UserError(
    replayed.refusals.map(({ address, path, reason, hint = '', origin }) =>
      problem(
        `cannot commit ${path === undefined ? '' : `${path} of `}${address}: ${reason}`,
        `Nothing was changed. ${hint}`,
        origin,
      ),
    ),
  );
}

/** The edits as the last commit needs them, and as the index does, which may hold the user's own. */
async function planLocally(courier: Courier): Promise<{ onHead: Replayed; staged: readonly FileChange[] }> {
  const { repository, head } = courier.checkout;
  const signs = await Promise.all([
    repository.ask(['ls-files', '--unmerged']),
    ...UNFINISHED.map((name) => repository.ask(['rev-parse', '--verify', '--quiet', name])),
  ]);
  if (signs.some(Boolean))
    fail('Git is in the middle of a merge or the like', 'Nothing was changed. Finish that first.');
  const onHead = await replayWhole(courier, { hash: head, name: 'the last commit', isLocal: true });
  const paths = onHead.changes.map(({ path }) => path);
  if (
    paths.length === 0 ||
    (await repository.git(['diff-index', '--cached', '--name-only', head, '--', ...paths])) === ''
  )
    return { onHead, staged: onHead.changes };
  const index = await repository.commitTree(await repository.git(['write-tree']), [], courier.describe('index'));
  return {
    onHead,
    staged: (await replayWhole(courier, { hash: index, name: 'what is staged', isLocal: true })).changes,
  };
}

/** Cut short after any step, it leaves an ordinary edit that is not committed yet. */
async function settle(
  { bench, checkout }: Courier,
  capture: Capture,
  hash: string,
  staged: readonly FileChange[],
): Promise<void> {
  const { repository, head } = checkout;
  await writeCapture(bench, capture);
  // A mode of 0 takes the file out, whatever the id.
  const entries = staged.map(({ path, mode = '0', blob = head }) => `${mode} ${blob}\t${path}\0`);
  await repository.git(['update-index', '-z', '--index-info'], { input: entries.join('') });
  await repository.git(['update-ref', '-m', 'trueup capture', 'HEAD', hash, head]);
  await repository.ask(['update-index', '-q', '--refresh']);
}
