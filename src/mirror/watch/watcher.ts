import { type Attribution, NOT_ATTEMPTED } from '../../git/identity.ts';
import { messageOf } from '../../model/diagnostic.ts';
import type { WatchingApi } from '../../platforms/kubernetes/client/api.ts';
import { LazyDiscovery } from '../../platforms/kubernetes/client/discovery.ts';
import { groupBy } from '../../support/collections.ts';
import { pause } from '../../support/time.ts';
import type { Facts } from '../audit/facts.ts';
import type { Watched } from '../folder/settings.ts';
import { type Collection, collectionName, type LiveChange } from '../model.ts';
import { type Collected, Follower, type FollowerListener, type Trouble } from './follower.ts';
import { type Selecting, type Selection, select } from './selection.ts';
import type { LeftOut } from './tracker.ts';
import type { Applier } from './writers.ts';

/** A cluster that is mirrored. */
export interface Source {
  readonly api: WatchingApi;
  /** Left out, no author is looked for. */
  readonly facts: Facts | undefined;
}

export interface WatchSettings extends Selecting {
  /** The one that applies this folder. Its own writes are echoes, and what another owns is left out. */
  readonly applier?: Applier | undefined;
  readonly rediscoverMs: number;
}

/** Is told of each collection's events in their order, after its list. No call may throw or block. */
export interface WatchListener extends Pick<FollowerListener, 'troubled' | 'epoch' | 'echoed'> {
  /** The collections that were listed together. With `isWhole` that is all that could be. */
  listed(lists: readonly Collected[], isWhole: boolean): void;
  changed(change: LiveChange, author: Attribution, bytes: number): void;
  leftOut(object: LeftOut): void;
}

const DISCOVERY = 'the cluster';
const RETRY_MS = 2000;
const BARRIER_RETRY_MS = 50;
const GONE: Trouble = { reason: 'the cluster does not serve it, so its documents are retained', isExpected: true };

/** Follows all that one target selects, and the types that appear later. */
export class Watcher {
  readonly #source: Source;
  readonly #settings: WatchSettings;
  readonly #listener: WatchListener;
  readonly #followers = new Map<string, Follower>();
  /** A kind stays once it has been seen, so that the documents of a removed CRD do not refuse the folder. */
  readonly #watched = new Map<string, Watched>();
  #selection: Selection | undefined;
  #doubts = new Map<string, Trouble>();
  /** An event waits for its author, and all that came after it waits with it. */
  #line: Promise<void> = Promise.resolve();
  #round = new AbortController();
  #nap = new AbortController();
  /** Those who wait for the types to be looked at afresh. They are told whether the cluster answered. */
  readonly #awaitingTypes: ((isKnown: boolean) => void)[] = [];
  /** Each follower's first list has been handed over, or has failed. */
  #isListed = false;
  #isStopped = false;

  constructor(source: Source, settings: WatchSettings, listener: WatchListener) {
    this.#source = source;
    this.#settings = settings;
    this.#listener = listener;
  }

