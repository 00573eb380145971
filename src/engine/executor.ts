import { messageOf, UserError } from '../model/diagnostic.ts';
import type { Rollout } from '../model/procedure.ts';
import type { OutputLookup } from '../model/value.ts';
import { addTo } from '../support/collections.ts';
import { targetEntries } from './bookkeeping.ts';
import { heldUp, isFine, type Outcome, type Setback, worstOf } from './outcome.ts';
import { type Change, isWork, isWrite } from './plan.ts';
import { againMark } from './repeats.ts';
import { problemsIn } from './resolve.ts';
import { haltAfter } from './rollout.ts';
import { type Execution, StepRunner } from './step-runner.ts';
import { type Turn, turnsOf } from './turns.ts';

export interface Executed {
  /** By step, for those that had work. */
  readonly outcomes: ReadonlyMap<Change, Outcome>;
  readonly outputs: OutputLookup;
}

/** Starts each step as soon as those before it have ended. A failure stops only what depends on it. */
export function execute(execution: Execution): Promise<Executed> {
  return new Executor(execution).run();
}

class Executor {
  readonly #execution: Execution;
  readonly #runner: StepRunner;
  readonly #outcomes = new Map<Change, Outcome>();
  /** By target, the first thing that failed there, or that something there needed. */
  readonly #failures = new Map<string, Outcome>();

  constructor(execution: Execution) {
    this.#execution = execution;
    this.#runner = new StepRunner(execution);
  }

  async run(): Promise<Executed> {
    const { plan, ledger, keys } = this.#execution;
    const entries = targetEntries(plan.changes, plan.stack.root, ledger.state, keys.cipher);
    if (plan.repeats.length > 0) entries.push({ op: 'result', fire: plan.repeats.map(againMark) });
    await ledger.record(entries);

    const endings = new Map<Turn, Promise<Setback>>();
    const endingOf = (turn: Turn): Promise<Setback> => endings.get(turn) as Promise<Setback>;
    const inBatch = new Map<number, Promise<Setback>[]>();
    const gates = this.#gates(inBatch);
    for (const turn of turnsOf(plan)) {
      const { step, needs, behind, batch } = turn;
      const awaited = needs.map(endingOf);
      if (behind) awaited.push(endingOf(behind).then(() => undefined));
      if (batch !== undefined) awaited.push(gates[batch] as Promise<Setback>);
      const ending =
        awaited.length === 0
          ? this.#start(step, undefined)
          : Promise.all(awaited).then((all) => this.#start(step, worstOf(all)));
      endings.set(turn, ending);
      if (batch !== undefined) addTo(inBatch, batch, ending);
    }
    await Promise.all(endings.values());
    return { outcomes: this.#outcomes, outputs: this.#runner.outputs };
  }

  /** For each batch, what keeps it from starting once the one before has ended. `inBatch` is filled in this tick. */
  #gates(inBatch: ReadonlyMap<number, readonly Promise<Setback>[]>): Promise<Setback>[] {
    const { batches, stack } = this.#execution.plan;
    const after = async (ended: number): Promise<Setback> => {
      const setbacks = await Promise.all(inBatch.get(ended) ?? []);
      const rollout = stack.source.procedure?.rollout as Rollout;
      const detail = haltAfter(rollout, batches, ended, new Set(this.#failures.keys()));
      const [failure] = this.#failures.values();
      if (detail !== undefined && failure) return { ...failure, detail, isHalted: true };
      return setbacks.find((setback) => setback?.result === 'postponed');
    };
    const gates = [Promise.resolve<Setback>(undefined)];
    for (const ended of batches.slice(1).keys())
      gates.push((gates[ended] as Promise<Setback>).then((closed) => closed ?? after(ended)));
    return gates;
  }

  #start(step: Change | undefined, setback: Setback): Promise<Setback> {
    if (step === undefined) return Promise.resolve(setback);
    if (setback || step.place === undefined || !isWrite(step.action)) return this.#take(step, setback);
    return this.#execution.observer.visit(step.place.destination, () => this.#take(step, undefined));
  }

  async #take(step: Change, before: Setback): Promise<Setback> {
    const { plan, progress } = this.#execution;
    const stops = plan.stack.source.procedure?.stopsAtFailure && isWrite(step.action);
    const setback = before ?? (stops ? this.#failures.get(step.target) : undefined);
    const outcome = setback
      ? heldUp(step, setback)
      : await this.#runner
          .carryOut(step)
          .catch((error: unknown): Outcome => ({ change: step, result: 'failed', detail: describe(error, step) }));
    const isReported = isWork(step) || (outcome.result === 'failed' && this.#failures.size === 0);
    if (isReported) {
      this.#outcomes.set(step, outcome);
      progress.ended(step, outcome);
    }
    const hasFailed = outcome.result === 'failed' || (outcome.result === 'skipped' && isWrite(step.action));
    if (hasFailed && !this.#failures.has(step.target)) this.#failures.set(step.target, setback ?? outcome);
    return setback ?? (isFine(outcome) ? undefined : outcome);
  }
}

function describe(error: unknown, { resource }: Change): string {
  return error instanceof UserError && resource ? problemsIn(error, resource.declaration) : messageOf(error);
}
