import type { Present } from '../model/resource-type.ts';
import type { ResourceRecord } from '../state/entries.ts';
import { addTo, groupBy } from '../support/collections.ts';
import { overrule } from './guards.ts';
import { type Edge, orderNodes } from './order.ts';
import { blocked, type Change, type Plan, type Verdict } from './plan.ts';

/** The end of an object that no declaration claims. */
export interface Removal {
  readonly change: Change;
  /** The address of the declaration that takes its place. */
  readonly successor?: string | undefined;
  /** It has to be gone before its successor can be made. */
  readonly goesFirst?: boolean | undefined;
}

interface Step {
  change: Change;
  readonly edges: Edge<Step>[];
  readonly removal?: Removal;
}

export interface Arrangement extends Pick<Plan, 'changes' | 'steps'> {
  /** Declarations that must not go ahead, because the object that they replace cannot go. */
  readonly stalls: ReadonlyMap<string, Verdict>;
}

/**
 * Orders declared changes and removals together, and shows a removal and its successor as one replacement.
 * `bystanders` are the records that the plan leaves out.
 */
export function arrangeSteps(
  declared: ReadonlyMap<string, Change>,
  removals: readonly Removal[],
  bystanders: readonly ResourceRecord[],
): Arrangement {
  const byAddress = new Map(
    Array.from(declared, ([address, change]): [string, Step] => [address, { change, edges: [] }]),
  );
  const removing = removals.map((removal): Step => ({ change: removal.change, edges: [], removal }));
  const successorOf = ({ removal }: Step): Step | undefined => byAddress.get(removal?.successor ?? '');
  for (const step of byAddress.values()) {
    for (const dependency of step.change.resource?.dependencies ?? []) waitFor(step, byAddress.get(dependency), false);
  }
  for (const step of removing) {
    const successor = successorOf(step);
    if (successor && step.removal?.goesFirst) waitFor(successor, step, false);
    else waitFor(step, successor, false);
  }
  const all = [...byAddress.values(), ...removing];
  orderDeletions(all);
  orderByReferences(byAddress.values(), removing);
  orderChecks(all);
  const { order, after } = orderNodes(all, ({ edges }) => edges);

  const stalls = new Map<string, Verdict>();
  const users = new Map(bystanders.flatMap(({ address, dependsOn = [] }) => dependsOn.map((used) => [used, address])));
  const replaced = new Map<Step, Step>();
  for (const step of order.filter(({ removal }) => removal)) {
    const successor = successorOf(step);
    const refusal = step.change.action === 'blocked' && step.change.situation ? verdictOf(step.change) : undefined;
    const before = [...(after.get(step) ?? []), ...(successor ? [successor] : [])].map(({ change }) => change);
    const delay =
      step.change.action === 'delete' && delayOf(before, successor ? undefined : users.get(step.change.address));
    if (delay) step.change = overrule(step.change, delay);
    if (successor === undefined) continue;

    const isMade = successor.change.action === 'create' || successor.change.action === 'replace';
    const stall = refusal ?? (step.removal?.goesFirst && step.change.action === 'blocked' && verdictOf(step.change));
    if (stall && (isMade || step.change.situation?.isDisplaced)) stalls.set(successor.change.address, stall);
    const isOne =
      step.change.action === (isMade ? 'delete' : 'blocked') && (isMade || successor.change.action === 'blocked');
    if (isOne && !replaced.has(successor)) replaced.set(successor, step);
  }
  const hidden = new Set(replaced.values());
  return {
    changes: order.filter((step) => !hidden.has(step)).map((step) => asShown(step.change, replaced.get(step)?.change)),
    steps: new Map(order.map((step) => [step.change, (after.get(step) ?? []).map(({ change }) => change)])),
    stalls,
  };
}

function waitFor(step: Step, earlier: Step | undefined, soft: boolean): void {
  if (earlier !== undefined && earlier !== step) step.edges.push({ earlier, soft });
}

/** An object goes after everything that was recorded as depending on it has gone or moved on. */
function orderDeletions(steps: readonly Step[]): void {
  const leaving = new Map<string, Step[]>();
  for (const step of steps) {
    const { action, record } = step.change;
    if (record && (step.removal || action === 'delete' || action === 'replace')) addTo(leaving, record.address, step);
  }
  if (leaving.size === 0) return;
  for (const user of steps) {
    for (const used of user.change.record?.dependsOn?.flatMap((address) => leaving.get(address) ?? []) ?? []) {
      // A task that watches an object has to see it gone.
      if (user.change.situation?.disturbedBy !== undefined && used.removal) waitFor(user, used, true);
      else if (user.removal || (used.removal && !used.removal.goesFirst)) waitFor(used, user, true);
    }
  }
}

/** With no record to say so, an object still goes only after the change to what refers to it now. */
function orderByReferences(declared: Iterable<Step>, removing: readonly Step[]): void {
  const liveOf = ({ change: { situation } }: Step): Present | undefined =>
    situation?.live.status === 'present' ? situation.live : undefined;
  const keyOf = ({ change }: Step, identity = ''): string => `${change.place?.key}\0${identity}`;
  const going = removing.filter((step) => liveOf(step)?.references && !step.removal?.goesFirst);
  if (going.length === 0) return;
  const byObject = groupBy(going, (step) => keyOf(step, liveOf(step)?.canonical ?? step.change.identity));
  for (const user of declared)
    for (const identity of liveOf(user)?.references?.() ?? [])
      for (const used of byObject.get(keyOf(user, identity)) ?? []) waitFor(used, user, true);
}

/** A check comes after all else on its target. */
function orderChecks(steps: readonly Step[]): void {
  const isCheck = ({ change }: Step): boolean => change.resource?.declaration.isCheck === true;
  const checks = groupBy(steps.filter(isCheck), ({ change }) => change.target);
  if (checks.size === 0) return;
  for (const step of steps)
    if (!isCheck(step)) for (const check of checks.get(step.change.target) ?? []) waitFor(check, step, true);
}

function delayOf(before: readonly Change[], bystander: string | undefined): Verdict | undefined {
  if (bystander !== undefined) return blocked('dependency', `${bystander} depends on it, and is left out of this plan`);
  const stuck = before.filter(({ action, reason }) => action === 'blocked' || reason === 'postponed');
  const first = stuck.find(({ reason }) => reason !== 'waiting') ?? stuck[0];
  if (first === undefined) return undefined;
  return first.reason === 'waiting'
    ? blocked('waiting', `it goes after ${first.address}, which is waiting`)
    : blocked('dependency', `it goes after ${first.address}, which is blocked`);
}

function verdictOf({ action, reason, detail }: Verdict): Verdict {
  return { action, reason, detail };
}

function asShown(makes: Change, replaces: Change | undefined): Change {
  if (replaces === undefined) return makes;
  if (makes.action !== 'create') return { ...makes, makes, replaces };
  const was = replaces.type === makes.type ? replaces.identity : `a ${replaces.type}`;
  const detail = was === undefined ? makes.detail : `it was ${was}`;
  return { ...makes, action: 'replace', reason: 'source-changed', detail, makes, replaces };
}
