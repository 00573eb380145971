import type { ApplyGate } from '../../../mirror/applying.ts';
import { cached } from '../../../support/collections.ts';
import type { Controller, Gate } from '../../contract.ts';

/** A Mirror that has a say in a stack's runs. */
export interface Keeper {
  /** Told when it gets a say in another stack. */
  noteApplier(stack: string | undefined): void;
  /** The gate for one run, or none to let it pass. It throws to fail the run. */
  admit(signal: AbortSignal): Promise<ApplyGate | undefined>;
  /** After each `admit`. */
  dismiss(): void;
}

/** The controller takes one gate for a stack, and a stack may apply the folders of several Mirrors. */
export class Gates {
  readonly #controller: Pick<Controller, 'gate'>;
  readonly #keepers = new Map<string, Set<Keeper>>();
  readonly #stacks = new Map<Keeper, string>();

  constructor(controller: Pick<Controller, 'gate'>) {
    this.#controller = controller;
  }

  /** With no stack, it has a say no more. */
  assign(keeper: Keeper, stack: string | undefined): void {
    const old = this.#stacks.get(keeper);
    if (old === stack) return;
    keeper.noteApplier(stack);
    if (old !== undefined) {
      this.#stacks.delete(keeper);
      this.#keepers.get(old)?.delete(keeper);
      if (this.#keepers.get(old)?.size === 0) {
        this.#keepers.delete(old);
        this.#controller.gate(old, undefined);
      }
    }
    if (stack === undefined) return;
    this.#stacks.set(keeper, stack);
    cached(this.#keepers, stack, () => {
      const keepers = new Set<Keeper>();
      this.#controller.gate(stack, gateOf(keepers));
      return keepers;
    }).add(keeper);
  }
}

function gateOf(keepers: ReadonlySet<Keeper>): Gate {
  const entered = new Map<Keeper, ApplyGate | undefined>();
  return {
    async enter(signal) {
      for (const keeper of keepers) {
        entered.set(keeper, undefined);
        const gate = await keeper.admit(signal);
        entered.set(keeper, gate);
        await gate?.enter(signal);
      }
    },
    async review(plan, signal) {
      const spared = new Set<string>();
      for (const gate of entered.values()) {
        const writes = plan.writes.filter(({ address }) => !spared.has(address));
        if (gate) for (const address of await gate.review({ ...plan, writes }, signal)) spared.add(address);
      }
      return [...spared];
    },
    leave(run) {
      for (const [keeper, gate] of entered) {
        gate?.leave(run);
        keeper.dismiss();
      }
      entered.clear();
    },
  };
}
