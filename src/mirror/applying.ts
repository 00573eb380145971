/** Takes turns with the stack that applies a target's folder. */
import { setMaxListeners } from 'node:events';
import { fail, messageOf } from '../model/diagnostic.ts';
import type { Action } from '../model/verdict.ts';
import { OBJECT_TYPE, parseIdentity } from '../platforms/kubernetes/names.ts';
import { pause } from '../support/time.ts';
import { type Collection, keyOf, type LiveChange, type Named } from './model.ts';
import type { Log } from './status.ts';

/** A stack that runs in this process, and reads the target's branch. */
export interface ApplierStack {
  /** Asks for a run, and says whether it succeeded. Throws if there can be none now. */
  start(): Promise<boolean>;
  /** The last commit that it has applied. */
  appliedCommit(): string | undefined;
}

export interface PlannedWrites {
  /** The name that the stack's source gives it, and so its field manager. */
  readonly stack: string;
  readonly writes: readonly {
    readonly address: string;
    readonly type: string;
    readonly identity: string | undefined;
    readonly action: Action;
  }[];
}

/** Goes around every run of that stack, whoever started it. */
export interface ApplyGate {
  /** Resolves once all that was edited live until now is on the remote. */
  enter(signal: AbortSignal): Promise<void>;
  /** Gives the addresses that the run has to leave alone, as they have been edited since. */
  review(plan: PlannedWrites, signal: AbortSignal): Promise<readonly string[]>;
  leave(run: { readonly outcome: string }): void;
}

/** What of its target this needs. */
export interface Mirroring {
  /** Pushes all that the cluster has had until now. `fenced` is called at the point up to which changes are in it. */
  settle(signal: AbortSignal, fenced: () => void): Promise<void>;
  /** Reads the remote's tip, and waits until the streams of these kinds have handed over all until now. */
  catchUp(signal: AbortSignal, kinds: ReadonlySet<string>): Promise<void>;
  /** Says whether the name is news. */
  learnName(stack: string): boolean;
  relist(collection: Collection): void;
}

const PATIENCE_MS = 60_000;
/** An object tells who wrote it by a time in whole seconds, so a second write within one would pass for an edit. */
const BETWEEN_WRITES_MS = 1000;

export const kindKey = ({ group, kind }: Pick<Collection, 'group' | 'kind'>): string => `${group}/${kind}`;

/** A manifest need not state its namespace. */
const keysOf = (object: Named): string[] => [keyOf(object), keyOf({ ...object, namespace: undefined })];

export class Applying implements ApplyGate {
  readonly stack: ApplierStack;
  readonly #target: Mirroring;
  readonly #log: Log;
  readonly #stopped: AbortSignal;
  /** The objects and whole kinds with changes that the run's commit may lack. Undefined outside a run. */
  #edited: Set<string> | undefined;
  /** The objects that a run is about to delete. */
  readonly #doomed = new Set<string>();
  readonly #writtenKinds = new Set<string>();
  readonly #discarded = new Set<Collection>();
  #cooling: Promise<unknown> = Promise.resolve();
  #due: string | undefined;
  #obstacle: string | undefined;
  #isOut = false;
  #isStarting = false;
  #hasFailed = false;
  /** Rises at each run's start and end. */
  epoch = 0;

