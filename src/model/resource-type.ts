import type { ZodType } from 'zod';
import type { FieldPath } from './field-path.ts';
import type { Connection, Peer, UnobservedReason } from './platform.ts';
import type { Plain, PlainMap, Value, ValueMap } from './value.ts';

/**
 * A type reads and changes its own objects, and that is all: the engine orders, compares, retries, journals and masks.
 * Types get secrets unwrapped, so they must keep spec values out of process arguments, or mark them `exposed`.
 */
export type ResourceType<Link extends Connection = Connection> = ObjectType<Link> | TaskType<Link>;

interface Described {
  /** Such as `host.file`. */
  readonly name: string;
  /** Markdown, for the reference page. */
  readonly description: string;
  /** A `spec` in YAML, for the reference page. */
  readonly example?: string;
  /** Checks a spec and describes its fields. What it returns is not used: `prepare` normalises. */
  readonly schema: ZodType;
  /** The field that a stack file may fill from `contentFile` or `templateFile`. */
  readonly contentField?: string;
  readonly outputs: Readonly<Record<string, OutputTraits>>;
  /** How many of its changes may be under way on one target. 10 by default. */
  readonly parallelism?: number;
  /** How long a write may wait, unless `--timeout` says. Five minutes by default. */
  readonly timeoutMs?: number;
  /** Its writes may bring other objects into being, so what comes after it and was absent is read again first. */
  readonly spreads?: boolean;
  /** Asked about each map, list and leaf in turn. `replace`, `secret` and `writeOnly` hold for all that is inside. */
  traits?(path: FieldPath, variant?: string): FieldTraits | undefined;
  /** For a type that stands for many kinds of object, whose traits differ. The spec has not been checked yet. */
  variantOf?(spec: ValueMap): string | undefined;
  /**
   * Puts a spec that passed the schema into the form that `read` reports. Pure. Any part may be `UNKNOWN`.
   * Throws `InvalidSpec`.
   */
  prepare?(spec: ValueMap, setting: Setting): ValueMap;
  /** What is worth a warning in a prepared spec. */
  cautions?(spec: ValueMap): readonly SpecProblem[];
  /** The outputs that follow from the prepared spec alone. Any part of it may be `UNKNOWN`. */
  predict?(spec: ValueMap): ValueMap;
  /** The names of the outputs that are secret, where only the object tells. */
  secretOutputs?(outputs: PlainMap): readonly string[] | undefined;
  /** The secrets in a prepared spec that no format has marked, so that they are recognised elsewhere. */
  secretsIn?(spec: ValueMap): readonly string[];
  /** Changes that name one lock on one target never overlap. */
  locks?(spec: PlainMap): readonly string[];
}

export interface Setting {
  /** Only whether it is `local` may matter: a spec that other targets share is prepared once for all of them. */
  readonly target: string;
  readonly id: string;
  readonly absent: boolean;
  /** Absolute. The folder of the declaring file. */
  readonly folder: string;
  /** Absolute. The folder of the stack. */
  readonly root: string;
}

export interface FieldTraits {
  /** A change cannot be made in place. */
  readonly replace?: boolean;
  readonly secret?: boolean;
  /** Others can see it, such as among a process's arguments, so it must not come from a secret. */
  readonly exposed?: boolean;
  /** The target never reports it, so only the source and the record are compared. */
  readonly writeOnly?: boolean;
  /** With `writeOnly`: people set it too, so a first write to an object that exists is a conflict, and loses what it had. */
  readonly setByHand?: boolean;
  /** It steers how trueup writes and is no part of the object, so it is neither compared nor recorded. */
  readonly directive?: boolean;
  /** `prepare` adds it, so the source has no place to capture it into, and plans show it only when it differs. */
  readonly implied?: boolean;
  /** A list whose order means nothing. */
  readonly unordered?: boolean;
  /** A list of maps that these fields tell apart. Its items are compared one by one. */
  readonly keyedBy?: readonly string[];
  /** With `keyedBy`: the order of the items counts too. */
  readonly ordered?: boolean;
  /** Applied to the declared and the live value before they are compared as one leaf. */
  readonly normalize?: (value: Plain) => Plain;
}

