import { Address, anyOf, LOCAL_TARGET, selectorText } from '../model/address.ts';
import type { Guard } from '../model/format.ts';
import { type Lifecycle, stricter } from '../model/lifecycle.ts';
import type { ResourceRecord } from '../state/entries.ts';
import { cached, groupBy } from '../support/collections.ts';
import { isFoundById } from './catalog.ts';
import type { Claimant, Claims } from './claims.ts';
import { decideDeletion } from './decide-object.ts';
import { guard, isDeletable, overrule, whenReplaced } from './guards.ts';
import { weighLosses } from './losses.ts';
import { bare, blocked, type Change, type Situation, UNREAD, type Verdict } from './plan.ts';
import { type Planning, readRecorded, retargeted } from './planning.ts';
import { keptOf, lifecycleOf } from './records.ts';
import type { Resource, Stack } from './stack.ts';

export interface Circumstances {
  /** The declaration that now stands at the record's address or name. */
  readonly successor?: Resource | undefined;
  /** Left out when no declaration can stand in the way. */
  readonly claims?: Claims | undefined;
}

const FORGET = 'if it is gone for good, use `trueup state forget`';

/** What becomes of a record that no declaration has claimed, and of its object. */
export function planRemoval(planning: Planning, record: ResourceRecord, { successor, claims }: Circumstances): Change {
  const { stack, state, catalog, options, keys } = planning;
  const { address, type, target, identity } = record;
  const head = { address, type, target, identity, record };
  const only = (verdict: Verdict): Change => ({ ...head, ...bare(verdict) });
  const forget = (reason: 'kept' | 'gone', detail: string): Change => only({ action: 'forget', reason, detail });

  if (outlineOf(stack).isIncomplete(Address.from(address))) {
    return only(blocked('invalid', 'the part of the source that declares it did not load'));
  }
  // It was seen to be gone, so whatever may be there now is not trueup's.
  if (record.standing === 'absent' || record.pruned)
    return only({ action: 'none', reason: 'gone', detail: 'it is gone' });
  const kind = catalog.kind(record);
  if (kind === undefined)
    return only(
      blocked(
        'unsupported-kind',
        `there is no type called "${type}"; if a plug-in has it, name that under "plugins"; ${FORGET}`,
      ),
    );

  const inForce = lifecycleFor(record, successor, options.destroy);
  if (options.destroy && inForce.resistsDestroy)
    return only(blocked('protected', 'its stack has termination protection; switch that off in the source first'));
  const cause = causeOf(record, successor, options.destroy);
  const isDisplaced = cause.reason === 'superseded' && !record.superseded && isFoundById(kind);
  const own = record.superseded || isDisplaced ? whenReplaced(inForce) : inForce;
  const guards = outlineOf(stack).guardsOver(Address.from(address));
  const unseen = cause.reason === 'undeclared' && !options.allowDelete && guards.find((laid) => laid.doubt)?.doubt;
  // Not even its record goes, which may hold the only copy of a state.
  if (unseen) return only(blocked('needs-allow-delete', `${unseen}; give --allow-delete if it is meant to go`));
  const lifecycle = successor ? own : guarded(own, guards);
  const isStillNamed = identity === undefined || successor?.resolved.identity === identity;
  if (!options.destroy && !isStillNamed && guards.some(({ keepsUndeclared }) => keepsUndeclared))
    return forget('kept', `${cause.detail}; it stays, as its format leaves what it no longer declares`);
  if (!isDeletable({ kind, lifecycle: { ...lifecycle, policy: own.policy }, record })) {
    if (kind.type.kind === 'task') return forget('kept', `${cause.detail}; what it did stays`);
    const why = record.standing === 'created' ? 'it is set to be kept' : 'trueup did not create it';
    const { data } = keptOf(record, keys.cipher);
    const loss =
      data && kind.type.holdsState?.(data) ? '; its state goes, so save that with `trueup state export`' : '';
    return forget('kept', `${cause.detail}; it stays, as ${why}${loss}`);
  }

  const answer = options.offline ? undefined : readRecorded(planning, kind, record);
  if (answer === undefined && !options.offline)
    return only(blocked('no-binding', `target ${target} is not known; ${FORGET}`));
  const live = answer?.result ?? UNREAD;
  if (live.status === 'not-observed') return only(blocked(live.reason, `${live.detail}; ${FORGET}`));
  const elsewhere = answer && retargeted(record, answer.place, live.status === 'unread' ? {} : live);
  if (elsewhere)
    return options.retarget ? forget('kept', `${cause.detail}; what is there now is not its own`) : only(elsewhere);
  const isOthers = record.unfinished && live.status === 'present' && live.attempt === undefined;
  if (live.status === 'absent' || isOthers) return forget('gone', `${cause.detail}, and it is gone already`);

  if (live.status === 'present' && live.isAnotherStacks)
    return forget('kept', `${cause.detail}; ${live.manager} has taken it over`);

  const claimant = answer && claims?.claimantOf(record, answer.place, answer.result);
  if (claimant?.certainty === 'sure') return forget('kept', `${claimant.address} declares it now`);

  const lastSpec = options.destroy && successor?.declaration.type === type ? successor.resolved.spec : undefined;
  const situation: Situation = {
    address,
    kind,
    lifecycle,
    resolved: undefined,
    absent: false,
    record,
    live,
    isDisplaced,
    lastSpec,
  };
  const deletion = decideDeletion(situation, cause, options.prefer, keys);
  // The two types may be views of one object, and nothing here could tell.
  const guardedDecision =
    isDisplaced && successor?.declaration.type !== type
      ? overrule(
          deletion,
          blocked('refused', `it is a ${type}, and its type cannot change; give the new one another id`),
        )
      : guard(deletion, situation, state, options);
  const decision = answer
    ? weighLosses(planning, guardedDecision, situation, answer.place.destination)
    : guardedDecision;
  const isPlain = options.allowDelete || cause.reason !== 'undeclared';
  const doubt =
    decision.action === 'delete' &&
    (claimant ? mayBeClaimed(claimant) : !isPlain && sweeping(stack, planning.matching.addressOf(record)));
  return { ...head, ...(doubt ? overrule(decision, doubt) : decision), situation, place: answer?.place };
}

