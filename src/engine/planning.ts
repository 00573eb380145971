import { type Diagnostic, fail } from '../model/diagnostic.ts';
import type { Absent, NotObserved, ObjectType, Observation, Present } from '../model/resource-type.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { type OutputLookup, Secret, UNKNOWN } from '../model/value.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { State } from '../state/state.ts';
import { cached } from '../support/collections.ts';
import { type Catalog, isFoundById, type Kind } from './catalog.ts';
import type { Keys } from './compare.ts';
import { Destinations } from './destinations.ts';
import { Matching } from './matching.ts';
import { blocked, type PlanOptions, type Rules, type Verdict } from './plan.ts';
import { readRequest, type Sought } from './records.ts';
import type { Outputs } from './resolve.ts';
import type { Stack } from './stack.ts';
import { type Answer, type Destination, isPinOf, type Place, questionKey, type Survey } from './survey.ts';

export interface PlanInputs {
  readonly stack: Stack;
  readonly state: State;
  readonly catalog: Catalog;
  readonly keys: Keys;
  readonly options: PlanOptions;
  readonly rulebook?: Rules | undefined;
}

/** What one pass of the planner works with. */
export interface Planning extends PlanInputs {
  readonly survey: Survey;
  readonly matching: Matching;
  readonly destinations: Destinations;
  /** By address, filled in as the pass goes. */
  readonly outputs: Map<string, Outputs>;
  readonly lookup: OutputLookup;
  /** What the targets find wrong with the source. */
  readonly problems: Diagnostic[];
}

export function startPlanning(inputs: PlanInputs, survey: Survey): Planning {
  const { stack, state, keys } = inputs;
  const outputs = new Map<string, Outputs>();
  const lookup = lookupIn(outputs, keys.secrets);
  const destinations = new Destinations(stack, state, keys.cipher, lookup);
  return { ...inputs, survey, matching: new Matching(stack, state), destinations, outputs, lookup, problems: [] };
}

/** An address that `outputs` lacks is left to `otherwise`. */
export function lookupIn(
  outputs: ReadonlyMap<string, Outputs>,
  secrets: KnownSecrets,
  otherwise: OutputLookup = () => UNKNOWN,
): OutputLookup {
  return (address, name) => {
    const outputsOf = outputs.get(address);
    if (outputsOf === undefined) return otherwise(address, name);
    const value = outputsOf(name);
    if (value === undefined)
      fail(`${address} has no output "${name}"`, 'Check the name, and that the resource exists.');
    if (value instanceof Secret) secrets.add(value);
    return value;
  };
}

export function isSelected({ options: { selected } }: PlanInputs, address: string): boolean {
  return selected === undefined || selected.has(address);
}

export function reach({ survey }: Planning, destination: Destination): Answer<Absent | NotObserved> {
  return survey.ask({ ask: 'reach', key: questionKey('reach', destination, '', ''), destination });
}

export function read(planning: Planning, destination: Destination, sought: Sought): Answer<Observation> {
  const { kind, identity, record } = sought;
  const subject = isFoundById(kind) ? (record?.key ?? identity) : (identity ?? record?.key);
  if (subject === undefined) return reach(planning, destination);
  return planning.survey.ask({
    ask: 'read',
    key: questionKey('read', destination, kind.type.name, subject),
    destination,
    type: kind.type as ObjectType,
    request: () => ({ ...readRequest(sought, planning.keys.cipher), isThorough: planning.options.asIs }),
  });
}

/** Reads an object by its record alone. Undefined if nothing says any more how to reach its target. */
export function readRecorded(planning: Planning, kind: Kind, record: ResourceRecord): Answer<Observation> | undefined {
  const destination = planning.destinations.ofRecord(record, kind.platform);
  return destination && read(planning, destination, { kind, identity: record.identity, record });
}

/** Equal for two identities only if they name one object, whatever their targets are called. */
export function objectKey(place: Place, identity: string, live: Observation): string {
  return `${place.key}\0${(live.status !== 'not-observed' && live.canonical) || identity}`;
}

export function unobserved({ reason, detail }: NotObserved): Verdict {
  return blocked(reason, detail);
}

/** Says so if the record is of another target, or another object, than its name now leads to. */
export function retargeted(
  record: Pick<ResourceRecord, 'target' | 'pin' | 'within' | 'id'>,
  place: Place,
  live: Pick<Present, 'id' | 'within'>,
): Verdict | undefined {
  const differ = (recorded?: string, now?: string): boolean =>
    recorded !== undefined && now !== undefined && recorded !== now;
  const remedy = 'if that is meant, give --retarget';
  if (differ(record.pin, place.pin) && !isPinOf(place, record.pin)) {
    return blocked('retargeted', `"${record.target}" was ${record.pin} and now leads to ${place.pin}; ${remedy}`);
  }
  if (differ(record.within, live.within))
    return blocked('retargeted', `"${record.target}" stood for ${record.within} and now for ${live.within}; ${remedy}`);
  if (!differ(record.id, live.id)) return undefined;
  return blocked('retargeted', `its id was ${record.id}, and the object of that name is now ${live.id}; ${remedy}`);
}

type Whereabouts = Pick<ResourceRecord, 'target' | 'pin' | 'within'>;

const whereabouts = new WeakMap<Planning, Whereabouts[]>();

/** The same for a declaration with no record, by the others of its target: a switched context must not get what is new. */
export function strayed(
  planning: Planning,
  target: string,
  place: Place,
  within: string | undefined,
): Verdict | undefined {
  const known = cached(whereabouts, planning, () => {
    const records = [...planning.state.records.values()];
    return [
      ...new Map(records.map((record) => [`${record.target}\0${record.pin}\0${record.within}`, record])).values(),
    ];
  });
  const verdicts = known
    .filter((record) => record.target === target)
    .map((record) => ({ record, verdict: retargeted(record, place, { within }) }));
  // A record that names its own namespace says nothing of the default one.
  const alike = verdicts.filter(({ record }) => within !== undefined && record.within !== undefined);
  const telling = alike.length > 0 ? alike : verdicts;
  return telling.every(({ verdict }) => verdict) ? telling[0]?.verdict : undefined;
}
