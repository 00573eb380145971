import { messageOf } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../../model/field-path.ts';
import { notObserved } from '../../model/platform.ts';
import {
  type Handle,
  type ObjectType,
  type Observation,
  type Present,
  type ReadRequest,
  type StackFacts,
  Unfinished,
  Untouched,
  type Written,
} from '../../model/resource-type.ts';
import { canonical, equal, isList, isMap, type Plain, type PlainMap, type ValueMap } from '../../model/value.ts';
import { Refusal } from './client/api.ts';
import type { Edit } from './edit.ts';
import { Look, type Org } from './org.ts';
import { type Memory, Scope } from './scope.ts';

export interface Sought {
  /** As `Thing.nameIn` gives it. */
  readonly name: string | undefined;
  /** The record's, which counts for more than the name. */
  readonly id: number | undefined;
  readonly isDeclared: boolean;
  /** It has existed, so its absence would be a deletion. A create of what is only hidden fails, and does no harm. */
  readonly isKnown: boolean;
  /** Whether the stack declares another of its kind under that name. */
  readonly isTaken: (name: string) => boolean;
}

export interface View
  extends Partial<Pick<Present, 'added' | 'outputs' | 'outdated' | 'losses' | 'takesAlong' | 'staysAs'>> {
  /** Its other fields, as far as the scope goes. */
  readonly value?: PlainMap | undefined;
  /** All its plain settings, declared or not. One is undefined if the credential may not see it. */
  readonly settings: Readonly<Record<string, Plain | undefined>>;
  /** Why it cannot be updated. */
  readonly refusal?: string | undefined;
  readonly memory?: Memory | undefined;
}

/** What is particular to one kind of object on GitHub. `Found` is how the API gives one. */
export interface Thing<Found extends { readonly id?: number }>
  extends Pick<
    ObjectType,
    'description' | 'example' | 'schema' | 'outputs' | 'traits' | 'prepare' | 'predict' | 'onRemove'
  > {
  readonly noun: string;
  /** The fields that name it, if a new name means another object. */
  readonly namedBy?: readonly FieldPath[];
  /** Settings that drift even where they are not declared. */
  readonly watched?: readonly string[];
  /** For the watched settings that give access: their values, narrowest first. Only the source may widen one. */
  readonly ranks?: Readonly<Record<string, readonly Plain[]>>;
  /** What a setting goes back to when it leaves the source. The others stay as they are. */
  readonly empty?: PlainMap;
  /** Equal for all spellings of one name. Undefined unless it is there in plain text. */
  nameIn(spec: ValueMap): string | undefined;
  /** Undefined only if it is sure not to exist. */
  find(look: Look, sought: Sought): Promise<Found | undefined>;
  view(look: Look, found: Found, scope: Scope): Promise<View>;
  /** With one request. `change` does the rest. */
  make(look: Look, spec: PlainMap): Promise<Found>;
  /** Who has access to a new one. */
  inborn?(look: Look, found: Found): Promise<readonly string[]>;
  change(found: Found, edit: Edit): Promise<void>;
  remove(look: Look, found: Found, memory: Memory, lastSpec: ValueMap | undefined): Promise<void>;
}

/** The checkpoint of a create. */
type Begun = Pick<Handle, 'id'> & Pick<Memory, 'inborn'>;

type Sighted = Present & Pick<View, 'refusal' | 'settings'>;

function leavesOf(value: Plain | undefined, path: FieldPath = []): FieldPath[] {
  return isMap(value) ? Object.entries(value).flatMap(([key, part]) => leavesOf(part, [...path, key])) : [path];
}

/** The object as far as `scope` goes, and what has to be remembered of it. */
export async function sight<Found extends object>(
  thing: Thing<Found>,
  look: Look,
  found: Found,
  scope: Scope,
): Promise<Sighted> {
  const { memory, value: parts, added: entries = [], ...view } = await thing.view(look, found, scope);
  const [shown, baseline, added]: [Record<string, Plain>, Record<string, Plain>, FieldPath[]] = [{}, {}, [...entries]];
  let { refusal } = view;
  for (const [key, live] of Object.entries(view.settings)) {
    const empty = thing.empty?.[key];
    if (live === undefined) {
      if (scope.declares(key)) throw new Error(`GitHub does not show its ${key} to this credential`);
    } else if (scope.declares(key) || (scope.covers(key) && empty !== undefined && !equal(live, empty)))
      shown[key] = live;
    else if (thing.watched?.includes(key)) {
      const first = scope.memory.baseline?.[key];
      baseline[key] = first === undefined ? live : first;
      if (!equal(baseline[key], live)) [shown[key], added[added.length]] = [live, [key]];
      const ranks = thing.ranks?.[key] ?? [];
      if (ranks.includes(live) && ranks.indexOf(baseline[key]) > ranks.indexOf(live))
        refusal ??= `its ${key} has been narrowed, which is undone only if the source says so; declare "${key}", or capture it`;
    }
  }
  const value = { ...shown, ...parts };
  const data = { ...scope.memory, ...memory, entries: scope.entriesGiven(value), baseline };
  const name = thing.nameIn(view.settings as ValueMap);
  return {
    ...view,
    status: 'present',
    refusal,
    value,
    added,
    id: 'id' in found ? String(found.id) : undefined,
    canonical: name === undefined ? undefined : identityOf(thing, name),
    data: JSON.parse(JSON.stringify(data)) as Plain,
  };
}

