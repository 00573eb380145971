import { cached } from '../support/collections.ts';
import { type Change, isWrite, type Plan } from './plan.ts';

/** What the declared resources will have added to other objects when the run ends. One part may pass from one resource to another. */
export class DeclaredParts {
  readonly #ofStep = new Map<Change, readonly string[]>();
  readonly #holders = new Map<string, Set<Change>>();

  constructor({ steps }: Plan) {
    for (const step of steps.keys()) {
      const { kind, live, resolved } = step.situation ?? {};
      if (!step.resource || !resolved || kind?.type.kind !== 'object') continue;
      const { id, parts } = live?.status === 'present' ? live : {};
      this.set(step, isWrite(step.action) ? kind.type.partsIn?.(resolved.spec, id) : parts);
    }
  }

  set(step: Change, parts: readonly string[] | undefined): void {
    for (const part of this.#ofStep.get(step) ?? []) this.#holders.get(part)?.delete(step);
    if (parts === undefined) return;
    this.#ofStep.set(step, parts);
    for (const part of parts) cached(this.#holders, part, () => new Set<Change>()).add(step);
  }

  isOthers(part: string, own: Change): boolean {
    return [...(this.#holders.get(part) ?? [])].some((step) => step !== own);
  }
}
