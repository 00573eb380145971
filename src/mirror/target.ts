import { type Attribution, NOT_ATTEMPTED } from '../git/identity.ts';
import type { Branch } from '../git/writer/branch.ts';
import type { CommitRequest, Contributor, Decision, Pushed, RequestOutcome, Window } from '../git/writer/model.ts';
import type { Tree } from '../git/writer/tree.ts';
import type { Context } from '../model/context.ts';
import { withValueAt } from '../model/field-path.ts';
import type { PlainMap } from '../model/value.ts';
import { pause } from '../support/time.ts';
import { type ApplierStack, type ApplyGate, Applying, kindKey } from './applying.ts';
import { isSensitiveType, type TargetConfig } from './config/config.ts';
import { Folder, type Outcome, type Planned } from './folder/folder.ts';
import { FolderRefused } from './folder/settings.ts';
import { type Messages, openMessages } from './messages/messages.ts';
import { keyOf, type LiveChange, objectName, type PruneMode, scopeOf } from './model.ts';
import type { Log, TargetReport } from './status.ts';
import { TargetNotes } from './target-notes.ts';
import type { Collected } from './watch/follower.ts';
import type { Listed } from './watch/tracker.ts';
import { type Source, Watcher } from './watch/watcher.ts';

/** What is read afresh for each write, even one that an earlier version of the target planned. */
export interface Controls {
  prune: PruneMode;
  suspend: boolean;
}

export interface TargetParts {
  readonly context: Context;
  readonly config: TargetConfig;
  readonly controls: Controls;
  readonly source: Source;
  readonly branch: Branch;
  /** How often the remote's tip and the cluster's types are looked at. */
  readonly refreshMs: number;
  readonly log: Log;
  /** The config's `applier`, if that is a stack of this process. Each of its runs must pass the target's `gate`. */
  readonly stack?: ApplierStack | undefined;
  readonly pushed?: ((commit: Pushed) => void) | undefined;
}

const MOST_HELD_DELETIONS = 100_000;
const SIGHTING_BYTES = 200;
const LAG_POLL_MS = 100;
const LISTING = 'it is being listed';
const MENDING = 'Mend the folder, or list the file in its .trueupignore. Nothing is written to it until then.';

/** Keeps one folder equal to what it selects of one cluster. */
export class Target implements Contributor<LiveChange> {
  readonly config: TargetConfig;
  readonly source: Source;
  readonly #parts: TargetParts;
  readonly #notes: TargetNotes;
  readonly #messages: Messages;
  readonly #watcher: Watcher;
  readonly #folder: Folder;
  readonly #applying: Applying | undefined;
  readonly #stop = new AbortController();
  /** A resync stands in for the changes that were not written, but under `OnEvent` not for deletions. */
  readonly #heldDeletions = new Map<string, { readonly change: LiveChange; readonly author: Attribution }>();
  #refusal: string | undefined;
  /** Why changes are passed over until the next whole list. */
  #lag: string | undefined = LISTING;
  #resyncs: Promise<unknown> = Promise.resolve();
  #openResyncs = 0;
  #rewinds: number;
  #isRewound = false;

