/** An apply from a checkout that lacks a colleague's commit would undo it, and delete what it added. */
import { commitNamed, isShallow } from '../../git/commits.ts';
import { git } from '../../git/git.ts';
import type { Context } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import type { Revision } from '../../state/entries.ts';
import { ownContext } from '../../support/confinement.ts';
import type { StackRequest } from '../locate.ts';

const OR_ALLOW = 'To go ahead with this source all the same, give --allow-stale.';
/** Nobody can pull in a controller's checkout. */
const SERVED_HINT =
  'If the branch was rewritten, or the stack has another branch or path now, set allowStale until it has run once.';

/** Undefined with no Git, no repository or no commit. */
export async function revisionOf(context: Context, root: string): Promise<Revision | undefined> {
  const answer = await git(ownContext(context), root, ['rev-parse', 'HEAD', '--show-prefix']).catch(() => undefined);
  const [, commit, folder = ''] = /^([\da-f]+)\n(.*)\n$/s.exec(answer?.status === 0 ? String(answer.stdout) : '') ?? [];
  return commit === undefined ? undefined : { commit, folder };
}

export async function refuseIfStale(
  { context, stateFolder }: StackRequest,
  root: string,
  here: Revision | undefined,
  applied: Revision | undefined,
): Promise<void> {
  if (applied === undefined) return;
  const refuse = (message: string, hint: string): never =>
    fail(message, stateFolder === undefined ? hint : SERVED_HINT);
  const last = `the state was last applied from commit ${applied.commit.slice(0, 12)}`;
  if (here === undefined)
    fail(`${last}, and Git finds no commit in ${root}`, `Run it in a clone that Git can read. ${OR_ALLOW}`);
  if (here.folder !== applied.folder) {
    refuse(
      `the state was last applied from ./${applied.folder} of its repository, and this stack is in ./${here.folder}`,
      'Give each stack a place of its own for its state. If this one has moved, apply it once with --allow-stale.',
    );
  }
  if (here.commit === applied.commit) return;
  const own = ownContext(context);
  const commit = await commitNamed(own, root, applied.commit);
  if (commit && (await git(own, root, ['merge-base', '--is-ancestor', commit, here.commit])).status === 0) return;
  if (await isShallow(own, root)) {
    fail(
      `${last}, which is not in the history of this shallow clone`,
      `Run \`git fetch --unshallow\`, or check out with the history (in GitHub Actions, \`fetch-depth: 0\`). ${OR_ALLOW}`,
    );
  }
  refuse(
    `${last}, which this checkout lacks`,
    `Pull or merge it, as this source would undo what it changed. ${OR_ALLOW}`,
  );
}