export interface OutputTraits {
  readonly description: string;
  readonly secret?: boolean;
  /** It is secret whenever one of these top-level fields is. */
  readonly derivedFrom?: readonly string[];
  /** An update in place leaves it as it is, so plans can rely on it. */
  readonly stable?: boolean;
  /** Every read gives it, so the record keeps it only while an expression uses the resource. */
  readonly onDemand?: boolean;
  /** Every read and write gives it, and it is never recorded, so it may be `Bytes`. Unread, it is unknown. */
  readonly fleeting?: boolean;
}

/** Something that exists on a target. */
export interface ObjectType<Link extends Connection = Connection> extends Described {
  readonly kind: 'object';
  /** Left out when the target makes up the name. Then records are matched by address, and found by `id`. */
  readonly identity?: Identity;
  /**
   * In place of `identity`, where only some specs fix a name. Undefined for one that does not, or not in plain text yet.
   * A record goes to the declaration of its name first, and an object of that name is adopted.
   */
  nameOf?(spec: ValueMap): string | undefined;
  /** With `nameOf`: the name is a field like any other, which an update changes. */
  readonly renamable?: boolean;
  /** A field that leaves a document's source is removed from the object. Otherwise it is no longer looked after. */
  readonly document?: boolean;
  /** `keep`: a declaration that disappears leaves the object, even if trueup created it. */
  readonly onRemove?: 'keep';
  /** One that the run brought along, as a package brings a service, counts as created rather than as adopted. */
  readonly ownsWhatIsBrought?: boolean;
  /** `update` acts on `triggered`. */
  readonly restartable?: boolean;

  /** One result a request, in order. All types of a target are asked in the same tick, so a link can join the calls. */
  read(link: Link, requests: readonly ReadRequest[], stack: StackFacts): Promise<readonly Observation[]>;
  /** Throws `Untouched` if something has appeared there since the plan. */
  create(link: Link, request: CreateRequest, operation: Operation): Promise<Written>;
  /** Throws `Untouched` if the object is no longer as `request.live` saw it. */
  update(link: Link, request: UpdateRequest, operation: Operation): Promise<Written>;
  /** Likewise conditional. An object that is already gone is a success. */
  delete(link: Link, request: DeleteRequest, operation: Operation): Promise<void>;

  /** Whether the private data holds the only copy of another tool's state. */
  holdsState?(data: Plain): boolean;
  /** That state, as the tool reads it. */
  exported?(data: Plain): Promise<string | undefined>;

  /** The `parts` that it will have, as far as the spec and the id are known. */
  partsIn?(spec: ValueMap, id: string | undefined): readonly string[] | undefined;
  /** Whether the changes before it could make it `outdated`. Then it is read again after them. */
  isWatchful?(spec: ValueMap): boolean;
  /** Says why a planned action cannot be done, which blocks it. Pure. `replace` with no spec: it gives way to one that exists. */
  review?(
    action: 'create' | 'update' | 'replace' | 'delete',
    live: Present | Absent,
    spec?: ValueMap,
    lastSpec?: DeleteRequest['lastSpec'],
  ): string | undefined;
  /** Before a replacement deletes the old object: throws if the new one would be refused. Changes nothing. */
  rehearse?(link: Link, spec: PlainMap): Promise<void>;
  /** The target's own plan. Changes nothing. Any change in it makes an update. */
  preview?(link: Link, request: PreviewRequest): Promise<Preview>;
}

export interface Identity {
  /** They must be known and not secret before the object can be read. They are never compared. */
  readonly fields: readonly FieldPath[];
  /** Unique on its target among all the platform's types, and fit to show: a file and a directory at one path clash. */
  of(spec: ValueMap): string;
}

export interface StackFacts {
  /** Whether some declaration or record on this target has that identity, or any record has it among its `parts`. */
  readonly names: (identity: string) => boolean;
  /** Whether a declaration there has that identity, and is not `absent`. */
  readonly wants?: ((identity: string) => boolean) | undefined;
  /** Whether both are wanted there, and a first apply would make them in this order. */
  readonly precedes?: ((identity: string, other: string) => boolean) | undefined;
  /** The identities of all declarations and records there. */
  readonly identities?: (() => readonly string[]) | undefined;
  /** The declarations there that are not `absent`. The same list each time. */
  readonly wanted?: (() => readonly Wanted[]) | undefined;
  /** Whether its declaration forbids deleting it, by `protect`, `onRemove` or `policy`. */
  readonly keeps?: ((identity: string) => boolean) | undefined;
  /** The same for all reads of one plan, which may share what they list. */
  readonly occasion?: object | undefined;
}

