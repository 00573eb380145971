/** What one run is to look at, and what it may do there. */
import { candidatesOf } from '../../engine/selection.ts';
import { DEFAULT_LIFECYCLE, type Lifecycle, permitsMore, type Policy, stricter } from '../../model/lifecycle.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import { groupOf, STACK_WIDE } from '../steward/schedule.ts';
import type { Retry } from '../status.ts';

/** Each part grants rights of its own, so tasks that wait together can be joined and gain none. */
export interface Task {
  /** Fresh work on all resources. A `change` leaves drift to what a routine sync may do, and a `sync` does not. */
  readonly fresh?: 'change' | 'sync' | undefined;
  /** It reads all resources, which grants nothing. */
  readonly look?: boolean | undefined;
  /** Those whose routine sync is due. */
  readonly groups?: readonly string[] | undefined;
  /** Addresses of live edits. */
  readonly edited?: readonly string[] | undefined;
  /** Addresses of failures. */
  readonly retried?: readonly string[] | undefined;
  /** It repeats a run that failed as a whole. */
  readonly isRepeat?: boolean | undefined;
}

/** The most that a run may do to a resource: to undo its drift, and for any other reason. */
export interface Rights {
  readonly drift: Policy;
  readonly source: Policy;
}

export interface Backoff {
  readonly operation: Retry['operation'];
  /** How many retries have failed. */
  readonly count: number;
  /** Left out once the limit is reached. */
  readonly nextAt?: number | undefined;
}

export interface Failure extends Backoff {
  /** Those of the run that failed. Its retries have no more. */
  readonly rights: Rights;
  /** It could not be read, so nothing was tried. */
  readonly isUnread: boolean;
}

export interface Standing {
  readonly syncPolicy: Policy;
  readonly failures: ReadonlyMap<string, Failure>;
  /** Fresh work has failed as a whole, and waits for its retry. */
  readonly isBehind: boolean;
}

export function joined(a: Task | undefined, b: Task): Task {
  if (a === undefined) return b;
  const union = (key: 'groups' | 'edited' | 'retried'): string[] | undefined =>
    (a[key] ?? b[key]) && [...new Set([...(a[key] ?? []), ...(b[key] ?? [])])];
  const isNewWork = (task: Task): boolean => task.fresh !== undefined && !task.isRepeat;
  return {
    fresh: a.fresh === 'sync' ? a.fresh : (b.fresh ?? a.fresh),
    look: a.look || b.look,
    groups: union('groups'),
    edited: union('edited'),
    retried: union('retried'),
    isRepeat: (a.isRepeat || b.isRepeat) && !isNewWork(a) && !isNewWork(b),
  };
}

const NOTHING: Rights = { drift: 'observe', source: 'observe' };
const ALL: Rights = { drift: 'full-control', source: 'full-control' };

export class Scope {
  /** Undefined is everything. */
  readonly selected: ReadonlySet<string> | undefined;
  readonly #task: Task;
  readonly #standing: Standing;
  readonly #bench: Workbench;
  readonly #edited: ReadonlySet<string>;
  readonly #retried: ReadonlySet<string>;

  constructor(task: Task, standing: Standing, bench: Workbench) {
    this.#task = task;
    this.#standing = standing;
    this.#bench = bench;
    this.#edited = withDependants(bench, task.edited ?? []);
    this.#retried = new Set(task.retried);
    this.selected = this.#select();
  }

  rightsOf(address: string): Rights {
    const { fresh } = this.#task;
    if (fresh === 'sync') return ALL;
    const failure = this.#standing.failures.get(address);
    const routine = this.#routinePolicy(address);
    if (fresh) return { drift: routine, source: 'full-control' };
    // A write that has failed waits for its retry, though a new live edit is new work for a sync.
    const isWaiting =
      failure && !failure.isUnread && !(failure.operation === 'retry-sync' && this.#edited.has(address));
    const own = isWaiting ? NOTHING : { drift: routine, source: this.#standing.isBehind ? 'observe' : routine };
    const repeated = failure && this.#retried.has(address) ? failure.rights : NOTHING;
    const wider = (key: keyof Rights): Policy => (permitsMore(own[key], repeated[key]) ? own : repeated)[key];
    return { drift: wider('drift'), source: wider('source') };
  }

  #routinePolicy(address: string): Policy {
    const { fresh, groups = [] } = this.#task;
    const lifecycle = this.#lifecycleOf(address);
    const group = groupOf(lifecycle);
    const isDue = groups.includes(group ?? '') || (group === STACK_WIDE && (fresh || this.#edited.has(address)));
    const own = lifecycle.sync?.policy ?? this.#bench.stack.resources.get(address)?.declaration.syncPolicy;
    return isDue ? stricter(this.#standing.syncPolicy, own ?? 'full-control') : 'observe';
  }

  /** What is no longer declared goes with the stack's own timing. */
  #lifecycleOf(address: string): Lifecycle {
    return this.#bench.stack.resources.get(address)?.declaration.lifecycle ?? DEFAULT_LIFECYCLE;
  }

  #select(): Set<string> | undefined {
    const { fresh, look, groups = [] } = this.#task;
    const { stack, ledger } = this.#bench;
    const isDue = (address: string): boolean => groups.includes(groupOf(this.#lifecycleOf(address)) ?? '');
    if (fresh || look || (groups.includes(STACK_WIDE) && [...stack.resources.keys()].every(isDue))) return undefined;
    const known = groups.length > 0 ? candidatesOf(stack, ledger.state).map(({ address }) => address.text) : [];
    return new Set([...known.filter(isDue), ...this.#edited, ...this.#retried]);
  }
}

export function withDependants({ stack }: Workbench, addresses: readonly string[]): Set<string> {
  const found = new Set(addresses);
  if (found.size === 0) return found;
  for (const [address, { dependencies }] of stack.resources)
    if (dependencies.some((other) => found.has(other))) found.add(address);
  return found;
}
