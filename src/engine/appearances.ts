import type { Absent, ObjectType, Observation, Present, ReadRequest } from '../model/resource-type.ts';
import type { Cipher } from '../support/cipher.ts';
import { batcher } from '../support/batcher.ts';
import { cached, groupBy } from '../support/collections.ts';
import type { FactsOf, Observer } from './observer.ts';
import { type Change, isWrite, type Plan, type Situation } from './plan.ts';
import { readRequest } from './records.ts';
import type { Resolved } from './resolve.ts';
import { retrying } from './retry.ts';
import type { Place } from './survey.ts';

interface Means {
  readonly observer: Observer;
  readonly factsOf: FactsOf;
  readonly cipher: Cipher;
  readonly signal: AbortSignal;
}

/** Reads again the objects that the run itself may have affected: above all those that it brings, as a package its files. */
export class Appearances {
  readonly #means: Means;
  readonly #expected: ReadonlyMap<string, readonly Change[]>;
  readonly #intruders = new Map<string, Promise<Set<Change>>>();
  readonly #readers = new Map<string, (request: ReadRequest) => Promise<Observation>>();

  constructor({ steps }: Plan, means: Means) {
    this.#means = means;
    const open = [...steps.keys()].filter(({ action, situation }) => situation?.broughtBy && isWrite(action));
    this.#expected = groupBy(open, ({ target }) => target);
  }

  /** To be awaited before any write to a target: what is there before the first one is somebody else's doing. */
  intrudersOn(target: string): Promise<Set<Change>> | undefined {
    const expected = this.#expected.get(target);
    const find = async (steps: readonly Change[]): Promise<Set<Change>> => {
      const seen = await Promise.all(steps.map((step) => this.#read(step, step.situation?.resolved)));
      return new Set(steps.filter((_, index) => seen[index]?.status === 'present'));
    };
    return expected && cached(this.#intruders, target, () => find(expected));
  }

  /** Undefined if the step is to go by what the plan saw. */
  async lookAgain(step: Change, resolved: Resolved): Promise<Present | Absent | undefined> {
    const { broughtBy, disturbedBy } = step.situation as Situation;
    if (!(broughtBy ?? disturbedBy) || (await this.intrudersOn(step.target))?.has(step)) return undefined;
    const seen = await this.#read(step, resolved);
    if (seen.status === 'not-observed') throw new Error(seen.detail);
    return seen;
  }

  #read({ situation, place, identity }: Change, resolved: Resolved | undefined): Promise<Observation> {
    const { observer, factsOf, cipher, signal } = this.#means;
    const { kind, record, absent } = situation as Situation;
    const { destination } = place as Place;
    const reader = cached(this.#readers, `${destination.key}\0${kind.type.name}`, () =>
      batcher(async (requests: readonly ReadRequest[]) => {
        const link = await observer.link(destination);
        return retrying(() => (kind.type as ObjectType).read(link, requests, factsOf(destination.name)), signal);
      }),
    );
    return reader(readRequest({ kind, record, identity, spec: resolved?.spec, absent }, cipher));
  }
}