export interface Wanted extends Peer {
  readonly address: string;
}

/** What finds an object again with no declaration at hand. */
export interface Handle {
  readonly identity?: string | undefined;
  readonly id?: string | undefined;
  /** The private data that the type last returned. */
  readonly data?: Plain | undefined;
}

export interface ReadRequest extends Handle {
  /** Prepared, and may have unknown parts. Left out when the declaration has disappeared. */
  readonly spec?: ValueMap | undefined;
  /** The spec of a declaration that is `absent`. Once that was so `spec` is left out, to have what came back read whole. */
  readonly absentSpec?: ValueMap | undefined;
  /** The `within` that the record pins. */
  readonly within?: string | undefined;
  /** The last read-back, less what is recorded only as a digest. */
  recorded(): PlainMap;
  /** A create was cut short. The object may be found by its token or its checkpoint. */
  readonly pending?: Attempt | undefined;
  /** The run looks for drift, so fields that a plan would spare itself are worth their cost. */
  readonly isThorough?: boolean | undefined;
}

export interface Attempt {
  /** The same for every try at creating one object: send it as the idempotency token. */
  readonly token: string;
  readonly checkpoint?: Plain | undefined;
}

export type Observation = Present | Absent | NotObserved;

interface Seen {
  /** The identity as the target spells it, where two identities can name one object. */
  readonly canonical?: string | undefined;
  /** What the target's settings add to a name that the source leaves open, such as `namespace shop`. The record pins it. */
  readonly within?: string | undefined;
  /** What the target's own schema finds wrong with the spec. Then nothing is applied. */
  readonly problems?: readonly SpecProblem[] | undefined;
}

export type SpecProblem = Pick<InvalidSpec, 'path' | 'message' | 'hint'>;

export interface Present extends Seen {
  readonly status: 'present';
  /** In the shape of a prepared spec. Only declared, recorded and `added` fields are looked at. */
  readonly value: PlainMap;
  /** The object's own id, which the record pins. */
  readonly id?: string | undefined;
  /** Changes whenever the object does. It is handed back with a write and never stored. */
  readonly version?: string | undefined;
  readonly outputs?: PlainMap | undefined;
  /** The private data to hand to the next write, if it is not the record's. */
  readonly data?: Plain | undefined;
  /** What it adds to other objects, which is then no drift of theirs. The record keeps them for `StackFacts.names`. */
  readonly parts?: readonly string[] | undefined;
  /** It is nothing but those, so it is trueup's own if another resource has made one of them. */
  readonly isAttachment?: boolean | undefined;
  /** Fields that a person added, which count though they are not declared. */
  readonly added?: readonly FieldPath[] | undefined;
  /** Fields that a controller owns, which do not count though they are declared. */
  readonly controlled?: readonly FieldPath[] | undefined;
  /** What its own marks say of it and this stack, where objects bear any. That counts where there is no record. */
  readonly standing?: 'created' | 'adopted' | 'foreign' | undefined;
  /** The identities of the objects that it refers to. */
  readonly references?: (() => readonly string[]) | undefined;
  /** The address of a declaration that would break without it, which blocks its deletion. */
  readonly usedBy?: (() => string | undefined) | undefined;
  /** Another stack or tool that manages it. */
  readonly manager?: string | undefined;
  /** That manager is a stack, from which any update takes it over. */
  readonly isAnotherStacks?: boolean | undefined;
  /** Whether this one object refuses to give a field that value in place. It overrules the trait `replace`. */
  readonly isFixed?: ((path: FieldPath, wanted: Value | undefined) => boolean) | undefined;
  /** Why it needs an update though no field has moved, such as a newer version for `latest`. That is no drift. */
  readonly outdated?: string | undefined;
  /** It is being deleted: what it waits for. */
  readonly ending?: string | undefined;
  /** Who gave a field its value, where the target keeps that. */
  readonly authorOf?: ((path: FieldPath) => Author | undefined) | undefined;
  /** What its `manager` last applied of the source. Asked for only when that matters. */
  readonly deployment?: (() => Promise<Deployment>) | undefined;
  /** Set if deleting it takes other things along. Asked for only when that is planned. */
  readonly losses?: ((lastSpec?: DeleteRequest['lastSpec']) => Promise<Losses>) | undefined;
  /** What its declaration asks to have deleted with it, for the plan to say. */
  readonly takesAlong?: string | undefined;
  /** Set if a delete leaves it in place. Ends the sentence "it stays, as". */
  readonly staysAs?: string | undefined;
  /** For a `pending` request: the token or checkpoint proves that the create made it, and says how far it got. */
  readonly attempt?: 'finished' | 'unfinished' | 'failed' | undefined;
  /** With `unfinished`: an update can make the rest of it. */
  readonly isUpdatable?: boolean | undefined;
  readonly changedAt?: string | undefined;
  /** Only where the target says so. Never a guess. */
  readonly changedBy?: string | undefined;
  readonly ready?: boolean | undefined;
}

