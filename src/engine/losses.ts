import type { Losses } from '../model/resource-type.ts';
import { isDeletable, overrule } from './guards.ts';
import { declaredNames, nameKey } from './matching.ts';
import { blocked, type Decision, type Situation, type Verdict } from './plan.ts';
import { type Planning, unobserved } from './planning.ts';
import { lifecycleOf } from './records.ts';
import { type Destination, questionKey } from './survey.ts';

/** Deleting something that holds other things says what goes with it, and needs leave. */
export function weighLosses(
  planning: Planning,
  decision: Decision,
  { address, live, lastSpec }: Situation,
  destination: Destination,
): Decision {
  const destroys = decision.action === 'delete' || decision.action === 'replace';
  if (!destroys || live.status !== 'present') return decision;
  if (live.staysAs) return { ...decision, detail: `${decision.detail}; it stays, as ${live.staysAs}` };
  if (live.takesAlong) return { ...decision, detail: `${decision.detail}; it takes along ${live.takesAlong}` };
  const { losses } = live;
  if (losses === undefined) return decision;
  const key = questionKey('losses', destination, '', live.id ?? address);
  const { result } = planning.survey.ask({ ask: 'losses', key, destination, find: () => losses(lastSpec) });
  if (result.status === 'not-observed') return overrule(decision, unobserved(result));
  const { version: lossesVersion } = result.losses;
  if (result.losses.summary === '') return { ...decision, lossesVersion };
  if (result.losses.mustGoFirst) {
    const staying = stayingAmong(planning, result.losses.identities, destination.name);
    const detail = `${decision.detail}, but it holds ${staying}, which this plan does not delete`;
    return staying === undefined ? decision : overrule(decision, blocked('refused', detail));
  }
  const detail = `${decision.detail}; it takes along ${result.losses.summary}`;
  const objection = objectionTo(planning, result.losses, destination.name, detail);
  return objection ? overrule(decision, objection) : { ...decision, detail, lossesVersion };
}

function stayingAmong(
  { stack, state, catalog, options }: Planning,
  identities: readonly string[],
  target: string,
): string | undefined {
  const records = new Map(
    Array.from(state.records.values(), (record) => [nameKey(record.target, record.identity ?? ''), record]),
  );
  return identities.find((identity) => {
    const key = nameKey(target, identity);
    const declaration = stack.resources.get(declaredNames(stack).get(key) ?? '')?.declaration;
    if (declaration && !options.destroy) return !declaration.absent;
    const record = records.get(key);
    const kind = record && catalog.kind(record);
    return !kind || !isDeletable({ kind, record, lifecycle: declaration?.lifecycle ?? lifecycleOf(record) });
  });
}

function objectionTo(
  { stack, state, options }: Planning,
  { identities, isPartial }: Losses,
  target: string,
  detail: string,
): Verdict | undefined {
  const declared = declaredNames(stack);
  const inTheWay = identities
    .flatMap((identity) => declared.get(nameKey(target, identity)) ?? [])
    .find((address) => !stack.resources.get(address)?.declaration.absent);
  if (inTheWay !== undefined && !options.destroy)
    return blocked('dependency', `${detail}, and ${inTheWay} is declared`);

  const lost = new Set(identities);
  const recorded = [...state.records.values()].filter(
    (record) => record.target === target && lost.has(record.identity ?? ''),
  );
  const guarded = recorded.find(({ lifecycle }) => lifecycle?.protect);
  if (guarded) return blocked('protected', `${detail}, and ${guarded.address} is protected`);

  // A destroy asks for all that the stack made, and for nothing else.
  const goes = recorded.filter(({ standing, lifecycle }) => standing === 'created' && lifecycle?.onRemove !== 'keep');
  const isAskedFor = options.destroy && !options.selected && !isPartial && goes.length === lost.size;
  if (options.allowDelete || isAskedFor) return undefined;
  return blocked('needs-allow-delete', `${detail}; give --allow-delete to delete it`);
}