export const identityOf = ({ noun }: { readonly noun: string }, name: string): string => `${noun} ${name}`.trim();

/** GitHub has no conditional writes, so each write takes a fresh look first. */
export function objectType<Found extends { readonly id?: number }>(thing: Thing<Found>): ObjectType<Org> {
  const { noun, namedBy, description, example = '', schema, outputs, traits, prepare, predict, onRemove } = thing;
  const nameOf = (spec: ValueMap): string | undefined => {
    const name = thing.nameIn(spec);
    return name === undefined ? undefined : identityOf(thing, name);
  };

  function find(
    look: Look,
    { identity, id }: Handle,
    spec: ValueMap | undefined,
    facts: StackFacts,
    isKnown = id !== undefined,
  ): Promise<Found | undefined> {
    return thing.find(look, {
      name: (spec && thing.nameIn(spec)) ?? identity?.slice(noun.length + 1),
      id: id === undefined ? undefined : Number(id),
      isDeclared: spec !== undefined,
      isKnown,
      isTaken: (name) => facts.wants?.(identityOf(thing, name)) === true,
    });
  }

  function isSameAt(path: FieldPath, a: PlainMap, b: PlainMap): boolean {
    const { normalize, unordered } = traits?.(path) ?? {};
    const comparable = (root: PlainMap): Plain | undefined => {
      const value = valueAt(root, path) as Plain | undefined;
      if (value !== undefined && normalize) return normalize(value);
      return unordered && isList(value) ? value.map(canonical).toSorted() : value;
    };
    return equal(comparable(a), comparable(b));
  }

  function isCompared(path: FieldPath): boolean {
    const { directive, writeOnly } = traits?.(path.slice(0, 1)) ?? {};
    return !directive && !writeOnly && !namedBy?.some(([key]) => key === path[0]);
  }

  async function observe(look: Look, request: ReadRequest, facts: StackFacts): Promise<Observation> {
    const { spec, pending } = request;
    const begun = pending?.checkpoint as Begun | undefined;
    const [id, recorded] = [request.id ?? begun?.id, request.recorded()];
    const isKnown = id !== undefined || (!pending && Object.keys(recorded).length > 0);
    const found = await find(look, { ...request, id }, spec, facts, isKnown);
    if (found === undefined) return { status: 'absent' };
    const memory = { inborn: begun?.inborn, ...(request.data as Memory) };
    const live = await sight(thing, look, found, new Scope(spec, memory, recorded));
    const isOurs = begun !== undefined && (begun.id ?? live.id) === live.id;
    return isOurs ? { ...live, attempt: 'unfinished', isUpdatable: true } : live;
  }

  /** Changes the object, and reads it back. */
  async function write(
    found: Found,
    now: Sighted,
    scope: Scope,
    asked: Pick<Edit, 'look' | 'wanted' | 'changed' | 'isNew'>,
    facts: StackFacts & { notice(text: string): void },
  ): Promise<Written> {
    const { look, wanted, changed } = asked;
    const restored = { ...thing.empty, ...scope.memory.baseline, ...wanted };
    const keys = Object.keys(now.settings).filter(
      (key) =>
        key in restored &&
        changed.some(([first]) => first === key) &&
        !isSameAt([key], restored, now.settings as PlainMap),
    );
    const settings = Object.fromEntries(keys.map((key) => [key, restored[key] as Plain]));
    await thing.change(found, { ...asked, api: look.org.api, live: now.value, settings });

    const again = new Look(look.org);
    const written = await find(again, now, wanted, facts);
    if (written === undefined) throw new Error('GitHub does not show it after the write');
    const { value, id, outputs: told, data } = await sight(thing, again, written, scope.written());
    const ignored = changed.filter(
      (path) => isCompared(path) && valueAt(wanted, path) !== undefined && !isSameAt(path, wanted, value),
    );
    if (ignored.length > 0)
      facts.notice(
        `GitHub has not taken ${ignored.map(formatPath).join(', ')} as declared; the organisation's plan or policy may not allow it, or it may need a first commit`,
      );
    return { value, id, outputs: told, data };
  }

  const untouched = (error: unknown): never => {
    throw new Untouched(messageOf(error));
  };

  /** Throws unless all of it is as the plan saw it, or has meanwhile become what `isWelcome`. */
  async function confirm(
    look: Look,
    found: Found,
    scope: Scope,
    planned: Present,
    isWelcome: (path: FieldPath, now: PlainMap) => boolean,
    more: readonly FieldPath[] = [],
  ): Promise<Sighted> {
    const now = await sight(thing, look, found, scope).catch(untouched);
    if (now.id !== planned.id) throw new Untouched('another has taken its place since the plan');
    const moved = [...leavesOf(planned.value), ...more].find(
      (path) => isCompared(path) && !isSameAt(path, planned.value, now.value) && !isWelcome(path, now.value),
    );
    if (moved) throw new Untouched(`its ${formatPath(moved)} has changed since the plan`);
    return now;
  }

  return {
    name: `github.${noun}`,
    kind: 'object',
    description,
    example,
    schema,
    outputs,
    document: true,
    ...(traits && { traits }),
    ...(prepare && { prepare }),
    ...(predict && { predict }),
    ...(onRemove && { onRemove }),
    ...(namedBy ? { identity: { fields: namedBy, of: (spec) => nameOf(spec) ?? '' } } : { nameOf, renamable: true }),

    read(org, requests, facts) {
      const look = new Look(org);
      return Promise.all(requests.map((request) => observe(look, request, facts).catch(notObserved)));
    },

    review: (action, live) => (action === 'update' ? (live as Sighted).refusal : undefined),

    async create(org, request, operation) {
      const { spec } = request;
      const begun = request.checkpoint as Begun | undefined;
      const before = new Look(org);
      const there = await find(before, { id: begun?.id }, spec, operation).catch((error: unknown) =>
        begun ? Promise.reject(error) : untouched(error),
      );
      if (there && (!begun || (begun.id !== undefined && begun.id !== String(there.id))))
        throw new Untouched('it has appeared since the plan');
      if (there === undefined) await operation.checkpoint({});
      const isRefused = (error: unknown): boolean => error instanceof Refusal && error.status < 500;
      const found: Found =
        there ??
        (await thing
          .make(before, spec)
          .catch((error: unknown) => (isRefused(error) ? untouched(error) : Promise.reject(error))));
      const id = found.id?.toString();
      try {
        if (id !== undefined && id !== begun?.id) await operation.checkpoint({ id });
        const look = new Look(org);
        // Whoever is given access between two tries has not been born with it.
        const inborn = (there && begun?.inborn) ?? (await thing.inborn?.(look, found));
        if (id !== undefined && inborn) await operation.checkpoint({ id, inborn });
        const scope = new Scope(spec, { inborn });
        const now = await sight(thing, look, found, scope);
        const changed = leavesOf(spec).filter((path) => !isSameAt(path, spec, now.value));
        return await write(found, now, scope, { look, wanted: spec, changed, isNew: true }, operation);
      } catch (error) {
        throw new Unfinished(messageOf(error), id);
      }
    },

    async update(org, request, operation) {
      const { spec: wanted, changed, live } = request;
      const look = new Look(org);
      const found = await find(look, request, wanted, operation).catch(untouched);
      if (found === undefined) throw new Untouched('it has gone since the plan');
      // An addition that is left as drift is in the spec to write, and has not become declared by that.
      const declared = (live.added ?? []).reduce(
        (spec, path) =>
          changed.some((each) => equal(each, path)) ? spec : (withValueAt(spec, path, undefined) as PlainMap),
        wanted,
      );
      const scope = new Scope(declared, request.data as Memory);
      const now = await confirm(look, found, scope, live, (path, value) => isSameAt(path, wanted, value), changed);
      return write(found, now, scope, { look, wanted, changed, isNew: false }, operation);
    },

    async delete(org, request, operation) {
      const { live, absentSpec, lastSpec } = request;
      const memory = (request.data ?? {}) as Memory;
      const look = new Look(org);
      const found = await find(look, request, absentSpec, operation).catch(untouched);
      if (found === undefined) return;
      // Entries go when what they name is deleted, as it may have been in this run.
      const isGone = (path: FieldPath, now: PlainMap): boolean => valueAt(now, path) === undefined;
      await confirm(look, found, new Scope(undefined, memory, live.value), live, isGone);
      await thing.remove(look, found, memory, lastSpec);
    },
  };
}
