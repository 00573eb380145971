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
    this.#sighted.set(key, resource);
    if (claimed) return claimed;

    const { matching } = this.#planning;
    const isSame = (record: ResourceRecord): boolean => record.identity === identity && isPinOf(place, record.pin);
    const alias = live.status === 'present' ? matching.claim(this.#aliasIndex().get(key)) : undefined;
    return alias ?? matching.claimAt(resource.declaration.address.text, isSame);
  }

  passOver(
    resource: Resource,
    identity: Resolved['identity'],
    record: ResourceRecord | undefined,
    destination: Destination | undefined,
  ): void {
    const { type } = resource.kind;
    const mayBeNamed = type.kind === 'object' && type.nameOf && record === undefined && resource.isDeferred;
    const name = identity ?? (mayBeNamed ? UNKNOWN : undefined);
    if (name !== undefined) this.#unseen.push({ resource, identity: name, record, destination });
  }

  /** An object that any declaration names is never deleted, so one that could not be read gets the benefit of the doubt. */
  claimantOf(record: ResourceRecord, place: Place, live: Observation): Claimant | undefined {
    if (record.identity === undefined) return undefined;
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
    const unread = namesakes.find((unseen) => isPinOf(place, unseen.record?.pin ?? place.pin) && !this.#look(unseen));
    const unnamed = this.#unseenByIdentity
      .get(Unknown)
      ?.find(
        ({ resource: { declaration, kind } }) =>
          declaration.address.target === record.target && (!isFoundById(kind) || declaration.type === record.type),
      );

    const claimant = (resource: Resource | undefined, certainty: Claimant['certainty']): Claimant | undefined =>
      resource && { address: resource.declaration.address.text, certainty };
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
    this.#sighted.set(objectKey(place, identity, result), resource);
    return true;
  }

  /** The unclaimed records by the objects that they lead to: a target may have been renamed, or a path respelt. */
  #aliasIndex(): Map<string, ResourceRecord> {
    if (this.#aliases) return this.#aliases;
    this.#aliases = new Map();
    for (const record of this.#planning.matching.unclaimed) {
      const kind = this.#planning.catalog.kind(record);
      if (kind === undefined || record.identity === undefined || record.superseded) continue;
      const answer = readRecorded(this.#planning, kind, record);
      if (answer?.result.status === 'present')
        this.#aliases.set(objectKey(answer.place, record.identity, answer.result), record);
    }
    return this.#aliases;
  }
}
