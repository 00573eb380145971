import type { ZodType } from 'zod';
import type { Context } from './context.ts';
import { messageOf } from './diagnostic.ts';
import type { Need } from './need.ts';
import type { RunOptions } from './options.ts';
import type { Absent, NotObserved, Present, ResourceType, StackFacts } from './resource-type.ts';
import type { BuiltInRule } from './rule.ts';
import type { PlainMap, ValueMap } from './value.ts';
import type { UnobservedReason } from './verdict.ts';

/** A kind of target, and the types of resource that live there. */
export interface Platform<Link extends Connection = Connection> {
  /** The `type` of its targets. */
  readonly name: string;
  /** Checks a target's settings. The settings of `local` are not checked. */
  readonly targetSchema: ZodType;
  /** Settings end up in process arguments unless the platform says otherwise, so secrets in them are refused. */
  readonly secretSettings?: readonly string[];
  readonly types: readonly ResourceType<Link>[];
  /** For a platform with too many types to list: each is made when it is first used. */
  readonly moreTypes?: {
    /** What all their names look like. */
    readonly pattern: RegExp;
    /** Those that it knows well. */
    names(): readonly string[];
    load(name: string, options: RunOptions): Promise<ResourceType<Link>>;
  };
  /** It is worked from this machine and has no settings, so its resources need no target but `local`. */
  readonly isLocal?: boolean;
  /** Its deletions wait until all its other changes have succeeded. */
  readonly deletesLast?: boolean;
  /** What `Connection.facts` holds: a description for each name. */
  readonly facts?: Readonly<Record<string, string>>;
  /** Throws `Unreachable` to give a reason; any other error counts as `read-failed`. */
  connect(target: Target, context: Context): Promise<Link>;
  /** Finds live objects that the stack does not declare, for `import`. Changes nothing. */
  discover?(link: Link, search: Search, stack: StackFacts): Promise<Discovered>;
  /** The objects that bear this stack's marks, and that `stack` does not name. Changes nothing. */
  strays?(link: Link, stack: StackFacts): Promise<readonly Stray[]>;
  /** For a platform that can tell of live edits as they happen. */
  readonly watch?: Watching<Link>;
  /**
   * For `doctor`: the programs and credentials that one target takes, and the target itself. It reports all that is
   * missing rather than throwing, and changes nothing. Without it, the target's only need is that `connect` works.
   */
  needs?(inquiry: Inquiry<Link>): Promise<readonly Need[]>;
  /** What `lint` checks of its resources. */
  rules?(): Promise<readonly BuiltInRule[]>;
  /** Masks what is secret in a source file by its place rather than its value. Lines keep their numbers. */
  conceal?(text: string): string;
  /** Whether two pins are of one target, for a platform whose accounts see more or less of it. By default, if equal. */
  isSamePin?(a: string, b: string): boolean;
  /**
   * The order that one target's resources imply, as pairs of positions: `[later, earlier]`.
   * A pair that goes against the declared order is dropped.
   */
  edges?(resources: readonly Peer[]): Iterable<readonly [number, number]>;
}

export interface Target {
  readonly name: string;
  readonly settings: PlainMap;
  /** Absolute. Where relative paths in `settings` start. */
  readonly folder: string;
  /** Absolute. The folder of the stack, where relative identities start. */
  readonly root: string;
  /** The stack's name, to mark what it writes. */
  readonly stack: string;
  readonly environment?: string | undefined;
  /** Set if that name comes from a path: the repository that it is in, the same for every clone, if that can be told. */
  readonly repository?: ((context: Context) => Promise<string | undefined>) | undefined;
}

export interface Connection {
  /** What the target is for good, such as a machine id. The record pins it. */
  readonly pin?: string | undefined;
  /** Equal for two connections only if they lead to the very same target now. Defaults to `pin`, which clones may share. */
  readonly place?: string | undefined;
  /** What the target says of itself, for expressions. */
  readonly facts?: PlainMap | undefined;
  /** Says that it is not needed for now, so that a large fleet is not all held open. The next use must still work. */
  rest?(): Promise<void>;
  close(): Promise<void>;
}

