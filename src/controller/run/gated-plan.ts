/** Shows a run's plans to its gate, which may want some resources left alone. */
import { isWrite, type Plan } from '../../engine/plan.ts';
import { fail } from '../../model/diagnostic.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import type { Gate } from '../contract.ts';

async function objectionsTo(
  { stack, changes }: Plan,
  gate: Gate | undefined,
  signal: AbortSignal,
): Promise<readonly string[]> {
  if (gate?.review === undefined) return [];
  const writes = changes
    .filter(({ action }) => isWrite(action))
    .map(({ address, type, identity, action }) => ({ address, type, identity, action }));
  return gate.review({ stack: stack.source.name, writes }, signal);
}

/** The plan less those. A new plan reads again, so it is shown again. */
export async function passedPlan(
  bench: Workbench,
  first: Plan,
  gate: Gate | undefined,
  signal: AbortSignal,
): Promise<Plan> {
  const spared = new Set<string>();
  for (let plan = first; ; ) {
    const objections = await objectionsTo(plan, gate, signal);
    if (objections.length === 0) return plan;
    if (objections.every((address) => spared.has(address))) refuse(objections);
    for (const address of objections) spared.add(address);
    plan = await bench.plan({
      ...first.options,
      ceiling: (situation, reason) =>
        spared.has(situation.address) ? 'observe' : (first.options.ceiling?.(situation, reason) ?? 'full-control'),
    });
    signal.throwIfAborted();
  }
}

/** For a plan that is carried out whole or not at all. */
export async function checkPasses(plan: Plan, gate: Gate | undefined, signal: AbortSignal): Promise<void> {
  const objections = await objectionsTo(plan, gate, signal);
  if (objections.length > 0) refuse(objections);
}

function refuse([address]: readonly string[]): never {
  return fail(`${address} has been edited live since the run began`, 'The next run takes that into account.');
}
