import { sha256 } from '../../../model/bytes.ts';
import type { KnownSecrets } from '../../../model/secrets.ts';
import { canonical, mapLeaves, mapValues, type PlainMap, Unknown, type ValueMap } from '../../../model/value.ts';
import type { Directives } from '../provider.ts';
import { words } from '../schemas/schema.ts';
import { type AwsKind, isAmong, picked } from './kind.ts';
import type { Route } from './route.ts';

/** A resource's private data, which is also the checkpoint of its create. All of it is a stored format. */
export interface Kept {
  readonly route: Route;
  readonly directives?: Directives | undefined;
  /** What it takes to find the object: its name, and what it belongs to. */
  readonly anchors?: PlainMap | undefined;
  /** The properties as they were last written. */
  readonly applied?: PlainMap | undefined;
  /** What AWS had added to them by then. */
  readonly baseline?: PlainMap | undefined;
  /** A digest of the object then, and the time. */
  readonly fingerprint?: string | undefined;
  readonly writtenAt?: string | undefined;
  /** A digest of what each dynamic reference gave then, by its path, which tells a live edit from a new secret. */
  readonly resolved?: PlainMap | undefined;
  /** The properties that were left out with the user's leave. */
  readonly dropped?: readonly string[] | undefined;
  /** The provider's own. */
  readonly memory?: PlainMap | undefined;
  /** In a checkpoint: the id once it is known, and how far the provider has got. */
  readonly id?: string | undefined;
  readonly progress?: PlainMap | undefined;
}

export function stored(kept: Kept): PlainMap {
  return picked({ ...kept }, (_, value) => value !== undefined) as PlainMap;
}

/** With a null for each value that is secret or not known. */
export function withoutSecrets({ native }: AwsKind, properties: ValueMap, secrets: KnownSecrets): PlainMap {
  return mapValues(properties, (value, name) =>
    isAmong(name, words(native?.secret))
      ? null
      : mapLeaves(value, (leaf) => (leaf instanceof Unknown || secrets.foundIn(leaf) ? null : leaf)),
  ) as PlainMap;
}

export function anchorsOf(kind: AwsKind, properties: PlainMap, secrets: KnownSecrets): PlainMap {
  const naming = [kind.name?.property, ...kind.namedBy.map(({ property }) => property)];
  const isOwner = (name: string): boolean => kind.createOnly.includes(name) && typeof properties[name] !== 'object';
  return picked(properties, (name, value) => naming.includes(name) || (isOwner(name) && !secrets.foundIn(value)));
}

export function fingerprintOf(essence: PlainMap): string {
  return sha256(canonical(essence));
}