/** Events only bring a sync forward, so one too many does no harm, and a controller's period makes up for a lost one. */
export interface Watching<Link extends Connection = Connection> {
  /** Names an object alike for all stacks on its target. Undefined if it cannot be watched. Pure, and quick. */
  subjectOf(object: WatchedObject, target: Target): string | undefined;
  /** Stacks with equal settings and variables share a connection, unless this differs. Pure. */
  accountOf?(target: Target, context: Context): string;
  /** The link is the watch's alone, and is closed after it. */
  open(link: Link): Promise<Watch>;
}

export interface WatchedObject {
  readonly type: string;
  readonly identity: string;
  /** Prepared. Parts may be unknown. */
  readonly spec: ValueMap;
  readonly live: Present | Absent;
}

export interface Watch {
  /** Tells of each edit since the sighting, those before this call too. Gives the function that ends it. */
  add(subject: string, sighting: Sighting, listener: WatchListener): () => void;
  close(): void;
}

/** An object as a run last read it. */
export interface Sighting {
  readonly isPresent: boolean;
  readonly version: string | undefined;
  /** The run may have written it after that. */
  readonly isWritten: boolean;
}

export interface WatchListener {
  readonly edited: () => void;
  /** With no reason, it works again. An account that may not watch is no trouble. */
  readonly troubled: (reason: string | undefined) => void;
}

export interface Peer {
  readonly type: string;
  /** Prepared. Parts may be unknown. */
  readonly spec: ValueMap;
  readonly identity: string | undefined;
  readonly absent: boolean;
}

/** One target, and how connecting to it went. With neither `link` nor `failure`, its settings are not known, and empty. */
export interface Inquiry<Link extends Connection = Connection> {
  readonly target: Target;
  readonly context: Context;
  /** What the source declares there, as far as it has loaded. */
  readonly resources: readonly Peer[];
  readonly link?: Link | undefined;
  readonly failure?: NotObserved | undefined;
}

/** Something that the stack may have made, and of which there is no record. */
export interface Stray {
  readonly type: string;
  readonly identity: string;
  readonly id: string;
  /** The id and key of the address that it is shown under. */
  readonly label: { readonly id: string; readonly key: string };
  /** The identities of what it has to go before. */
  readonly references: readonly string[];
  /** Set unless its marks allow a prune. Ends the sentence "it stays, as". */
  readonly staysAs?: string | undefined;
}

/** An empty list leaves the choice to the platform. An object has to match one entry of each, and all of `labels`. */
export interface Search {
  readonly namespaces: readonly string[];
  readonly allNamespaces: boolean;
  readonly kinds: readonly string[];
  readonly names: readonly string[];
  readonly labels: readonly string[];
  /** Only what bears this stack's marks. */
  readonly owned?: boolean | undefined;
  /** Objects of a host, each asked for by itself. They are found besides all that matches the rest. */
  readonly named: readonly { readonly kind: string; readonly name: string }[];
  /** Absolute. Where a relative path starts, on the one target that takes such paths. */
  readonly cwd?: string | undefined;
}

export interface Discovered {
  readonly found: readonly Found[];
  /** What matches, and is nothing to declare. */
  readonly leftOut: readonly LeftOut[];
  /** Where there may be more. */
  readonly unread: readonly LeftOut[];
}

export interface Found {
  readonly type: string;
  readonly identity: string;
  /** As somebody would write it. */
  readonly spec: PlainMap;
  /** Why it may hold a credential that its text does not give away, as a whole clause. */
  readonly suspicion?: string | undefined;
  /** Not everybody on the target may read its content. */
  readonly isPrivate?: boolean | undefined;
}

export interface LeftOut {
  readonly what: string;
  readonly reason: string;
}

export type { UnobservedReason };

/** The target cannot be asked. That blocks its resources and says nothing about whether they exist. */
export class Unreachable extends Error {
  readonly reason: UnobservedReason;

  constructor(reason: UnobservedReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** What a read that threw has found out. */
export function notObserved(error: unknown): NotObserved {
  const reason = error instanceof Unreachable ? error.reason : 'read-failed';
  return { status: 'not-observed', reason, detail: messageOf(error) };
}
