import type { Context } from '../../model/context.ts';
import { messageOf } from '../../model/diagnostic.ts';
import { type Attribution, authorOf, NOT_ATTEMPTED } from '../identity.ts';
import { Repository, type RepositorySettings } from '../repository.ts';
import type {
  BranchListener,
  BranchSettings,
  BranchStatus,
  CommitRequest,
  Contributor,
  Decision,
  Offer,
  Refreshed,
  RequestOutcome,
  Resync,
  Resynced,
} from './model.ts';
import { Outbox, type Settled, type Write } from './outbox.ts';
import { type Job, Queue, type Queued, type ResyncJob } from './queue.ts';
import type { Tree } from './tree.ts';
import { type Closed, type Waiting, Windows } from './windows.ts';

const [SHORTEST_RETRY_MS, LONGEST_RETRY_MS] = [250, 15_000];
const STOPPED = 'the mirror stopped before it could be pushed';

/** The one worker of one branch of one repository. It does all that it is given in order. */
export class Branch {
  readonly #context: Context;
  readonly #settings: BranchSettings;
  readonly #listener: BranchListener;
  readonly #repository: Repository;
  readonly #queue = new Queue();
  readonly #windows: Windows;
  readonly #outbox: Outbox;
  readonly #flushes: { resolve: () => void; reject: (error: unknown) => void }[] = [];
  readonly #awaitingRoom: (() => void)[] = [];
  readonly #working: Promise<void>;
  #wake = (): void => {};
  #isClosed = false;
  #commits = 0;
  #pushFailures = 0;
  #failure: string | undefined;
  #retryMs = 0;
  #retryAt = 0;
  #nextPushAt = 0;

  private constructor(context: Context, repository: Repository, settings: BranchSettings, listener: BranchListener) {
    this.#context = context;
    this.#repository = repository;
    this.#settings = settings;
    this.#listener = listener;
    this.#windows = new Windows(settings);
    this.#outbox = new Outbox(repository, settings);
    this.#working = this.#work();
  }

  /** The remote need not be there yet. */
  static async open(
    context: Context,
    settings: RepositorySettings & BranchSettings,
    listener: BranchListener,
  ): Promise<Branch> {
    return new Branch(context, await Repository.open(context, settings), settings, listener);
  }

