/** Calls the kinds' handlers: for each resource one call at a time, and only while this replica holds its shard. */
import { messageOf, UserError } from '../../model/diagnostic.ts';
import type { Clock } from '../../support/clock.ts';
import { cached } from '../../support/collections.ts';
import { Limiter } from '../../support/limiter.ts';
import type { Cache } from './cache.ts';
import type { Handler, Host } from './kind.ts';
import type { Tenure } from './replica.ts';
import { keyOf, type Resource } from './resource.ts';
import type { Writer } from './writer.ts';

export interface WorkerSettings extends Pick<Host, 'log'> {
  readonly cache: Cache;
  readonly writer: Writer;
  readonly clock: Clock;
  handlerOf(resource: Resource): Handler<unknown>;
  tenure(shard: number): Tenure | undefined;
  released(resource: Resource): Promise<void>;
}

interface Worker {
  /** Set from its first reconcile until it has been released. */
  active?: { resource: Resource; readonly shard: number } | undefined;
  running?: Promise<void> | undefined;
  isDue: boolean;
  failures: number;
  /** What was last reported of a failure. */
  complaint?: string | undefined;
  alarm?: { readonly at: number; readonly cancel: () => void } | undefined;
}

const AT_A_TIME = 16;
const [SHORTEST_RETRY_MS, LONGEST_RETRY_MS] = [500, 60_000];

export class Workers {
  readonly #settings: WorkerSettings;
  readonly #workers = new Map<string, Worker>();
  /** The keys of the active ones. */
  readonly #byShard = new Map<number, Set<string>>();
  readonly #limiter = new Limiter(AT_A_TIME);

  constructor(settings: WorkerSettings) {
    this.#settings = settings;
  }

  /** The resource, if this replica may act on it at this moment. */
  owned(key: string): Resource | undefined {
    const active = this.#workers.get(key)?.active;
    const tenure = active && this.#settings.tenure(active.shard);
    return tenure === 'held' || tenure === 'leaving' ? active?.resource : undefined;
  }

  isBusy(shard: number): boolean {
    return [...(this.#byShard.get(shard) ?? [])].some((key) => {
      const resource = this.#workers.get(key)?.active?.resource;
      return resource !== undefined && this.#settings.handlerOf(resource).isBusy?.(resource);
    });
  }

  /** Resolves once it has been looked at. It never rejects. */
  wake(key: string): Promise<void> {
    if (!this.#workers.has(key) && this.#wanted(key) === undefined) return Promise.resolve();
    const worker = cached(this.#workers, key, (): Worker => ({ isDue: false, failures: 0 }));
    worker.isDue = true;
    return (worker.running ??= this.#run(key, worker));
  }

  wakeAt(key: string, at: number): void {
    const worker = this.#workers.get(key);
    if (worker === undefined || (worker.alarm && worker.alarm.at <= at)) return;
    worker.alarm?.cancel();
    const ring = (): void => {
      worker.alarm = undefined;
      void this.wake(key);
    };
    worker.alarm = { at, cancel: this.#settings.clock.at(at, ring) };
  }

  /** If the shard is no longer held, all its resources have been released once this resolves. */
  async wakeAll(shard: number): Promise<void> {
    const keys = new Set([...(this.#byShard.get(shard) ?? []), ...this.#settings.cache.keysIn(shard)]);
    await Promise.all(Array.from(keys, (key) => this.wake(key)));
  }

  async #run(key: string, worker: Worker): Promise<void> {
    // Whoever wakes it may be halfway through a change.
    await Promise.resolve();
    while (worker.isDue) {
      worker.isDue = false;
      await this.#releaseIfDue(key, worker);
      try {
        await this.#reconcile(key, worker);
        [worker.failures, worker.complaint] = [0, undefined];
      } catch (error) {
        await this.#failed(key, worker, error);
      }
    }
    worker.running = undefined;
    if (worker.active || this.#wanted(key)) return;
    worker.alarm?.cancel();
    this.#workers.delete(key);
  }

  #wanted(key: string): Worker['active'] {
    const { cache } = this.#settings;
    const [resource, shard] = [cache.get(key), cache.shard(key)];
    return resource && shard !== undefined && this.#settings.tenure(shard) === 'held' ? { resource, shard } : undefined;
  }

  async #releaseIfDue(key: string, worker: Worker): Promise<void> {
    const { cache, log } = this.#settings;
    if (worker.active === undefined) return;
    const { resource, shard } = worker.active;
    const isGone = cache.get(key)?.uid !== resource.uid;
    if (!isGone && this.#wanted(key)?.shard === shard) return;
    try {
      const why = this.owned(key) ? (isGone ? 'gone' : 'moved') : 'lost';
      await this.#settings.handlerOf(resource).release(resource, why);
    } catch (error) {
      log('error', `cannot let go of it cleanly: ${messageOf(error)}`, { resource: key });
    }
    worker.active = undefined;
    await this.#settings.released(resource);
    const others = this.#byShard.get(shard);
    if (others?.delete(key) && others.size === 0) this.#byShard.delete(shard);
  }

  async #reconcile(key: string, worker: Worker): Promise<void> {
    const { cache, writer } = this.#settings;
    const first = worker.active ? undefined : this.#wanted(key);
    if (first) {
      // The cache may be behind what the last owner has already acted on.
      await this.#limiter.run(() => writer.refresh(first.resource));
      const residents = cache.residents(key).map(keyOf);
      await Promise.all(residents.map((resident) => this.wake(resident)));
      const late = residents.find((resident) => this.#wanted(resident) && !this.owned(resident));
      if (late !== undefined) throw new Error(`${late} has to start first`);
    }
    await this.#limiter.run(async () => {
      const [wanted, { active }] = [this.#wanted(key), worker];
      if (wanted === undefined || (!active && !first)) return;
      if (active && (active.resource.uid !== wanted.resource.uid || active.shard !== wanted.shard)) return;
      worker.active = wanted;
      cached(this.#byShard, wanted.shard, () => new Set<string>()).add(key);
      await this.#settings.handlerOf(wanted.resource).reconcile(wanted.resource);
    });
  }

  async #failed(key: string, worker: Worker, error: unknown): Promise<void> {
    const { writer, clock, log } = this.#settings;
    this.wakeAt(key, clock.now() + Math.min(SHORTEST_RETRY_MS * 2 ** worker.failures++, LONGEST_RETRY_MS));
    const resource = worker.active?.resource;
    const reason = error instanceof UserError && !resource?.isDeleting ? 'Invalid' : 'Error';
    const message = error instanceof UserError ? problemsText(error) : messageOf(error);
    if (message !== worker.complaint) {
      if (resource && this.owned(key)) writer.event(resource, 'Warning', reason, message);
      else log('warning', message, { resource: key });
    }
    worker.complaint = message;
    // If this fails too, the retry writes it.
    if (resource) await writer.notReady(resource, reason, message).catch(() => {});
  }
}

function problemsText({ diagnostics }: UserError): string {
  return diagnostics.map(({ message, hint }) => (hint ? `${message}. ${hint}` : message)).join('\n');
}
