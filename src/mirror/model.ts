/** What the parts of the mirror hand to one another. */
import type { FieldPath } from '../model/field-path.ts';
import type { Plain, PlainMap } from '../model/value.ts';

export const OPERATIONS = ['CREATE', 'UPDATE', 'DELETE'] as const;
export type Operation = (typeof OPERATIONS)[number];

export const PRUNE_MODES = ['Never', 'OnEvent', 'Always'] as const;
export type PruneMode = (typeof PRUNE_MODES)[number];

/** The objects of one type that one list covers. Its version is no part of what it is. */
export interface Collection {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  /** The plural, such as `deployments`. */
  readonly resource: string;
  readonly kind: string;
  readonly isNamespaced: boolean;
  /** Left out, every namespace. */
  readonly namespace?: string | undefined;
}

export interface Named {
  readonly collection: Collection;
  readonly namespace: string | undefined;
  readonly name: string;
}

/** One object, and what travels beside it and never enters a file. */
export interface Sighted extends Named {
  readonly uid: string;
  readonly resourceVersion: string;
  /** 0 if it has none. */
  readonly generation: number;
}

export interface Mirrored extends Sighted {
  /** As it belongs in a file, with its namespace. */
  readonly content: PlainMap;
}

export interface FieldPatch {
  /** Such as `deployments/scale`. */
  readonly label: string;
  readonly fields: readonly { readonly path: FieldPath; readonly value: Plain }[];
}

/** It has an object or a patch, never both. */
export type LiveChange = Sighted & {
  /** Its content until then. With it, only what differs is written, so a commit to its other fields stands. */
  readonly before?: PlainMap | undefined;
} & (
    | { readonly operation: 'CREATE' | 'UPDATE'; readonly content: PlainMap; readonly patch?: undefined }
    | { readonly operation: 'UPDATE'; readonly patch: FieldPatch; readonly content?: undefined }
    | { readonly operation: 'DELETE'; readonly content?: undefined; readonly patch?: undefined }
  );

/** A list that ended well. */
export interface Snapshot {
  readonly collection: Collection;
  readonly resourceVersion: string;
  readonly objects: readonly Mirrored[];
  /** They exist and are not to be written, so a document of theirs is neither edited nor swept. */
  readonly spared: readonly Pick<Named, 'namespace' | 'name'>[];
  /** Those of `spared` that the folder's stack wrote last. */
  readonly echoes?: readonly Mirrored[] | undefined;
  /** The rules do not follow its deletions, so nothing is swept. */
  readonly keepsMissing?: boolean | undefined;
}

/** An object that Git does not have as the cluster does. */
export interface Unmirrored extends Named {
  readonly outcome: 'skipped' | 'placement-skipped' | 'refused' | 'retained';
  /** It never quotes a value. */
  readonly reason: string;
}

/** As a config names a type: `group/resource`, or for the core group `resource`. */
export function typeName(group: string, resource: string | undefined): string {
  return [group, resource].filter(Boolean).join('/');
}

/** `group/version/resource/namespace/name`, without the empty parts. */
export function objectName({ collection, namespace, name }: Named): string {
  return [collection.group, collection.version, collection.resource, namespace, name].filter(Boolean).join('/');
}

export function collectionName(collection: Collection): string {
  return objectName({ collection, namespace: collection.namespace, name: '' });
}

/** Equal for one object, in whatever version. */
export function keyOf({ collection, namespace = '', name }: Named): string {
  return `${collection.group}/${collection.kind}/${namespace}/${name}`;
}

/** Equal for two collections that cover the same objects. */
export function scopeOf({ group, resource, namespace = '' }: Collection): string {
  return `${group}/${resource}/${namespace}`;
}
