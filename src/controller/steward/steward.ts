import { fail, messageOf, problem, UserError } from '../../model/diagnostic.ts';
import type { Plan } from '../../engine/plan.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import { type Agenda, together, type Work } from './agenda.ts';
import type { Gate, Request } from '../contract.ts';
import type { StackDefinition } from '../definition.ts';
import { type Ended, type Job, Keeper } from './keeper.ts';
import { parseMemory } from './memory.ts';
import type { MemoryStore } from './memory-store.ts';
import type { Queue } from '../queue.ts';
import { Run, type Surroundings } from '../run/run.ts';
import type { Feed, Follower, Revision, Sources } from '../source/sources.ts';
import { statusOf, type Tally, tallyOf } from './stack-status.ts';
import type { Operation, ResourceStatus, RunSummary, StackStatus } from '../status.ts';

export interface Household extends Surroundings {
  readonly queue: Queue;
  readonly sources: Sources;
  gateOf(stack: string): Gate | undefined;
  planned(definition: StackDefinition, bench: Workbench, plan: Plan): void;
  ended(ended: Ended): void;
}

interface Asked {
  readonly request: Request;
  readonly resolve: (summary: RunSummary) => void;
  readonly reject: (error: unknown) => void;
}

const MOST_REQUESTS = 100;
/** How long it waits for a lock that somebody else has, or for its memory: at first, and at most. */
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 5000];

/** Looks after one stack: gathers what is to be done, asks for a slot, and runs one job at a time. */
export class Steward {
  definition: StackDefinition;
  /** Blank until its memory has been read. */
  keeper: Keeper;
  readonly #home: Household;
  readonly #store: MemoryStore;
  #follower: Follower;
  #feed: Feed;
  #agenda: Agenda;
  #tally: Tally = tallyOf([]);
  #isLoaded = false;
  #loading: Promise<void>;
  #work: Work | undefined;
  #requests: Asked[] = [];
  #running: { readonly run: Run; readonly operation: Operation; readonly done: Promise<void> } | undefined;
  #queued: Operation | undefined;
  #heard: Revision | undefined;
  #isDoomed = false;
  #isClosed = false;
  #pauses = 0;
  #pausedUntil = 0;
  #callOff: (() => void) | undefined;

  /** `before` is the end of an earlier steward of the same name. */
  constructor(definition: StackDefinition, home: Household, store: MemoryStore, before?: Promise<void>) {
    this.definition = definition;
    this.#home = home;
    this.#store = store;
    this.keeper = this.#keeperOf(undefined);
    this.#agenda = this.keeper.agenda(definition, this.#isDoomed);
    this.#follower = this.#followerOf(definition);
    this.#feed = home.sources.follow(this.#follower);
    this.#loading = Promise.resolve(before).then(() => this.#load());
  }