function causeOf(record: ResourceRecord, successor: Resource | undefined, destroy: boolean | undefined): Verdict {
  if (destroy) return { action: 'delete', reason: 'destroyed', detail: 'the stack is being destroyed' };
  if (successor || record.superseded)
    return {
      action: 'delete',
      reason: 'superseded',
      detail: `another object takes ${record.id ? `the place of ${record.id}` : 'its place'}`,
    };
  return { action: 'delete', reason: 'undeclared', detail: 'it is no longer declared' };
}

/** A successor speaks for the old object too, but cannot take away the protection that it had. */
function lifecycleFor(
  record: ResourceRecord,
  successor: Resource | undefined,
  destroy: boolean | undefined,
): Lifecycle {
  const recorded = lifecycleOf(record);
  const declared = successor?.declaration.lifecycle;
  if (declared === undefined) return recorded;
  // A template's policy may rest on a parameter, which `destroy` is easily run without.
  if (destroy) return record.group && recorded.onRemove === 'keep' ? { onRemove: 'keep', ...declared } : declared;
  const onRemove = recorded.onRemove === 'keep' ? 'keep' : declared.onRemove;
  return { ...declared, onRemove, protect: declared.protect || recorded.protect };
}

/** The nearest guard may tighten what the record says, and never loosen it. */
function guarded(recorded: Lifecycle, guards: readonly Guard[]): Lifecycle {
  const { policy = recorded.policy } = guards.find((laid) => laid.policy) ?? {};
  const { onDrift = recorded.onDrift } = guards.find((laid) => laid.onDrift) ?? {};
  const { onRemove } = guards.find((laid) => laid.onRemove) ?? {};
  return {
    ...recorded,
    policy: stricter(policy, recorded.policy),
    onDrift: recorded.onDrift === 'revert' ? onDrift : recorded.onDrift,
    protect: recorded.protect || guards.some(({ protect }) => protect),
    onRemove: onRemove === 'keep' ? onRemove : recorded.onRemove,
  };
}

function mayBeClaimed({ address, certainty }: Claimant): Verdict {
  return certainty === 'waiting'
    ? blocked('waiting', `${address} may turn out to name the same object`)
    : blocked('dependency', `${address} may name the same object, and has not been read`);
}

/** What the source says of addresses that it does not declare. */
interface Outline {
  readonly isIncomplete: (address: Address) => boolean;
  readonly isSwitchedOff: (address: Address) => boolean;
  /** Nearest first. */
  readonly guardsOver: (address: Address) => Guard[];
  readonly includes: ReadonlySet<string>;
  readonly items: ReadonlySet<string>;
}

const outlines = new WeakMap<Stack, Outline>();

function outlineOf(stack: Stack): Outline {
  const { incomplete, switchedOff, includes, declarations, guards = [] } = stack.source;
  return cached(outlines, stack, () => ({
    isIncomplete: anyOf(incomplete),
    isSwitchedOff: anyOf(switchedOff),
    guardsOver: guardFinder(guards),
    includes: new Set(includes),
    items: new Set(declarations.map(({ address }) => address.item)),
  }));
}

function guardFinder(guards: readonly Guard[]): Outline['guardsOver'] {
  const byPlace = groupBy(guards.toReversed(), ({ under }) => (under ? selectorText(under) : ''));
  return ({ selectors }) => [...selectors, ''].flatMap((place) => byPlace.get(place) ?? []);
}

/** Says so if the declaration went with a whole target, include or condition, which one slip can take away. */
function sweeping(stack: Stack, recorded: string): Verdict | undefined {
  const address = Address.from(recorded);
  const { includes, isSwitchedOff, items } = outlineOf(stack);
  const refuse = (why: string): Verdict => blocked('needs-allow-delete', `${why}; give --allow-delete to delete it`);
  const include = address.scope.join('/');
  if (address.target !== LOCAL_TARGET && !stack.targets.has(address.target))
    return refuse(`target ${address.target} is no longer declared`);
  if (include !== '' && !includes.has(include)) return refuse(`include ${include} is no longer in effect`);
  if (isSwitchedOff(address)) return refuse('its condition no longer holds');
  return items.has(address.item) ? refuse(`it is no longer declared for target ${address.target}`) : undefined;
}
