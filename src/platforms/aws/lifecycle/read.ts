import { type FieldPath, formatPath, isWithin, valueAt, withValueAt } from '../../../model/field-path.ts';
import { notObserved } from '../../../model/platform.ts';
import type { Observation, Present, ReadRequest, StackFacts } from '../../../model/resource-type.ts';
import { equal, type PlainMap, type Value, type ValueMap } from '../../../model/value.ts';
import { Limiter } from '../../../support/limiter.ts';
import type { Aws } from '../client/aws.ts';
import { isUnder } from '../schemas/schema.ts';
import { lastEditOf } from './authors.ts';
import { fingerprintOf, type Kept, stored, withoutSecrets } from './kept.ts';
import { type AwsKind, dotted, isAmong, picked, split } from './kind.ts';
import { partsOf } from './parts.ts';
import { type Depth, foundId, type Reading, readingOf } from './reading.ts';
import { withReferencesResolved } from './references.ts';
import { checkReferences } from './referring.ts';
import { placesOf, routeOf } from './route.ts';
import { Viewer } from './view.ts';
import { Visit } from './visit.ts';

const READS_AT_ONCE = 16;
const ABSENT = { status: 'absent' } as const;

/** What a write has to know of the read that it was planned on. */
export interface Sighting {
  readonly depth: Depth;
  readonly reading: Reading;
  /** All that a person has added, whether or not the engine was told. */
  readonly added: readonly FieldPath[];
  /** Properties that need writing though they seem to agree. */
  readonly stale: readonly string[];
  readonly isAdopted: boolean;
}

export const sightings: WeakMap<Present, Sighting> = new WeakMap();

export function readResources(
  kind: AwsKind,
  aws: Aws,
  requests: readonly ReadRequest[],
  facts: StackFacts,
): Promise<Observation[]> {
  const slots = new Limiter(READS_AT_ONCE);
  return Promise.all(requests.map((request) => slots.run(() => observe(kind, aws, request, facts).catch(notObserved))));
}

async function observe(kind: AwsKind, aws: Aws, request: ReadRequest, facts: StackFacts): Promise<Observation> {
  const { pending, spec, isThorough } = request;
  // Nothing is sent before the first checkpoint.
  if (pending && pending.checkpoint === undefined) return ABSENT;
  const recorded = (pending?.checkpoint ?? request.data) as unknown as Kept | undefined;
  const { properties: declared, directives = recorded?.directives } = spec ? split(spec) : {};
  const applied = recorded?.applied ?? withoutSecrets(kind, declared ?? {}, aws.context.secrets);
  const kept: Kept = { ...(recorded ?? { route: kind.native ? 'sdk' : 'cc-api' }), directives, applied };
  const visit = new Visit(kind, aws, request.id, kept, facts);
  visit.token = pending?.token ?? '';
  if (kept.anchors === undefined) {
    const naming = picked(applied, (name) => kind.namedBy.some(({ property }) => property === name));
    visit.props = { ...applied, ...(await withReferencesResolved(aws, naming, kind.type)) };
  }

  const properties = isThorough ? 'all' : Object.keys({ ...request.recorded(), ...applied, ...declared });
  const depth: Depth = { properties, isFirst: recorded?.applied === undefined || pending !== undefined };
  const reading = await locate(visit, depth, pending !== undefined);
  if (reading === undefined) {
    const isInDoubt = pending && visit.provider.isInDoubt?.(visit.call());
    return isInDoubt ? { status: 'present', value: {}, attempt: 'unfinished', data: stored(kept) } : ABSENT;
  }
  const present = await presentOf(visit, reading, depth, declared, recorded === undefined);
  if (pending && (request.id ?? kept.id) === undefined && isStranger(visit, reading, request.recorded()))
    return present;
  if (pending)
    return Object.assign(present, {
      attempt: reading.answer.failure ? 'failed' : 'unfinished',
      isUpdatable: !visit.provider.resumes,
    } as const);
  if (recorded === undefined && reading.owner)
    Object.assign(present, { manager: `CloudFormation stack ${reading.owner}` });
  if (recorded === undefined && kind.native?.isExclusive)
    Object.assign(present, { manager: 'another stack of that name' });
  return isThorough && hasMoved(visit, present) ? Object.assign(present, await lastEditOf(visit, reading)) : present;
}

/** By its id or, failing that, by its name: one that was deleted and made again by hand has another id. */
async function locate(visit: Visit, depth: Depth, isPending: boolean): Promise<Reading | undefined> {
  const known = visit.id;
  const reading = known ? await readingOf(visit, depth) : undefined;
  if (reading !== undefined || (!isPending && visit.kind.nameIn(visit.written) === undefined)) return reading;
  const found = await foundId(visit);
  if (found === undefined || found === known) return undefined;
  visit.id = found;
  return readingOf(visit, depth);
}

