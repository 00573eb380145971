import { sha256 } from '../model/bytes.ts';
import { type Origin, UserError } from '../model/diagnostic.ts';
import type { Legacy } from '../model/format.ts';
import type { Observation, Present, Probe } from '../model/resource-type.ts';
import { canonical, type OutputLookup, type PlainMap, referencesOf, UNKNOWN, Unknown } from '../model/value.ts';
import type { ResourceRecord } from '../state/entries.ts';
import { baselineRecord, legacyOf, legacyRecord } from './baseline.ts';
import { isFoundById } from './catalog.ts';
import { Claims } from './claims.ts';
import { decide, guard, isDeletable, overrule } from './guards.ts';
import { Influences } from './influences.ts';
import { weighLosses } from './losses.ts';
import {
  bare,
  blocked,
  type Cause,
  type Change,
  type Decision,
  isRepeat,
  isWork,
  type Situation,
  UNREAD,
  type Verdict,
} from './plan.ts';
import { planRemoval } from './plan-removal.ts';
import { isSelected, type Planning, reach, read, retargeted, strayed, unobserved } from './planning.ts';
import { handleOf, keptOf, lifecycleOf } from './records.ts';
import { reinstated } from './reinstate.ts';
import { againMarks } from './repeats.ts';
import { located, outputsOf, problemsIn, type Resolved, resolveSpec } from './resolve.ts';
import type { Resource } from './stack.ts';
import { type Answer, type Destination, type Previewed, questionKey } from './survey.ts';

const POSTPONED: Verdict = { action: 'none', reason: 'postponed', detail: 'its work is left for a later plan' };
const OWED: Cause = { detail: 'an earlier run left it due', isCertain: true };

/** A declaration with its spec resolved, on the way to becoming a change. */
interface Subject {
  readonly resource: Resource;
  readonly resolved: Resolved;
  readonly identity: string | undefined;
  readonly record: ResourceRecord | undefined;
  readonly displaces?: string | undefined;
}

/** What one pass of the planner finds out only at its end, and the next takes into account. Both are by address. */
export interface Hindsight {
  /** Those whose old object cannot go. */
  readonly stalls: ReadonlyMap<string, Verdict>;
  readonly repeats: ReadonlyMap<string, string>;
}

/** Plans every declaration, each after those that it depends on. */
export class DeclaredPlanner {
  readonly claims: Claims;
  readonly #planning: Planning;
  readonly #hindsight: Hindsight;
  readonly #influences: Influences;
  readonly #changes = new Map<string, Change>();

  constructor(planning: Planning, hindsight: Hindsight) {
    this.#planning = planning;
    this.#hindsight = hindsight;
    this.#influences = new Influences(planning.stack.source.procedure?.isSequential);
    this.claims = new Claims(planning);
  }

  planAll(): Map<string, Change> {
    for (const resource of this.#planning.stack.resources.values()) {
      const change = this.#plan(resource);
      if (change !== undefined) this.#changes.set(change.address, change);
    }
    return this.#changes;
  }

  #plan(resource: Resource): Change | undefined {
    const planning = this.#planning;
    const { declaration, kind } = resource;
    const address = declaration.address.text;
    let resolved = resource.resolved;
    let destination: Destination | undefined;
    let invalid: UserError | undefined;
    const unknown: string[] = [];
    const lookup: OutputLookup = (other, name) => {
      const value = planning.lookup(other, name);
      if (value instanceof Unknown) unknown.push(other);
      return value;
    };
    try {
      if (resource.isDeferred) resolved = resolveSpec(declaration, kind, planning.stack.root, lookup);
      if (!declaration.obstacle)
        destination = planning.destinations.declared(declaration.address.target, kind.platform);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      invalid = error;
    }
    const identity = typeof resolved.identity === 'string' ? resolved.identity : undefined;
    const claimed = this.claims.claim(resource, resolved.identity);
    const former = reinstated(planning, resource, resolved, claimed);
    const subject = { resource, resolved, identity, record: former ?? claimed, displaces: former && claimed?.key };

    if (!isSelected(planning, address)) {
      this.claims.passOver(resource, resolved.identity, subject.record, destination);
      this.#publishOutputs(subject, undefined);
      return undefined;
    }
    const obstacle = invalid
      ? blocked('invalid', problemsIn(invalid, declaration))
      : (this.#obstacle(subject, destination) ?? leftOutAmong(unknown, planning));
    const planned = obstacle
      ? this.#stopped(subject, obstacle, invalid?.diagnostics[0]?.origin ?? refusedAt(declaration))
      : this.#observe(subject, destination as Destination);
    const change = this.#influences.pass(resource, planned);
    this.#publishOutputs(subject, change);
    return change;
  }

