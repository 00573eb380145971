import type { Hook } from '../model/procedure.ts';
import type { Probe } from '../model/resource-type.ts';
import type { OutputLookup, PlainMap } from '../model/value.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { Overwritten } from '../state/history.ts';
import type { Ledger } from '../state/ledger.ts';
import type { State } from '../state/state.ts';
import { cached } from '../support/collections.ts';
import { Limiter } from '../support/limiter.ts';
import { Appearances } from './appearances.ts';
import { recordOnly } from './bookkeeping.ts';
import type { Catalog } from './catalog.ts';
import type { Keys } from './compare.ts';
import { DeclaredParts } from './declared-parts.ts';
import { decide, guard } from './guards.ts';
import { resolveHook, runHook } from './hooks.ts';
import { staysWithin } from './limit.ts';
import type { FactsOf, Observer } from './observer.ts';
import type { Outcome, Progress } from './outcome.ts';
import { overwrittenBy } from './overwritten.ts';
import { DEFAULT_TIMEOUT_MS, type Patience, Performance } from './perform.ts';
import { type Change, isRepeat, isWrite, type Plan, type Situation } from './plan.ts';
import { lookupIn } from './planning.ts';
import { keptOf } from './records.ts';
import { type Outputs, outputsOf, resolveSpec } from './resolve.ts';
import { retrying } from './retry.ts';
import { StepHooks } from './step-hooks.ts';
import type { Place } from './survey.ts';

const DEFAULT_PARALLELISM = 10;

export interface Execution {
  readonly plan: Plan;
  readonly catalog: Catalog;
  readonly ledger: Ledger;
  readonly observer: Observer;
  readonly keys: Keys;
  readonly factsOf: FactsOf;
  readonly signal: AbortSignal;
  readonly patience: Patience;
  readonly progress: Progress;
  /** Adds to the run's history, for live values that the plan could not see. */
  readonly keep: (values: readonly Overwritten[]) => Promise<void>;
}

/** A write that has been made and recorded. Waiting for it to be ready takes up no slot and no lock. */
type Settling = () => Promise<Outcome>;

/** Carries out single steps, each once its turn has come. */
export class StepRunner {
  /** As the steps so far have left them. */
  readonly outputs: OutputLookup;
  readonly #execution: Execution;
  readonly #appearances: Appearances;
  readonly #hooks: StepHooks;
  readonly #parts: DeclaredParts;
  readonly #published = new Map<string, Outputs>();
  readonly #limiters = new Map<string, Limiter>();