  get status(): StackStatus {
    const operation = this.#running?.operation ?? this.#queued;
    const activity = this.#running ? 'running' : this.#queued ? 'queued' : 'idle';
    return { ...statusOf(this.definition, this.keeper, this.#agenda, this.#tally), activity, operation };
  }

  get resources(): ResourceStatus[] {
    const { view, memory } = this.keeper;
    return view.statuses(memory, this.definition.retryLimit, this.#home.clock.now());
  }

  redefine(definition: StackDefinition): void {
    const [isNew, former] = [definition.version !== this.definition.version, this.#follower];
    this.definition = definition;
    this.#follower = this.#followerOf(definition);
    this.#feed = this.#home.sources.follow(this.#follower);
    void this.#home.sources.unfollow(former);
    this.#agenda = this.keeper.agenda(definition, this.#isDoomed);
    if (definition.suspend) this.#running?.run.stop('the stack was suspended');
    if (isNew) this.#add({ operation: 'change', cause: 'a new definition', task: {} });
    else this.#advance();
  }

  destroy(): void {
    if (this.#isDoomed) return;
    this.#isDoomed = true;
    this.#add({ operation: 'destroy', cause: 'its deletion', task: { fresh: 'sync' } });
  }

  edited(addresses: readonly string[]): void {
    if (!this.#isDoomed) this.#add({ operation: 'watch', cause: 'a live edit', task: { edited: addresses } });
  }

  async request(request: Request): Promise<RunSummary> {
    await this.#whenLoaded();
    const refusal = this.#refusalOf(request);
    if (refusal) throw refusal;
    if (this.#requests.length >= MOST_REQUESTS) fail(`${MOST_REQUESTS} requests wait already`, 'Try again later.');
    return new Promise((resolve, reject) => {
      this.#requests.push({ request, resolve, reject });
      this.#advance();
    });
  }

  async suspend(isSuspended: boolean): Promise<void> {
    await this.#whenLoaded();
    if (!isSuspended && this.definition.suspend) fail('its definition suspends it', 'Take "suspend" out there.');
    this.keeper.memory.isSuspended = isSuspended || undefined;
    if (isSuspended) this.#running?.run.stop('the stack was suspended');
    this.#advance();
    await this.#store.save(this.keeper, this.definition);
  }

  /** For reading, beside its runs. */
  async read<T>(work: (run: Run) => Promise<T>): Promise<T> {
    const run = new Run(this.definition, this.#feed, this.#home);
    const reading = this.#feed.latest().then((revision) => run.withFiles(revision, () => work(run)));
    return reading
      .catch((error: unknown) => Promise.reject(new UserError(run.problemsOf(error))))
      .finally(() => run.end());
  }

  /** With `forget`, its memory goes, and its clone if no other stack uses that. */
  async close(reason: string, forget: boolean): Promise<void> {
    this.#isClosed = true;
    this.#running?.run.stop(reason);
    this.#advance();
    await this.#loading;
    await this.#running?.done;
    this.#store.close();
    await this.#home.sources.unfollow(this.#follower, forget);
    if (forget) await this.#store.forget();
  }

  get #isSuspended(): boolean {
    return this.keeper.isSuspended(this.definition);
  }

  #refusalOf({ kind }: Request): UserError | undefined {
    const refusal = (why: string): UserError => new UserError([problem(`${this.definition.name} ${why}`)]);
    if (this.#isClosed) return refusal('is no longer looked after here');
    if (kind === 'hold' || kind === 'release') return undefined;
    if (this.#isSuspended) return refusal('is suspended');
    return this.#isDoomed && (kind === 'capture' || kind === 'revert') ? refusal('is being destroyed') : undefined;
  }

  #keeperOf(text: string | undefined): Keeper {
    return new Keeper(parseMemory(text), (bench, plan) => {
      if (!this.#isClosed) this.#home.planned(this.definition, bench, plan);
    });
  }

  #followerOf({ source }: StackDefinition): Follower {
    return { source, polled: (revision) => this.#polled(revision) };
  }

  /** A run that is under way may be for that very commit, so its end looks again. */
  #polled(revision: Revision | undefined): void {
    const commit = revision?.commit;
    if (commit === undefined || !this.#isLoaded) return;
    if (this.#running) this.#heard = revision;
    else if (commit !== this.keeper.memory.commit)
      this.#add({ operation: 'change', cause: `commit ${commit.slice(0, 7)}`, task: { fresh: 'change' } });
  }

  async #load(): Promise<void> {
    if (this.#isClosed) return;
    try {
      this.keeper = this.#keeperOf(await this.#store.load());
    } catch (error) {
      const hint = error instanceof UserError ? error.diagnostics[0]?.hint : undefined;
      this.keeper.warnings = [problem(`cannot read what was kept of the stack: ${messageOf(error)}`, hint)];
      this.#callOff = this.#home.clock.at(this.#pause(), () => {
        this.#loading = this.#load();
      });
      return this.#announce();
    }
    [this.#isLoaded, this.#pausedUntil, this.#agenda] = [true, 0, this.keeper.agenda(this.definition, this.#isDoomed)];
    const isKnown = this.keeper.memory.version === this.definition.version;
    const cause = this.#isDoomed ? 'its deletion' : 'the start';
    this.#add({ operation: isKnown ? 'routine' : 'change', cause, task: { look: true } });
  }

  async #whenLoaded(): Promise<void> {
    await this.#loading;
    if (!this.#isLoaded) throw new UserError(this.keeper.warnings);
  }

  #pause(): number {
    this.#pausedUntil = this.#home.clock.now() + Math.min(SHORTEST_PAUSE_MS * 2 ** this.#pauses++, LONGEST_PAUSE_MS);
    return this.#pausedUntil;
  }

  #add(work: Work): void {
    this.#work = together(this.#work, work);
    this.#advance();
  }

  /** Takes its place in the queue, or sets its timer, or neither. */
  #advance(): void {
    const { clock, queue } = this.#home;
    const { name } = this.definition;
    const refused = this.#requests.filter(({ request }) => this.#refusalOf(request));
    for (const { request, reject } of refused) reject(this.#refusalOf(request));
    this.#requests = this.#requests.filter((asked) => !refused.includes(asked));
    if (this.#isLoaded || this.#isClosed) this.#callOff?.();

    const now = clock.now();
    const isAwake = this.#isLoaded && !this.#isClosed && !this.#running;
    const isActive = isAwake && !this.#isSuspended && !this.keeper.isDestroyed;
    const isPaused = now < this.#pausedUntil;
    const due = isActive && !isPaused ? this.#dueWork(now)?.operation : undefined;
    const wasQueued = this.#queued !== undefined;
    this.#queued = isAwake && this.#requests.length > 0 ? 'request' : due && this.#isDoomed ? 'destroy' : due;
    if (this.#queued) queue.put(name, this.#queued, () => this.#start());
    // Any other place under its name is that of a steward before or after it.
    else if (wasQueued) queue.remove(name);

    const next = isPaused ? this.#pausedUntil : Math.min(this.#agenda.nextSync, this.#agenda.nextRetry);
    if (isActive && !this.#queued && Number.isFinite(next)) this.#callOff = clock.at(next, () => this.#advance());
    this.#announce();
  }

  #dueWork(now: number): Work | undefined {
    const due = this.#agenda.dueAt(now);
    return this.#work ? together(due, this.#work) : due;
  }

  #announce(): void {
    if (!this.#isClosed) this.#home.emit({ type: 'status', stack: this.definition.name, status: this.status });
  }

  /** The slot is given back when the run ends, or has outlasted its grace. The stack waits for its real end. */
  #start(): Promise<void> {
    const run = new Run(this.definition, this.#feed, this.#home);
    const [first] = this.#requests;
    const isSync = ({ request }: Asked): boolean => request.kind === 'sync';
    const asked = first === undefined ? [] : isSync(first) ? this.#requests.filter(isSync) : [first];
    this.#requests = this.#requests.filter((each) => !asked.includes(each));
    const work = first ? undefined : this.#work;
    const job = this.#jobOf(first?.request);
    if (!first) this.#work = undefined;

    const ending = this.keeper.carryOut(job, run, this.#home.gateOf(this.definition.name)).then(async (ended) => {
      await this.#finish(ended, work);
      run.end();
      for (const { resolve } of asked) resolve(ended.summary);
    });
    this.#running = { run, operation: job.operation, done: Promise.race([ending, run.overdue]) };
    this.#queued = undefined;
    this.#announce();
    return this.#running.done;
  }

  #jobOf(request: Request | undefined): Job {
    const isDestroy = this.#isDoomed;
    if (request === undefined) {
      const work = this.#dueWork(this.#home.clock.now()) ?? { operation: 'routine', cause: 'the start', task: {} };
      return { ...work, ...(isDestroy && { operation: 'destroy' }), isDestroy };
    }
    const job = { operation: 'request', cause: `${request.kind} by ${request.by}`, by: request.by, isDestroy } as const;
    if (request.kind === 'sync') return { ...job, task: { fresh: 'sync' } };
    return request.kind === 'approve'
      ? { ...job, task: {}, approved: request.id }
      : { ...job, task: {}, errand: request };
  }

  /** `work` is what the run took from the stack's list. */
  async #finish(ended: Ended, work: Work | undefined): Promise<void> {
    const { summary, isBusy, hasMoved } = ended;
    const { name: stack } = this.definition;
    if (isBusy) this.#pause();
    else this.#pauses = 0;
    if (work && (isBusy || summary.outcome === 'interrupted')) this.#work = together(work, this.#work ?? work);
    if (summary.outcome === 'refused' && !this.#isDoomed)
      this.#work = together(this.#work, { operation: 'watch', cause: 'a refused request', task: { look: true } });
    if (hasMoved && !this.#isClosed) {
      this.#work = together(this.#work, { operation: 'change', cause: 'its capture', task: { look: true } });
      await this.#feed.poll().catch(() => {});
    }
    await this.#store.save(this.keeper, this.definition).catch((error: unknown) => {
      const text = `cannot keep what is known of the stack: ${messageOf(error)}`;
      this.#home.emit({ type: 'notice', stack, level: 'warning', text });
    });
    this.#tally = tallyOf(this.resources, this.#tally);
    this.#agenda = this.keeper.agenda(this.definition, this.#isDoomed);
    const heard = this.#heard;
    [this.#running, this.#heard] = [undefined, undefined];
    if (!isBusy) this.#home.ended(ended);
    if (!isBusy) this.#home.emit({ type: 'ended', stack, run: summary });
    this.#polled(heard);
    this.#advance();
  }
}
