import { UserError } from '../model/diagnostic.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { State } from '../state/state.ts';
import { isFoundById } from './catalog.ts';
import type { Claims } from './claims.ts';
import { isDeletable, whenReplaced } from './guards.ts';
import { currentAddresses, declaredNames, nameKey } from './matching.ts';
import { bare, blocked, type Change, isInTheWay, type Plan, type Situation, type Verdict } from './plan.ts';
import { DeclaredPlanner, type Hindsight } from './plan-declared.ts';
import { planRemoval } from './plan-removal.ts';
import { isSelected, type PlanInputs, type Planning, startPlanning } from './planning.ts';
import { repeatsAfter } from './repeats.ts';
import { batchesOf } from './rollout.ts';
import { arrangeSteps, type Removal } from './steps.ts';
import { strayRemovals } from './strays.ts';
import type { Survey } from './survey.ts';

const NO_HINDSIGHT: Hindsight = { stalls: new Map(), repeats: new Map() };

/**
 * A pure function of the source, the state and what the targets have answered.
 * The plan holds only if it leaves no question open in `survey`.
 */
export function makePlan(inputs: PlanInputs, survey: Survey, hindsight: Hindsight = NO_HINDSIGHT): Plan {
  const planning = startPlanning(inputs, survey);
  const { stack, state, options, rulebook } = inputs;
  const planner = options.destroy ? undefined : new DeclaredPlanner(planning, hindsight);
  const declared = planner?.planAll() ?? new Map<string, Change>();
  const removals = [
    ...(planner ? replacedObjects(declared, planner.claims) : []),
    ...(planner ? leftovers(planning, planner.claims) : everything(planning)),
    ...(planner ? strayRemovals(planning, planner.claims) : []),
    ...unsettledCreates(planning),
  ];
  const outputs = planning.lookup;
  if (survey.open.size > 0)
    return { stack, options, changes: [], steps: new Map(), outputs, repeats: [], batches: [], rulebook };
  if (planning.problems.length > 0 && !options.asIs) throw new UserError(planning.problems);

  const bystanders =
    removals.length > 0 ? leftOut(state, [...declared.values(), ...removals.map(({ change }) => change)]) : [];
  const { changes, steps, stalls } = arrangeSteps(declared, removals, bystanders);
  if (hasNews(stalls, hindsight.stalls))
    return makePlan(inputs, survey, { ...NO_HINDSIGHT, stalls: new Map([...hindsight.stalls, ...stalls]) });
  const repeats = dueAgain(inputs, changes, steps.keys());
  if (hasNews(repeats, hindsight.repeats))
    return makePlan(inputs, survey, { ...hindsight, repeats: new Map([...repeats, ...hindsight.repeats]) });
  const batches = batchesOf(stack.source.procedure?.rollout, steps.keys());
  return { stack, options, changes, steps, outputs, repeats: [...hindsight.repeats.keys()], batches, rulebook };
}

function hasNews(found: ReadonlyMap<string, unknown>, known: ReadonlyMap<string, unknown>): boolean {
  return [...found.keys()].some((address) => !known.has(address));
}

function dueAgain(inputs: PlanInputs, changes: readonly Change[], steps: Iterable<Change>): Map<string, string> {
  const { asIs, destroy, approved } = inputs.options;
  if (asIs || destroy) return new Map();
  // An earlier round has applied it again already.
  const isPast = (address: string): boolean => approved?.has(address) === false && isSelected(inputs, address);
  // Taking over from another tool rewrites files in small ways, which must not run its one-time tasks again.
  const inherited = new Set(
    changes.filter(({ situation }) => situation?.doneBy && !situation.record).map(({ address }) => address),
  );
  return new Map(
    [...repeatsAfter(inputs.stack, steps)].filter(([address]) => !isPast(address) && !inherited.has(address)),
  );
}

function leftOut({ records }: State, changes: readonly Change[]): ResourceRecord[] {
  const planned = new Set(changes.map(({ record }) => record));
  return [...records.values()].filter((record) => !planned.has(record));
}

