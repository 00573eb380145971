/** What the parts of the mirror hand to one another. The comments here are the specification. */
import type { Attribution, Tree } from '../git/branch.ts';
import type { FieldPath } from '../model/field-path.ts';
import type { Plain, PlainMap } from '../model/value.ts';

export const OPERATIONS = ['CREATE', 'UPDATE', 'DELETE'] as const;
export type Operation = (typeof OPERATIONS)[number];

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

/** A tool that applies files to the cluster, such as one Flux Kustomization or one Argo CD Application. */
export interface Applier {
  readonly tool: 'flux' | 'argocd' | 'helm' | 'trueup';
  /** As the objects' own labels or annotations give it, such as `flux-system/apps`. */
  readonly name: string;
}

/** One object, and what travels beside it and never enters a file. */
export interface Sighted {
  readonly collection: Collection;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  /** 0 if it has none. */
  readonly generation: number;
  readonly owner: Applier | undefined;
}

export interface Mirrored extends Sighted {
  /** As it belongs in a file: sanitised, with its namespace. */
  readonly content: PlainMap;
}

export interface FieldPatch {
  /** Such as `deployments/scale`. */
  readonly label: string;
  readonly fields: readonly { readonly path: FieldPath; readonly value: Plain }[];
}

/** It has an object or a patch, never both. */
export type LiveChange = Sighted &
  (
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
  readonly spared: readonly Pick<Sighted, 'namespace' | 'name'>[];
}

/** An object that Git does not have as the cluster does. */
export interface Unmirrored {
  /** `group/version/resource/namespace/name`, without the empty parts. */
  readonly object: string;
  readonly outcome: 'skipped' | 'placement-skipped' | 'refused' | 'retained';
  /** It never quotes a value. */
  readonly reason: string;
}

/** Any may match. Within one, each list must; one that is left out, or holds `*`, matches all. */
export interface WatchRule {
  readonly operations?: readonly (Operation | '*')[] | undefined;
  readonly apiGroups?: readonly string[] | undefined;
  readonly apiVersions?: readonly string[] | undefined;
  readonly resources: readonly string[];
  readonly scope: 'namespaced' | 'cluster';
  /** For a namespaced rule. */
  readonly namespaces?: readonly string[] | undefined;
}

export interface WatchSettings {
  /** Left out: what people declare, in `namespaces`. */
  readonly rules?: readonly WatchRule[] | undefined;
  /** Left out, all but the cluster's own, and the cluster-scoped objects that people declare. */
  readonly namespaces?: readonly string[] | undefined;
  /** The one that applies this folder. Its own writes are echoes, and what another owns is spared. */
  readonly applier?: Applier | undefined;
}

/** Is told of each collection's events in their order, after its snapshot. No call may throw or block. */
export interface WatchListener {
  /** The collections that were listed together, as at the start. */
  listed(snapshots: readonly Snapshot[]): void;
  changed(change: LiveChange, author: Attribution): void;
  /** It could not be listed or watched. Undefined says that it works again, or is no longer served. */
  troubled(collection: Collection | string, reason: string | undefined): void;
  /** With no reason, the object is gone or is mirrored after all. */
  leftOut(object: string, reason: string | undefined): void;
}

export const PRUNE_MODES = ['Never', 'OnEvent', 'Always'] as const;
export type PruneMode = (typeof PRUNE_MODES)[number];

export interface FolderSettings {
  /** From the repository's root. The root itself is the empty text. */
  readonly path: string;
  /** Asked when a write is planned and again when it is replayed. */
  readonly prune: () => PruneMode;
  /** `byType` is keyed by `group/version/resource`, as in `v1/secrets`. */
  readonly placement: { readonly byType?: Readonly<Record<string, string>>; readonly default?: string };
  /** Left out, it follows from the folder. */
  readonly serializeNamespace?: boolean | undefined;
  /** Those that the target reads. Left out, any. */
  readonly namespaces?: readonly string[] | undefined;
  /** Types that are treated as Secrets are, as `group/resource`. */
  readonly sensitive: readonly string[];
  /** age keys. With no recipient nothing sensitive is written. Identities are optional. */
  readonly encryption: { readonly recipients: readonly string[]; readonly identities: readonly string[] };
  readonly applier?: Applier | undefined;
  /** What the target's own cluster says of a kind. Undefined if the target does not watch it. */
  readonly watched: (group: string, kind: string) => Omit<Collection, 'namespace'> | undefined;
}

/** What a write to a folder came to. */
export interface Edited {
  readonly created: number;
  readonly updated: number;
  readonly deleted: number;
  readonly prune: PruneMode;
  readonly unmirrored: readonly Unmirrored[];
  /** As `Decision` has them. */
  readonly bytes: number;
  redo(tree: Tree): Promise<void>;
}

/** One target's files. Its methods throw `FolderRefused` before they make any edit. */
export interface Folder {
  /** Only looks. */
  scan(tree: Tree): Promise<void>;
  /** With `keepsAll`, as for a commit request, a replay also writes the objects that needed no edit at first. */
  apply(tree: Tree, changes: readonly LiveChange[], options?: { readonly keepsAll: boolean }): Promise<Edited>;
  resync(tree: Tree, snapshots: readonly Snapshot[]): Promise<Edited>;
}

/** The folder holds something that the mirror cannot account for. The message names it. */
export class FolderRefused extends Error {}

export function objectName({
  collection,
  namespace,
  name,
}: Pick<Sighted, 'collection' | 'namespace' | 'name'>): string {
  return [collection.group, collection.version, collection.resource, namespace, name].filter(Boolean).join('/');
}

/** Equal for two collections that cover the same objects. */
export function scopeOf({ group, resource, namespace = '' }: Collection): string {
  return `${group}/${resource}/${namespace}`;
}