  watched(group: string, kind: string): Watched | undefined {
    const seen = this.#watched.get(`${group}/${kind}`);
    if (seen !== undefined || this.#selection === undefined) return seen;
    if (!this.#selection.failed.has(group)) {
      if (!this.#selection.isGone(group, kind)) return undefined;
      this.#doubt(new Map([...this.#doubts, [`${kind}.${group}`, GONE]]));
    }
    return { isNamespaced: undefined, namespaces: undefined };
  }

  /** Lists everything, and watches nothing. */
  async listOnce(): Promise<void> {
    await this.#listNew(this.#round.signal, true);
    await this.#line;
  }

  /** Until it is stopped. Never rejects. */
  async run(): Promise<void> {
    while (!this.#isStopped) {
      const { signal } = (this.#round = new AbortController());
      for (let isWhole = true; !signal.aborted; ) {
        const awaiting = this.#awaitingTypes.splice(0);
        const nap = (this.#nap = new AbortController());
        const started = await this.#listNew(signal, isWhole);
        for (const follower of started ?? []) void follower.follow();
        isWhole &&= started === undefined;
        if (signal.aborted) this.#awaitingTypes.push(...awaiting);
        else for (const tell of awaiting) tell(started !== undefined);
        await pause(started ? this.#settings.rediscoverMs : RETRY_MS, nap.signal);
      }
    }
  }

  /**
   * Waits until all that the cluster has had so far is handed over. Given a choice of collections, it throws if one
   * of them cannot be read. Otherwise it passes over those.
   */
  async barrier(signal: AbortSignal, isChosen?: (collection: Collection) => boolean): Promise<void> {
    const pass = (follower: Follower): Promise<boolean> | boolean =>
      isChosen
        ? !isChosen(follower.chosen.collection) || follower.catchUp(signal)
        : follower.catchUp(signal).catch(() => true);
    for (;;) {
      signal.throwIfAborted();
      if (!isChosen || !this.#isListed) await this.#rediscover();
      const [round, followers] = [this.#round.signal, [...this.#followers.values()]];
      const passed = await Promise.all(followers.map(async (follower) => pass(follower)));
      if (!round.aborted && this.#isListed && !passed.includes(false)) return this.#line;
      await pause(BARRIER_RETRY_MS, signal);
    }
  }

  relistOne(collection: Collection): void {
    this.#followers.get(collectionName(collection))?.relist();
  }

  /** Starts over, with a list of everything. */
  relist(): void {
    this.#isListed = false;
    this.#round.abort();
    this.#nap.abort();
    for (const follower of this.#followers.values()) follower.stop();
    this.#followers.clear();
  }

  /** What has been seen is still handed over. */
  stop(): Promise<void> {
    this.#isStopped = true;
    this.relist();
    return this.#line;
  }

  async #rediscover(): Promise<void> {
    const isKnown = await new Promise<boolean>((tell) => {
      this.#awaitingTypes.push(tell);
      this.#nap.abort();
    });
    if (!isKnown) throw new Error(`cannot read ${DISCOVERY}: ${this.#doubts.get(DISCOVERY)?.reason}`);
  }

  /** Gives the followers that it has added, or undefined if the cluster did not say what it serves. */
  async #listNew(signal: AbortSignal, isWhole: boolean): Promise<Follower[] | undefined> {
    const { api } = this.#source;
    const selection = await select(new LazyDiscovery(api), this.#settings).catch((error: unknown) => {
      if (!signal.aborted) this.#doubt(new Map([[DISCOVERY, { reason: messageOf(error), isExpected: false }]]));
    });
    if (!selection || signal.aborted) return undefined;
    this.#adopt(selection);
    const fresh = selection.chosen
      .filter(({ collection }) => !this.#followers.has(collectionName(collection)))
      .map((chosen) => new Follower(api, chosen, this.#settings.applier, this.#forFollowers));
    for (const follower of fresh) this.#followers.set(collectionName(follower.chosen.collection), follower);
    if (fresh.length > 0) this.#isListed = false;
    const lists = (await Promise.all(fresh.map((follower) => follower.list()))).filter(
      (listed) => listed !== undefined,
    );
    if (!signal.aborted && (isWhole || lists.length > 0)) this.#inTurn(() => this.#listener.listed(lists, isWhole));
    this.#isListed = !signal.aborted;
    return fresh;
  }

  #adopt(selection: Selection): void {
    const { chosen, failed, unserved } = (this.#selection = selection);
    for (const [kind, all] of groupBy(chosen, ({ collection }) => `${collection.group}/${collection.kind}`)) {
      const namespaces = all.flatMap(({ collection }) => collection.namespace ?? []);
      this.#watched.set(kind, {
        isNamespaced: all[0].collection.isNamespaced,
        namespaces: namespaces.length > 0 ? namespaces : undefined,
      });
    }
    const served = new Set(chosen.map(({ collection }) => collectionName(collection)));
    const types = new Set(chosen.map(({ collection }) => `${collection.group}/${collection.resource}`));
    for (const [name, follower] of this.#followers) {
      const { group, resource } = follower.chosen.collection;
      if (served.has(name) || (failed.has(group) && !types.has(`${group}/${resource}`))) continue;
      follower.stop();
      this.#followers.delete(name);
    }
    this.#doubt(
      new Map<string, Trouble>([
        ...Array.from(failed, ([group, reason]) => [`the group "${group}"`, { reason, isExpected: true }] as const),
        ...unserved.map(
          (name) =>
            [name, { reason: 'a rule names it, and the cluster serves no such resource', isExpected: false }] as const,
        ),
      ]),
    );
  }

  #doubt(doubts: Map<string, Trouble>): void {
    for (const what of new Set([...this.#doubts.keys(), ...doubts.keys()]))
      this.#listener.troubled(what, doubts.get(what));
    this.#doubts = doubts;
  }

  readonly #forFollowers: FollowerListener = {
    relisted: (listed) => this.#inTurn(() => this.#listener.listed([listed], false)),
    epoch: () => this.#listener.epoch(),
    echoed: (object) => this.#inTurn(() => this.#listener.echoed(object)),
    leftOut: (object) => this.#inTurn(() => this.#listener.leftOut(object)),
    troubled: (what, trouble) => this.#listener.troubled(what, trouble),
    seen: ({ change, bytes, writer }) => {
      const author = this.#source.facts?.authorOf(change, writer) ?? NOT_ATTEMPTED;
      this.#inTurn(async () => this.#listener.changed(change, await author, bytes));
    },
  };

  #inTurn(deliver: () => void | Promise<void>): void {
    this.#line = this.#line.then(deliver);
  }
}
