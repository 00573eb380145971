import { type Attribution, NOT_ATTEMPTED } from '../../git/identity.ts';
import { messageOf } from '../../model/diagnostic.ts';
import type { WatchingApi } from '../../platforms/kubernetes/client/api.ts';
import { LazyDiscovery } from '../../platforms/kubernetes/client/discovery.ts';
import { groupBy } from '../../support/collections.ts';
import { pause } from '../../support/time.ts';
import type { Facts } from '../audit/facts.ts';
import type { Watched } from '../folder/settings.ts';
import { collectionName, type LiveChange } from '../model.ts';
import { Follower, type FollowerListener, type Trouble } from './follower.ts';
import { type Selecting, type Selection, select } from './selection.ts';
import type { LeftOut, Listed } from './tracker.ts';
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
export interface WatchListener extends Pick<FollowerListener, 'troubled'> {
  /** The collections that were listed together. With `isWhole` that is all that could be. */
  listed(lists: readonly Listed[], isWhole: boolean): void;
  changed(change: LiveChange, author: Attribution, bytes: number): void;
  leftOut(object: LeftOut): void;
}

const DISCOVERY = 'the cluster';
const RETRY_MS = 2000;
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
        const started = await this.#listNew(signal, isWhole);
        for (const follower of started ?? []) void follower.follow();
        isWhole &&= started === undefined;
        await pause(started ? this.#settings.rediscoverMs : RETRY_MS, signal);
      }
    }
  }

  /** Starts over, with a list of everything. */
  relist(): void {
    this.#round.abort();
    for (const follower of this.#followers.values()) follower.stop();
    this.#followers.clear();
  }

  /** What has been seen is still handed over. */
  stop(): Promise<void> {
    this.#isStopped = true;
    this.relist();
    return this.#line;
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
    const lists = (await Promise.all(fresh.map((follower) => follower.list()))).filter(
      (listed) => listed !== undefined,
    );
    if (!signal.aborted && (isWhole || lists.length > 0)) this.#inTurn(() => this.#listener.listed(lists, isWhole));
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