  private constructor(parts: TargetParts, notes: TargetNotes, messages: Messages) {
    const { context, config, controls, source, refreshMs } = parts;
    [this.#parts, this.#notes, this.#messages, this.config, this.source] = [parts, notes, messages, config, source];
    this.#rewinds = parts.branch.rewinds;
    const applier = config.applier && { ...config.applier, isGated: parts.stack !== undefined };
    this.#applying = parts.stack && applier && this.#takeTurns(parts.stack, applier);
    this.#watcher = new Watcher(
      source,
      { ...config, applier, rediscoverMs: refreshMs },
      {
        epoch: () => this.#applying?.epoch ?? 0,
        echoed: (object) => notes.undone(object),
        listed: (lists, isWhole) => this.#listed(lists, isWhole),
        changed: (change, author, bytes) => this.#changed(change, author, bytes),
        leftOut: (object) => notes.leftOut(object),
        troubled: (what, trouble) => notes.troubled(what, trouble),
      },
    );
    this.#folder = new Folder({
      path: config.path,
      prune: () => controls.prune,
      placement: config.placement ?? {},
      serializeNamespace: config.serializeNamespace,
      soleNamespace: config.soleNamespace,
      isSensitive: ({ group, resource }) => isSensitiveType(config, group, resource),
      encryption: {
        recipients: config.recipients,
        identities: config.identities,
        pepper: context.env.TRUEUP_STATE_KEY ?? '',
      },
      watched: (group, kind) => this.#watcher.watched(group, kind),
      now: () => context.now(),
      isApplied: applier !== undefined,
    });
  }

  static async open(parts: TargetParts): Promise<Target> {
    const notes = new TargetNotes(parts.log);
    const messages = await openMessages(parts.config.name, parts.config.messages ?? {}, (name, reason) => {
      notes.templateFailures++;
      parts.log.warn(`the ${name} template failed, so the commit has a plain message: ${reason}`);
    });
    return new Target(parts, notes, messages);
  }

  get gate(): ApplyGate | undefined {
    return this.#applying;
  }

  /** Why nothing can be written to the folder. */
  get refusal(): string | undefined {
    return this.#refusal;
  }

  start(): void {
    if (this.#applying) {
      const end = this.#parts.branch.observe((paths) => {
        if (paths.some((path) => this.#folder.concerns(path)))
          this.#applying?.converge('somebody has committed to the folder');
      });
      this.#stop.signal.addEventListener('abort', end);
    }
    void this.#watcher.run();
    void this.#keepLooking();
  }

  /** Queues one snapshot. */
  snapshot(): Promise<void> {
    return this.#watcher.listOnce();
  }

  /** Until the resyncs that have been queued are answered. */
  async settled(): Promise<void> {
    await this.#resyncs;
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#watcher.stop();
  }

  async request(request: CommitRequest): Promise<RequestOutcome> {
    const reason = this.#parts.controls.suspend ? 'the target is suspended' : (this.#refusal ?? this.#lag);
    return reason === undefined ? this.#parts.branch.request(this, request) : { result: 'Refused', reason };
  }

  report(): TargetReport {
    const { prune, suspend } = this.#parts.controls;
    const stall = this.#refusal ?? this.#notes.trouble;
    const isBusy = this.#lag !== undefined || this.#openResyncs > 0;
    const state = stall !== undefined ? 'stalled' : suspend ? 'suspended' : isBusy ? 'reconciling' : 'ready';
    return { name: this.config.name, state, reason: stall ?? this.#lag, prune, ...this.#notes.report() };
  }

  merge(earlier: LiveChange, later: LiveChange): LiveChange {
    const operation = earlier.operation === 'CREATE' ? 'CREATE' : 'UPDATE';
    const { before } = earlier;
    if (later.content) return { ...later, operation, before };
    if (!later.patch) return later;
    if (!earlier.content) return { ...later, before };
    const content = later.patch.fields.reduce(
      (rest, { path, value }) => withValueAt(rest, path, value) as PlainMap,
      earlier.content,
    );
    return { ...later, operation, before, content, patch: undefined };
  }

  async decide(tree: Tree, window: Window<LiveChange>): Promise<Decision | undefined> {
    if (this.#parts.controls.suspend) return undefined;
    const planned = await this.#folder.apply(tree, window.changes, { keepsAll: window.request !== undefined });
    this.#written(planned);
    return this.#decision(planned, this.#messages.live(window), window.changes.length * SIGHTING_BYTES);
  }

  refused(reason: string, { changes, author }: Window<LiveChange>): void {
    if (reason !== this.#refusal && !this.#stop.signal.aborted)
      this.#parts.log.warn(`the folder is refused: ${reason}`, MENDING);
    this.#refusal = reason;
    for (const change of changes) this.#hold(change, author);
  }

  pushed(commit: Pushed): void {
    this.#parts.pushed?.(commit);
  }

  #decision({ redo, unmirrored: [missed] }: Planned, message: string, bytes: number): Decision {
    const shortfall = missed && `${objectName(missed)}: ${missed.reason}`;
    return { message, bytes, shortfall, redo: async (tree) => this.#written(await redo(tree)) };
  }

  #written(outcome: Outcome): void {
    this.#notes.written(outcome);
    this.#undoRefused(outcome);
  }

  #undoRefused({ unmirrored }: Outcome): void {
    if (unmirrored.some((object) => this.#folder.hasDocument(object)))
      this.#applying?.converge('a live edit was refused');
  }

  #changed(change: LiveChange, author: Attribution, bytes: number): void {
    const { branch, controls, log } = this.#parts;
    if (controls.suspend || this.#applying?.isEdit(change) === false) return;
    if (author.outcome === 'unresolved') this.#notes.unresolvedAuthors++;
    const isFollowing = this.#refusal === undefined && this.#lag === undefined;
    if (
      isFollowing &&
      branch.offer(this, { key: keyOf(change), scope: scopeOf(change.collection), author, bytes, change })
    )
      return;
    this.#hold(change, author);
    if (!isFollowing) return;
    this.#lag = 'more changes were waiting than the buffer holds';
    log.warn(
      `${this.#lag}, so a resync takes their place once there is room`,
      'Its commit will not name their authors.',
    );
    void branch.whenRoomy().then(() => this.#watcher.relist());
  }

  #hold(change: LiveChange, author: Attribution): void {
    this.#heldDeletions.delete(keyOf(change));
    if (change.operation === 'DELETE' && this.#heldDeletions.size < MOST_HELD_DELETIONS)
      this.#heldDeletions.set(keyOf(change), { change, author });
    else this.#notes.droppedChanges++;
  }

  #listed(lists: readonly Collected[], isWhole: boolean): void {
    this.#notes.listed(lists);
    // The snapshot may yet be discarded, and the applier would then undo what no watch saw.
    for (const { collection, isFirst, missed } of lists) {
      if (isFirst) this.#applying?.listedFirst(collection);
      for (const { change, bytes } of missed)
        if (change.operation !== 'DELETE' || this.#parts.controls.prune === 'Always')
          this.#changed(change, NOT_ATTEMPTED, bytes);
    }
    if (isWhole) {
      this.#lag = undefined;
      this.#releaseDeletions(lists);
    }
    if (this.#lag !== undefined || this.#refusal !== undefined) return;
    const scopes = lists.map(({ collection }) => scopeOf(collection));
    const bytes = lists.reduce((sum, listed) => sum + listed.bytes, 0);
    this.#openResyncs++;
    this.#resyncs = this.#parts.branch
      .resync(this, { scopes, bytes, decide: (tree) => this.#resync(tree, lists) })
      .then((outcome) => {
        this.#openResyncs--;
        if (outcome.result === 'refused') this.refused(outcome.reason, { changes: [], author: NOT_ATTEMPTED });
        else if (isWhole) this.#applying?.converge('the cluster has been listed');
      });
  }

  #releaseDeletions(lists: readonly Listed[]): void {
    if (this.#heldDeletions.size === 0) return;
    const held = new Map(this.#heldDeletions);
    this.#heldDeletions.clear();
    for (const { collection, objects, spared } of lists)
      for (const { namespace, name } of [...objects, ...spared]) held.delete(keyOf({ collection, namespace, name }));
    for (const { change, author } of held.values()) this.#changed(change, author, SIGHTING_BYTES);
  }

  async #resync(tree: Tree, collected: readonly Collected[]): Promise<Decision | undefined> {
    const { controls, branch } = this.#parts;
    if (controls.suspend) return this.#folder.scan(tree).then(() => undefined);
    const applying = this.#applying;
    const lists = collected.filter(
      ({ isFirst, collection, epoch }) => isFirst || (applying?.accepts(collection, epoch) ?? true),
    );
    if (lists.length === 0 && collected.length > 0) return undefined;
    const commit = applying?.stack.appliedCommit();
    const applied = this.#isRewound ? 'rewound' : commit === undefined ? undefined : await branch.treeAt(commit);
    const planned = applying
      ? await this.#folder.resyncSince(tree, lists, applied)
      : await this.#folder.resync(tree, lists);
    this.#isRewound = false;
    this.#notes.resynced(planned, lists);
    this.#undoRefused(planned);
    // After a rewind, what the applier wrote is written too.
    const written =
      applied === 'rewound'
        ? lists.map((list) => ({ ...list, objects: [...list.objects, ...(list.echoes ?? [])] }))
        : lists;
    // The message is about the types that have objects, if any has.
    const filled = written.filter(({ objects }) => objects.length > 0);
    return this.#decision(
      planned,
      this.#messages.resync(filled.length > 0 && planned.counts.deleted === 0 ? filled : lists),
      0,
    );
  }

  #takeTurns(stack: ApplierStack, applier: { name: string }): Applying {
    const { branch, log } = this.#parts;
    return new Applying(
      stack,
      {
        settle: (signal, fenced) => this.#settle(signal, fenced),
        catchUp: async (signal, kinds) => {
          // Against an older tip than the run's, an edit that undoes the run's write would look like no change.
          await branch.refresh();
          await this.#watcher.barrier(signal, (collection) => kinds.has(kindKey(collection)));
        },
        learnName: (name) => {
          if (name === applier.name) return false;
          [applier.name, this.#lag] = [name, LISTING];
          this.#watcher.relist();
          return true;
        },
        relist: (collection) => this.#watcher.relistOne(collection),
      },
      log,
      this.#stop.signal,
    );
  }

  async #settle(signal: AbortSignal, fenced: () => void): Promise<void> {
    for (; ; await pause(LAG_POLL_MS, signal)) {
      await this.#watcher.barrier(signal);
      const isFollowing = this.#lag === undefined;
      fenced();
      await this.#parts.branch.settle(this, isFollowing ? (tree) => this.#look(tree) : undefined);
      if (this.#refusal !== undefined) throw new Error(`the folder is refused: ${this.#refusal}`);
      if (isFollowing && this.#lag === undefined) return;
    }
  }

  /** Notices when somebody else's commit has broken the folder or mended it, and when commits are taken away. */
  async #keepLooking(): Promise<void> {
    const { signal } = this.#stop;
    const { branch, refreshMs } = this.#parts;
    for (await pause(refreshMs, signal); !signal.aborted; await pause(refreshMs, signal)) {
      if (this.#lag === undefined) await branch.refresh((tree) => this.#look(tree)).catch(() => {});
      this.#applying?.converge();
    }
  }

  async #look(tree: Tree): Promise<void> {
    try {
      await this.#folder.scan(tree);
    } catch (error) {
      if (error instanceof FolderRefused) this.refused(error.message, { changes: [], author: NOT_ATTEMPTED });
      return;
    }
    const { branch, log } = this.#parts;
    if (this.#refusal !== undefined) log.note('the folder is accepted again');
    else if (branch.rewinds === this.#rewinds) return;
    else log.warn('somebody has deleted or rewound the branch, so a resync writes what it lacks');
    this.#isRewound ||= branch.rewinds !== this.#rewinds;
    [this.#refusal, this.#lag, this.#rewinds] = [undefined, LISTING, branch.rewinds];
    this.#watcher.relist();
  }
}
