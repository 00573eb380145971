import { type Attribution, UNRESOLVED } from '../../git/identity.ts';
import { addTo, cached } from '../../support/collections.ts';
import type { LiveChange } from '../model.ts';
import type { Writer } from '../watch/writers.ts';
import { deletionKey, type Fact, reviewKey, versionKey } from './events.ts';

export interface FactLimits {
  readonly waitMs: number;
  readonly lifeMs: number;
  readonly perType: number;
  readonly inAll: number;
}

export const FACT_LIMITS: FactLimits = { waitMs: 3000, lifeMs: 600_000, perType: 4096, inAll: 65_536 };

/** Those after the first are nearly always writes that changed nothing. */
const MOST_FOR_ONE_KEY = 8;

/** What one cluster's audit has said lately, and those who wait for it to say more. */
export class Facts {
  readonly #limits: FactLimits;
  readonly #byKey = new Map<string, Fact[]>();
  /** Both hold the oldest first. */
  readonly #arrivals = new Map<Fact, number>();
  readonly #byType = new Map<string, Set<Fact>>();
  readonly #waiting = new Map<string, Set<() => void>>();

  constructor(limits: FactLimits = FACT_LIMITS) {
    this.#limits = limits;
  }

  add(facts: readonly Fact[]): void {
    const kept = facts.filter((fact) => {
      if ((this.#byKey.get(fact.key)?.length ?? 0) >= MOST_FOR_ONE_KEY) return false;
      addTo(this.#byKey, fact.key, fact);
      this.#arrivals.set(fact, performance.now());
      cached(this.#byType, fact.type, () => new Set()).add(fact);
      return true;
    });
    // Only now, so that two claims in one batch are both seen.
    for (const { key } of kept) for (const look of this.#waiting.get(key) ?? []) look();
    for (const type of new Set(kept.map((fact) => fact.type))) {
      const alike = this.#byType.get(type) as Set<Fact>;
      for (const fact of alike) {
        if (alike.size <= this.#limits.perType) break;
        this.#drop(fact);
      }
    }
    this.#expire();
  }

  /** `writer` is the field manager that the object itself shows to have made this change, if it shows one. */
  authorOf({ operation, uid, resourceVersion }: LiveChange, writer: Writer | undefined): Promise<Attribution> {
    if (operation === 'DELETE') return this.#await(deletionKey(uid), () => true);
    // A write that changes nothing reports the version of the one before it.
    const mayBeCause = ({ manager, receivedAt }: Fact): boolean =>
      manager === undefined ||
      writer === undefined ||
      (manager === writer.manager && receivedAt < Date.parse(writer.time ?? '') + 1000);
    return this.#await(versionKey(uid, resourceVersion), mayBeCause);
  }

  /** Who made the SelfSubjectReview that had this in its query. */
  reviewer(nonce: string): Promise<Attribution> {
    return this.#await(reviewKey(nonce), () => true);
  }

  #await(key: string, mayBeCause: (fact: Fact) => boolean): Promise<Attribution> {
    this.#expire();
    const verdict = (): Attribution | undefined => {
      const [first, ...later] = (this.#byKey.get(key) ?? [])
        .filter(mayBeCause)
        .toSorted((a, b) => a.endedAt - b.endedAt);
      // Of two requests that overlap, either may have been the one that had the effect.
      const isContested = later.some(
        ({ actor, receivedAt }) => actor.user !== first?.actor.user && receivedAt <= (first?.endedAt ?? 0),
      );
      return isContested ? UNRESOLVED : first?.actor;
    };
    const known = verdict();
    if (known) return Promise.resolve(known);
    return new Promise((resolve) => {
      const waiting = cached(this.#waiting, key, () => new Set());
      const end = (author: Attribution | undefined): void => {
        if (author === undefined) return;
        clearTimeout(timer);
        waiting.delete(look);
        if (waiting.size === 0) this.#waiting.delete(key);
        resolve(author);
      };
      const look = (): void => end(verdict());
      // A process that was busy first reads what has come in meanwhile.
      const timer = setTimeout(() => setTimeout(() => waiting.has(look) && end(UNRESOLVED), 20), this.#limits.waitMs);
      waiting.add(look);
    });
  }

  #expire(): void {
    const born = performance.now() - this.#limits.lifeMs;
    for (const [fact, at] of this.#arrivals) {
      if (at > born && this.#arrivals.size <= this.#limits.inAll) break;
      this.#drop(fact);
    }
  }

  #drop(fact: Fact): void {
    const rest = this.#byKey.get(fact.key)?.filter((other) => other !== fact) ?? [];
    if (rest.length > 0) this.#byKey.set(fact.key, rest);
    else this.#byKey.delete(fact.key);
    const alike = this.#byType.get(fact.type);
    alike?.delete(fact);
    if (alike?.size === 0) this.#byType.delete(fact.type);
    this.#arrivals.delete(fact);
  }
}
