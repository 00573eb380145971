import { relative } from 'node:path';
import type { Capture } from '../../capture/capture.ts';
import type { Refusal } from '../../capture/wants.ts';
import type { Forge, PullRequest } from '../../git/forges/forge.ts';
import { sha256 } from '../../model/bytes.ts';
import { fail } from '../../model/diagnostic.ts';
import { printable } from '../../report/text.ts';
import { cached } from '../../support/collections.ts';
import type { Courier } from './courier.ts';
import { descriptionOf, isDone, type Memo, memoIn } from './description.ts';
import { type Captured, type Edit, idOf } from './edits.ts';
import type { Revision } from './replay.ts';
import { withStandings } from './standings.ts';

export interface Proposed {
  /** `none` if there is no pull request, and nothing for one. */
  readonly action: 'opened' | 'updated' | 'unchanged' | 'closed' | 'none';
  readonly url: string | undefined;
  readonly branch: string;
  /** Its edits that are no longer live. */
  readonly reverted: number;
  /** Where the commits went that somebody had left on the branch of an earlier one. */
  readonly keptAs: string | undefined;
  readonly refusals: readonly Refusal[];
}

/** An edit that is not proposed. */
export interface Withheld extends Captured {
  readonly reason: string;
}

interface Built extends Pick<Proposed, 'keptAs' | 'refusals'> {
  readonly hash: string | undefined;
  readonly memo: Memo;
}

const LONGEST_TITLE = 200;

/** One stack's pull request. */
export class Proposal {
  readonly #courier: Courier;
  readonly #forge: Forge;
  readonly #baseName: string;
  readonly #base: Revision;
  /** The newest first. */
  readonly #all: readonly PullRequest[];

  private constructor(courier: Courier, forge: Forge, baseName: string, base: Revision, all: readonly PullRequest[]) {
    this.#courier = courier;
    this.#forge = forge;
    this.#baseName = baseName;
    this.#base = base;
    this.#all = all;
  }

  static async find(courier: Courier, forge: Forge, baseName: string): Promise<Proposal> {
    if (baseName === branchOf(courier))
      fail(`${baseName} is the pull request's own branch`, 'Check out its base first.');
    const base =
      (await courier.fetch(baseName)) ??
      fail(`the remote has no branch ${baseName}`, 'Push it, or name the base with --branch.');
    return new Proposal(courier, forge, baseName, base, await forge.list(branchOf(courier)));
  }