  constructor(execution: Execution) {
    const { plan, ledger, observer, factsOf, keys, signal } = execution;
    this.outputs = lookupIn(this.#published, keys.secrets, plan.outputs);
    this.#execution = execution;
    this.#appearances = new Appearances(plan, { observer, factsOf, cipher: keys.cipher, signal });
    this.#parts = new DeclaredParts(plan);
    this.#hooks = new StepHooks(plan, ledger, (hook, step) => this.#runHook(hook, step));
  }

  async carryOut(step: Change): Promise<Outcome> {
    const { ledger } = this.#execution;
    const isStillInUse =
      step.reason === 'superseded' &&
      step.situation?.resolved &&
      !ledger.state.records.get(step.record?.key ?? '')?.superseded;
    if (isStillInUse) return { change: step, result: 'unneeded' };
    if (!isWrite(step.action)) return this.#note(step, 'done');
    if (step.reason === 'superseded' && hasComeBack(step.record, ledger.state)) return this.#note(step, 'unneeded');

    const { kind } = step.situation as Situation;
    const { key: place } = step.place as Place;
    const slots = this.#limiter(`${place}\0${kind.type.name}`, kind.type.parallelism ?? DEFAULT_PARALLELISM);
    const ending = await slots.run(() => this.#begin(step));
    return typeof ending === 'function' ? ending() : ending;
  }

  async #begin(step: Change): Promise<Outcome | Settling> {
    if (this.#mustStop()) return { change: step, result: 'interrupted' };
    await this.#appearances.intrudersOn(step.target);
    const change = await this.#revise(step);
    if (!staysWithin(change, step)) return { change, result: 'postponed', detail: 'it needs more than was approved' };
    if (!isWrite(change.action)) return this.#pass(step, change, change.action === 'adopt' ? 'done' : 'unneeded');
    const { kind, resolved } = change.situation as Situation;
    const { rulebook } = this.#execution.plan;
    const objection =
      step.resource && resolved && rulebook?.objection(step.resource.declaration, resolved.spec, this.outputs, true);
    if (objection) throw new Error(objection);
    const locks = kind.type.locks?.((resolved?.spec ?? {}) as PlainMap) ?? [];
    // Always taken in one order, so that two changes cannot wait for each other.
    return [...new Set(locks)].toSorted().reduce(
      (inner, lock) => () => this.#limiter(`${step.place?.key}\0\0${lock}`, 1).run(inner),
      () => this.#write(step, change),
    )();
  }

  #mustStop(): boolean {
    return this.#execution.signal.aborted || this.#execution.ledger.isBroken;
  }

  #limiter(key: string, slots: number): Limiter {
    return cached(this.#limiters, key, () => new Limiter(slots));
  }

  /** Decides again, now that the values, triggers and objects that the plan had to leave open are known. */
  async #revise(step: Change): Promise<Change> {
    const { plan, ledger, keys } = this.#execution;
    const { resource, address } = step;
    const planned = step.situation as Situation;
    const isOpen = resource?.isDeferred || planned.trigger || planned.disturbedBy || planned.broughtBy;
    if (resource === undefined || !isOpen) return step;

    const { declaration, kind, isDeferred } = resource;
    const resolved = isDeferred ? resolveSpec(declaration, kind, plan.stack.root, this.outputs) : resource.resolved;
    if (!resolved.isKnown) throw new Error('a value that it needs is still not known');
    const isOwed = [address, step.record?.address].some((name) => name && ledger.state.triggered.has(name));
    const trigger = isOwed && planned.trigger ? { ...planned.trigger, isCertain: true } : undefined;
    const live =
      (await (kind.type.kind === 'task'
        ? this.#probe(step, resolved.spec as PlainMap)
        : this.#appearances.lookAgain(step, resolved))) ?? planned.live;
    const isBrought = hasAppeared(step, live);
    const isOwn = planned.isOwn || (isBrought && kind.type.kind === 'object' && kind.type.ownsWhatIsBrought);
    const situation = { ...planned, resolved, trigger, live, isOwn, disturbedBy: undefined, broughtBy: undefined };
    // What the run itself has brought is no live edit, so it makes no conflict.
    const prefer = isBrought ? 'source' : plan.options.prefer;
    const decision = guard(decide(situation, { ...plan.options, prefer }, keys), situation, ledger.state, plan.options);
    const identity = typeof resolved.identity === 'string' ? resolved.identity : step.identity;
    return { ...step, identity, conditional: false, ...decision, situation };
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
    if (!this.#execution.plan.steps.has(change)) this.#publish(change, change.situation?.record);
    return { change, result };
  }

  async #write(step: Change, change: Change): Promise<Outcome | Settling> {
    const { plan, ledger, observer, keys, factsOf, signal, patience, progress, keep } = this.#execution;
    if (this.#mustStop()) return { change, result: 'interrupted' };
    const { destination } = step.place as Place;
    progress.started(step);
    await this.#hooks.before(step);
    if (isRepeat(change)) return this.#pass(step, change, 'done');
    if (hasAppeared(step, change.situation?.live)) await keep(overwrittenBy([change], keys.secrets));

    const performance = new Performance(change, {
      ledger,
      keys,
      signal,
      patience,
      link: await observer.link(destination),
      facts: factsOf(destination.name),
      shares: (part) => this.#parts.isOthers(part, step),
      acceptsLive: plan.options.prefer === 'live',
      notice: (text) => progress.notice(step, text),
    });
    const record = await performance.perform();
    if (step.resource) this.#parts.set(step, record?.parts);
    await this.#hooks.after(step);
    return async () => {
      this.#publish(change, await performance.awaitReadiness(record), performance.outputs);
      return { change, result: 'done' };
    };
  }

  /** Ends a step that was planned as a write, and has nothing to write. */
  async #pass(step: Change, change: Change, result: Outcome['result']): Promise<Outcome> {
    const outcome = await this.#note(change, result);
    if (outcome.result === result) await this.#hooks.after(step);
    return outcome;
  }

  async #runHook(hook: Hook, step: Change): Promise<void> {
    const { plan, catalog, ledger, observer, factsOf, signal, patience, progress } = this.#execution;
    const link = await observer.link((step.place as Place).destination);
    const notice = (text: string): void => progress.notice(step, text);
    const { waits, timeoutMs = DEFAULT_TIMEOUT_MS } = patience;
    const operation = { ...factsOf(step.target), waits, timeoutMs, signal, notice };
    await ledger.confirmLock();
    await runHook(resolveHook(hook, step.target, catalog, plan.stack.root), link, operation);
  }

  #publish(change: Change, record: ResourceRecord | undefined, written?: PlainMap): void {
    const { address, action, resource, situation } = change;
    if (resource === undefined || situation?.resolved === undefined) return;
    const { live } = situation;
    const unchanged = (!isWrite(action) || isRepeat(change)) && live.status === 'present' ? live.outputs : undefined;
    const current = (): PlainMap => ({
      ...written,
      ...keptOf(record, this.#execution.keys.cipher).outputs,
      ...unchanged,
    });
    this.#published.set(address, outputsOf(resource.kind, situation.resolved, current, 'nothing'));
  }
}

/** A later write has given the declaration this very object again. */
function hasComeBack(old: ResourceRecord | undefined, { records }: State): boolean {
  if (old?.id === undefined) return false;
  const same = ['id', 'identity', 'type', 'address'] as const;
  return [...records.values()].some(
    (now) => now.key !== old.key && !now.superseded && same.every((key) => now[key] === old[key]),
  );
}

function hasAppeared(planned: Change, live: Situation['live'] | undefined): boolean {
  return planned.situation?.broughtBy !== undefined && live?.status === 'present';
}
