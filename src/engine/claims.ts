import { UserError } from '../model/diagnostic.ts';
import type { Observation } from '../model/resource-type.ts';
import { UNKNOWN, Unknown } from '../model/value.ts';
import type { ResourceRecord } from '../state/entries.ts';
import { groupBy } from '../support/collections.ts';
import { isFoundById } from './catalog.ts';
import { objectKey, type Planning, read, readRecorded } from './planning.ts';
import type { Resolved } from './resolve.ts';
import { duplicateProblem, type Resource } from './stack.ts';
import { type Destination, isPinOf, type Place } from './survey.ts';

/** A declaration whose object has not been read. */
interface Unseen {
  readonly resource: Resource;
  readonly identity: Resolved['identity'];
  readonly record: ResourceRecord | undefined;
  /** Set if it could be read, were there a need. */
  readonly destination: Destination | undefined;
}

/** A declaration that names an object, or may. */
export interface Claimant {
  readonly address: string;
  readonly certainty: 'sure' | 'unread' | 'waiting';
}

/** For an object whose name was made up, which a declaration may come to spell out. */
function idKey(place: Place, type: string, id: string | undefined): string {
  return `${place.key}\0${type}\0${id}`;
}

/** Which declaration each record and each live object belongs to. */
export class Claims {
  readonly #planning: Planning;
  readonly #byName = new Map<Resource, ResourceRecord | undefined>();
  readonly #sighted = new Map<string, Resource>();
  readonly #unseen: Unseen[] = [];
  #unseenByIdentity: Map<unknown, Unseen[]> | undefined;
  #aliases: Map<string, ResourceRecord> | undefined;
  readonly #surveyedTargets = new Set<string>();

  constructor(planning: Planning) {
    this.#planning = planning;
    for (const resource of planning.stack.resources.values()) {
      const { identity } = resource.resolved;
      if (typeof identity !== 'string') continue;
      this.#byName.set(resource, planning.matching.claimNamed(resource.declaration.address.target, identity));
    }
  }

  /** The record that is the declaration's by name or, where it has no name or none yet, by address. */
  claim(resource: Resource, identity: Resolved['identity']): ResourceRecord | undefined {
    const { matching } = this.#planning;
    const { address, type } = resource.declaration;
    const atAddress = (): ResourceRecord | undefined =>
      matching.claimAt(address.text, (record) => record.type === type);
    if (typeof identity !== 'string') return atAddress();
    const named = this.#byName.has(resource)
      ? this.#byName.get(resource)
      : matching.claimNamed(address.target, identity);
    return named ?? (isFoundById(resource.kind) ? atAddress() : undefined);
  }

  /** Notes the object that a declaration turned out to name, and gives its record, which may have another name for it. */
  sight(
    resource: Resource,
    identity: string,
    place: Place,
    live: Observation,
    claimed: ResourceRecord | undefined,
  ): ResourceRecord | undefined {
    const key = objectKey(place, identity, live);
    const other = this.#sighted.get(key);
    if (other) throw new UserError([duplicateProblem(resource.declaration, other.declaration, identity)]);
    this.#note(resource, identity, place, live);
    if (claimed) return claimed;

    const { matching } = this.#planning;
    const isSame = (record: ResourceRecord): boolean => record.identity === identity && isPinOf(place, record.pin);
    const alias =
      live.status === 'present'
        ? matching.claim(
            this.#aliasIndex().get(key) ?? this.#aliasIndex().get(idKey(place, resource.declaration.type, live.id)),
          )
        : undefined;
    return alias ?? matching.claimAt(resource.declaration.address.text, isSame);
  }

  passOver(
    resource: Resource,
    identity: Resolved['identity'],
    record: ResourceRecord | undefined,
    destination: Destination | undefined,
  ): void {
    const { type } = resource.kind;
    const isOpen = resource.isDeferred || !resource.resolved.isKnown;
    const mayBeNamed = type.kind === 'object' && type.nameOf && record === undefined && isOpen;
    const name = identity ?? (mayBeNamed ? UNKNOWN : undefined);
    if (name !== undefined) this.#unseen.push({ resource, identity: name, record, destination });
  }

  /** An object that any declaration names is never deleted, so one that could not be read gets the benefit of the doubt. */
  claimantOf(record: ResourceRecord, place: Place, live: Observation): Claimant | undefined {
    this.#unseenByIdentity ??= groupBy(this.#unseen, ({ identity }) =>
      identity instanceof Unknown ? Unknown : identity,
    );
    const namesakes = this.#unseenByIdentity.get(record.identity) ?? [];
    const neighbours = this.#surveyedTargets.has(record.target)
      ? []
      : this.#unseen.filter(
          ({ resource, record: own }) => resource.declaration.address.target === record.target && !own,
        );
    this.#surveyedTargets.add(record.target);
    for (const neighbour of neighbours) this.#look(neighbour);
    const claimant = (resource: Resource | undefined, certainty: Claimant['certainty']): Claimant | undefined =>
      resource && { address: resource.declaration.address.text, certainty };
    if (record.identity === undefined) return claimant(this.#sighted.get(idKey(place, record.type, record.id)), 'sure');

    const unread = namesakes.find((unseen) => isPinOf(place, unseen.record?.pin ?? place.pin) && !this.#look(unseen));
    const unnamed = this.#unseenByIdentity
      .get(Unknown)
      ?.find(
        ({ resource: { declaration, kind } }) =>
          declaration.address.target === record.target && (!isFoundById(kind) || declaration.type === record.type),
      );
    return (
      claimant(this.#sighted.get(objectKey(place, record.identity, live)), 'sure') ??
      claimant(unread?.resource, 'unread') ??
      claimant(unnamed?.resource, 'waiting')
    );
  }

  /** Whether the object could be read after all. */
  #look({ resource, identity, record, destination }: Unseen): boolean {
    if (destination === undefined || typeof identity !== 'string') return false;
    const sought = { kind: resource.kind, identity, record, spec: resource.resolved.spec };
    const { result, place } = read(this.#planning, destination, sought);
    if (result.status === 'not-observed') return false;
    this.#note(resource, identity, place, result);
    return true;
  }

  #note(resource: Resource, identity: string, place: Place, live: Observation): void {
    this.#sighted.set(objectKey(place, identity, live), resource);
    if (live.status === 'present' && live.id !== undefined && isFoundById(resource.kind))
      this.#sighted.set(idKey(place, resource.declaration.type, live.id), resource);
  }

  /** The unclaimed records by the objects that they lead to: a target may have been renamed, or a path respelt. */
  #aliasIndex(): Map<string, ResourceRecord> {
    if (this.#aliases) return this.#aliases;
    this.#aliases = new Map();
    const { matching, stack } = this.#planning;
    for (const record of matching.unclaimed) {
      const kind = this.#planning.catalog.kind(record);
      const { identity, type, id } = record;
      // One with no name is its address's for as long as that is declared.
      const isSpokenFor =
        identity === undefined && (id === undefined || stack.resources.has(matching.addressOf(record)));
      if (kind === undefined || isSpokenFor || record.superseded) continue;
      const { place, result } = readRecorded(this.#planning, kind, record) ?? {};
      if (place && result?.status === 'present')
        this.#aliases.set(identity === undefined ? idKey(place, type, id) : objectKey(place, identity, result), record);
    }
    return this.#aliases;
  }
}
