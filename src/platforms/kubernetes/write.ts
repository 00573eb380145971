import { messageOf } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath, isWithin, valueAt, withValueAt } from '../../model/field-path.ts';
import { Unreachable } from '../../model/platform.ts';
import {
  type CreateRequest,
  type DeleteRequest,
  type Handle,
  type Operation,
  type Present,
  Transient,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../model/resource-type.ts';
import { equal, type PlainMap } from '../../model/value.ts';
import { apply, bodyOf } from './apply.ts';
import { differences } from '../../support/differences.ts';
import { itemKeyOf } from './lists.ts';
import { ApiError, isConflict, isQuotaBusy } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { collectionPath, findOne, isNotFound, objectPath, type Spot, spotFor } from './find.ts';
import { handOver } from './handover.ts';
import { CRD } from './kinds.ts';
import { apiVersionOf, groupKind, isBuiltIn, nameOf, parseIdentity, splitApiVersion } from './names.ts';
import { observe, outputsOf } from './observe.ts';
import { listAt, mapAt, textAt } from '../../support/pick.ts';
import { managerFor, servingResource } from './read.ts';
import { awaitGone, awaitReady, waitUntil } from './wait.ts';

/** How often a write is tried while controllers keep updating the object. */
const TRIES = 10;
const NEW_KIND_MS = 60_000;
const FAILED_WEBHOOK = /^Internal error occurred: failed calling webhook /;
/** Not one that timed out, where each try would take as long again. */
const STARTING_WEBHOOK = /connection refused|no endpoints available|service "[^"]*" not found|x509: /;

export function createObject(cluster: Cluster, request: CreateRequest, operation: Operation): Promise<Written> {
  const { spec } = request;
  return explaining(cluster, spec, async () => {
    const spot = await spotOf(cluster, spec, operation);
    const manager = managerFor(cluster, request);
    const object = await apply(cluster, { spot, spec, manager, over: undefined }, operation).catch((error: unknown) => {
      const exists = isConflict(error) && (!isQuotaBusy(error) || groupKind(spot.resource) === 'ResourceQuota');
      throw exists ? new Untouched('it has been created by somebody else since the plan') : error;
    });
    return written(cluster, spot, object, request, operation);
  });
}

export function updateObject(cluster: Cluster, request: UpdateRequest, operation: Operation): Promise<Written> {
  const { changed } = request;
  const manager = managerFor(cluster, request);
  return explaining(cluster, request.spec, async () => {
    const spot = await spotOf(cluster, request.spec, operation);
    const object = await whileAsPlanned(cluster, spot, request.live, operation, async (found, now) => {
      if (found === undefined) throw new Untouched('it has been deleted since the plan');
      const spec = followingControllers(request, now);
      const current = await withServedManagers(cluster, spot, found, operation);
      const handed = handOver({ object: current, spec, changed, manager, controllers: cluster.controllers });
      const over = handed ? await setManagers(cluster, spot, current, handed, operation) : current;
      return apply(cluster, { spot, spec, manager, over }, operation);
    });
    return written(cluster, spot, object, request, operation);
  });
}

export async function deleteObject(cluster: Cluster, request: DeleteRequest, operation: Operation): Promise<void> {
  const named = parseIdentity(request.identity as string);
  const uid = request.live.id ?? null;
  const spot = await explaining(cluster, undefined, async () => {
    const resource = await servingResource(cluster, named, textAt(request.data, 'version'), false);
    if (resource === undefined) return undefined;
    const at = spotFor(named, resource, cluster.api);
    return whileAsPlanned(cluster, at, request.live, operation, async (found) => {
      if (found === undefined) return undefined;
      const body = { propagationPolicy: 'Background', preconditions: { uid, resourceVersion: versionOf(found) } };
      const answer = await cluster.api
        .request({ method: 'DELETE', path: objectPath(at), body, lastCheck: operation.lastCheck })
        .catch((error: unknown) => {
          if (!isNotFound(error, at)) throw error;
        });
      // An object that is not gone at once is sent back.
      return answer === undefined || answer.body.kind === 'Status' ? undefined : at;
    });
  });
  if (spot === undefined) return;
  if (operation.waits) await awaitGone(cluster, spot, request.live.id, operation);
  if (groupKind(named) === CRD) cluster.api.discovery.forget(named.name.slice(named.name.indexOf('.') + 1));
}