  /** False if the budget has no room for it. Only a resync can then put the folder right. */
  offer<Change>(contributor: Contributor<Change>, offer: Offer<Change>): boolean {
    if (!this.#hasRoomFor(offer.bytes)) return false;
    this.#add({ kind: 'offer', contributor, offer });
    return true;
  }

  /** Each gets exactly one answer. It is taken whatever its size. */
  resync<Change>(contributor: Contributor<Change>, resync: Resync): Promise<Resynced> {
    return new Promise((answer) => this.#add({ kind: 'resync', contributor, resync, answer }));
  }

  /** Answers once its commit is on the remote, or there is known to be none. */
  async request<Change>(contributor: Contributor<Change>, request: CommitRequest): Promise<RequestOutcome> {
    if (!this.#hasRoomFor(request.message.length))
      return { result: 'Refused', reason: this.#failure ?? 'the queue is full' };
    return new Promise((answer) => {
      const waiting: Waiting = { contributor, request, dueAt: performance.now() + request.delayMs, answer };
      const withdraw = (): void => this.#add({ kind: 'withdrawal', waiting });
      this.#add({ kind: 'request', waiting });
      if (request.signal?.aborted) withdraw();
      else request.signal?.addEventListener('abort', withdraw, { once: true });
    });
  }

  /** Reads the remote's tip again, in its turn, and shows the tree to `look`. It never writes. */
  refresh(look?: (tree: Tree) => Promise<void>): Promise<Refreshed> {
    return new Promise((resolve, reject) => this.#add({ kind: 'refresh', look, resolve, reject }));
  }

  /** As `refresh`, once all that the contributor has given so far is pushed. Requests with no window go on waiting. */
  settle<Change>(settles: Contributor<Change>, look?: (tree: Tree) => Promise<void>): Promise<Refreshed> {
    if (this.#isBlocked && this.#failure !== undefined) return Promise.reject(new Error(this.#failure));
    return new Promise((resolve, reject) => this.#add({ kind: 'refresh', settles, look, resolve, reject }));
  }

  /** Tells which files somebody else's commits change, until the function that it gives is called. */
  observe(observer: (paths: readonly string[]) => void): () => void {
    this.#outbox.observers.add(observer);
    return () => this.#outbox.observers.delete(observer);
  }

  /** The files of an earlier commit, if the remote still has it. Only for a write that is being decided. */
  treeAt(commit: string): Promise<Tree | undefined> {
    return this.#outbox.treeAt(commit);
  }

  /** Closes the open window and pushes all that is queued. Rejects if that push fails. */
  async flush(): Promise<void> {
    if (this.#isClosed) return;
    await new Promise<void>((resolve, reject) => {
      this.#flushes.push({ resolve, reject });
      this.#wake();
    });
  }

  /** Waits until the remote works and the backlog has gone. */
  whenRoomy(): Promise<void> {
    return new Promise((resolve) => {
      this.#awaitingRoom.push(resolve);
      this.#wake();
    });
  }

  get rewinds(): number {
    return this.#outbox.rewinds;
  }

  status(): BranchStatus {
    return {
      commits: this.#commits,
      pushFailures: this.#pushFailures,
      failure: this.#failure,
      queuedBytes: this.#queue.bytes + this.#queue.snapshotBytes + this.#windows.bytes,
      unpushedBytes: this.#outbox.bytes,
      oldestUnpushed: this.#outbox.oldest,
      tip: this.#outbox.tip,
    };
  }

  /** Flushes, and ends its processes. Rejects if something could not be pushed. */
  async close(): Promise<void> {
    if (this.#isClosed) return;
    try {
      await this.flush();
    } finally {
      this.#isClosed = true;
      this.#wake();
      await this.#working;
      while (this.#queue.length > 0) await this.#queue.handle(async ({ job }) => abandon(job));
      for (const { waiting } of this.#windows.advance(Infinity))
        waiting?.answer({ result: 'Refused', reason: STOPPED });
      await this.#outbox.close(STOPPED);
    }
  }

  #hasRoomFor(bytes: number): boolean {
    const held = this.#queue.bytes + this.#windows.bytes;
    return held === 0 || held + bytes <= this.#settings.budgetBytes;
  }

  #add(job: Job): void {
    if (this.#isClosed) return abandon(job);
    this.#queue.add(job);
    this.#wake();
  }

  /** Nothing more is planned until a push makes room. */
  get #isBlocked(): boolean {
    return !this.#outbox.hasFetched || this.#outbox.bytes >= this.#settings.budgetBytes;
  }

  /** When the remote is next to be reached. */
  get #reachAt(): number {
    if (this.#outbox.hasFetched && this.#outbox.oldest === undefined) return Infinity;
    if (this.#flushes.length > 0) return 0;
    return Math.max(this.#retryAt, this.#isBlocked ? 0 : this.#nextPushAt);
  }

  async #work(): Promise<void> {
    while (!this.#isClosed) {
      // What comes meanwhile waits for the next round, so that a flood cannot put off the push.
      for (let left = this.#queue.length; left > 0 && !this.#isBlocked; left--)
        await this.#queue.handle((queued) => this.#handle(queued));
      const isFlushing = this.#flushes.length > 0 && this.#queue.length === 0;
      const time = isFlushing ? Infinity : (this.#queue.first?.at ?? performance.now());
      if (!this.#isBlocked) await this.#decideAll(this.#windows.advance(time));
      if (this.#reachAt <= performance.now()) await this.#reach();
      await this.#rest();
    }
  }

  async #rest(): Promise<void> {
    const hasWork = !this.#isBlocked && this.#queue.length > 0;
    const isRoomy =
      !this.#isBlocked && this.#failure === undefined && this.#queue.bytes < this.#settings.budgetBytes / 2;
    if (isRoomy) for (const resolve of this.#awaitingRoom.splice(0)) resolve();
    if (this.#flushes.length > 0) {
      if (hasWork || this.#reachAt === 0 || this.#windows.dueAt < Infinity) return;
      for (const { resolve } of this.#flushes.splice(0)) resolve();
    }
    if (hasWork || this.#isClosed) return;
    const until = Math.min(this.#reachAt, this.#isBlocked ? Infinity : this.#windows.dueAt);
    await new Promise<void>((resolve) => {
      const timer = until < Infinity ? setTimeout(resolve, Math.max(until - performance.now(), 0)) : undefined;
      this.#wake = () => resolve(clearTimeout(timer));
    });
  }

  async #reach(): Promise<void> {
    const { windowMs, pushIntervalMs } = this.#settings;
    try {
      if (this.#outbox.hasFetched) {
        this.#nextPushAt = performance.now() + (windowMs === 0 ? 0 : pushIntervalMs);
        await this.#outbox.push();
      } else await this.#outbox.refresh();
      this.#retryMs = 0;
      this.#noteFailure(undefined);
    } catch (error) {
      this.#pushFailures++;
      this.#retryMs = Math.min(Math.max(2 * this.#retryMs, SHORTEST_RETRY_MS), LONGEST_RETRY_MS);
      this.#noteFailure(messageOf(error));
      for (const { reject } of this.#flushes.splice(0)) reject(error);
    }
    this.#retryAt = performance.now() + this.#retryMs;
  }

  #noteFailure(reason: string | undefined): void {
    if (reason !== this.#failure) this.#listener.failing(reason);
    this.#failure = reason;
  }

  async #handle({ job, at }: Queued): Promise<void> {
    await this.#decideAll(this.#windows.advance(at));
    if (job.kind === 'offer') await this.#decideAll(this.#windows.add(job.contributor, job.offer, at));
    else if (job.kind === 'resync') await this.#resync(job);
    else if (job.kind === 'refresh') await this.#refresh(job.look, job.settles).then(job.resolve, job.reject);
    else if (job.kind === 'request') this.#windows.request(job.waiting);
    else if (this.#windows.withdraw(job.waiting)) job.waiting.answer({ result: 'Withdrawn' });
  }

  async #refresh(look?: (tree: Tree) => Promise<void>, settles?: Contributor<unknown>): Promise<Refreshed> {
    if (settles) {
      await this.#decideAll(this.#windows.close(settles));
      if (this.#outbox.oldest !== undefined) await this.#reach();
      if (this.#outbox.oldest !== undefined) throw new Error(this.#failure);
    }
    const refreshed = await this.#outbox.refresh().catch((error: unknown) => {
      if (this.#outbox.oldest === undefined) this.#noteFailure(messageOf(error));
      throw error;
    });
    // A remote that can be read may still refuse a push.
    if (this.#outbox.oldest === undefined) this.#noteFailure(undefined);
    await look?.(this.#outbox.tree);
    return refreshed;
  }

  async #resync({ contributor, resync, answer }: ResyncJob): Promise<void> {
    await this.#decideAll(this.#windows.close());
    // Against a stale tip it could find nothing to do, and would then never be replayed.
    if (this.#failure === undefined) await this.#refresh().catch(() => {});
    const write = this.#write(
      contributor,
      NOT_ATTEMPTED,
      'drop',
      ({ refusal }) => refusal && contributor.refused(refusal, { changes: [], author: NOT_ATTEMPTED }),
    );
    await this.#outbox.add(write, resync.decide).then(
      (fate) => answer({ result: fate === 'kept' ? 'committed' : 'unchanged' }),
      (error: unknown) => answer({ result: 'refused', reason: messageOf(error) }),
    );
  }

  async #decideAll(closed: readonly Closed[]): Promise<void> {
    for (const window of closed) await this.#decide(window);
  }

  async #decide({ contributor, author, changes, waiting }: Closed): Promise<void> {
    const { message: request, commitEmpty } = waiting?.request ?? {};
    const cause = changes.length > 0 ? 'AlreadyPresent' : 'NoOpenWindow';
    if (cause === 'NoOpenWindow' && !commitEmpty) return waiting?.answer({ result: cause });
    let decision: Decision | undefined;
    const settled = (outcome: Settled): void => {
      if (outcome.refusal === undefined) {
        const reason = decision?.shortfall;
        const result = outcome.isEmpty ? (reason === undefined ? cause : 'Refused') : 'Committed';
        return waiting?.answer({ result, hash: outcome.hash, reason });
      }
      contributor.refused(outcome.refusal, { changes, author });
      waiting?.answer({ result: 'Refused', reason: outcome.refusal });
    };
    const write = this.#write(contributor, author, commitEmpty ? 'commit' : waiting ? 'keep' : 'drop', settled);
    try {
      const fate = await this.#outbox.add(
        write,
        async (tree) => (decision = await contributor.decide(tree, { changes, author, request })),
      );
      if (fate === 'dropped') waiting?.answer({ result: 'Refused', reason: 'its target writes nothing at present' });
    } catch (error) {
      settled({ refusal: messageOf(error) });
    }
  }

  #write(
    contributor: Contributor<unknown>,
    attribution: Attribution,
    whenEmpty: Write['whenEmpty'],
    told: (outcome: Settled) => unknown,
  ): Write {
    const author = authorOf(attribution, this.#repository.committer);
    const settled = (outcome: Settled): void => {
      if (outcome.refusal === undefined && outcome.hash !== undefined) {
        this.#commits++;
        const commit = { hash: outcome.hash, author, message: outcome.message };
        this.#listener.pushed(commit);
        contributor.pushed?.(commit);
      }
      told(outcome);
    };
    return { author, time: this.#context.now(), whenEmpty, settled };
  }
}

function abandon(job: Job): void {
  if (job.kind === 'resync') job.answer({ result: 'refused', reason: STOPPED });
  else if (job.kind === 'refresh') job.reject(new Error(STOPPED));
  else if (job.kind === 'request') job.waiting.answer({ result: 'Refused', reason: STOPPED });
}