export interface Author {
  readonly name: string;
  readonly at: string | undefined;
  /** It only ever writes what some commit of the source says, so what it wrote is no live edit. */
  readonly deploys: boolean;
}

export interface Deployment {
  /** The commit, if the deployer reports one. */
  readonly revision: string | undefined;
  /** When the deployer last wrote to the object. */
  readonly at: string | undefined;
}

export interface Losses {
  /** Ends the sentence "it takes along". Empty if it turns out to take nothing. */
  readonly summary: string;
  /** The objects among them. */
  readonly identities: readonly string[];
  /** There may be others, which could not be listed. */
  readonly isPartial: boolean;
  /** It takes none of them along, and so can go only if each goes by itself. */
  readonly mustGoFirst?: boolean | undefined;
  /** Changes with what would be lost. A saved plan rests on it. */
  readonly version?: string | undefined;
}

/** Confirmed absence. "Forbidden" and "unreachable" are `NotObserved`. */
export interface Absent extends Seen {
  readonly status: 'absent';
  /** Private data that the create starts with. It is journaled with the intent. */
  readonly data?: Plain | undefined;
}

export interface NotObserved {
  readonly status: 'not-observed';
  readonly reason: UnobservedReason;
  readonly detail: string;
}

export interface CreateRequest extends Handle, Attempt {
  /** The stack's name and the resource's id, to make up a name from. */
  readonly label?: { readonly stack: string; readonly id: string } | undefined;
  readonly spec: PlainMap;
  readonly preview?: Preview | undefined;
}

export interface UpdateRequest extends Handle {
  /** The prepared spec, with the live value in each field whose drift is to be left. */
  readonly spec: PlainMap;
  readonly changed: readonly FieldPath[];
  readonly live: Present;
  readonly triggered: boolean;
  /** Some live edit outlasts this write. */
  readonly leavesDrift?: boolean | undefined;
  readonly preview?: Preview | undefined;
}

export interface DeleteRequest extends Handle {
  readonly live: Present;
  /** `absent: true` asks for it, so leaving the object is a failure. Otherwise a type may leave it, with a notice. */
  readonly declaredAbsent: boolean;
  /** Then its spec. */
  readonly absentSpec?: PlainMap | undefined;
  /** Another object has taken its place. */
  readonly isReplaced?: boolean | undefined;
  /** Under `destroy`: what the source says of it now, which may not have been applied. It may have unknown parts. */
  readonly lastSpec?: ValueMap | undefined;
}

export interface Operation extends StackFacts {
  /** Resolves once `value` is durable, encrypted. It comes back in `pending` and `CreateRequest` after a crash. */
  checkpoint(this: void, value: Plain): Promise<void>;
  /** In an update or a delete: resolves once the record has this private data for good, whatever becomes of the write. */
  readonly keep?: ((data: Plain) => Promise<void>) | undefined;
  /** Whether another declared resource has this among its `parts`, so that it must stay. */
  readonly shares?: ((part: string) => boolean) | undefined;
  /**
   * To be called as a write leaves, with nothing awaited in between. It throws `Transient` if the process has been paused
   * for so long that another run may have the state's lock.
   */
  readonly lastCheck?: (() => void) | undefined;
  /** Tells the user something that is no failure. */
  notice(text: string): void;
  /** False under `--no-wait`. The first half of a replacement always waits. */
  readonly waits: boolean;
  /** For each wait. */
  readonly timeoutMs: number;
  /** Asks for a gentle stop, which ends a wait. */
  readonly signal: AbortSignal;
}

