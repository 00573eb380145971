/**
 * One replica's part in sharing the work. It has one Lease, which names the shards that it claims. It holds a shard once
 * a list of all Leases shows its claim and nobody else's, and until it withdraws that claim or fails to renew. A Lease
 * that has stood still for its duration is deleted by whoever sees that, so no two clocks are ever compared.
 */
import { messageOf } from '../../model/diagnostic.ts';
import type { PlainMap } from '../../model/value.ts';
import { isConflict, type WatchingApi } from '../../platforms/kubernetes/client/api.ts';
import { collectionPath, nameIn, objectsOf, type Spot } from '../../platforms/kubernetes/find.ts';
import { ListWatch } from '../../platforms/kubernetes/list-watch.ts';
import { mapAt, numberAt, textAt } from '../../support/pick.ts';
import { inTime } from '../../support/time.ts';
import type { Host } from './kind.ts';
import { AS_OPERATOR, LEASES, mergeInto, remove, versionOf } from './objects.ts';
import { GROUP } from './resource.ts';
import { assign, decodeShards, encodeShards, type Member } from './shards.ts';

export interface ReplicaSettings {
  readonly api: WatchingApi;
  readonly namespace: string;
  /** Of its Lease. No other process ever has it. */
  readonly name: string;
  /** Whole seconds. */
  readonly leaseMs: number;
  readonly log: Host['log'];
}

export interface Work {
  /** How much there is in each shard that has anything. */
  weights(): ReadonlyMap<number, number>;
  isBusy(shard: number): boolean;
  take(shard: number): void;
  /** Resolves once all work in it has stopped. */
  release(shard: number): Promise<void>;
  /** What another replica has announced. */
  hear(news: readonly string[]): void;
}

/** `leaving` is still claimed, and `lost` is not. Both last until the work has stopped. */
export type Tenure = 'claimed' | 'held' | 'leaving' | 'lost';

interface Sighting {
  readonly version: string;
  readonly expiry: number;
  readonly notes: PlainMap;
}

const LABEL = `${GROUP}/replica`;
const [CLAIMS, STOPPING, NEWS] = [`${GROUP}/shards`, `${GROUP}/stopping`, `${GROUP}/news`];
const SELECTED = { labelSelector: LABEL };
const RENEWALS_A_PERIOD = 5;
/** Of the period. A replica stops itself this much sooner than the others would take it for dead. */
const MARGIN = 0.2;
/** Changes that come together share one round. */
const SETTLING_MS = 25;

export class Replica {
  readonly #settings: ReplicaSettings;
  readonly #work: Work;
  readonly #tenures = new Map<number, Tenure>();
  readonly #sightings = new Map<string, Sighting>();
  readonly #news = new Set<string>();
  readonly #watch: ListWatch<boolean>;
  /** By `performance.now`, like every time here. */
  #validUntil = 0;
  #lapse: NodeJS.Timeout | undefined;
  #next: { readonly at: number; readonly timer: NodeJS.Timeout } | undefined;
  #round: Promise<void> | undefined;
  #isRoundDue = false;
  #failure: string | undefined;
  #state: 'new' | 'working' | 'stopping' | 'stopped' = 'new';

  constructor(settings: ReplicaSettings, work: Work) {
    this.#settings = settings;
    this.#work = work;
    // It only brings a round forward. What counts is what the round lists.
    this.#watch = new ListWatch(
      settings.api,
      { resource: LEASES, namespace: settings.namespace, query: SELECTED },
      {
        gather: async (pages) => {
          for await (const { objects } of pages) for (const lease of objects) this.#sight(lease);
          return true;
        },
        relisted: () => this.reconsider(),
        seen: (lease, isDeleted) => {
          if (isDeleted || this.#sight(lease)) this.reconsider();
        },
        troubled: () => {},
      },
    );
  }

  /** Throws if its Lease cannot be made. */
  async join(): Promise<void> {
    await this.#write(undefined);
    this.#state = 'working';
    void this.#watch.follow();
    this.reconsider();
  }

  tenure(shard: number): Tenure | undefined {
    // After a pause of the process, this may be asked before any timer has fired.
    const tenure = this.#tenures.get(shard);
    return tenure !== undefined && performance.now() >= this.#validUntil ? 'lost' : tenure;
  }

  reconsider(): void {
    this.#roundAt(performance.now() + SETTLING_MS);
  }

