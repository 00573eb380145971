import { type Lifecycle, type Policy, stricter } from '../model/lifecycle.ts';
import type { State } from '../state/state.ts';
import { timeText } from '../support/time.ts';
import type { Keys } from './compare.ts';
import { decideObject } from './decide-object.ts';
import { decideTask } from './decide-task.ts';
import {
  type Action,
  blocked,
  type Decision,
  isInTheWay,
  isRepeat,
  isWrite,
  type PlanOptions,
  type Situation,
  type Verdict,
} from './plan.ts';

const PERMITTED: Readonly<Record<Policy, readonly Action[]>> = {
  'full-control': ['create', 'update', 'replace', 'delete', 'run'],
  apply: ['create', 'update', 'run'],
  'create-only': ['create'],
  observe: [],
};

export function decide(
  given: Situation,
  { prefer, reverted }: Pick<PlanOptions, 'prefer' | 'reverted'>,
  keys: Keys,
): Decision {
  const situation: Situation = reverted?.has(given.address)
    ? { ...given, lifecycle: { ...given.lifecycle, onDrift: 'revert' } }
    : given;
  const { type } = situation.kind;
  const decision = type.kind === 'task' ? decideTask(situation, type, keys) : decideObject(situation, prefer, keys);
  const former = situation.record?.address;
  const hidesMove = former !== undefined && former !== situation.address && isWrite(decision.action);
  return hidesMove ? { ...decision, detail: `${decision.detail}; renamed from ${former}` } : decision;
}

/** Stops a write that the resource's policy, protection, hold, manager or type does not allow. */
export function guard(decided: Decision, situation: Situation, state: State, options: PlanOptions): Decision {
  const decision = withTakeover(decided, situation, options);
  if (!isWrite(decision.action)) return decision;
  const verdict =
    againstPolicy(decision, situation, options) ??
    againstProtection(decision, situation) ??
    againstHold(situation, state, options.now) ??
    againstOwner(decision, situation, options) ??
    againstUsers(decision, situation, options) ??
    againstType(decision, situation);
  return verdict ? overrule(decision, verdict) : decision;
}

/** An object that is as declared still has to be written to, or the stack that it came from would go on to delete it. */
function withTakeover(decision: Decision, { live, absent }: Situation, { adopt }: PlanOptions): Decision {
  if (live.status !== 'present' || !live.isAnotherStacks || absent) return decision;
  if (decision.action !== 'adopt' && decision.action !== 'move' && decision.reason !== 'agreed') return decision;
  if (adopt)
    return { ...decision, action: 'update', reason: 'exists', detail: `it is taken over from ${live.manager}` };
  return {
    ...decision,
    detail: `${decision.detail}; ${live.manager} keeps it, and may delete it, until --adopt is given`,
  };
}

/** Keeps what was found, and writes none of it. */
export function overrule<D extends Decision>(decision: D, verdict: Verdict): D {
  return { ...decision, ...verdict, writes: [], conditional: false };
}

/** Whether the object goes when its record does. */
export function isDeletable({
  kind: { type },
  lifecycle,
  record,
}: Pick<Situation, 'kind' | 'lifecycle' | 'record'>): boolean {
  if (type.kind === 'task' || lifecycle.policy === 'observe') return false;
  const onRemove = lifecycle.onRemove ?? type.onRemove;
  return onRemove === undefined ? record?.standing === 'created' : onRemove === 'delete';
}

/** How an object is treated once another has taken its place. */
export function whenReplaced(lifecycle: Lifecycle): Lifecycle {
  const { keepsReplaced, onRemove } = lifecycle;
  if (keepsReplaced === undefined || keepsReplaced === (onRemove === 'keep')) return lifecycle;
  return { ...lifecycle, onRemove: keepsReplaced ? 'keep' : undefined };
}

