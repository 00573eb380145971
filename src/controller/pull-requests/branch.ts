import type { Discussions, OpenPull } from '../../git/forges/forge.ts';
import { git } from '../../git/git.ts';
import type { Tip } from '../../git/repository.ts';
import { fail } from '../../model/diagnostic.ts';
import { cached } from '../../support/collections.ts';
import { Limiter } from '../../support/limiter.ts';
import { Clone } from '../source/checkouts.ts';
import type { GitSource } from '../definition.ts';
import { Feed } from '../source/sources.ts';
import type { StackStatus } from '../status.ts';
import { markOf, noStateComment, planComment, tooLargeComment, unaffectedComment } from './comment.ts';
import type { Footprint } from './footprint.ts';
import { changesFolder, type Proposal, proposalOf } from './proposal.ts';
import { type GitStack, Rehearsals, type Snapshot, type Stage } from './rehearsal.ts';

export interface Office extends Stage {
  readonly reviewing: Limiter;
  statusOf(stack: string): StackStatus | undefined;
  warn(this: void, error: unknown, where: { readonly stack?: string; readonly pull?: number }): void;
}

/** What was last worked out for one stack on one pull request. */
interface Note {
  /** Stands for the head, the base and the stack's definition. Left out, it is to be worked out again. */
  readonly source: string | undefined;
  /** Stands for the record and the drift. Left out where the stack is not affected. */
  readonly edition: number | undefined;
  readonly body: string;
  isPosted: boolean;
}

interface Thread {
  proposal?: Proposal | undefined;
  readonly notes: Map<string, Note>;
}

/** The newest. A flood of them must not keep the forge or the disk busy for ever. */
const MOST_PULLS = 200;

/** The pull requests against one branch. It has a clone of its own, so that nothing of theirs is ever where runs are. */
export class Branch {
  readonly #office: Office;
  readonly #clone: Clone;
  readonly #rehearsals: Rehearsals;
  readonly #threads = new Map<number, Thread>();
  /** At the tip, by stack and version. */
  readonly #footprints = new Map<string, Promise<Footprint>>();
  #tip: Tip | undefined;

  constructor(key: string, source: GitSource, office: Office) {
    const { context, clock, data } = office;
    this.#office = office;
    this.#clone = new Clone(context, data.cloneOf(source.url.path, key));
    this.#rehearsals = new Rehearsals(new Feed(context, clock, new Limiter(1), this.#clone), office);
  }

  remove(): Promise<void> {
    return this.#clone.remove();
  }

