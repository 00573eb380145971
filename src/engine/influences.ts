import { overrule } from './guards.ts';
import { blocked, type Cause, type Change, isRepeat, isUnobserved, isWrite } from './plan.ts';
import type { Resource } from './stack.ts';

/** The resource that holds its dependants up. */
interface Blocker {
  readonly address: string;
  /** A later round may clear it. */
  readonly isWaiting: boolean;
  /** Nothing is known of it, so its dependants are blocked even if they have nothing to do. */
  readonly isTotal: boolean;
}

/** What the changes planned so far mean for the resources that come after them. */
export class Influences {
  readonly #blockers = new Map<string, Blocker>();
  readonly #causes = new Map<string, Cause>();
  /** For each address, a write at or before it. */
  readonly #writes = new Map<string, string>();
  /** For each address, a write at or before it on its target that may bring other objects into being. */
  readonly #spreading = new Map<string, Change>();
  /** By target, where everything comes after all that is before it. */
  readonly #lastSpreading: Map<string, Change> | undefined;

  constructor(isSequential: boolean | undefined) {
    this.#lastSpreading = isSequential ? new Map() : undefined;
  }

  spreadingBefore({ dependencies, declaration: { address } }: Resource): Change | undefined {
    for (const dependency of dependencies) {
      const write = this.#spreading.get(dependency);
      if (write?.target === address.target) return write;
    }
    return this.#lastSpreading?.get(address.target);
  }

  triggerOf(address: string): Cause | undefined {
    return this.#causes.get(address);
  }

  writeBefore({ dependencies }: Resource): string | undefined {
    for (const dependency of dependencies) if (this.#writes.has(dependency)) return this.#writes.get(dependency);
    return undefined;
  }

  /** Blocks the change if something before it is blocked, and notes what it means for those after it. */
  pass(resource: Resource, planned: Change): Change {
    const blocker = this.#blockerOf(resource);
    const change = blocker && yieldsTo(planned, blocker) ? overrule(planned, verdictFor(blocker)) : planned;
    const { address, action, reason } = change;
    const own = change === planned && (action === 'blocked' || reason === 'postponed');
    const passedOn = weightier(
      blocker,
      own ? { address, isWaiting: reason === 'waiting', isTotal: isUnobserved(change) } : undefined,
    );
    if (passedOn) this.#blockers.set(address, passedOn);

    const writes = isWrite(action) && !isRepeat(change);
    const write = writes ? address : this.writeBefore(resource);
    if (write !== undefined) this.#writes.set(address, write);
    if (writes) this.#fire(resource, change);

    const spreads = writes && action !== 'delete' && resource.kind.type.spreads;
    const spreading = spreads ? change : this.spreadingBefore(resource);
    if (spreading) this.#spreading.set(address, spreading);
    if (spreads) this.#lastSpreading?.set(change.target, change);
    return change;
  }

  #blockerOf({ dependencies }: Resource): Blocker | undefined {
    return dependencies.reduce<Blocker | undefined>(
      (found, other) => weightier(found, this.#blockers.get(other)),
      undefined,
    );
  }

  #fire({ fires }: Resource, { address, action, conditional, situation }: Change): void {
    // A task with outputs passes a change on only if they come out different.
    const mayRepeat = action === 'run' && Object.keys(situation?.record?.probe?.outputs ?? {}).length > 0;
    const isCertain = !conditional && !mayRepeat;
    const detail = isCertain ? `${address} changes` : `${address} may change${mayRepeat ? ' its outputs' : ''}`;
    for (const dependant of fires) {
      if (!this.#causes.get(dependant)?.isCertain) this.#causes.set(dependant, { detail, isCertain });
    }
  }
}

function yieldsTo(change: Change, blocker: Blocker): boolean {
  if (change.action === 'blocked') return change.reason === 'waiting' && !blocker.isWaiting;
  return blocker.isTotal || isWrite(change.action);
}

function verdictFor({ address, isWaiting }: Blocker): ReturnType<typeof blocked> {
  return isWaiting
    ? blocked('waiting', `it comes after ${address}, which is waiting`)
    : blocked('dependency', `it comes after ${address}, which is blocked`);
}

function weightier(a: Blocker | undefined, b: Blocker | undefined): Blocker | undefined {
  const weight = (blocker?: Blocker): number =>
    blocker ? 1 + (blocker.isTotal ? 2 : 0) + (blocker.isWaiting ? 0 : 1) : 0;
  return weight(b) > weight(a) ? b : a;
}