  get #open(): PullRequest | undefined {
    return this.#all.find(({ state }) => state === 'open');
  }

  /** Those that the base holds already, or that reviewers have turned down. */
  async withheld(): Promise<Withheld[]> {
    const { captured, replayer } = this.#courier;
    const lastWords = new Map(
      this.#all
        .toReversed()
        .flatMap((pull) => memoIn(pull.body).entries.map((entry) => [idOf(entry), { pull, entry }] as const)),
    );
    const heads = new Map<PullRequest, Promise<Revision | undefined>>();
    const rejectionOf = async (edit: Edit): Promise<PullRequest | undefined> => {
      const { pull, entry } = lastWords.get(idOf(edit)) ?? {};
      if (pull === undefined || entry === undefined || entry.standing === 'done') return undefined;
      // Closing one that says it is no longer live is no verdict on the edit.
      if (pull.state === 'closed') return entry.standing === 'reverted' ? undefined : pull;
      const head = await cached(heads, pull, () => this.#headOf(pull));
      return head === undefined || (await replayer.holds(head, edit)) ? undefined : pull;
    };
    const withheld: Withheld[] = [];
    for (const each of captured) {
      const isHeld = await replayer.holds(this.#base, each.edit);
      const rejection = isHeld ? undefined : await rejectionOf(each.edit);
      if (isHeld) withheld.push({ ...each, reason: `${this.#base.name} holds it already` });
      else if (rejection) withheld.push({ ...each, reason: `reviewers rejected it in ${rejection.url}` });
    }
    return withheld;
  }

  /** `capture` has all the live edits, the withheld ones too. */
  async update(capture: Capture, withheld: readonly Withheld[]): Promise<Proposed> {
    const courier = this.#courier;
    const [branch, open] = [branchOf(courier), this.#open];
    const skipped = new Set(withheld.map(({ want }) => want));
    const wanted = courier.captured.filter(({ want }) => !skipped.has(want));
    const { hash, memo, refusals, keptAs } = await courier.publish(branch, (tip) => this.#build(tip, wanted, capture));
    const reverted = memo.entries.filter(({ standing }) => standing === 'reverted').length;
    const common = { branch, reverted, keptAs, refusals };
    if (open === undefined && hash === undefined) return { ...common, action: 'none', url: undefined };

    const body = descriptionOf(courier.stackName, memo, open?.body ?? '');
    if (open === undefined) {
      const title = printable(
        courier.options.message?.trim().split('\n', 1)[0] || `Capture live edits of ${courier.stackName}`,
      ).slice(0, LONGEST_TITLE);
      return {
        ...common,
        action: 'opened',
        url: (await this.#forge.open({ branch, base: this.#baseName, title, body })).url,
      };
    }
    const close = isDone(memo);
    const isSame = !close && body === open.body;
    if (!isSame) await this.#forge.update(open.number, { body, close });
    return { ...common, action: close ? 'closed' : isSame ? 'unchanged' : 'updated', url: open.url };
  }

  async #headOf(pull: PullRequest): Promise<Revision | undefined> {
    // The forge's own ref may lag behind the branch.
    if (pull.state === 'open') return this.#courier.fetch(branchOf(this.#courier));
    const hash = await this.#courier.checkout.repository.fetch(pull.headRef);
    return hash === undefined ? undefined : { hash, name: pull.url };
  }

  async #build(tip: Revision | undefined, wanted: readonly Captured[], capture: Capture): Promise<Built> {
    const courier = this.#courier;
    const { replayer } = courier;
    const base = this.#base;
    const old = memoIn(this.#open?.body ?? '');
    const going = this.#open && tip;
    const lacking: Captured[] = [];
    for (const each of wanted) if (!going || !(await replayer.holds(going, each.edit))) lacking.push(each);

    const start = going && lacking.length > 0 ? await this.#upToDate(going) : (going ?? base);
    const isOwn = ({ key }: Edit, digest: string): boolean =>
      old.entries.some((entry) => entry.key === key && entry.digest === digest);
    const replayed = await replayer.replay(start, lacking, isOwn);
    const isNew = replayed.changes.length > 0;
    const head = isNew ? { ...start, hash: await courier.commit(start.hash, replayed) } : (going ?? base);

    const author = courier.author && `${courier.author.name} <${courier.author.email}>`;
    const entries = new Map(old.entries.map((entry) => [idOf(entry), entry]));
    for (const { edit } of wanted)
      if (!entries.has(idOf(edit)) && (await replayer.holds(head, edit)))
        entries.set(idOf(edit), { ...edit, author, standing: 'proposed' });
    const made = isNew ? [start.hash, head.hash].filter((hash) => hash !== going?.hash && hash !== base.hash) : [];
    const memo = {
      commits: [...old.commits, ...made],
      entries: await withStandings(courier, capture, [...entries.values()], { base, head }),
    };
    // It throws if it is too long, which should be known before the push.
    descriptionOf(courier.stackName, memo, '');
    const keptAs = isNew && tip && !going ? await this.#keepAside(tip) : undefined;
    return { hash: isNew ? head.hash : undefined, memo, refusals: replayed.refusals, keptAs };
  }

  /** The branch with the base merged into it, unless that takes a person. */
  async #upToDate(tip: Revision): Promise<Revision> {
    const courier = this.#courier;
    const { repository } = courier.checkout;
    const parents = [tip.hash, this.#base.hash];
    const tree = (await repository.holds(tip.hash, this.#base.hash))
      ? undefined
      : await repository.ask(['merge-tree', '--write-tree', ...parents]);
    if (tree === undefined) return tip;
    const merge = {
      ...courier.describe(`Merge ${this.#baseName} into ${branchOf(courier)}`),
      author: repository.committer,
    };
    return { ...tip, hash: await repository.commitTree(tree, parents, merge) };
  }

  /** A new pull request starts from the base. What others left on the branch of the last one gets a branch of its own. */
  async #keepAside(tip: Revision): Promise<string | undefined> {
    const { repository } = this.#courier.checkout;
    const own = new Set(this.#all.flatMap(({ body }) => memoIn(body).commits));
    const unmerged = (await repository.git(['rev-list', tip.hash, `^${this.#base.hash}`])).split('\n').filter(Boolean);
    if (unmerged.every((hash) => own.has(hash))) return undefined;
    const name = `${branchOf(this.#courier)}-${tip.hash.slice(0, 12)}`;
    await this.#courier.publish(name, async (kept) => ({ hash: kept ? undefined : tip.hash }));
    return name;
  }
}

/** It goes by the stack's path, since a stack may be named after the folder that it was cloned into. */
function branchOf({ bench, checkout }: Courier): string {
  const name = [relative(checkout.root, bench.location.path), bench.request.environment].filter(Boolean).join('@');
  const slug = name
    .replace(/\.ya?ml/, '')
    .replace(/\W+/g, '-')
    .slice(-60)
    .replace(/^-|-$/g, '');
  return `trueup/${[slug, sha256(name).slice(0, 6)].filter(Boolean).join('-')}`;
}
