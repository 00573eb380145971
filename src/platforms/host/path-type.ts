import { notObserved } from '../../model/platform.ts';
import {
  type Absent,
  type CreateRequest,
  type DeleteRequest,
  type FieldTraits,
  type Handle,
  InvalidSpec,
  type ObjectType,
  type Observation,
  type Operation,
  type Present,
  type ReadRequest,
  type StackFacts,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../model/resource-type.ts';
import { type PlainMap, UNKNOWN, type Value, type ValueMap } from '../../model/value.ts';
import { prepareAttributes, reportAttributes } from './attributes.ts';
import {
  type Attributes,
  type Draft,
  type Entry,
  type Host,
  type Kind,
  Moved,
  NotEmpty,
  Restless,
  type State,
  stateOf,
  versionOf,
} from './host.ts';
import { dataAfterCreate, dataBeforeCreate, noteMadeParents, parentsToPrune } from './parents.ts';
import { pathOf, preparePath } from './paths.ts';

type Traits = Readonly<Record<string, FieldTraits>>;

/** What sets a file, a directory or a symlink apart. `pathType` adds all that they share. */
export interface PathKind {
  readonly kind: Draft['kind'];
  /** Another kind at its path that may be replaced or removed, because that destroys no data. */
  readonly displaces?: Kind;
  /** Of its own fields. */
  readonly traits?: Traits;
  /** Normalises its own fields. */
  prepare?(spec: ValueMap, absent: boolean): ValueMap;
  /** The live value of its own fields. */
  observe?(host: Host, path: string, entry: Entry, request: ReadRequest): Promise<PlainMap> | PlainMap;
  /** The outputs besides `path`, from a prepared spec or a live value. */
  derive?(value: ValueMap): ValueMap;
  draft(host: Host, path: string, spec: PlainMap): Draft;
  /** Changes an object that is already of this kind. */
  change(host: Host, path: string, request: UpdateRequest, state: State, operation: Operation): Promise<Attributes>;
}

type Lifecycle = Pick<
  ObjectType<Host>,
  'kind' | 'parallelism' | 'identity' | 'traits' | 'prepare' | 'predict' | 'review'
> &
  Pick<ObjectType<Host>, 'read' | 'create' | 'update' | 'delete'>;

const SHARED_TRAITS: Traits = {
  recursive: { directive: true },
  kind: { implied: true },
  absolutePath: { implied: true, directive: true },
  // Over SSH these are arguments of `chown` and `chmod`.
  owner: { exposed: true },
  group: { exposed: true },
  mode: { exposed: true },
};

const SYSTEM_FOLDER =
  /^\/(?:s?bin|boot|dev|etc|home|lib\d*|media|mnt|opt|proc|root|run|srv|sys|tmp|usr(?:\/(?:s?bin|lib|local|share))?|var(?:\/(?:lib|log))?)?$/;

const NOUNS: Readonly<Record<Kind, string>> = {
  file: 'a file',
  directory: 'a directory',
  symlink: 'a symlink',
  special: 'a device, socket or pipe',
};

export function pathType(own: PathKind): Lifecycle {
  const traits = new Map<unknown, FieldTraits>(Object.entries({ ...SHARED_TRAITS, ...own.traits }));
  return {
    kind: 'object',
    // Writes that are under way together share their round trip and their flush.
    parallelism: 256,
    identity: { fields: [['path']], of: (spec) => spec.path as string },
    traits: ([field]) => traits.get(field),
    prepare(spec, setting) {
      const place = typeof spec.path === 'string' ? preparePath('path', spec.path, setting) : {};
      if (own.kind !== 'directory' && (place.absolutePath ?? place.path) === '/')
        throw new InvalidSpec(['path'], `"path" is the root folder, not ${NOUNS[own.kind]}`, 'Give its full path.');
      if (spec.recursive === true) checkRecursive(place, setting.absent);
      const common = Object.assign({ kind: own.kind }, spec, place, prepareAttributes(spec));
      return Object.assign(common, own.prepare?.(spec, setting.absent));
    },
    predict: (spec) => ({ path: spec.absolutePath ?? spec.path ?? null, ...own.derive?.(spec) }),
    review: (_action, live) => obstacle(own, live),
    read: (host, requests, stack) =>
      Promise.all(requests.map((request) => readAtRest(own, host, request, stack).catch(notObserved))),
    create: (host, request, operation) => create(own, host, request, operation),
    update: (host, request, operation) => update(own, host, request, operation),
    delete: (host, request, operation) => remove(own, host, request, operation),
  };
}

function checkRecursive({ absolutePath, path }: ValueMap, absent: boolean): void {
  if (!absent) throw new InvalidSpec(['recursive'], '"recursive" needs "absent: true"', 'Remove it, or add that.');
  const folder = absolutePath ?? path;
  // What is left of a path when a value in it turns out empty.
  if (typeof folder === 'string' && SYSTEM_FOLDER.test(folder))
    throw new InvalidSpec(['path'], `${folder} is one of the system's own folders`, 'Name something inside it.');
  if (typeof path === 'string' && /^\.(?:\.(?:\/\.\.)*)?$/.test(path))
    throw new InvalidSpec(['path'], `${path} holds the stack itself`, 'Name something inside it.');
}

function locate(host: Host, handle: Handle): { identity: string; path: string } {
  return { path: pathOf(host, handle), identity: handle.identity as string };
}

function obstacle(own: PathKind, live: Present | Absent): string | undefined {
  if (live.status === 'absent') return undefined;
  const found = live.value.kind as Kind;
  if (found === own.kind || found === own.displaces || live.value.recursive) return undefined;
  return `${NOUNS[found]} is at this path, not ${NOUNS[own.kind]}, and trueup does not destroy it: move it away first`;
}

/** The state that a write is conditional on. */
function plannedState(own: PathKind, live: Present): State {
  const refusal = obstacle(own, live);
  if (refusal !== undefined) throw new Untouched(refusal);
  if (live.version === undefined) throw new Untouched('the write is not based on a read');
  return stateOf(live.version);
}

function report(kind: Kind, identity: string, attributes: Attributes, like: ValueMap): PlainMap {
  const { owner = null, group = null, mode = null } = reportAttributes(attributes, like);
  return kind === 'symlink' ? { path: identity, kind, owner, group } : { path: identity, kind, owner, group, mode };
}

const READS = 3;

/** An edit that lands within a read is no failure of the host's. */
async function readAtRest(own: PathKind, host: Host, request: ReadRequest, stack: StackFacts): Promise<Observation> {
  for (let tried = 1; ; tried++) {
    try {
      return await read(own, host, request, stack);
    } catch (error) {
      if (!(error instanceof Restless) || tried === READS) throw error;
    }
  }
}

async function read(own: PathKind, host: Host, request: ReadRequest, stack: StackFacts): Promise<Observation> {
  const { identity, path } = locate(host, request);
  noteMadeParents(host, path, request.data);
  const { entry, canonical, missingParents } = await host.inspect(path);
  if (entry === undefined)
    return { status: 'absent', canonical, data: dataBeforeCreate(host, path, stack, missingParents, request.data) };

  const fields = entry.kind === own.kind ? await own.observe?.(host, path, entry, request) : undefined;
  return {
    status: 'present',
    value: Object.assign(report(entry.kind, identity, entry, accountsIn(request)), fields, recursionOf(request)),
    version: versionOf(entry),
    canonical,
    takesAlong: entry.kind === 'directory' && recursionOf(request) ? 'all that is in this folder' : undefined,
    // A directory's time moves with every entry, which says nothing about the directory itself.
    changedAt: entry.kind === 'directory' ? undefined : new Date(entry.changedAt * 1000).toISOString(),
  };
}

/** Reported as it is declared, since `review` sees only what was read. */
function recursionOf({ absentSpec }: ReadRequest): PlainMap | undefined {
  return absentSpec?.recursive === true ? { recursive: true } : undefined;
}

/** What tells whether the owner and the group are to be reported by name or by number. */
function accountsIn(request: ReadRequest): ValueMap {
  const { spec } = request;
  if (spec !== undefined && spec.owner !== UNKNOWN && spec.group !== UNKNOWN) return spec;
  const recorded = request.recorded();
  const settled = (field: string): Value => (spec && spec[field] !== UNKNOWN ? spec[field] : recorded[field]) ?? null;
  return { owner: settled('owner'), group: settled('group') };
}

async function create(own: PathKind, host: Host, request: CreateRequest, operation: Operation): Promise<Written> {
  const { path } = locate(host, request);
  const dataNow = (): Written['data'] => dataAfterCreate(host, path, operation, request.data);
  try {
    const attributes = await host.put(own.draft(host, path, request.spec), undefined);
    return { ...written(own, host, request, attributes), data: dataNow() };
  } catch (error) {
    if (error instanceof Untouched) await host.prune(parentsToPrune(host, path, operation, dataNow()));
    throw error;
  }
}

async function update(own: PathKind, host: Host, request: UpdateRequest, operation: Operation): Promise<Written> {
  const { path } = locate(host, request);
  const state = plannedState(own, request.live);
  if (request.spec.kind !== own.kind)
    throw new Untouched(`${path} has become ${NOUNS[state.kind]}, and that drift is to be left`);
  const attributes = await (state.kind === own.kind
    ? own.change(host, path, request, state, operation)
    : host.put(own.draft(host, path, request.spec), state));
  return written(own, host, request, attributes);
}

function written(own: PathKind, host: Host, request: CreateRequest | UpdateRequest, attributes: Attributes): Written {
  const { identity, path } = locate(host, request);
  const { spec } = request;
  const fields = Object.entries(spec).filter(([field]) => field !== 'absolutePath' && !own.traits?.[field]?.directive);
  return {
    value: { ...Object.fromEntries(fields), ...report(own.kind, identity, attributes, spec) },
    outputs: { path, ...(own.derive?.(spec) as PlainMap | undefined) },
  };
}

async function remove(own: PathKind, host: Host, request: DeleteRequest, operation: Operation): Promise<void> {
  const { path } = locate(host, request);
  const parents = parentsToPrune(host, path, operation, request.data);
  const state = plannedState(own, request.live);
  if (request.live.value.recursive && state.kind === 'directory') {
    const { removeTree } = await import('./remove-tree.ts');
    await removeTree(host, path, state, operation);
    return host.prune(parents);
  }
  try {
    await host.remove(path, state, parents);
  } catch (error) {
    if (error instanceof NotEmpty && !request.declaredAbsent) {
      operation.notice(`${path} is not empty, so it stays`);
      return;
    }
    const isGone = error instanceof Moved && (await host.inspect(path)).entry === undefined;
    if (!isGone) throw error;
    await host.prune(parents);
  }
}
