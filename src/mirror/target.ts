import { type Attribution, NOT_ATTEMPTED } from '../git/identity.ts';
import type { Branch } from '../git/writer/branch.ts';
import type { CommitRequest, Contributor, Decision, RequestOutcome, Window } from '../git/writer/model.ts';
import type { Tree } from '../git/writer/tree.ts';
import type { Context } from '../model/context.ts';
import { withValueAt } from '../model/field-path.ts';
import type { PlainMap } from '../model/value.ts';
import { pause } from '../support/time.ts';
import { isSensitiveType, type TargetConfig } from './config/config.ts';
import { Folder, type Planned } from './folder/folder.ts';
import { FolderRefused } from './folder/settings.ts';
import { type Messages, openMessages } from './messages/messages.ts';
import { keyOf, type LiveChange, objectName, type PruneMode, scopeOf } from './model.ts';
import type { Log, TargetReport } from './status.ts';
import { TargetNotes } from './target-notes.ts';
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
}

const MOST_HELD_DELETIONS = 100_000;
const SIGHTING_BYTES = 200;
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
  readonly #stop = new AbortController();
  /** A resync stands in for the changes that were not written, but under `OnEvent` not for deletions. */
  readonly #heldDeletions = new Map<string, { readonly change: LiveChange; readonly author: Attribution }>();
  #refusal: string | undefined;
  /** Why changes are passed over until the next whole list. */
  #lag: string | undefined = 'it is being listed';
  #resyncs: Promise<unknown> = Promise.resolve();
  #openResyncs = 0;
  #rewinds: number;

  private constructor(parts: TargetParts, notes: TargetNotes, messages: Messages) {
    const { context, config, controls, source, refreshMs } = parts;
    [this.#parts, this.#notes, this.#messages, this.config, this.source] = [parts, notes, messages, config, source];
    this.#rewinds = parts.branch.rewinds;
    this.#watcher = new Watcher(
      source,
      { ...config, rediscoverMs: refreshMs },
      {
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

  start(): void {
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
    if (later.content) return { ...later, operation };
    if (!later.patch || !earlier.content) return later;
    const content = later.patch.fields.reduce(
      (rest, { path, value }) => withValueAt(rest, path, value) as PlainMap,
      earlier.content,
    );
    return { ...later, operation, content, patch: undefined };
  }

  async decide(tree: Tree, window: Window<LiveChange>): Promise<Decision | undefined> {
    if (this.#parts.controls.suspend) return undefined;
    const planned = await this.#folder.apply(tree, window.changes, { keepsAll: window.request !== undefined });
    this.#notes.written(planned);
    return this.#decision(planned, this.#messages.live(window), window.changes.length * SIGHTING_BYTES);
  }

  refused(reason: string, { changes, author }: Window<LiveChange>): void {
    if (reason !== this.#refusal && !this.#stop.signal.aborted)
      this.#parts.log.warn(`the folder is refused: ${reason}`, MENDING);
    this.#refusal = reason;
    for (const change of changes) this.#hold(change, author);
  }

  #decision({ redo, unmirrored: [missed] }: Planned, message: string, bytes: number): Decision {
    const shortfall = missed && `${objectName(missed)}: ${missed.reason}`;
    return { message, bytes, shortfall, redo: async (tree) => this.#notes.written(await redo(tree)) };
  }

  #changed(change: LiveChange, author: Attribution, bytes: number): void {
    const { branch, controls, log } = this.#parts;
    if (controls.suspend) return;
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

  #listed(lists: readonly Listed[], isWhole: boolean): void {
    this.#notes.listed(lists);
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

  async #resync(tree: Tree, lists: readonly Listed[]): Promise<Decision | undefined> {
    if (this.#parts.controls.suspend) return this.#folder.scan(tree).then(() => undefined);
    const planned = await this.#folder.resync(tree, lists);
    this.#notes.resynced(planned, lists);
    // The message is about the types that have objects, if any has.
    const filled = lists.filter(({ objects }) => objects.length > 0);
    return this.#decision(
      planned,
      this.#messages.resync(filled.length > 0 && planned.counts.deleted === 0 ? filled : lists),
      0,
    );
  }

  /** Notices when somebody else's commit has broken the folder or mended it, and when commits are taken away. */
  async #keepLooking(): Promise<void> {
    const { signal } = this.#stop;
    const { branch, refreshMs } = this.#parts;
    for (await pause(refreshMs, signal); !signal.aborted; await pause(refreshMs, signal)) {
      if (this.#lag === undefined) await branch.refresh((tree) => this.#look(tree)).catch(() => {});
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
    [this.#refusal, this.#lag, this.#rewinds] = [undefined, 'it is being listed', branch.rewinds];
    this.#watcher.relist();
  }
}
