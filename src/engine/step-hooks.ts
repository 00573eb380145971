import type { Hook } from '../model/procedure.ts';
import type { Ledger } from '../state/ledger.ts';
import { cached, groupBy } from '../support/collections.ts';
import { type Change, isWrite, type Plan } from './plan.ts';
import { againMarks } from './repeats.ts';

/** Runs the hooks around the writes of a run, each once for all the steps that share it. */
export class StepHooks {
  readonly #ledger: Ledger;
  readonly #run: (hook: Hook, step: Change) => Promise<void>;
  readonly #begun = new Map<Hook, Map<string, Promise<void>>>();
  readonly #sharing = new Map<Change, { readonly steps: readonly Change[]; open: number }>();

  constructor({ steps }: Plan, ledger: Ledger, run: (hook: Hook, step: Change) => Promise<void>) {
    this.#ledger = ledger;
    this.#run = run;
    const hooked = [...steps.keys()].filter(({ action, resource }) => isWrite(action) && resource?.declaration.after);
    for (const alike of groupBy(hooked, ({ resource }) => resource?.declaration.after).values()) {
      for (const together of groupBy(alike, ({ target }) => target).values()) {
        const group = { steps: together, open: together.length };
        for (const step of together) this.#sharing.set(step, group);
      }
    }
  }

  before(step: Change): Promise<void> | undefined {
    const hook = step.resource?.declaration.before;
    if (hook === undefined) return undefined;
    const byTarget = cached(this.#begun, hook, () => new Map<string, Promise<void>>());
    return cached(byTarget, step.target, () => this.#run(hook, step));
  }

  /** For a step that has ended well. What is due to be applied again is so no longer once its hook has passed. */
  async after(step: Change): Promise<void> {
    const group = this.#sharing.get(step);
    if (group !== undefined && --group.open > 0) return;
    const clear = (group?.steps ?? [step]).flatMap(({ address }) => againMarks(this.#ledger.state, address));
    if (clear.length === 0) return;
    const hook = step.resource?.declaration.after;
    if (hook) await this.#run(hook, step);
    await this.#ledger.record([{ op: 'result', clear }]);
  }
}