  /** Why the resource cannot even be read yet. */
  #obstacle({ resource, resolved }: Subject, destination: Destination | undefined): Verdict | undefined {
    const { address, spec, obstacle } = resource.declaration;
    const { type } = resource.kind;
    if (obstacle) return blocked(obstacle.reason, obstacle.detail);
    const waitFor = (what: string, references: readonly string[]): Verdict => {
      const awaited = [...new Set(references)].join(' and ') || 'a secret';
      return blocked('waiting', `${what} is not known until ${awaited} has been applied`);
    };
    if (destination === undefined) {
      return waitFor(
        `target ${address.target}`,
        referencesOf(this.#planning.stack.targets.get(address.target)?.settings ?? {}),
      );
    }
    const { rulebook, lookup } = this.#planning;
    const objection = resource.isDeferred && rulebook?.objection(resource.declaration, resolved.spec, lookup, false);
    if (objection) return blocked('refused', objection);
    if (resolved.identity instanceof Unknown) return waitFor('its name', referencesOf(spec));
    if (!resolved.isKnown && type.kind === 'object' && type.preview) return waitFor('its own plan', referencesOf(spec));
    return undefined;
  }

  #observe(subject: Subject, destination: Destination): Change {
    const planning = this.#planning;
    const { resource, resolved, identity } = subject;
    const { kind, declaration } = resource;
    const legacy = subject.record === undefined ? legacyOf(planning, declaration) : undefined;
    const left = legacy && legacyRecord(planning, resource, legacy);
    const baseline = legacy || subject.record ? left?.record : baselineRecord(planning, resource, identity);
    // Its object is found by what the other tool applied, which rests on answers that are still to come.
    if (left?.resolved.isKnown === false && planning.survey.open.size > 0)
      return this.#stopped(subject, blocked('waiting', 'it has not been read yet'));
    if (baseline && isFoundById(kind) && (baseline.id ?? identity) === undefined)
      return this.#stopped(subject, blocked('no-binding', 'only the state knows which object it is'));
    const sought = left ? { ...subject, resolved: left.resolved } : subject;
    const answer = planning.options.offline ? undefined : this.#ask(sought, baseline, destination);
    const place = answer?.place;
    let live: Situation['live'] | Observation = answer?.result ?? UNREAD;
    const spreading = planning.options.asIs ? undefined : this.#influences.spreadingBefore(resource);
    const isUnsupported = live.status === 'not-observed' && live.reason === 'unsupported-kind';
    if (isUnsupported && (spreading || this.#awaitsCreation(resource))) live = { status: 'absent' };
    if (live.status === 'not-observed') return this.#stopped(subject, unobserved(live));
    if (planning.matching.isUnsettled(declaration.address, identity) && !planning.options.offline) {
      return this.#stopped(
        subject,
        blocked('read-failed', 'an earlier run was cut short, and how far it got cannot be read'),
      );
    }

    const seen = live.status === 'present' || live.status === 'absent' ? live : undefined;
    for (const found of seen?.problems ?? []) planning.problems.push(located(found, declaration));
    const record =
      place && identity !== undefined && seen
        ? this.claims.sight(resource, identity, place, seen, subject.record)
        : subject.record;
    if (planning.options.owned && live.status === 'present' && !isOwned(live, record))
      return this.#stopped(
        { ...subject, record },
        blocked('filtered', "it exists and is not this stack's, so --owned leaves it out"),
      );
    const elsewhere =
      place &&
      (record
        ? retargeted(record, place, seen ?? {})
        : strayed(planning, declaration.address.target, place, seen?.within));
    if (elsewhere && !planning.options.retarget) return this.#stopped({ ...subject, record }, elsewhere);

    // An object of another type under this name goes first, if it is trueup's to delete.
    const former = record && record.type !== declaration.type && !elsewhere && !declaration.absent ? record : undefined;
    const removal = former && planRemoval(planning, former, { successor: resource });
    const replaces = removal?.action === 'delete' || removal?.action === 'blocked' ? removal : undefined;
    if (replaces) live = { status: 'absent' };