function actionsOf(decision: Decision, { preview, record }: Situation): Action[] {
  // To a policy, a task's first run makes something and later ones change it.
  const own = decision.action === 'run' && record === undefined ? 'create' : decision.action;
  const nested = preview?.changes.map(({ action }) => action) ?? [];
  return decision.reason === 'previewed' ? nested : [own, ...nested];
}

function againstPolicy(decision: Decision, situation: Situation, { ceiling }: PlanOptions): Verdict | undefined {
  const own = situation.lifecycle.policy;
  const policy = ceiling ? stricter(own, ceiling(situation, decision.reason)) : own;
  const refused = actionsOf(decision, situation).find((action) => !PERMITTED[policy].includes(action));
  if (refused === undefined) return undefined;
  const detail = `${decision.detail}, but ${policy === own ? `policy: ${own} allows no ${refused}` : `this sync may not ${refused} it`}`;
  // Leaving things as they are is what these policies are chosen for. Anything else that is refused needs a person.
  const isExpected = policy === 'observe' || refused === 'update' || refused === 'run';
  return isExpected && !situation.requested ? { action: 'none', reason: 'policy', detail } : blocked('policy', detail);
}

function againstProtection(decision: Decision, situation: Situation): Verdict | undefined {
  const refused = actionsOf(decision, situation).find((action) => action === 'delete' || action === 'replace');
  if (!situation.lifecycle.protect || refused === undefined) return undefined;
  const remedy = situation.resolved
    ? 'remove "protect" first'
    : 'declare it without "protect" and apply first, or use `trueup state forget`';
  return blocked('protected', `${decision.detail}, but it is protected; to ${refused} it, ${remedy}`);
}

function againstHold({ address, record }: Situation, state: State, now: Date): Verdict | undefined {
  const hold = state.activeHold(address, now) ?? (record && state.activeHold(record.address, now));
  if (hold === undefined) return undefined;
  return blocked('held', `${hold.by} holds it until ${timeText(hold.until)}${hold.reason ? `: ${hold.reason}` : ''}`);
}

function againstOwner({ action, detail }: Decision, situation: Situation, { adopt }: PlanOptions): Verdict | undefined {
  const { kind, live, record } = situation;
  if (live.status === 'present' && live.manager !== undefined && !adopt) {
    return blocked('managed-elsewhere', `${live.manager} manages it; give --adopt to write to it all the same`);
  }
  // A replacement under the same name has to delete the old object first.
  const isHalfMade =
    live.status === 'present' &&
    live.attempt === 'unfinished' &&
    isInTheWay({ record, identity: situation.resolved?.identity });
  const goesFirst = action === 'replace' && kind.type.kind === 'object' && (kind.type.identity || isHalfMade);
  if (goesFirst && !isDeletable({ ...situation, lifecycle: whenReplaced(situation.lifecycle) })) {
    const why = record?.standing === 'created' ? 'it is set to be kept' : 'trueup did not create it';
    return blocked(
      'protected',
      `${detail}, but ${why}; set "onRemove: delete", or give --on-remove delete, to let it be replaced`,
    );
  }
  return undefined;
}

function againstUsers(
  { action, detail }: Decision,
  { live }: Situation,
  { destroy }: PlanOptions,
): Verdict | undefined {
  const user = action === 'delete' && !destroy && live.status === 'present' && live.usedBy?.();
  return user ? blocked('dependency', `${detail}, but it is still used by ${user}`) : undefined;
}

function againstType(decision: Decision, situation: Situation): Verdict | undefined {
  const {
    kind: { type },
    live,
    resolved,
    isDisplaced,
  } = situation;
  if (type.kind === 'task' || isRepeat(decision) || (live.status !== 'present' && live.status !== 'absent'))
    return undefined;
  const action = isDisplaced ? 'replace' : (decision.action as 'create' | 'update' | 'replace' | 'delete');
  const refusal = type.review?.(action, live, resolved?.spec, situation.lastSpec);
  return refusal === undefined ? undefined : blocked('refused', refusal);
}
