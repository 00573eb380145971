import { messageOf, UserError } from '../model/diagnostic.ts';
import type { Probe } from '../model/resource-type.ts';
import type { OutputLookup, PlainMap } from '../model/value.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { Ledger } from '../state/ledger.ts';
import { addTo, cached } from '../support/collections.ts';
import { Limiter } from '../support/limiter.ts';
import { recordOnly, targetEntries } from './bookkeeping.ts';
import type { Keys } from './compare.ts';
import { decide, guard } from './guards.ts';
import { staysWithin } from './limit.ts';
import type { FactsOf, Observer } from './observer.ts';
import { type Patience, Performance } from './perform.ts';
import { type Change, isWork, isWrite, type Plan, type Situation } from './plan.ts';
import { lookupIn } from './planning.ts';
import { keptOf } from './records.ts';
import { type Outputs, outputsOf, problemsIn, resolveSpec } from './resolve.ts';
import { retrying } from './retry.ts';
import type { Place } from './survey.ts';

const DEFAULT_PARALLELISM = 10;

export interface Outcome {
  /** As it was carried out, which may be less than was planned. */
  readonly change: Change;
  /** `postponed`: it turned out to need more than was approved. `skipped`: something before it did not happen. */
  readonly result: 'done' | 'unneeded' | 'failed' | 'skipped' | 'postponed' | 'interrupted';
  readonly detail?: string | undefined;
}

export interface Progress {
  started(step: Change): void;
  notice(step: Change, text: string): void;
  /** For each step that had work. */
  ended(step: Change, outcome: Outcome): void;
}

export interface Execution {
  readonly plan: Plan;
  readonly ledger: Ledger;
  readonly observer: Observer;
  readonly keys: Keys;
  readonly factsOf: FactsOf;
  readonly signal: AbortSignal;
  readonly patience: Patience;
  readonly progress: Progress;
}

export interface Executed {
  /** By step, for those that had work. */
  readonly outcomes: ReadonlyMap<Change, Outcome>;
  readonly outputs: OutputLookup;
}

/** A write that has been made and recorded. Waiting for it to be ready takes up no slot and no lock. */
type Settling = () => Promise<Outcome>;

/** What a step passes on: the first thing at or before it that did not happen. */
type Setback = Outcome | undefined;

/** Starts each step as soon as those before it have ended. A failure stops only what depends on it. */
export function execute(execution: Execution): Promise<Executed> {
  return new Executor(execution).run();
}

class Executor {
  readonly #execution: Execution;
  readonly #outcomes = new Map<Change, Outcome>();
  readonly #outputs = new Map<string, Outputs>();
  readonly #lookup: OutputLookup;
  readonly #limiters = new Map<string, Limiter>();

  constructor(execution: Execution) {
    this.#execution = execution;
    this.#lookup = lookupIn(this.#outputs, execution.keys.secrets, execution.plan.outputs);
  }

  async run(): Promise<Executed> {
    const { plan, ledger, keys } = this.#execution;
    await ledger.record(targetEntries(plan.changes, plan.stack.root, ledger.state, keys.cipher));
    const endings = new Map<Change, Promise<Setback>>();
    const creates = new Map<string, Promise<Setback>[]>();
    const allCreated = new Map<string, Promise<Setback>>();
    for (const [step, after] of plan.steps) {
      const awaited = after.map((earlier) => endings.get(earlier) as Promise<Setback>);
      const family = familyOf(step);
      if (family !== undefined && step.reason === 'undeclared')
        awaited.push(cached(allCreated, family, () => Promise.all(creates.get(family) ?? []).then(worstOf)));
      const ending = Promise.all(awaited).then((setbacks) => this.#take(step, worstOf(setbacks)));
      endings.set(step, ending);
      if (family !== undefined && step.action === 'create') addTo(creates, family, ending);
    }
    await Promise.all(endings.values());
    return { outcomes: this.#outcomes, outputs: this.#lookup };
  }

  async #take(step: Change, setback: Setback): Promise<Setback> {
    const outcome = setback
      ? heldUp(step, setback)
      : await this.#carryOut(step).catch(
          (error: unknown): Outcome => ({ change: step, result: 'failed', detail: describe(error, step) }),
        );
    if (isWork(step) || (outcome.result === 'failed' && !this.#hasFailed())) {
      this.#outcomes.set(step, outcome);
      this.#execution.progress.ended(step, outcome);
    }
    return setback ?? (outcome.result === 'done' || outcome.result === 'unneeded' ? undefined : outcome);
  }

  #hasFailed(): boolean {
    return [...this.#outcomes.values()].some(({ result }) => result === 'failed');
  }

  async #carryOut(step: Change): Promise<Outcome> {
    const { ledger } = this.#execution;
    const isStillInUse =
      step.reason === 'superseded' &&
      step.situation?.resolved &&
      !ledger.state.records.get(step.record?.key ?? '')?.superseded;
    if (isStillInUse) return { change: step, result: 'unneeded' };
    if (!isWrite(step.action)) return this.#note(step, 'done');

    const { kind } = step.situation as Situation;
    const { key: place } = step.place as Place;
    const slots = this.#limiter(`${place}\0${kind.type.name}`, kind.type.parallelism ?? DEFAULT_PARALLELISM);
    const ending = await slots.run(async (): Promise<Outcome | Settling> => {
      if (this.#mustStop()) return { change: step, result: 'interrupted' };
      const change = await this.#revise(step);
      if (!staysWithin(change, step)) return { change, result: 'postponed', detail: 'it needs more than was approved' };
      if (!isWrite(change.action)) return this.#note(change, 'unneeded');
      const locks = kind.type.locks?.((change.situation?.resolved?.spec ?? {}) as PlainMap) ?? [];
      // Always taken in one order, so that two changes cannot wait for each other.
      return [...new Set(locks)].toSorted().reduce(
        (inner, lock) => () => this.#limiter(`${place}\0\0${lock}`, 1).run(inner),
        () => this.#write(step, change),
      )();
    });
    return typeof ending === 'function' ? ending() : ending;
  }

  #mustStop(): boolean {
    return this.#execution.signal.aborted || this.#execution.ledger.isBroken;
  }

