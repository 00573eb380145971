import type { Collection, PruneMode } from '../model.ts';
import type { Placement } from './placement.ts';

export interface FolderSettings {
  /** From the repository's root. The root itself is the empty text. */
  readonly path: string;
  /** Asked when a write is planned and again when it is replayed. */
  readonly prune: () => PruneMode;
  readonly placement: Placement;
  /** Left out, a new file states its namespace unless a kustomization supplies it. */
  readonly serializeNamespace: boolean | undefined;
  /** What a document that states no namespace means, where the target reads only one. */
  readonly soleNamespace: string | undefined;
  readonly isSensitive: (collection: Collection) => boolean;
  readonly encryption: Encryption;
  /** What the target's own cluster says of a kind. Undefined if the target does not watch it. */
  readonly watched: (group: string, kind: string) => Watched | undefined;
  readonly now: () => Date;
  /** Something applies the folder, and would fail if it were not there. */
  readonly isApplied?: boolean | undefined;
}

export interface Watched {
  /** Undefined while the cluster cannot say what the kind's group serves. */
  readonly isNamespaced: boolean | undefined;
  /** Undefined for all of them. */
  readonly namespaces: readonly string[] | undefined;
}

export interface Encryption {
  /** With none, nothing sensitive is written. */
  readonly recipients: readonly string[];
  /** With these, a file is edited in place. */
  readonly identities: readonly string[];
  /** Goes into the key of the digest by which an unchanged object is known. */
  readonly pepper: string;
}

/** The folder holds something that the mirror cannot account for. The message names it. */
export class FolderRefused extends Error {}

/** One object cannot be written. The message never quotes a value. */
export class ObjectRefused extends Error {
  readonly outcome: 'skipped' | 'placement-skipped' | 'refused';

  constructor(message: string, outcome: ObjectRefused['outcome'] = 'refused') {
    super(message);
    this.outcome = outcome;
  }
}