export interface Written {
  /** The object as `read` would now report it. */
  readonly value: PlainMap;
  readonly id?: string | undefined;
  /** Left out after an update, the recorded ones stay. So do `id` and `data`. */
  readonly outputs?: PlainMap | undefined;
  /** Kept encrypted. */
  readonly data?: Plain | undefined;
  readonly parts?: Present['parts'];
  /** The update turned out to make another object. The old one is deleted in a further round. */
  readonly isAnother?: boolean | undefined;
  /** Set if it is not ready yet. Called once the write is recorded: gives the outputs then, or throws what is amiss. */
  readonly whenReady?: (() => Promise<PlainMap>) | undefined;
  /** Takes the place of `data` once `whenReady` has succeeded. */
  readonly dataWhenReady?: Plain | undefined;
}

export interface PreviewRequest extends Handle {
  readonly spec: PlainMap;
  readonly live: Present | Absent;
}

export interface Preview {
  /** `policy` and `protect` are checked against each. */
  readonly changes: readonly NestedChange[];
  /** It would undo all drift, whatever `UpdateRequest.spec` leaves. */
  readonly isWhole?: boolean | undefined;
  /** Changes with any value in it, secret ones too. A saved plan rests on it. */
  readonly version?: string | undefined;
  /** Whatever the write needs to do exactly this. */
  readonly data?: Plain | undefined;
}

export interface NestedChange {
  readonly address: string;
  readonly action: 'create' | 'update' | 'replace' | 'delete';
  readonly note?: string | undefined;
  /** A value may be a `Secret`, or unknown. */
  readonly fields?:
    | readonly { readonly path: string; readonly before: Value | undefined; readonly after: Value | undefined }[]
    | undefined;
}

/** Something that is done rather than kept. The engine decides from its probes whether it is stale. */
export interface TaskType<Link extends Connection = Connection> extends Described {
  readonly kind: 'task';
  /** Only `trueup run` starts it. */
  isManual(spec: ValueMap): boolean;
  /** Whether it has inputs or a check, which the changes before it could affect. */
  isWatchful(spec: ValueMap): boolean;
  /** One result a spec, in order. Changes nothing. */
  probe(link: Link, specs: readonly PlainMap[]): Promise<readonly (Probe | NotObserved)[]>;
  /** Throws if the task fails, leaves an output missing, or leaves its check failing. */
  run(link: Link, spec: PlainMap, operation: Operation): Promise<Ran>;
}

export interface Probe {
  readonly status: 'probed';
  /** A digest for each name; null for one that is missing. */
  readonly inputs: Readonly<Record<string, string | null>>;
  readonly outputs: Readonly<Record<string, string | null>>;
  /** Left out if there is no check. */
  readonly checkPassed?: boolean | undefined;
}

export interface Ran {
  /** The inputs as they were before the run, so that an edit during it is not missed; the outputs as they are after. */
  readonly probe: Probe;
  readonly outputs: PlainMap;
}

/** A spec that fits the schema and still cannot be honoured. */
export class InvalidSpec extends Error {
  readonly path: FieldPath;
  readonly hint: string;

  constructor(path: FieldPath, message: string, hint: string) {
    super(message);
    this.path = path;
    this.hint = hint;
  }
}

/** A write failed and is sure to have changed nothing. After any other error the next run looks at what happened. */
export class Untouched extends Error {}

/** A create failed after its object had appeared. The record gets its id at once, and the next run carries on. */
export class Unfinished extends Error {
  readonly id: string | undefined;

  constructor(message: string, id?: string) {
    super(message);
    this.id = id;
  }
}

/** A call failed in a way that passes, and is safe to make again. The engine does, with a growing delay. */
export class Transient extends Error {
  readonly retryAfterMs: number | undefined;

  constructor(message: string, retryAfterMs?: number) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}
