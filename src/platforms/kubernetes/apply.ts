import { type FieldPath, valueAt, withValueAt } from '../../model/field-path.ts';
import type { Operation } from '../../model/resource-type.ts';
import { canonical, isList, isMap, type Plain, type PlainMap } from '../../model/value.ts';
import type { ApiRequest } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { collectionPath, objectPath, type Spot } from './find.ts';
import { isBuiltIn } from './names.ts';
import { mapAt } from '../../support/pick.ts';

export interface Application {
  readonly spot: Spot;
  readonly spec: PlainMap;
  readonly manager: string;
  /** The object as it was last read. Undefined creates it. */
  readonly over: PlainMap | undefined;
}

/** No object has this version, and an apply that creates ignores it. So it is refused if the object exists. */
const NO_VERSION = '1';

export function bodyOf({ namespace }: Spot, spec: PlainMap, conditions: PlainMap = {}): PlainMap {
  const { namespace: written, ...metadata } = mapAt(spec, 'metadata');
  return {
    ...spec,
    metadata: { ...metadata, ...(namespace && { namespace }), ...conditions },
  };
}

/** A server-side apply that holds only if the object is still as `over` has it. Gives the object as it is then. */
export async function apply(
  cluster: Cluster,
  { spot, spec, manager, over }: Application,
  operation: Operation,
): Promise<PlainMap> {
  const send = async (request: ApiRequest): Promise<PlainMap> => {
    const query = { fieldManager: manager, fieldValidation: 'Strict', ...request.query };
    const { body, warnings } = await cluster.api.request({ ...request, query, lastCheck: operation.lastCheck });
    if (!request.query?.dryRun) for (const warning of warnings) operation.notice(warning);
    return body;
  };
  const path = objectPath(spot);
  // Without the uid, an object that has just been deleted would be made again.
  const { uid, resourceVersion = NO_VERSION } = mapAt(over, 'metadata');
  const patch = (manifest: PlainMap, dryRun?: 'All'): Promise<PlainMap> =>
    send({
      method: 'PATCH',
      path,
      query: { force: 'true', dryRun },
      contentType: 'application/apply-patch+yaml',
      body: bodyOf(spot, manifest, { resourceVersion, ...(uid && { uid }) }),
    });
  const repeats = isBuiltIn(spot.resource.group) ? [...listsWithRepeats(spec.spec, ['spec'])] : [];
  if (repeats.length === 0) return patch(spec);

  // An apply refuses a list with a key twice, which Kubernetes otherwise allows. So the server works out the rest, and
  // its result is written with those lists as declared.
  const withLists = (object: PlainMap, listOf: (repeat: Repeat) => Plain): PlainMap =>
    repeats.reduce((result, repeat) => withValueAt(result, repeat.path, listOf(repeat)) as PlainMap, object);
  const rehearsed = await patch(
    withLists(spec, ({ distinct }) => distinct),
    'All',
  );
  if (over === undefined) {
    const managedFields = valueAt(rehearsed, ['metadata', 'managedFields']);
    const body = withValueAt(bodyOf(spot, spec), ['metadata', 'managedFields'], managedFields) as PlainMap;
    return send({ method: 'POST', path: collectionPath(spot.resource, spot.namespace), body });
  }
  return send({ method: 'PUT', path, body: withLists(rehearsed, (repeat) => valueAt(spec, repeat.path) as Plain) });
}

interface Repeat {
  readonly path: FieldPath;
  readonly distinct: readonly Plain[];
}

const SERVER_KEYS = new Map<unknown, (item: PlainMap) => Plain | undefined>([
  ['env', ({ name }) => name],
  ['imagePullSecrets', ({ name }) => name],
  ['hostAliases', ({ ip }) => ip],
  ['ports', ({ containerPort, protocol = 'TCP' }) => containerPort && [containerPort, protocol]],
]);

function* listsWithRepeats(value: Plain | undefined, path: FieldPath): Generator<Repeat> {
  if (isMap(value)) {
    for (const [key, part] of Object.entries(value))
      if (typeof part === 'object' && key !== 'openAPIV3Schema') yield* listsWithRepeats(part, [...path, key]);
  } else if (isList(value)) {
    const keyOf = SERVER_KEYS.get(path.at(-1));
    const distinct = new Map(value.map((item, index) => [canonical(keyOf?.(mapAt(item)) ?? index), item]));
    if (distinct.size < value.length) yield { path, distinct: [...distinct.values()] };
    if (keyOf !== undefined) return;
    for (const item of value) {
      const { name } = mapAt(item);
      if (typeof name === 'string') yield* listsWithRepeats(item, [...path, { name }]);
    }
  }
}