  /** Tells the other replicas, with no promise that they hear. */
  announce(news: readonly string[]): void {
    for (const item of news) this.#news.add(item);
    this.reconsider();
  }

  /** Hands over each shard as soon as its work has stopped. */
  async leave(): Promise<void> {
    const { api, name, log } = this.#settings;
    if (this.#state !== 'working') return;
    this.#state = 'stopping';
    this.reconsider();
    await Promise.all([...this.#tenures.keys()].map((shard) => this.#giveUp(shard, 'leaving')));
    this.#state = 'stopped';
    this.#watch.stop();
    await this.#round;
    clearTimeout(this.#next?.timer);
    clearTimeout(this.#lapse);
    await this.#inTime(remove(api, this.#spot(name))).catch((error: unknown) =>
      log('warning', `the lease is left to run out: ${messageOf(error)}`),
    );
  }

  #roundAt(at: number): void {
    if (this.#state === 'new' || this.#state === 'stopped' || (this.#next && this.#next.at <= at)) return;
    clearTimeout(this.#next?.timer);
    const start = (): void => {
      this.#next = undefined;
      if (this.#round) this.#isRoundDue = true;
      else if (this.#state !== 'stopped') this.#round = this.#playRound();
    };
    this.#next = { at, timer: setTimeout(start, at - performance.now()) };
  }

  async #playRound(): Promise<void> {
    const { leaseMs, log } = this.#settings;
    const start = performance.now();
    let failure: string | undefined;
    try {
      const leases = await this.#inTime(this.#list());
      await this.#inTime(this.#write(this.#decide(leases)));
      await this.#inTime(this.#evict(leases));
    } catch (error) {
      // A claim counts only after a write that is known to be the last.
      for (const shard of this.#shards('claimed')) this.#tenures.delete(shard);
      failure = messageOf(error);
      if (failure !== this.#failure) log('warning', `cannot renew the lease: ${failure}`);
    }
    this.#failure = failure;
    if (this.#isRoundDue || this.#shards('claimed').length > 0) this.reconsider();
    [this.#round, this.#isRoundDue] = [undefined, false];
    const expiries = [...this.#sightings.values()].map(({ expiry }) => expiry).filter((expiry) => expiry > start);
    this.#roundAt(Math.min(start + leaseMs / RENEWALS_A_PERIOD, ...expiries.map((expiry) => expiry + SETTLING_MS)));
  }

  async #list(): Promise<Map<string, PlainMap>> {
    const { api, namespace } = this.#settings;
    const leases = await objectsOf(api, LEASES, namespace, { query: SELECTED });
    return new Map(leases.map((lease) => [nameIn(lease).name, lease]));
  }

  /** Gives its own Lease, if that is still there. */
  #decide(leases: ReadonlyMap<string, PlainMap>): PlainMap | undefined {
    const { name } = this.#settings;
    const own = leases.get(name);
    if (own === undefined || performance.now() >= this.#validUntil) {
      this.#loseAll();
      // What kept it from renewing may have kept the others too, so each gets a whole period again.
      this.#sightings.clear();
    }
    for (const other of this.#sightings.keys()) if (!leases.has(other)) this.#sightings.delete(other);
    for (const lease of leases.values()) this.#sight(lease);

    const others = [...leases].flatMap(([other, lease]) => (other === name ? [] : memberOf(lease)));
    const isContested = (shard: number): boolean => others.some(({ claims }) => claims.has(shard));
    const written = own ? memberOf(own).claims : new Set();
    for (const shard of this.#shards('claimed')) {
      if (written.has(shard) && !isContested(shard)) {
        this.#tenures.set(shard, 'held');
        this.#work.take(shard);
      } else this.#tenures.delete(shard);
    }

    const held = new Set(this.#shards('held'));
    const members = [...others, { name, claims: held, isStopping: this.#state !== 'working' }];
    const mayMove = (shard: number): boolean => !held.has(shard) || !this.#work.isBusy(shard);
    const share = assign(members, this.#work.weights(), mayMove).get(name) ?? new Set<number>();
    for (const shard of held) if (!share.has(shard)) void this.#giveUp(shard, 'leaving');
    for (const shard of share)
      if (!this.#tenures.has(shard) && !isContested(shard)) this.#tenures.set(shard, 'claimed');
    return own;
  }

  async #write(own: PlainMap | undefined): Promise<void> {
    const { api, namespace, name, leaseMs } = this.#settings;
    const [start, now, news] = [performance.now(), new Date().toISOString(), [...this.#news]];
    const annotations = {
      [CLAIMS]: encodeShards(this.#shards('claimed', 'held', 'leaving')),
      ...(this.#state === 'stopping' && { [STOPPING]: 'true' }),
      ...(news.length > 0 && { [NEWS]: [now, ...news].join('\n') }),
    };
    this.#news.clear();
    const spec = { holderIdentity: name, leaseDurationSeconds: leaseMs / 1000, renewTime: now.replace('Z', '000Z') };
    if (own) {
      await mergeInto(api, this.#spot(name), { metadata: { resourceVersion: versionOf(own), annotations }, spec });
    } else {
      const body = { metadata: { name, labels: { [LABEL]: 'true' }, annotations }, spec };
      await api.request({ method: 'POST', path: collectionPath(LEASES, namespace), query: AS_OPERATOR, body });
    }
    if (this.#state === 'stopped') return;
    // An answer that comes too late revives nothing: whoever asked meanwhile was told that all is lost.
    if (performance.now() >= this.#validUntil) this.#lose('held', 'leaving');
    this.#validUntil = Math.max(this.#validUntil, start + leaseMs * (1 - MARGIN));
    clearTimeout(this.#lapse);
    this.#lapse = setTimeout(() => this.#loseAll(), this.#validUntil - performance.now());
  }

  async #evict(leases: ReadonlyMap<string, PlainMap>): Promise<void> {
    const { api, log } = this.#settings;
    for (const [name, { version, expiry }] of this.#sightings) {
      if (performance.now() < expiry || !leases.has(name)) continue;
      try {
        await remove(api, this.#spot(name), { resourceVersion: version });
        log('warning', `the replica ${name} has not renewed its lease, so its work is shared out`);
        this.reconsider();
      } catch (error) {
        if (!isConflict(error)) throw error;
      }
    }
  }

  /** Whether it is new, or has changed by more than a renewal. */
  #sight(lease: PlainMap): boolean {
    const [{ name }, version, notes] = [nameIn(lease), versionOf(lease), mapAt(lease, 'metadata', 'annotations')];
    const last = this.#sightings.get(name);
    if (name === this.#settings.name || (last && BigInt(last.version) >= BigInt(version))) return false;
    const expiry = performance.now() + (numberAt(lease, 'spec', 'leaseDurationSeconds') ?? 0) * 1000;
    this.#sightings.set(name, { version, expiry, notes });
    const news = textAt(notes, NEWS);
    if (last && news !== undefined && news !== last.notes[NEWS]) this.#work.hear(news.split('\n').slice(1));
    return !last || last.notes[CLAIMS] !== notes[CLAIMS] || last.notes[STOPPING] !== notes[STOPPING];
  }

  #loseAll(): void {
    this.#lose('claimed', 'held', 'leaving');
  }

  #lose(...tenures: Tenure[]): void {
    if (this.#shards('held').length > 0) this.#settings.log('warning', 'the lease has run out, so all runs here stop');
    for (const shard of this.#shards(...tenures)) void this.#giveUp(shard, 'lost');
  }

  async #giveUp(shard: number, how: 'leaving' | 'lost'): Promise<void> {
    const before = this.#tenures.get(shard);
    if (before !== 'lost') this.#tenures.set(shard, how);
    await this.#work.release(shard);
    // Of two calls for one shard, the first ends its tenure.
    if (before !== 'held' && before !== 'claimed') return;
    this.#tenures.delete(shard);
    this.reconsider();
  }

  #shards(...wanted: Tenure[]): number[] {
    return [...this.#tenures].flatMap(([shard, tenure]) => (wanted.includes(tenure) ? shard : []));
  }

  #spot(name: string): Spot {
    return { resource: LEASES, namespace: this.#settings.namespace, name };
  }

  /** A request that hangs must not keep the next round from trying. */
  #inTime<T>(request: Promise<T>): Promise<T> {
    return inTime(request, this.#settings.leaseMs / 2, new Error('the API server is slow'));
  }
}

function memberOf(lease: PlainMap): Member {
  const notes = mapAt(lease, 'metadata', 'annotations');
  return { name: nameIn(lease).name, claims: decodeShards(textAt(notes, CLAIMS) ?? ''), isStopping: STOPPING in notes };
}
