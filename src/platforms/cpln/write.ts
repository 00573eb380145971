import { messageOf } from '../../model/diagnostic.ts';
import { formatPath, valueAt, withValueAt } from '../../model/field-path.ts';
import {
  type Absent,
  type CreateRequest,
  type DeleteRequest,
  type Operation,
  type Present,
  Transient,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../model/resource-type.ts';
import { KnownSecrets } from '../../model/secrets.ts';
import { equal, hasUnknown, type Plain, type PlainMap, type ValueMap } from '../../model/value.ts';
import { differences } from '../../support/differences.ts';
import { mapAt } from '../../support/pick.ts';
import { Refusal, Unanswered, unlessMissing } from './client/api.ts';
import { keyFieldOf } from './defaults.ts';
import type { Kind } from './kinds.ts';
import { identityOf, mentionsIn, type Name, relativeLink } from './links.ts';
import { isMark, marksFor, originFor, originOf } from './marks.ts';
import { type Memory, Sighting, sightingOf } from './observe.ts';
import type { Org } from './org.ts';
import { contentsOf } from './read.ts';
import { awaitRollout, waitUntil } from './rollout.ts';
import { comparedIn, nameOf } from './spec.ts';

const untouched = (error: unknown): never => {
  throw new Untouched(messageOf(error));
};

export function review(kind: Kind, action: string, live: Present | Absent, spec?: ValueMap): string | undefined {
  if (action === 'update') return undefined;
  if (kind.madeBy) return `trueup cannot ${action} it: ${kind.madeBy}`;
  if (action !== 'delete' && kind.name === 'secret' && spec && spec.data === undefined)
    return 'it has to be made, and declares no "data"';
  if (live.status === 'absent') return undefined;
  const slip = action === 'replace' && spec && slipIn(kind, spec);
  if (slip) return slip;
  const { tags, origin } = sightingOf(live).object;
  if (origin === 'builtin') return 'it is built in, and cannot be deleted';
  return [true, 'true'].includes(mapAt(tags)['cpln/protected'] as string)
    ? 'it has the tag cpln/protected; take that off first'
    : undefined;
}

/** The server would refuse it only once the old object had been deleted. */
function slipIn({ fixed = {} }: Kind, spec: ValueMap): string | undefined {
  const [path, known] =
    Object.entries(fixed).find(([at, values]) => {
      const value = valueAt(spec, at.split('.'));
      return value !== undefined && !hasUnknown(value) && !values.includes(value as string);
    }) ?? [];
  return known && `it would be deleted for a ${path} that is none of: ${known.join(', ')}`;
}

/** Only the vendor's own tools are known to be understood when a link leaves out its GVC. */
function withWholeLinks(fields: PlainMap, name: Name): PlainMap {
  return mentionsIn(fields, name)
    .filter(({ org, gvc, path }) => !org && gvc && (valueAt(fields, path) as string).startsWith('//'))
    .reduce((rest, link) => withValueAt(rest, link.path, relativeLink(link)) as PlainMap, fields);
}

interface Extras {
  readonly outputs?: PlainMap;
  readonly memory?: PlainMap;
}

/** The server quotes what it finds wrong, and a short value of a secret is not among those that the run hunts for. */
function scrubbed(error: unknown, kind: Kind, { data = null }: PlainMap): string {
  const secrets = new KnownSecrets();
  if (kind.name === 'secret') secrets.add(data);
  return secrets.scrub(messageOf(error));
}

function written(sighting: Sighting, sent: PlainMap, operation: Operation, { outputs, memory }: Extras): Written {
  const value = sighting.view(sent);
  const altered = Array.from(differences(sent, value, keyFieldOf), ({ path }) => formatPath(path));
  if (altered.length > 0) operation.notice(`Control Plane has not taken ${altered.join(', ')} as declared`);
  const [data, rolls] = [{ ...sighting.memoryAfter(sent), ...memory }, sighting.name.kind === 'workload'];
  return {
    value,
    id: sighting.id,
    outputs: { ...sighting.outputs(), ...outputs },
    data: rolls && operation.waits ? { ...data, isAwaited: true } : data,
    dataWhenReady: data,
    whenReady: rolls ? () => awaitRollout(sighting, operation) : undefined,
  };
}

export async function createObject(
  kind: Kind,
  org: Org,
  { spec }: CreateRequest,
  operation: Operation,
): Promise<Written> {
  const name = org.whole(nameOf(kind, spec));
  // A POST may well overwrite what has that name.
  if (await org.find(name).catch(untouched)) throw new Untouched('it has appeared since the plan');
  const fields = comparedIn(kind, spec);
  const origin = originFor(identityOf(nameOf(kind, spec)), operation);
  const body = {
    kind: kind.name,
    name: name.name,
    ...(spec.data !== undefined && { data: spec.data }),
    ...withWholeLinks(fields, name),
    tags: { ...mapAt(fields.tags), ...marksFor({ org, name, object: {} }, origin, operation) },
  };
  // After a crash, this tells what the server has added.
  await operation.checkpoint(fields);
  let doubt: string | undefined;
  const reply = await org.api.send('POST', org.collectionOf(name), body).catch((error: unknown) => {
    if (!(error instanceof Unanswered)) throw new Untouched(scrubbed(error, kind, spec));
    doubt = scrubbed(error, kind, spec);
  });
  const object = await org.find(name);
  if (object === undefined)
    throw doubt ? new Transient(doubt) : new Error('Control Plane does not show it after the write');
  if (doubt && originOf({ org, name, object }) !== origin) throw new Untouched('it has appeared since the plan');
  const bootstrap: PlainMap =
    kind.name === 'agent' ? { bootstrap: mapAt(reply ?? undefined, 'status', 'bootstrapConfig') } : {};
  return written(new Sighting(org, name, object), fields, operation, { outputs: bootstrap });
}

/** The object as it is now. The server counts its own changes as versions too, but a secret's cannot be told apart. */
async function confirmed(planned: Sighting): Promise<Sighting | undefined> {
  const { org, kind, name, object: before } = planned;
  const object = await org.find(name).catch(untouched);
  if (object === undefined) return undefined;
  const isSame =
    object.version === before.version ||
    (kind.name !== 'secret' && equal(comparedIn(kind, object), comparedIn(kind, before)));
  if (!isSame || object.id !== before.id) throw new Untouched('it has changed since the plan');
  return new Sighting(org, name, object);
}

/** Each field is swapped whole, as a merge would leave what the source has removed. */
function patchOf(now: Sighting, { spec, changed, live, identity = '' }: UpdateRequest, operation: Operation): PlainMap {
  const { kind, name, object } = now;
  const { tags, description = name.name, ...fields } = withWholeLinks(comparedIn(kind, spec), name);
  // A secret's values go with its type.
  const isChanged = (key: string): boolean =>
    changed.some(([first]) => first === key || (kind.name === 'secret' && first === 'type' && key === 'data'));
  const unseen = Object.entries(mapAt(object.tags)).filter(
    ([tag]) => !isMark(tag) && !Object.hasOwn(mapAt(live.value.tags), tag),
  );
  const origin = (originOf(now) ?? 'adopted') === 'adopted' ? 'adopted' : originFor(identity, operation);
  const patch: Record<string, Plain> = {
    ...(object.id !== undefined && { id: object.id }),
    ...(object.version !== undefined && { version: object.version }),
    ...(isChanged('description') && { description }),
    '$replace/tags': { ...Object.fromEntries(unseen), ...mapAt(tags), ...marksFor(now, origin, operation) },
  };
  const dropped: string[] = [];
  for (const key of Object.keys(kind.fields).filter(isChanged)) {
    const isHidden = kind.name === 'secret' && key === 'data';
    const value = isHidden ? spec.data : (fields[key] ?? (key === 'spec' ? {} : undefined));
    if (value !== undefined) patch[typeof value === 'object' ? `$replace/${key}` : key] = value;
    else if (!isHidden) dropped.push(key);
  }
  return dropped.length > 0 ? { ...patch, $drop: dropped } : patch;
}

export async function updateObject(
  kind: Kind,
  org: Org,
  request: UpdateRequest,
  operation: Operation,
): Promise<Written> {
  const { spec, live, changed } = request;
  const now = await confirmed(sightingOf(live));
  if (now === undefined) throw new Untouched('it has gone since the plan');
  if (kind.name === 'secret' && spec.data === undefined && changed.some(([first]) => first === 'type'))
    throw new Untouched('its type cannot change unless it declares "data"');
  const [patch, sent] = [patchOf(now, request, operation), comparedIn(kind, spec)];
  // Then it is only to be waited for.
  if (changed.length === 0 && equal(patch['$replace/tags'], now.object.tags))
    return written(now, sent, operation, { memory: { ...mapAt(request.data), isAwaited: false } });
  let doubt: string | undefined;
  await org.api.send('PATCH', org.pathOf(now.name), patch).catch((error: unknown) => {
    if (!(error instanceof Unanswered)) throw new Untouched(scrubbed(error, kind, spec));
    doubt = scrubbed(error, kind, spec);
  });
  const object = await org.find(now.name);
  if (object === undefined) throw new Error('Control Plane does not show it after the write');
  const after = new Sighting(org, now.name, object);
  if (doubt && object.version === now.object.version) throw new Transient(doubt);
  const hasLanded = changed.every(
    (path) => path[0] !== 'data' && equal(valueAt(after.view(sent), path), valueAt(sent, path)),
  );
  if (doubt && !hasLanded) throw new Error(doubt);
  return written(after, sent, operation, {
    memory: request.leavesDrift ? { drifted: driftedBefore(now, request) } : {},
  });
}

const MOST_OWN_WRITES = 50;

/** So that those whose edits a write leaves in place are still named. */
function driftedBefore({ object }: Sighting, { data }: UpdateRequest): PlainMap {
  const { at, drifted } = mapAt(data) as Memory;
  const own = [...(drifted?.own ?? []), ...(at ? [at] : [])].slice(-MOST_OWN_WRITES);
  const since = own.length === MOST_OWN_WRITES ? own[0] : drifted?.since;
  return { since: since || at || (object.lastModified ?? ''), own };
}

export async function deleteObject(
  kind: Kind,
  org: Org,
  { live, declaredAbsent }: DeleteRequest,
  operation: Operation,
): Promise<void> {
  if (kind.staysAs && declaredAbsent) throw new Untouched(kind.staysAs);
  if (kind.staysAs) return operation.notice(`it stays, as ${kind.staysAs}`);
  const now = await confirmed(sightingOf(live));
  if (now === undefined) return;
  const { name } = now;
  if (kind.name === 'gvc') await refuseUnlessEmpty(org, name.name, operation);
  await org.api
    .send('DELETE', org.pathOf(name))
    .catch(unlessMissing)
    .catch((error: unknown) => {
      // What used it may still be on its way out.
      if (error instanceof Unanswered || (error instanceof Refusal && error.status === 409))
        throw new Transient(error.message);
      return untouched(error);
    });
  if (operation.waits)
    await waitUntil(operation, 'not gone', async () =>
      (await org.find(name))?.id === now.id ? 'it is still there' : undefined,
    );
}

/** Deleting a GVC may delete all that is in it. */
async function refuseUnlessEmpty(org: Org, gvc: string, operation: Operation): Promise<void> {
  const [child] = await contentsOf(org, gvc).catch(untouched);
  if (child === undefined) return;
  const message = `it still holds ${identityOf(child)}`;
  // Under --no-wait, what the run has deleted may not be gone yet.
  throw operation.waits ? new Untouched(message) : new Transient(message);
}