/** The create may never have been sent, and somebody else may have taken the name since. */
function isStranger({ kind, kept }: Visit, { properties }: Reading, intended: PlainMap): boolean {
  if (kind.nameIn(intended) === undefined) return false;
  const found = new Viewer(kind, kept.route, intended, undefined).view(properties);
  return kind.createOnly.some((name) => name in intended && name in found && !equal(found[name], intended[name]));
}

export function viewerOf({ kind, kept }: Visit): Viewer {
  return new Viewer(kind, kept.route, kept.applied ?? {}, kept.baseline);
}

/** Equal for two readings unless a person has changed something in between. */
export function versionOf(visit: Visit, { properties, controlled }: Reading): string {
  const { applied = {}, route } = visit.kept;
  const essence = viewerOf(visit).essence(properties);
  // Cloud Control also reports what other resources do to this one.
  const own =
    route === 'sdk' ? essence : picked(essence, (name) => name in applied || name === visit.kind.schema.tags?.property);
  return fingerprintOf(
    controlled.reduce<Value | undefined>((rest, path) => withValueAt(rest, path, undefined), own) as PlainMap,
  );
}

function hasMoved({ kept }: Visit, { version, added = [] }: Present): boolean {
  return added.length > 0 || version !== (kept.fingerprint ?? fingerprintOf(kept.applied ?? {}));
}

async function presentOf(
  visit: Visit,
  reading: Reading,
  depth: Depth,
  declared: ValueMap | undefined,
  isAdopted: boolean,
): Promise<Present> {
  const { kind, kept, id } = visit;
  const { applied = {}, route } = kept;
  const viewer = viewerOf(visit);
  const { value, behind } = await checkReferences(visit, reading, viewer.view(reading.properties), declared);
  const steered = reading.controlled.map(formatPath);
  const added = viewer
    .added(value, declared ?? applied)
    .filter((path) => !steered.some((outer) => isWithin(formatPath(path), outer)));
  const isShown = ([name]: FieldPath): boolean =>
    route === 'sdk' || depth.properties === 'all' || name === kind.schema.tags?.property;

  const undelivered = declared && routeOf(kind, declared, route) !== route ? (kept.dropped ?? []) : [];
  const stale = [...behind, ...undelivered.filter((name) => declared?.[name] !== undefined)];
  const why = behind.length > 0 ? 'differs from what its dynamic reference gives now' : 'has not been sent yet';
  const present: Present = {
    status: 'present',
    id,
    value,
    version: versionOf(visit, reading),
    outputs: reading.attributes,
    data: stored({
      ...kept,
      baseline: kept.baseline ?? firstBaseline(visit, reading),
      id: undefined,
      progress: undefined,
    }),
    parts: partsOf(kind, id, visit.props),
    isAttachment: kind.native?.isAttachment,
    added: added.filter(isShown),
    controlled: reading.controlled,
    outdated: reading.answer.outdated || (stale.length > 0 ? `${stale[0]} ${why}` : undefined),
    ready: visit.provider.settles ? !reading.answer.busy && !reading.answer.failure : undefined,
    isFixed: (path, wanted) => isFixed(visit, value, path, wanted),
  };
  sightings.set(present, { depth, reading, added, stale, isAdopted });
  return present;
}

/** Of an object that trueup has not written, what no table of defaults can judge is taken as it is. */
function firstBaseline(visit: Visit, { properties }: Reading): PlainMap {
  const { kind, kept, aws } = visit;
  const isTaken = (name: string): boolean =>
    kept.route === 'sdk' ? kind.needsBaseline.includes(name) : name !== kind.schema.tags?.property;
  return withoutSecrets(kind, picked(viewerOf(visit).extras(properties), isTaken), aws.context.secrets);
}

function isFixed({ kind, kept }: Visit, live: PlainMap, path: FieldPath, wanted: Value | undefined): boolean {
  const [here, name] = [dotted(path), path[0] as string];
  const actual = valueAt(live, path);
  if (wanted === undefined && actual !== undefined && equal(actual, kind.defaults[here])) return false;
  if (isAmong(here, kind.createOnly)) return true;
  if (kind.native?.replaces?.(name, valueAt(withValueAt(live, path, wanted), [name]), live)) return true;
  // The field is a whole list, with something fixed inside it.
  return kind.createOnly
    .filter((inner) => isUnder(inner, here))
    .some((inner) => {
      const rest = inner.slice(here.length + 1).split('.');
      const fixedIn = (value: Value | undefined): Value[] =>
        placesOf(value, rest).map((place) => valueAt(value, place) as Value);
      return !equal(fixedIn(wanted), fixedIn(valueAt(kept.applied, path)));
    });
}
