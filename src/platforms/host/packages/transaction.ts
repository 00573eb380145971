import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../model/diagnostic.ts';
import { Untouched } from '../../../model/resource-type.ts';
import { cached } from '../../../support/collections.ts';
import type { Host } from '../host.ts';
import { Inventory, LATEST } from './inventory.ts';
import { listed } from './losses.ts';
import { Busy, type Manager, namesFor, type Package, type Step } from './manager.ts';
import { stampOf } from './observe.ts';
import { heldMessage, isFulfilled, isOffered, type Order, stepFor } from './order.ts';

/** The package as it now is, nothing for one that is gone, or why the order failed. */
export type Outcome = Package | undefined | Error;

type Job = readonly [Order, Step];

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3000;

/** The stamps of the packages that this run brought in or changed along with others. Those are nobody's live edit. */
const broughtAlong = new WeakMap<Host, Set<string>>();

/** Carries out the orders for one manager on one host, in one run of the tool unless that fails. */
export class Transaction {
  readonly #orders: readonly [Order, ...Order[]];
  readonly #host: Host;
  readonly #manager: Manager;
  readonly #outcomes = new Map<Order, Outcome>();
  readonly #ownStamps: Set<string>;
  /** The orders that the tool has been let loose on. */
  readonly #begun = new Set<Order>();
  #inventory = new Inventory([]);
  #isRefreshed = false;

  constructor(orders: readonly [Order, ...Order[]]) {
    this.#orders = orders;
    this.#host = orders[0].host;
    this.#manager = orders[0].manager;
    this.#ownStamps = cached(broughtAlong, this.#host, () => new Set());
  }