  /** Where nothing has moved, it asks neither Git nor the forge. */
  async review(
    forge: Discussions,
    open: readonly OpenPull[],
    stacks: readonly [GitStack, ...GitStack[]],
  ): Promise<void> {
    const { context, reviewing, warn } = this.#office;
    const [{ name, source }] = stacks;
    let fetched: Promise<Tip> | undefined;
    const tip = (): Promise<Tip> => (fetched ??= this.#update(source));
    const known = source.branch ?? this.#office.statusOf(name)?.branch ?? this.#tip?.branch;
    const branch = known ?? (open.length > 0 ? (await tip()).branch : undefined);
    const pulls = open
      .filter(({ base }) => base === branch)
      .toSorted((a, b) => b.number - a.number)
      .slice(0, MOST_PULLS);
    for (const number of this.#threads.keys())
      if (!pulls.some((pull) => pull.number === number)) this.#threads.delete(number);

    const snapshots = new Map<string, Promise<Snapshot>>();
    for (const pull of pulls) {
      if (context.signal.aborted) return;
      const thread = cached(this.#threads, pull.number, (): Thread => ({ notes: new Map() }));
      const due = stacks.filter((stack) => this.#isDue(stack, pull, thread.notes.get(stack.name)));
      try {
        if (due.length > 0) await reviewing.run(async () => this.#plan(pull, thread, due, await tip(), snapshots));
        await this.#post(forge, pull, thread, stacks);
      } catch (error) {
        thread.proposal = undefined;
        warn(error, { pull: pull.number });
      }
    }
  }

  async #update(source: GitSource): Promise<Tip> {
    const tip = await this.#clone.update(source);
    if (tip.commit !== this.#tip?.commit) this.#footprints.clear();
    this.#tip = tip;
    return tip;
  }

  /** The controller follows the branch and the state already, so its status tells when they move. */
  #stampOf({ name, version }: GitStack, head: string): { source: string; edition: number } {
    const { commit, edition = -1 } = this.#office.statusOf(name) ?? {};
    return { source: [head, commit, version].join(' '), edition };
  }

  #isDue(stack: GitStack, pull: OpenPull, note: Note | undefined): boolean {
    const { source, edition } = this.#stampOf(stack, pull.commit);
    return note?.source !== source || (note.edition ?? edition) !== edition;
  }

  async #plan(
    pull: OpenPull,
    thread: Thread,
    stacks: readonly GitStack[],
    { commit: base }: Tip,
    snapshots: Map<string, Promise<Snapshot>>,
  ): Promise<void> {
    const [{ source }] = stacks as [GitStack];
    if (thread.proposal?.base !== base || thread.proposal.head !== pull.commit)
      thread.proposal = await this.#clone.withRepository(source, (repository) => proposalOf(repository, base, pull));
    const { proposal } = thread;
    const { changed, commit, isTooLarge } = proposal;
    const stamps = new Map(stacks.map((stack) => [stack, this.#stampOf(stack, proposal.head)]));
    const note = (stack: GitStack, body: string, more?: Partial<Note>): void => {
      const last = thread.notes.get(stack.name);
      const isPosted = last?.isPosted === true && last.body === body;
      thread.notes.set(stack.name, {
        source: undefined,
        edition: undefined,
        ...stamps.get(stack),
        body,
        isPosted,
        ...more,
      });
    };
    const leaveAlone = (stack: GitStack): void => note(stack, unaffectedComment(stack), { edition: undefined });

    const near: [GitStack, isCertain: boolean][] = [];
    for (const stack of stacks) {
      const footprint = await cached(this.#footprints, JSON.stringify([stack.name, stack.version]), () =>
        this.#rehearsals.footprint(stack, base),
      );
      const isCertain =
        footprint.reads(changed) ||
        (isTooLarge &&
          (await this.#clone.withRepository(source, (each) => changesFolder(each, proposal, stack.source.path))));
      if (!isCertain && !footprint.searches(changed)) leaveAlone(stack);
      else if (isTooLarge) note(stack, tooLargeComment(stack));
      else near.push([stack, isCertain]);
    }
    if (near.length === 0) return;

    await this.#clone.withCheckout(source, commit, async ({ root }) => {
      for (const [stack, isCertain] of near) {
        await this.#clean(root);
        if (!isCertain && !(await this.#rehearsals.footprint(stack, commit)).reads(changed)) {
          leaveAlone(stack);
          continue;
        }
        const snapshot = await cached(snapshots, stack.name, () => this.#snapshot(stack, base)).catch(
          (error: unknown) => this.#office.warn(error, { stack: stack.name, pull: pull.number }),
        );
        const isLive = stack.pullRequests === 'trust-branches' && proposal.isOwn;
        if (snapshot === undefined) note(stack, noStateComment(stack), { source: undefined });
        else
          note(
            stack,
            planComment(stack, proposal, await this.#rehearsals.plan(stack, commit, snapshot, isLive), isLive),
          );
      }
    });
  }

  /** What a trusted program has left in the checkout is not for the next pull request to read. */
  async #clean(root: string): Promise<void> {
    const { status, stderr } = await git(this.#office.context, root, ['clean', '-ffdxq']);
    if (status !== 0) fail(`cannot clean ${root}: ${stderr.trim()}`);
  }

  /** The pull request may be what mends the base. */
  #snapshot(stack: GitStack, base: string): Promise<Snapshot> {
    const applied = this.#office.statusOf(stack.name)?.appliedCommit;
    return this.#rehearsals.snapshot(stack, base).catch((error: unknown) => {
      if (applied === undefined || applied === base) throw error;
      return this.#rehearsals.snapshot(stack, applied).catch(() => Promise.reject(error));
    });
  }

  /** The comments are read afresh, so one whose reply was lost is not made twice, and one that was deleted comes back. */
  async #post(forge: Discussions, { number }: OpenPull, { notes }: Thread, stacks: readonly GitStack[]): Promise<void> {
    const owed = stacks.filter(({ name }) => notes.get(name)?.isPosted === false);
    const comments = owed.length === 0 ? [] : await forge.ownComments(number);
    for (const stack of owed) {
      const note = notes.get(stack.name) as Note;
      const { body, edition } = note;
      const found = comments.find((comment) => comment.body.startsWith(markOf(stack)));
      if (found === undefined && edition !== undefined) await forge.addComment(number, body);
      else if (found !== undefined && found.body !== body) await forge.editComment(number, { id: found.id, body });
      note.isPosted = true;
    }
  }
}