    const fits = record !== undefined && !elsewhere && describes(record, declaration, live);
    const standIn = record === undefined ? baseline : undefined;
    const situation: Situation = {
      address: declaration.address.text,
      kind,
      lifecycle: declaration.lifecycle,
      resolved,
      absent: declaration.absent,
      record: fits ? record : standIn && describes(standIn, declaration, live) ? standIn : undefined,
      live: kind.type.kind === 'task' && live.status === 'absent' ? UNREAD : live,
      trigger: this.#triggerOf(resource, record),
      disturbedBy: this.#disturbance(resource, resolved, record),
      broughtBy: live.status === 'absent' && identity !== undefined && !replaces ? spreading?.address : undefined,
      isOwn:
        !record &&
        live.status === 'present' &&
        (live.standing === 'created' ||
          (live.isAttachment && live.parts?.some((part) => planning.matching.hasMade(part)))),
      again: this.#repeatOf(declaration.address.text, record),
      isCheck: declaration.isCheck,
      doneBy: declaration.doneBy,
      requested: planning.options.requested?.has(declaration.address.text),
    };
    const matched = {
      resource,
      resolved,
      identity,
      record: replaces ? undefined : record,
      displaces: subject.displaces,
    };
    const found = { situation, place, replaces, isBaseline: standIn !== undefined };
    const change = this.#decide(matched, found, destination);
    return legacy && !planning.options.asIs && !planning.options.adopt ? overrule(change, leftTo(legacy)) : change;
  }

  #ask(
    { resource: { kind, declaration }, resolved, identity, record }: Subject,
    baseline: ResourceRecord | undefined,
    destination: Destination,
  ): Answer<Observation | Probe> | undefined {
    const planning = this.#planning;
    const { type } = kind;
    if (type.kind === 'object') {
      const own = record?.type === type.name ? record : undefined;
      const { absent } = declaration;
      return read(planning, destination, { kind, identity, record: own ?? baseline, spec: resolved.spec, absent });
    }
    const isManual = type.isManual(resolved.spec);
    if (isManual && !planning.options.requested) return undefined;
    if (isManual || !resolved.isKnown) return reach(planning, destination);
    const key = questionKey('probe', destination, type.name, sha256(canonical(resolved.spec)));
    return planning.survey.ask({ ask: 'probe', key, destination, type, request: () => resolved.spec as PlainMap });
  }

  #decide(subject: Subject, found: Found & { readonly situation: Situation }, destination: Destination): Change {
    const { state, options, keys } = this.#planning;
    const previewed = this.#preview(found.situation, subject.identity, destination);
    if (previewed?.status === 'not-observed') return this.#stopped(subject, unobserved(previewed));
    const situation = previewed ? { ...found.situation, preview: previewed.preview } : found.situation;
    const guarded = guard(decide(situation, options, keys), situation, state, options);
    const decision = weighLosses(this.#planning, guarded, situation, destination);
    const stall = this.#hindsight.stalls.get(situation.address);
    const isPostponed = options.approved?.has(situation.address) === false;
    const verdict = isWork(decision) && (isPostponed ? POSTPONED : stall);
    return changeOf(subject, verdict ? overrule(decision, verdict) : decision, { ...found, situation });
  }

  #preview(situation: Situation, identity: string | undefined, destination: Destination): Previewed | undefined {
    const { address, kind, resolved, record, live, absent } = situation;
    const { type } = kind;
    if (type.kind === 'task' || !type.preview || absent || (live.status !== 'present' && live.status !== 'absent'))
      return undefined;
    return this.#planning.survey.ask({
      ask: 'preview',
      key: questionKey('preview', destination, type.name, address),
      destination,
      type,
      request: () => ({
        ...handleOf(record, identity, this.#planning.keys.cipher),
        spec: resolved?.spec as PlainMap,
        live,
      }),
    }).result;
  }

  #stopped(subject: Subject, verdict: Verdict, origin?: Origin): Change {
    this.claims.passOver(subject.resource, subject.resolved.identity, subject.record, undefined);
    return changeOf(subject, bare(verdict), { origin });
  }

  /** Its kind may be made by this same plan. A platform that implies an order knows that for itself. */
  #awaitsCreation({ declaration: { dependsOn, spec } }: Resource): boolean {
    return dependsOn.concat(referencesOf(spec)).some((address) => this.#changes.get(address)?.action === 'create');
  }

  #triggerOf(
    { declaration: { address }, kind: { type } }: Resource,
    record: ResourceRecord | undefined,
  ): Cause | undefined {
    const { triggered } = this.#planning.state;
    const isOwed = triggered.has(address.text) || (record !== undefined && triggered.has(record.address));
    return isOwed && (type.kind === 'task' || type.restartable) ? OWED : this.#influences.triggerOf(address.text);
  }

  #repeatOf(address: string, record: ResourceRecord | undefined): string | undefined {
    const isOwed = againMarks(this.#planning.state, address, record?.address).length > 0;
    return this.#hindsight.repeats.get(address) ?? (isOwed ? OWED.detail : undefined);
  }

  #disturbance(resource: Resource, resolved: Resolved, record: ResourceRecord | undefined): string | undefined {
    const { type } = resource.kind;
    if (!type.isWatchful?.(resolved.spec)) return undefined;
    const { matching, catalog } = this.#planning;
    const isLeaving = (other: ResourceRecord): boolean => {
      const kind = catalog.kind(other);
      return (
        matching.unclaimed.has(other) && !!kind && isDeletable({ kind, lifecycle: lifecycleOf(other), record: other })
      );
    };
    return (
      this.#influences.writeBefore(resource) ??
      record?.dependsOn?.find((address) => matching.at(address).some(isLeaving))
    );
  }

  #publishOutputs({ resource, resolved, record: claimed }: Subject, change: Change | undefined): void {
    const record = change ? change.situation?.record : claimed;
    const live = change?.situation?.live;
    const recorded = (): PlainMap => {
      const { keys, options } = this.#planning;
      const { outputs: kept = {} } = keptOf(record, keys.cipher);
      return (options.screen?.(kept) ?? kept) as PlainMap;
    };
    const current = (): PlainMap => ({
      ...recorded(),
      ...(live?.status === 'present' && live.outputs),
    });
    const isCurrent = this.#planning.options.asIs && (record !== undefined || live?.status === 'present');
    const outputs = outputsOf(resource.kind, resolved, current, isCurrent ? 'nothing' : pendingIn(change, record));
    // The update that is due may be what gives it its outputs.
    const isOutdated = live?.status === 'present' && live.outdated !== undefined;
    this.#planning.outputs.set(
      resource.declaration.address.text,
      isOutdated ? (name) => outputs(name) ?? UNKNOWN : outputs,
    );
  }
}