  async run(): Promise<ReadonlyMap<Order, Outcome>> {
    try {
      if (this.#manager.isSystem && this.#host.uid !== 0)
        throw new Error(`${this.#manager.name} needs root: set "sudo: true" on the target or in the spec`);
      await this.#whenUnlocked(() => this.#attempt());
    } catch (error) {
      for (const order of this.#open()) this.#fail(order, error);
    }
    return this.#outcomes;
  }

  /** Whoever held the lock may have changed anything, so each try starts from the beginning. */
  async #whenUnlocked(attempt: () => Promise<void>): Promise<void> {
    const { operation } = this.#orders[0];
    const deadline = performance.now() + operation.timeoutMs;
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Busy)) throw error;
        if (pause === FIRST_PAUSE_MS) operation.notice(`waiting for another program: ${error.message}`);
        const left = deadline - performance.now();
        if (left > 0) await sleep(Math.min(pause, left), undefined, { signal: operation.signal }).catch(() => {});
        if (left <= 0 || operation.signal.aborted)
          throw new Error(`gave up waiting for another program: ${error.message}`, { cause: error });
      }
    }
  }

  async #attempt(): Promise<void> {
    await this.#manager.recover?.(this.#host);
    this.#inventory = await Inventory.of(this.#host, this.#manager);
    for (const order of this.#open()) this.#check(order);

    const offers = await this.#offers(this.#open().filter(({ wanted }) => wanted !== undefined));
    const jobs: Job[] = [];
    for (const order of this.#open()) {
      const offered = offers && (offers.get(order.name) ?? []);
      await stepFor(order, this.#inventory.named(order.name), offered).then(
        (step) => jobs.push([order, step]),
        (error: unknown) => this.#fail(order, error),
      );
    }
    // Removals first, so that when the jobs are split they still make room for what conflicts with them.
    jobs.sort(([, a], [, b]) => Number(b.action === 'remove') - Number(a.action === 'remove'));
    for (const some of this.#manager.isStepwise ? jobs.map((job) => [job]) : [jobs]) await this.#carryOut(some);
  }

  /** Settles an order that needs no doing, or must not be done. */
  #check(order: Order): void {
    const { name, wanted, seen } = order;
    const found = this.#inventory.named(name);
    const stamp = found && stampOf(found);
    const isAsPlanned = stamp === seen || (stamp === undefined ? wanted === undefined : this.#ownStamps.has(stamp));
    if (!isAsPlanned)
      this.#fail(order, `${name} has ${seen === undefined ? 'appeared' : 'changed'} since it was read; plan again`);
    else if (isFulfilled(order, found) && wanted?.version !== LATEST) this.#succeed(order, found);
    else if (found?.isHeld) this.#fail(order, heldMessage(this.#manager));
  }

  /** From lists that are refreshed first, if they are stale or might not have the best answer. */
  async #offers(orders: readonly Order[]): Promise<ReadonlyMap<string, readonly string[]> | undefined> {
    const [host, manager, names] = [this.#host, this.#manager, orders.map(({ name }) => name)];
    if (orders.length === 0 || manager.offers === undefined) return undefined;
    if (this.#isRefreshed) return manager.offers(host, names);
    if (!orders.some(({ wanted }) => wanted?.version === LATEST) && !(await manager.isStale?.(host))) {
      const offers = await manager.offers(host, names);
      if (orders.every((order) => isOffered(order, offers.get(order.name) ?? []))) return offers;
    }
    await manager.refresh?.(host).catch((error: unknown) => {
      if (error instanceof Busy) throw error;
      // One source that is down should not stop what the others offer.
      orders[0]?.operation.notice(`going on with the lists that the host has, as ${messageOf(error)}`);
    });
    this.#isRefreshed = true;
    return manager.offers(host, names);
  }

  /** What fails together is tried again in halves, until each failure has one owner. */
  async #carryOut(jobs: readonly Job[]): Promise<void> {
    if (jobs.length === 0) return;
    const before = this.#inventory;
    const failure = await this.#commit(jobs).catch((error: unknown) => {
      if (error instanceof Busy) throw error;
      return error;
    });
    if (jobs.some(([order]) => this.#begun.has(order))) await this.#takeStock();

    const undone = jobs.filter(([order, { action, name }]) => {
      const found = this.#inventory.named(name) ?? (action === 'remove' ? undefined : this.#inventory.providerOf(name));
      const isStuck = action === 'upgrade' && failure !== undefined && found?.version === before.named(name)?.version;
      if (isStuck || !isFulfilled(order, found)) return true;
      this.#succeed(order, found);
      return false;
    });
    if (jobs.length > 1) {
      const half = Math.ceil(undone.length / 2);
      await this.#carryOut(undone.slice(0, half));
      return this.#carryOut(undone.slice(half));
    }
    for (const [order, { name }] of undone) {
      const version = this.#inventory.named(name)?.version;
      const state = version === undefined ? 'is not installed' : `is installed at version ${version}`;
      this.#fail(order, failure ?? `${this.#manager.name} reported success, but ${name} ${state}`);
    }
  }

  async #commit(jobs: readonly Job[]): Promise<undefined> {
    const steps = jobs.map(([, step]) => step);
    const removals = (await this.#manager.removals?.(this.#host, steps)) ?? [];
    // A dry run that misses the very package that is to go cannot be trusted about others.
    const unseen = this.#manager.removals && namesFor('remove', steps).find((name) => !removals.includes(name));
    if (unseen) throw new Error(`the dry run of ${this.#manager.name} does not say that it would remove ${unseen}`);
    const allowed = new Set(
      jobs.flatMap(([{ wanted, mayRemove = [] }, { name }]) => (wanted ? [] : [name, ...mayRemove])),
    );
    const others = removals.filter((name) => !allowed.has(name));
    if (others.length > 0)
      throw new Error(`it would remove ${listed(others)}: declare with "absent: true" what is meant to go`);

    const fresh = jobs.map(([order]) => order).filter((order) => !this.#begun.has(order));
    for (const order of fresh) this.#begun.add(order);
    await this.#manager.commit(this.#host, steps, removals).catch((error: unknown) => {
      if (error instanceof Busy) for (const order of fresh) this.#begun.delete(order);
      throw error;
    });
  }

  async #takeStock(): Promise<void> {
    const earlier = new Set(this.#inventory.packages.map(stampOf));
    this.#inventory = await Inventory.of(this.#host, this.#manager);
    for (const stamp of this.#inventory.packages.map(stampOf)) if (!earlier.has(stamp)) this.#ownStamps.add(stamp);
  }

  #open(): Order[] {
    return this.#orders.filter((order) => !this.#outcomes.has(order));
  }

  #succeed(order: Order, found: Package | undefined): void {
    if (found) this.#ownStamps.delete(stampOf(found));
    this.#outcomes.set(order, found);
  }

  #fail(order: Order, reason: unknown): void {
    const Failure = this.#begun.has(order) ? Error : Untouched;
    this.#outcomes.set(order, new Failure(messageOf(reason)));
  }
}