/** Takes the old objects out of the changes that replace them, as each is a step of its own. */
function replacedObjects(declared: Map<string, Change>, claims: Claims): Removal[] {
  const replacing = [...declared.values()].filter(({ action, replaces }) => replaces || action === 'replace');
  return replacing.flatMap((change): Removal[] => {
    const successor = change.address;
    if (change.replaces) {
      declared.set(successor, { ...change, replaces: undefined });
      return [{ change: change.replaces, successor, goesFirst: true }];
    }
    const situation = change.situation as Situation;
    return isFoundById(situation.kind) && !isInTheWay(change)
      ? [{ change: supersededBy(change, situation, claims), successor }]
      : [];
  });
}

/** An object that the target names is made anew before the old one goes. */
function supersededBy(change: Change, situation: Situation, claims: Claims): Change {
  const { address, type, target, record, place, reason } = change;
  const { live } = situation;
  const detail = 'another object takes its place';
  const claimant = record && place && live.status === 'present' ? claims.claimantOf(record, place, live) : undefined;
  const heir = claimant?.certainty === 'sure' && claimant.address !== address ? claimant.address : undefined;
  const mayGo = isDeletable({ ...situation, lifecycle: whenReplaced(situation.lifecycle) }) || reason === 'unfinished';
  const why = heir ? `${heir} declares it now` : 'it is set to be kept';
  const verdict: Verdict =
    mayGo && !heir
      ? { action: 'delete', reason: 'superseded', detail }
      : { action: 'forget', reason: 'superseded', detail: `${detail}; it stays, as ${why}` };
  return { address, type, target, identity: undefined, record, place, situation, ...bare(verdict) };
}

/** The journal's own order is that in which changes happened to end. */
function byAddress(records: Iterable<ResourceRecord>): ResourceRecord[] {
  return [...records].toSorted((a, b) => (a.address < b.address ? -1 : Number(a.address > b.address)));
}

function isIncluded(planning: Planning, record: ResourceRecord, address: string): boolean {
  const { approved } = planning.options;
  return isSelected(planning, address) && [address, record.address].some((name) => approved?.has(name) ?? true);
}

function leftovers(planning: Planning, claims: Claims): Removal[] {
  const { stack, matching } = planning;
  return byAddress(matching.unclaimed).flatMap((record) => {
    const address = matching.addressOf(record);
    if (!isIncluded(planning, record, address)) return [];
    const successor = stack.resources.get(address);
    return [{ change: planRemoval(planning, record, { successor, claims }), successor: successor && address }];
  });
}

/** For `destroy`. A declaration that is still there says how its object may be treated. */
function everything(planning: Planning): Removal[] {
  const { stack, state, matching } = planning;
  const names = declaredNames(stack);
  return byAddress(state.records.values()).flatMap((record) => {
    const named = record.identity === undefined ? undefined : names.get(nameKey(record.target, record.identity));
    const address = named ?? matching.addressOf(record);
    if (!isIncluded(planning, record, address)) return [];
    const declared = stack.resources.get(address);
    const isItsOwn =
      named !== undefined || typeof declared?.resolved.identity !== 'string' || isFoundById(declared.kind);
    return [{ change: planRemoval(planning, record, { successor: isItsOwn ? declared : undefined }) }];
  });
}

/** An object that may have been made, whose declaration has gone and whose target cannot be asked. */
function unsettledCreates(planning: Planning): Removal[] {
  const { stack, state, options } = planning;
  const detail = 'an earlier run began to create it, and how far it got cannot be read';
  if (state.intents.size === 0) return [];
  const addressOf = currentAddresses(stack);
  return [...state.intents.values()]
    .map(({ record }) => record)
    .filter(({ key, address }) => !state.records.has(key) && (options.destroy || !stack.resources.has(address)))
    .filter((record) => isSelected(planning, addressOf(record)))
    .map((record) => {
      const { address, type, target, identity } = record;
      return { change: { address, type, target, identity, record, ...bare(blocked('read-failed', detail)) } };
    });
}