/** A dry run is validated and admitted before it is found to exist already. */
export async function rehearseObject(cluster: Cluster, spec: PlainMap): Promise<void> {
  const named = nameOf(spec);
  const { group, kind } = named;
  const resource = await cluster.api.discovery.resource(
    group,
    splitApiVersion(spec.apiVersion as string).version,
    kind,
  );
  if (resource === undefined) return;
  const spot = spotFor(named, resource, cluster.api);
  const path = collectionPath(resource, spot.namespace);
  try {
    await cluster.api.request({ method: 'POST', path, query: { dryRun: 'All' }, body: bodyOf(spot, spec) });
  } catch (error) {
    // The old object still holds its addresses, ports and share of a quota.
    if (isConflict(error) || /already allocated|exceeded quota/.test(messageOf(error))) return;
    throw new Untouched(`it stays, as its replacement would be refused: ${messageOf(error)}`);
  }
}

const versionOf = (object: PlainMap): string => textAt(object, 'metadata', 'resourceVersion') ?? '';

/** A kind whose CRD has just been written takes a moment to be served. */
async function spotOf(cluster: Cluster, spec: PlainMap, { signal }: Operation): Promise<Spot> {
  const { discovery } = cluster.api;
  const named = nameOf(spec);
  const { group, kind } = named;
  const { version } = splitApiVersion(spec.apiVersion as string);
  let resource = await discovery.resource(group, version, kind);
  if (resource === undefined) {
    await waitUntil(cluster, { timeoutMs: NEW_KIND_MS, signal }, 'written', async () => {
      discovery.forget(group);
      // Lets all who woke together forget first, so that they share one request.
      await Promise.resolve();
      resource = await discovery.resource(group, version, kind);
      return resource ? undefined : { text: `the cluster does not serve ${kind} in ${spec.apiVersion as string}` };
    }).catch((error: unknown) => Promise.reject(new Untouched(messageOf(error))));
  }
  return spotFor(named, resource as Spot['resource'], cluster.api);
}

/** An object's version also moves with its status, so what has to be as planned is what the plan looked at. */
async function whileAsPlanned<T>(
  cluster: Cluster,
  spot: Spot,
  planned: Present,
  stack: Operation,
  write: (object: PlainMap | undefined, now: Present) => Promise<T>,
): Promise<T> {
  const expectation = { declared: planned.value, isRecorded: true, manager: '', stack };
  for (let tried = 1; ; tried++) {
    const object = await findOne(cluster.api, spot).catch((error: unknown) =>
      Promise.reject(new Untouched(messageOf(error))),
    );
    const isSame = object === undefined || versionOf(object) === planned.version;
    const now = isSame ? planned : await observe(cluster, spot.resource, object, expectation);
    const moved = isSame ? undefined : movement(planned, now);
    if (moved !== undefined) throw new Untouched(`${moved} has changed live since the plan`);
    try {
      return await write(object, now);
    } catch (error) {
      if (!isConflict(error) || tried === TRIES) throw error;
    }
  }
}

function movement(planned: Present, now: Present): string | undefined {
  if (now.id !== planned.id) return 'the object';
  const controlled = [...(planned.controlled ?? []), ...(now.controlled ?? [])].map(formatPath);
  const changed = Array.from(differences(planned.value, now.value, itemKeyOf), ({ path }) => path);
  return [...changed, ...(now.added ?? [])]
    .map(formatPath)
    .find((path) => !controlled.some((outer) => isWithin(path, outer)));
}

/** What a controller owns keeps the value that it has now, rather than the one it had when the plan was made. */
function followingControllers({ spec, changed }: UpdateRequest, { controlled = [], value }: Present): PlainMap {
  const isKept = (path: FieldPath): boolean =>
    valueAt(spec, path) !== undefined && !changed.some((other) => equal(other, path));
  return controlled
    .filter(isKept)
    .reduce((result, path) => withValueAt(result, path, valueAt(value, path)) as PlainMap, spec);
}

