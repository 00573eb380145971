import type { Origin } from '../model/diagnostic.ts';
import type { Declaration } from '../model/format.ts';
import type { Lifecycle, Policy } from '../model/lifecycle.ts';
import type { Absent, Present, Preview, Probe } from '../model/resource-type.ts';
import type { OutputLookup, PlainMap, ValueMap } from '../model/value.ts';
import type { Action, BlockReason, Drift, Reason } from '../model/verdict.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { Kind } from './catalog.ts';
import type { Comparison } from './compare.ts';
import type { Resolved } from './resolve.ts';
import type { Resource, Stack } from './stack.ts';
import type { Place } from './survey.ts';

export type { Action, BlockReason, Reason };

export interface Verdict {
  readonly action: Action;
  readonly reason: Reason;
  /** The reason in words. */
  readonly detail: string;
}

/** What the three-way comparison of one resource comes to. */
export interface Decision extends Verdict {
  /** Every field that counts, the agreed ones too. */
  readonly fields: readonly Comparison[];
  /** Those of `fields` that the action writes, or that a delete takes with it. */
  readonly writes: readonly Comparison[];
  /** What has happened live since the record. */
  readonly drift?: Drift | undefined;
  /** Earlier changes decide whether it is needed. */
  readonly conditional?: boolean | undefined;
  /** Of a removal: `Losses.version`. */
  readonly lossesVersion?: string | undefined;
}

/** All that is known of one resource. A decision is a pure function of this and the options. */
export interface Situation {
  readonly address: string;
  readonly kind: Kind;
  readonly lifecycle: Lifecycle;
  /** Undefined when the declaration has disappeared. */
  readonly resolved: Resolved | undefined;
  /** Under `destroy`: what the source still says of it. */
  readonly lastSpec?: ValueMap | undefined;
  /** It goes because its declaration has taken up another object, and no replacement was approved for that. */
  readonly isDisplaced?: boolean | undefined;
  readonly absent: boolean;
  readonly record: ResourceRecord | undefined;
  /** `unread` takes live to be as recorded: offline, or for a task that cannot be probed yet. */
  readonly live: Present | Absent | Probe | Unread;
  readonly preview?: Preview | undefined;
  readonly trigger?: Cause | undefined;
  /** A change before it may make a task stale, or an object outdated. */
  readonly disturbedBy?: string | undefined;
  /** It is absent, and this change before it may bring it into being. */
  readonly broughtBy?: string | undefined;
  /** It has no record, and counts as created all the same. */
  readonly isOwn?: boolean | undefined;
  /** Why it is applied again though it may have nothing to write. */
  readonly again?: string | undefined;
  readonly isCheck?: boolean | undefined;
  /** The other tool that has a task as done. */
  readonly doneBy?: string | undefined;
  /** `trueup run` asked for it. */
  readonly requested?: boolean | undefined;
}

export interface Unread {
  readonly status: 'unread';
}
export const UNREAD: Unread = { status: 'unread' };

export interface Cause {
  readonly detail: string;
  readonly isCertain: boolean;
}

export interface Change extends Decision {
  readonly address: string;
  readonly type: string;
  readonly target: string;
  readonly identity: string | undefined;
  readonly origin?: Origin | undefined;
  /** Undefined when the declaration has disappeared. */
  readonly resource?: Resource | undefined;
  readonly place?: Place | undefined;
  /** Undefined if the resource was blocked before it could be compared, or needed no comparing. */
  readonly situation?: Situation | undefined;
  /** The record that this change is about, even if it no longer describes the live object. */
  readonly record: ResourceRecord | undefined;
  /** The record stands in for a missing one, from `--baseline`. */
  readonly isBaseline?: boolean | undefined;
  /** The removal of the old object, which this change is shown together with as one `replace`. */
  readonly replaces?: Change | undefined;
  /** Its record is of an object that was being replaced, and this is the key of the one that it supersedes in turn. */
  readonly displaces?: string | undefined;
  /** With `replaces`: the step that makes the new object. */
  readonly makes?: Change | undefined;
}

