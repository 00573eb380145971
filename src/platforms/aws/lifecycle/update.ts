import { type FieldPath, formatPath, valueAt, withValueAt } from '../../../model/field-path.ts';
import type { Operation, Present, UpdateRequest, Written } from '../../../model/resource-type.ts';
import { isMap, member, type PlainMap } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { identifierOf } from '../control/identifier.ts';
import { Successor } from '../provider.ts';
import { words } from '../schemas/schema.ts';
import { aimAt, concluded, despiteLostReplies, without, writeFacets, writeTags } from './converge.ts';
import { untouchedIfItFails } from './create.ts';
import type { Kept } from './kept.ts';
import { type AwsKind, dotted, split } from './kind.ts';
import { type Sighting, sightings, versionOf } from './read.ts';
import { readBack } from './read-back.ts';
import { type Reading, readingOf } from './reading.ts';
import { routeOf } from './route.ts';
import { Visit } from './visit.ts';

/** AWS has no conditional writes, so the object is read again just before. Undefined if it is gone. */
export async function asPlanned(visit: Visit, live: Present): Promise<Reading | undefined> {
  const reading = await visit.asThePlanSaw(() =>
    readingOf(visit, { ...(sightings.get(live) as Sighting).depth, isFirst: false }),
  );
  if (reading && live.attempt === undefined && versionOf(visit, reading) !== live.version)
    throw new Error('it has changed since the plan read it');
  if (reading) visit.live = { ...reading.attributes, ...reading.properties };
  return reading;
}

export async function updateResource(
  kind: AwsKind,
  aws: Aws,
  request: UpdateRequest,
  operation: Operation,
): Promise<Written> {
  const { properties, directives } = split(request.spec);
  const { depth, added, stale, isAdopted } = sightings.get(request.live) as Sighting;
  const visit = new Visit(kind, aws, request.id, { ...(request.data as unknown as Kept), directives }, operation);
  visit.isAdopted = isAdopted;
  const changed = new Set(request.changed.map(formatPath));
  const left = added.filter((path) => !changed.has(formatPath(path)));
  const written = withoutLeft(properties, left);
  visit.changes = [...request.changed, ...stale.map((name) => [name])];

  await untouchedIfItFails(true, async () => {
    const reading = await asPlanned(visit, request.live);
    if (reading === undefined) throw new Error('it has been deleted since the plan read it');
    const wanted = withRemovalsUndone(visit, properties);
    if (routeOf(kind, written, visit.kept.route) !== visit.kept.route) {
      visit.changes = [...visit.changes, ...(visit.kept.dropped ?? []).map((name) => [name])];
      visit.id = identifierOf(kind.schema, visit.live, visit.id);
      visit.kept = { ...visit.kept, route: 'cc-api' };
    }
    await aimAt(visit, written, wanted);
  });

  const { provider } = visit;
  const tagged = provider.tags ? [kind.schema.tags?.property ?? 'Tags'] : [];
  const separate = [
    ...tagged,
    ...(provider.facets ?? []).flatMap((facet) => (facet.write ? words(facet.properties) : [])),
  ];
  const isDue = visit.changes.length === 0 || visit.changes.some(([name]) => !separate.includes(name as string));
  const [before, former] = [visit.id, visit.live];
  return despiteLostReplies(async (isAgain) => {
    const now = isAgain ? await readingOf(visit, depth) : undefined;
    if (now) visit.live = { ...now.attributes, ...now.properties };
    const made = isDue ? await provider.update?.(visit.call()) : undefined;
    if (made instanceof Successor) visit.id = made.id;
    await writeFacets(visit, false);
    await writeTags(visit);
    const again = { ...depth, isFirst: false };
    const { reading, lagging } = await readBack(visit, former, again, operation.waits);
    return { ...concluded(visit, reading, again, [...left, ...lagging]), isAnother: visit.id !== before };
  });
}

/** What the source declares, out of a spec that also carries the drift which is being left. */
function withoutLeft(properties: PlainMap, left: readonly FieldPath[]): PlainMap {
  const isKey = ([item, name]: FieldPath): boolean => typeof item === 'object' && Object.hasOwn(item, name as string);
  const items = left.flatMap((path) => (isKey(path.slice(-2)) ? [path.slice(0, -1)] : []));
  const rest = without(properties, [...items, ...left]);
  const isHollow = (value: unknown): boolean => typeof value === 'object' && Object.values(value ?? {}).every(isHollow);
  return without(
    rest,
    left.flatMap(([name]) => (isHollow(rest[name as string]) ? [[name as string]] : [])),
  );
}

/** Most services take a property that is left out to stay as it is, so one that is to go is set to what it was before. */
function withRemovalsUndone({ kind, kept, changes, live }: Visit, properties: PlainMap): PlainMap {
  const name = kind.name?.property ?? '';
  const own = kept.anchors?.[name] ?? live[name];
  return changes.reduce<PlainMap>(
    (wanted, change) => {
      const path = properties[change[0] as string] === undefined ? change.slice(0, 1) : change;
      if (
        valueAt(properties, path) !== undefined ||
        (path.length > 1 && !isMap(valueAt(properties, path.slice(0, -1))))
      )
        return wanted;
      const original = valueAt(kept.applied, path) === undefined ? valueAt(kept.baseline, path) : undefined;
      const usual = original ?? (kept.route === 'sdk' ? member(kind.defaults, dotted(path)) : undefined);
      return usual === undefined ? wanted : (withValueAt(wanted, path, usual) as PlainMap);
    },
    own === undefined ? properties : { [name]: own, ...properties },
  );
}