/** The server refuses every apply while a manager's entry names a version that the CRD has dropped. */
async function withServedManagers(
  cluster: Cluster,
  spot: Spot,
  object: PlainMap,
  operation: Operation,
): Promise<PlainMap> {
  const { group, kind } = spot.resource;
  const apiVersion = apiVersionOf(spot.resource);
  const entries = listAt(object, 'metadata', 'managedFields').map((entry) => mapAt(entry));
  if (isBuiltIn(group) || entries.every((entry) => entry.apiVersion === apiVersion)) return object;
  const served = (await cluster.api.discovery.versionsOf(group, kind))
    .filter((resource) => cluster.kinds.isKept(resource))
    .map(apiVersionOf);
  const renamed = entries.map((entry) =>
    served.includes(entry.apiVersion as string) ? entry : { ...entry, apiVersion },
  );
  return equal(renamed, entries) ? object : setManagers(cluster, spot, object, renamed, operation);
}

/** It changes no field, so it starts no rollout. */
async function setManagers(
  { api }: Cluster,
  spot: Spot,
  object: PlainMap,
  managedFields: PlainMap[string],
  { lastCheck }: Operation,
): Promise<PlainMap> {
  const body = { metadata: { resourceVersion: versionOf(object), managedFields } };
  const contentType = 'application/merge-patch+json';
  return (await api.request({ method: 'PATCH', path: objectPath(spot), contentType, body, lastCheck })).body;
}

async function written(
  cluster: Cluster,
  spot: Spot,
  object: PlainMap,
  request: Handle & { readonly spec: PlainMap },
  operation: Operation,
): Promise<Written> {
  const manager = managerFor(cluster, request);
  const expectation = { declared: request.spec, isRecorded: true, manager, stack: operation };
  const { value, id, ready } = await observe(cluster, spot.resource, object, expectation);
  const whenReady = ready ? undefined : () => awaitReady(cluster, spot, operation);
  return { value, id, outputs: outputsOf(object), data: { manager, version: spot.resource.version }, whenReady };
}

/** Tells the engine which failures changed nothing, and which of those will pass. */
async function explaining<T>(cluster: Cluster, spec: PlainMap | undefined, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Unreachable) throw new Untouched(error.message);
    if (!(error instanceof ApiError)) throw error;
    // The server reports a manifest that does not fit its schema as a fault of its own.
    const isMisfit = error.message.startsWith('failed to create typed patch object');
    if (isQuotaBusy(error) || (spec && isEarly(cluster, spec, error, isMisfit))) throw new Transient(error.message);
    // Admission comes before the write. A webhook that has just been installed takes a moment to answer.
    if (FAILED_WEBHOOK.test(error.message))
      throw STARTING_WEBHOOK.test(error.message) ? new Transient(error.message) : new Untouched(error.message);
    const namespace = missingNamespace(error);
    if (namespace) throw new Untouched(`the namespace ${namespace} does not exist; declare it, or create it first`);
    throw error.status < 500 || isMisfit ? new Untouched(error.message) : error;
  }
}

function missingNamespace({ status, body }: ApiError): string | undefined {
  return status === 404 && textAt(body, 'details', 'kind') === 'namespaces'
    ? textAt(body, 'details', 'name')
    : undefined;
}

/** It needs a namespace, a CRD or an account that this same run is making. */
function isEarly({ declaredNamespaces, kinds }: Cluster, spec: PlainMap, error: ApiError, isMisfit: boolean): boolean {
  const namespace = missingNamespace(error);
  if (namespace) return declaredNamespaces.has(namespace);
  if (/serviceaccount "default" not found/.test(error.message)) return true;
  const isDeclared = kinds.definitionOf({ ...splitApiVersion(spec.apiVersion as string), kind: spec.kind as string });
  return isDeclared !== undefined && (isMisfit || error.status === 404 || error.status === 405);
}