export interface Plan {
  readonly stack: Stack;
  readonly options: PlanOptions;
  /** What users see, in execution order. */
  readonly changes: readonly Change[];
  /** What is carried out, in order, each step with those that it waits for. A replacement is two steps. */
  readonly steps: ReadonlyMap<Change, readonly Change[]>;
  /** Outputs as they will be once the plan is applied, as far as that is known. */
  readonly outputs: OutputLookup;
  /** The addresses that its writes make due again, whether or not it can get to them itself. */
  readonly repeats: readonly string[];
  /** The targets of a rollout that have something to write, in the order of their turns. */
  readonly batches: readonly (readonly string[])[];
  readonly rulebook: Rules | undefined;
}

/** The source's rules, for specs that were not known in full when it was checked. */
export interface Rules {
  /** With `isFinal` nothing more will become known, so a rule that cannot be told objects too. */
  objection(declaration: Declaration, spec: ValueMap, outputs: OutputLookup, isFinal: boolean): string | undefined;
}

export interface PlanOptions {
  readonly now: Date;
  /** Every record is taken to have lost its declaration. */
  readonly destroy?: boolean | undefined;
  readonly offline?: boolean | undefined;
  /** Outputs are taken as they are now, rather than as an apply would leave them. */
  readonly asIs?: boolean | undefined;
  /** Gives what the source may learn of a record's outputs, with the rest unknown. */
  readonly screen?: ((outputs: PlainMap) => ValueMap) | undefined;
  readonly prefer?: 'source' | 'live' | undefined;
  readonly allowDelete?: boolean | undefined;
  readonly adopt?: boolean | undefined;
  readonly retarget?: boolean | undefined;
  /** An object that is not the stack's, by its record or its marks, is not observed. */
  readonly owned?: boolean | undefined;
  /** Addresses. What is not selected is not read, and its outputs are taken from the record. */
  readonly selected?: ReadonlySet<string> | undefined;
  /** Addresses of tasks to run whether or not they are stale. */
  readonly requested?: ReadonlySet<string> | undefined;
  /** Addresses. Work on any other is left for a later plan. */
  readonly approved?: ReadonlySet<string> | undefined;
  /** Addresses whose drift is overwritten, whatever their `onDrift`. */
  readonly reverted?: ReadonlySet<string> | undefined;
  /** The most that this run may do to a resource, for a write with that reason. Its own policy holds too. */
  readonly ceiling?: ((situation: Situation, reason: Reason) => Policy) | undefined;
  /** The source at another commit, which stands in for missing records. */
  readonly baseline?: Stack | undefined;
  /** By address, in place of `baseline`: the source that a deployer last applied. Undefined where that cannot be told. */
  readonly deployed?: ReadonlyMap<string, Stack | undefined> | undefined;
}

/** Whether the action touches the target, rather than the record alone. */
export function isWrite(action: Action): boolean {
  return action === 'create' || action === 'update' || action === 'replace' || action === 'delete' || action === 'run';
}

/** An object that is applied again with nothing to write. Only its hooks run. */
export function isRepeat({ action, reason }: Verdict): boolean {
  return action === 'update' && reason === 'propagated';
}

/** The object of a failed create has the name that the next one needs, so it goes before that is made. */
export function isInTheWay({
  record,
  identity,
}: Pick<Change, 'record'> & Partial<Pick<Resolved, 'identity'>>): boolean {
  return record?.unfinished !== undefined && identity !== undefined && record.identity === identity;
}

export function isWork({ action }: Verdict): boolean {
  return action !== 'none' && action !== 'blocked';
}

const NO_FIELDS: readonly Comparison[] = [];

export function stepsOf(change: Change): Change[] {
  return change.makes && change.replaces ? [change.makes, change.replaces] : [change];
}

export function blocked(reason: BlockReason, detail: string): Verdict {
  return { action: 'blocked', reason, detail };
}

/** A decision that writes none of its fields. */
export function decided(
  { action, reason, detail, conditional }: Verdict & Pick<Decision, 'conditional'>,
  fields: readonly Comparison[],
): Decision {
  return { action, reason, detail, fields, writes: NO_FIELDS, drift: undefined, conditional };
}

/** A decision that rests on no fields. */
export function bare(verdict: Verdict): Decision {
  return decided(verdict, NO_FIELDS);
}

/** Blocked before its live state was known, so nothing can be said of its drift. */
export function isUnobserved(change: Change): boolean {
  return change.action === 'blocked' && change.situation === undefined;
}

/** The live edits that a change writes over or deletes. */
export function overwrites({ action, writes }: Change): Comparison[] {
  return isWrite(action) && action !== 'create' ? writes.filter(({ side }) => side === 'live' || side === 'both') : [];
}
