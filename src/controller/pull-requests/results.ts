/** Tells a merged pull request what became of it. It quotes no value and no error, as anybody may be reading. */
import type { Discussions } from '../../git/forges/forge.ts';
import type { Policy } from '../../model/lifecycle.ts';
import { codeBlock, codeSpan } from '../../report/markdown.ts';
import { count } from '../../report/text.ts';
import { cached } from '../../support/collections.ts';
import type { ResourceStatus, RunSummary } from '../status.ts';
import { markOf, unaffectedComment } from './comment.ts';
import type { GitStack } from './rehearsal.ts';

interface Owed {
  readonly commit: string;
  readonly body: string;
  readonly hasWritten: boolean;
  /** A forge may link a commit to its pull request only a moment after the merge. */
  looksLeft: number;
}

const LOOKS = 3;
const MOST_LINES = 100;

const WOULD_PERMIT: Readonly<Record<Policy, string>> = {
  observe: '; create-only would allow a create, apply an update too, and full-control anything',
  'create-only': '; apply would allow an update, and full-control anything',
  apply: '; only full-control allows a delete or a replace',
  'full-control': '',
};

/** The results that one repository is still to be told of. A stack's newer one takes the place of its older. */
export class Results {
  readonly #owed = new Map<string, Owed>();
  /** Since the last round began. */
  hasNews = false;

  note(stack: GitStack, run: RunSummary, resources: readonly ResourceStatus[]): void {
    const { commit, outcome, runs } = run;
    const undone = resources.flatMap(whyUndone);
    const hasWritten = runs.length > 0;
    if (commit === undefined || (outcome === 'succeeded' && !hasWritten && undone.length === 0)) return;
    const more = undone.length > MOST_LINES ? [`… and ${undone.length - MOST_LINES} more`] : [];
    const body = [
      markOf(stack, 'result'),
      `### trueup: ${codeSpan(stack.name)}`,
      `${verdictOf(run, undone.length)} This is for ${commit.slice(0, 10)}.`,
      undone.length > 0 && outcome !== 'waiting' && codeBlock([...undone.slice(0, MOST_LINES), ...more], 'text'),
    ];
    this.#owed.set(stack.name, { commit, body: body.filter(Boolean).join('\n\n'), hasWritten, looksLeft: LOOKS });
    this.hasNews = true;
  }

  beginRound(stacks: readonly GitStack[]): void {
    const names = new Set(stacks.map(({ name }) => name));
    for (const name of this.#owed.keys()) if (!names.has(name)) this.#owed.delete(name);
    this.hasNews = false;
  }

  /** What could not be posted is tried again by the next call. */
  async post(forge: Discussions, stacks: readonly GitStack[]): Promise<void> {
    const pulls = new Map<string, Promise<number | undefined>>();
    for (const stack of stacks) {
      const owed = this.#owed.get(stack.name);
      if (owed === undefined) continue;
      owed.looksLeft--;
      const pull = await cached(pulls, owed.commit, () => forge.mergedPullOf(owed.commit));
      if (pull !== undefined) await comment(forge, pull, stack, owed);
      const isOver = pull !== undefined || owed.looksLeft <= 0;
      if (isOver && this.#owed.get(stack.name) === owed) this.#owed.delete(stack.name);
    }
  }
}

/** A stack that fails at every commit is no news to the pull requests that leave it alone. */
async function comment(forge: Discussions, pull: number, stack: GitStack, { body, hasWritten }: Owed): Promise<void> {
  const comments = await forge.ownComments(pull);
  const [plan, result] = [markOf(stack), markOf(stack, 'result')].map((mark) =>
    comments.find((each) => each.body.startsWith(mark)),
  );
  if (result) {
    if (result.body !== body) await forge.editComment(pull, { id: result.id, body });
  } else if (hasWritten || (plan && plan.body !== unaffectedComment(stack))) await forge.addComment(pull, body);
}

function verdictOf({ outcome, done }: RunSummary, undone: number): string {
  const tally = Object.entries(done).map(([action, amount]) => count(amount, action));
  const did = tally.length > 0 ? ` Done: ${tally.join(', ')}.` : '';
  if (outcome === 'waiting') return `**It waits for approval.**${did}`;
  if (outcome === 'failed') return `**It has failed.** trueup's page and log have the error.${did}`;
  return undone > 0 ? `**Not all of it was applied.**${did}` : `**It is applied.**${did}`;
}

function whyUndone({ address, health, change, policy, last }: ResourceStatus): string[] {
  if (health === 'failing') return [`${address}: ${change?.unobserved ? change.reason : (last?.result ?? 'failed')}`];
  const isOfSource = change !== undefined && (!change.drift || change.fields.some(({ side }) => side !== 'live'));
  if (!isOfSource) return [];
  if (change.reason === 'policy') return [`${address}: refused by its policy ${policy}${WOULD_PERMIT[policy]}`];
  return change.action === 'blocked' ? [`${address}: blocked (${change.reason})`] : [];
}