  constructor(stack: ApplierStack, target: Mirroring, log: Log, stopped: AbortSignal) {
    [this.stack, this.#target, this.#log, this.#stopped] = [stack, target, log, stopped];
  }

  /** Whether Git may have what the cluster lacks. */
  get isAhead(): boolean {
    return this.#isOut || this.#isStarting || this.#hasFailed || this.#due !== undefined;
  }

  /** Has the stack run. Reasons that come during one run share the next. With none, it repeats a request that was refused. */
  converge(reason: string | undefined = this.#due): void {
    this.#due = reason;
    if (!this.#isStarting && reason !== undefined) void this.#start();
  }

  /** False for the stack's own deletion. */
  isEdit(change: LiveChange): boolean {
    if (change.operation === 'DELETE' && keysOf(change).some((key) => this.#doomed.delete(key))) return false;
    for (const key of keysOf(change)) this.#edited?.add(key);
    return true;
  }

  /** A first list does not tell which of its objects have changed. */
  listedFirst(collection: Collection): void {
    this.#edited?.add(kindKey(collection));
  }

  /** Whether a list that began at `epoch` may be written. One that may not is taken again once Git is applied. */
  accepts(collection: Collection, epoch: number): boolean {
    if (epoch === this.epoch && !this.isAhead) return true;
    this.#discarded.add(collection);
    this.#relist();
    return false;
  }

  async enter(signal: AbortSignal): Promise<void> {
    this.epoch++;
    this.#isOut = true;
    await this.#patiently(signal, (limit) => this.#target.settle(limit, () => (this.#edited = new Set())));
  }

  async review({ stack, writes }: PlannedWrites, signal: AbortSignal): Promise<readonly string[]> {
    if (this.#target.learnName(stack)) this.#edited = undefined;
    const objects = writes.flatMap(({ address, type, identity, action }) => {
      if (type !== OBJECT_TYPE || identity === undefined) return [];
      const { namespace = '', name, ...kind } = parseIdentity(identity);
      return [{ address, action, kind: kindKey(kind), key: `${kindKey(kind)}/${namespace}/${name}` }];
    });
    if (objects.length === 0) return [];
    await this.#cooling;
    await this.#patiently(signal, (limit) => this.#target.catchUp(limit, new Set(objects.map(({ kind }) => kind))));
    const spared: string[] = [];
    for (const { address, action, kind, key } of objects) {
      if (!this.#edited || this.#edited.has(key) || this.#edited.has(kind)) {
        spared.push(address);
        this.#doomed.delete(key);
      } else {
        this.#writtenKinds.add(kind);
        if (action === 'delete' || action === 'replace') this.#doomed.add(key);
      }
    }
    if (spared.length > 0) this.converge('a live edit came during its run');
    return spared;
  }

  leave({ outcome }: { readonly outcome: string }): void {
    this.epoch++;
    [this.#isOut, this.#edited, this.#hasFailed] = [false, undefined, outcome !== 'succeeded'];
    const kinds = new Set(this.#writtenKinds);
    this.#writtenKinds.clear();
    if (kinds.size > 0) {
      const echoes = this.#patiently(this.#stopped, (limit) => this.#target.catchUp(limit, kinds));
      // While a stream is behind, its deletions are still to come.
      const heard = echoes.then(() => this.#doomed.clear());
      this.#cooling = Promise.allSettled([heard, pause(BETWEEN_WRITES_MS, this.#stopped)]);
    }
    this.#relist();
  }

  async #start(): Promise<void> {
    this.#isStarting = true;
    while (this.#due !== undefined && !this.#stopped.aborted) {
      const reason = this.#due;
      this.#due = undefined;
      try {
        if (this.#obstacle === undefined) this.#log.note(`its applier is started, as ${reason}`);
        this.#hasFailed = !(await this.stack.start());
        this.#obstacle = undefined;
      } catch (error) {
        if (messageOf(error) !== this.#obstacle && !this.#stopped.aborted)
          this.#log.warn(`its applier cannot be started: ${messageOf(error)}`);
        [this.#due, this.#obstacle] = [reason, messageOf(error)];
        break;
      }
    }
    this.#isStarting = false;
    this.#relist();
  }

  #relist(): void {
    if (this.isAhead) return;
    for (const collection of this.#discarded) this.#target.relist(collection);
    this.#discarded.clear();
  }

  async #patiently(signal: AbortSignal, work: (limit: AbortSignal) => Promise<void>): Promise<void> {
    const limit = new AbortController();
    // The stream of each type listens to it.
    setMaxListeners(0, limit.signal);
    const end = (reason: string) => (): void => limit.abort(new Error(reason));
    const [onStop, timer] = [end('it was stopped'), setTimeout(end('a minute was not enough'), PATIENCE_MS)];
    const ended = new Promise<never>((_, reject) =>
      limit.signal.addEventListener('abort', () => reject(limit.signal.reason)),
    );
    for (const each of [signal, this.#stopped]) {
      if (each.aborted) onStop();
      each.addEventListener('abort', onStop);
    }
    try {
      await Promise.race([ended, work(limit.signal)]);
    } catch (error) {
      fail(`its mirror cannot write the live edits: ${messageOf(error)}`, 'The stack waits, so as not to undo them.');
    } finally {
      clearTimeout(timer);
      for (const each of [signal, this.#stopped]) each.removeEventListener('abort', onStop);
    }
  }
}