  #limiter(key: string, slots: number): Limiter {
    return cached(this.#limiters, key, () => new Limiter(slots));
  }

  /** Decides again, now that the values and triggers that the plan had to leave open are known. */
  async #revise(step: Change): Promise<Change> {
    const { plan, ledger, keys } = this.#execution;
    const { resource, address } = step;
    const planned = step.situation as Situation;
    const isOpen = resource?.isDeferred || planned.trigger || planned.disturbedBy !== undefined;
    if (resource === undefined || !isOpen) return step;

    const { declaration, kind, isDeferred } = resource;
    const resolved = isDeferred ? resolveSpec(declaration, kind, plan.stack.root, this.#lookup) : resource.resolved;
    if (!resolved.isKnown) throw new Error('a value that it needs is still not known');
    const isOwed = [address, step.record?.address].some((name) => name && ledger.state.triggered.has(name));
    const trigger = isOwed && planned.trigger ? { ...planned.trigger, isCertain: true } : undefined;
    const live = (await this.#probe(step, resolved.spec as PlainMap)) ?? planned.live;
    const situation = { ...planned, resolved, trigger, live, disturbedBy: undefined };
    const decision = guard(decide(situation, plan.options.prefer, keys), situation, ledger.state, plan.options);
    return { ...step, conditional: false, ...decision, situation };
  }

  async #probe({ situation, place }: Change, spec: PlainMap): Promise<Probe | undefined> {
    const { observer, signal } = this.#execution;
    const type = situation?.kind.type;
    if (type?.kind !== 'task' || type.isManual(spec)) return undefined;
    const link = await observer.link((place as Place).destination);
    const [probe] = await retrying(() => type.probe(link, [spec]), signal);
    if (probe?.status !== 'probed') throw new Error(probe?.detail);
    return probe;
  }

  async #note(change: Change, result: Outcome['result']): Promise<Outcome> {
    const { plan, ledger, keys } = this.#execution;
    if (this.#mustStop()) return { change, result: 'interrupted' };
    await ledger.record(recordOnly(change, plan, ledger.state, keys));
    if (result === 'unneeded') this.#publish(change, change.situation?.record);
    return { change, result };
  }

  async #write(step: Change, change: Change): Promise<Outcome | Settling> {
    const { plan, ledger, observer, keys, factsOf, signal, patience, progress } = this.#execution;
    if (this.#mustStop()) return { change, result: 'interrupted' };
    const { destination } = step.place as Place;
    progress.started(step);
    const performance = new Performance(change, {
      ledger,
      keys,
      signal,
      patience,
      link: await observer.link(destination),
      facts: factsOf(destination.name),
      acceptsLive: plan.options.prefer === 'live',
      notice: (text) => progress.notice(step, text),
    });
    const record = await performance.perform();
    return async () => {
      this.#publish(change, await performance.awaitReadiness(record));
      return { change, result: 'done' };
    };
  }

  #publish({ address, action, resource, situation }: Change, record: ResourceRecord | undefined): void {
    if (resource === undefined || situation?.resolved === undefined) return;
    const unchanged = !isWrite(action) && situation.live.status === 'present' ? situation.live.outputs : undefined;
    const current = (): PlainMap => ({ ...keptOf(record, this.#execution.keys.cipher).outputs, ...unchanged });
    this.#outputs.set(address, outputsOf(resource.kind, situation.resolved, current, 'nothing'));
  }
}

/** A renamed document is a create and a delete that nothing links, so deletes wait for the creates of their kind. */
function familyOf({ action, target, situation }: Change): string | undefined {
  const kind = action === 'create' || action === 'delete' ? situation?.kind : undefined;
  return kind?.type.kind === 'object' && kind.type.document
    ? `${target}\0${kind.type.name}\0${kind.variant}`
    : undefined;
}

/** A step that only waits for a later round gives way to one that will not happen. */
function worstOf(setbacks: readonly Setback[]): Setback {
  return setbacks.find((setback) => setback && setback.result !== 'postponed') ?? setbacks.find(Boolean);
}

function heldUp(change: Change, { change: { address }, result }: Outcome): Outcome {
  if (result === 'interrupted') return { change, result };
  if (result === 'postponed') return { change, result, detail: `it comes after ${address}` };
  return { change, result: 'skipped', detail: `${address} failed` };
}

function describe(error: unknown, { resource }: Change): string {
  return error instanceof UserError && resource ? problemsIn(error, resource.declaration) : messageOf(error);
}
