import { addTo, cached } from '../support/collections.ts';
import { type Change, isWrite, type Plan } from './plan.ts';

/** A step's place in a run or, with no step, a point at which many turns have ended. */
export interface Turn {
  readonly step: Change | undefined;
  /** It happens only if all of these did. */
  readonly needs: readonly Turn[];
  /** It waits for this one, however that ends. */
  readonly behind: Turn | undefined;
  /** The batch of the rollout that it belongs to. */
  batch: number | undefined;
}

/** Each turn comes after all that it waits for. */
export function turnsOf(plan: Plan): Turn[] {
  const turns: Turn[] = [];
  const add = (step: Change | undefined, needs: readonly Turn[], behind?: Turn): Turn => {
    const turn = { step, needs, behind, batch: undefined };
    turns.push(turn);
    return turn;
  };
  const ofStep = new Map<Change, Turn>();
  const creates = new Map<string, Turn[]>();
  const allCreated = new Map<string, Turn>();
  const queues = plan.stack.source.procedure?.isSequential ? new Map<string, Queue>() : undefined;

  for (const [step, after] of plan.steps) {
    const needs = after.map((earlier) => ofStep.get(earlier) as Turn);
    const family = familyOf(step);
    const isLast = step.situation?.kind.platform.deletesLast === true;
    if (family !== undefined && step.action === 'delete' && (isLast || step.reason === 'undeclared'))
      needs.push(cached(allCreated, family, () => add(undefined, [...(creates.get(family) ?? [])])));

    const queue = queues && isWrite(step.action) ? queueOf(queues, step, (ahead) => add(undefined, ahead)) : undefined;
    const turn = add(step, needs, queue?.ahead);
    queue?.together.push(turn);
    ofStep.set(step, turn);
    if (family !== undefined && step.action !== 'delete') addTo(creates, family, turn);
  }
  if (plan.batches.length > 1) assignBatches(turns, plan.batches);
  return turns;
}

/** The items of one declaration, whose turn it is on a target that takes one at a time. */
interface Queue {
  readonly declaration: string;
  readonly together: Turn[];
  readonly ahead: Turn | undefined;
}

function queueOf(queues: Map<string, Queue>, step: Change, join: (turns: readonly Turn[]) => Turn): Queue {
  const declaration = step.resource?.declaration.address.declaration ?? step.address;
  const last = queues.get(step.target);
  if (last?.declaration === declaration) return last;
  const queue = { declaration, together: [], ahead: last && join(last.together) };
  queues.set(step.target, queue);
  return queue;
}

/** A renamed document is a create and a delete that nothing links, so deletes wait for the creates of their kind. */
function familyOf({ action, target, situation }: Change): string | undefined {
  if (situation?.kind.platform.deletesLast) return isWrite(action) ? situation.kind.platform.name : undefined;
  const kind = action === 'create' || action === 'delete' ? situation?.kind : undefined;
  return kind?.type.kind === 'object' && kind.type.document
    ? `${target}\0${kind.type.name}\0${kind.variant}`
    : undefined;
}

/** A write goes with its host's batch, or with an earlier one that needs it. */
function assignBatches(turns: readonly Turn[], batches: Plan['batches']): void {
  const batchOf = new Map(batches.flatMap((targets, batch) => targets.map((target) => [target, batch] as const)));
  const neededBy = new Map<Turn, number>();
  for (const turn of turns.toReversed()) {
    const own = turn.step && isWrite(turn.step.action) ? batchOf.get(turn.step.target) : undefined;
    const due = Math.min(own ?? Number.POSITIVE_INFINITY, neededBy.get(turn) ?? Number.POSITIVE_INFINITY);
    if (own !== undefined) turn.batch = due;
    for (const earlier of turn.behind ? [...turn.needs, turn.behind] : turn.needs)
      neededBy.set(earlier, Math.min(due, neededBy.get(earlier) ?? due));
  }
}