type Found = Pick<Change, 'situation' | 'place' | 'replaces' | 'isBaseline' | 'origin'>;

/** Spelt out, since Node 20 gives each object that extends a spread a shape of its own, at several times the cost. */
function changeOf({ resource, identity, record, displaces }: Subject, decision: Decision, found: Found): Change {
  const { address, type } = resource.declaration;
  const { action, reason, detail, fields, writes, drift, conditional } = decision;
  const { situation, place, replaces, isBaseline, origin } = found;
  return {
    address: address.text,
    type,
    target: address.target,
    identity,
    resource,
    record,
    action,
    reason,
    detail,
    fields,
    writes,
    drift,
    conditional,
    situation,
    place,
    replaces,
    displaces,
    isBaseline,
    origin,
  };
}

/** Nothing in this run will give the value. */
function leftOutAmong(needed: readonly string[], planning: Planning): Verdict | undefined {
  const other = planning.options.asIs ? undefined : needed.find((address) => !isSelected(planning, address));
  return other ? blocked('dependency', `it needs a value of ${other}, which is left out of this plan`) : undefined;
}

function isOwned({ standing = 'foreign', isAnotherStacks }: Present, record: ResourceRecord | undefined): boolean {
  return record ? !isAnotherStacks : standing !== 'foreign';
}

function leftTo({ manager, tool }: Legacy): Verdict {
  return blocked('managed-elsewhere', `${manager} deploys it; \`trueup import --from-${tool}\` takes that over`);
}

function refusedAt({ obstacle, site }: Resource['declaration']): Origin | undefined {
  return obstacle?.reason === 'refused' || obstacle?.reason === 'invalid' ? site.locate([]) : undefined;
}

/** Whether the record is a past version of this declaration and of the object that is there. */
function describes(
  record: ResourceRecord,
  { type, absent }: Resource['declaration'],
  live: Situation['live'],
): boolean {
  if (record.type !== type || (record.standing === 'absent' && !absent)) return false;
  return !record.unfinished || live.status !== 'present' || live.attempt !== undefined;
}

function pendingIn(change: Change | undefined, record: ResourceRecord | undefined): 'nothing' | 'update' | 'anything' {
  if (change?.action === 'update') return isRepeat(change) ? 'nothing' : 'update';
  if (change === undefined || change.action === 'blocked' || change.reason === 'postponed')
    return record ? 'nothing' : 'anything';
  return change.action === 'none' || change.action === 'adopt' || change.action === 'move' ? 'nothing' : 'anything';
}
