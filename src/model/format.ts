import type { Address, AddressParts } from './address.ts';
import type { Content } from './bytes.ts';
import type { Context, SourceFiles } from './context.ts';
import type { Diagnostic, Origin } from './diagnostic.ts';
import type { FieldPath } from './field-path.ts';
import type { Defaults, Lifecycle, Policy } from './lifecycle.ts';
import type { Need } from './need.ts';
import type { RunOptions } from './options.ts';
import type { Connection, Found, Platform, UnobservedReason } from './platform.ts';
import type { Hook, Procedure } from './procedure.ts';
import type { NotObserved } from './resource-type.ts';
import type { LintSettings, Rule } from './rule.ts';
import type { OutputLookup, Plain, PlainMap, ValueMap } from './value.ts';

/** Turns files into declarations, and a field's new value back into edits of those files. */
export interface Format {
  readonly name: string;
  detect(path: string, files: SourceFiles): Promise<boolean>;
  /** Which of `stackName`, `cdkContext`, `org` and `gvc` it takes. Giving it another is an error. */
  readonly options?: readonly (keyof RunOptions)[];
  /** Where several paths stand for one stack, such as a folder and its index file: the one that names it. */
  stackPath?(path: string): string;
  /** Reports every problem in `Source.diagnostics` rather than throwing at the first. Changes nothing. */
  load(request: LoadRequest): Promise<Source>;
  /** For `import`: each file, new or not, that it takes to declare these too. Changes nothing. */
  add?(path: string, additions: readonly Addition[], files: SourceFiles): Promise<Map<string, WholeFile>>;
}

/** One declaration to add. */
export interface Addition extends Found {
  /** It is alike on all of them. */
  readonly targets: readonly string[];
  /** As its type has it. */
  readonly contentField: string | undefined;
}

export interface WholeFile {
  readonly content: Content;
  /** For a new file: only its owner may read it. */
  readonly isPrivate?: boolean | undefined;
}

/** The platforms and formats, each loaded on first use. */
export interface Registry {
  readonly platformNames: readonly string[];
  /** The name of the platform that a type such as `host.file` would belong to. */
  platformOf(type: string): string | undefined;
  platform(name: string): Promise<Platform | undefined>;
  /** The format called `name`, or else the one that detects `path`. Throws a `UserError` if there is none. */
  format(path: string, files: SourceFiles, name?: string): Promise<Format>;
  /** Adds what a plug-in brings, once however often it is named. `file` names it. Throws a `UserError`. */
  use(plugin: string, file: string): Promise<void>;
}

export interface LoadRequest {
  /** Absolute. */
  readonly path: string;
  readonly context: Context;
  readonly registry: Registry;
  readonly environment?: string | undefined;
  /** From `--param`, as typed, or from the include entry. */
  readonly params: ValueMap;
  /** A secret that is `skipped`, or `optional` and not to be had, is a `Secret` around `UNKNOWN`. */
  readonly secrets: 'required' | 'optional' | 'skipped';
  readonly defaults: Defaults;
  readonly options?: RunOptions | undefined;
  /** Present for `doctor`. A format tells it each program and secret that loading takes, also when it then fails. */
  readonly noteNeed?: ((need: Need) => void) | undefined;
  /** Present when another file includes this one. */
  readonly parent?: Parent | undefined;
  /** Asks a target about itself, over the connection that the run goes on to use. Left out when offline. */
  readonly factsOf?: ((target: TargetDeclaration) => Promise<Facts | NotObserved>) | undefined;
  /** That connection itself, for look-ups that change nothing. Left out when offline. Throws as `Platform.connect` does. */
  readonly linkTo?: ((target: TargetDeclaration) => Promise<Connection>) | undefined;
  /** The outputs of the template whose state lies beside this stack's, if it makes that stack on the target with that pin. */
  readonly outputsOf?: ((stackName: string, pin: string) => Promise<ValueMap | undefined>) | undefined;
  /** The groups of this stack's state, and of those beside it. */
  readonly recordedGroups?: (() => Promise<readonly RecordedGroup[]>) | undefined;
}

export interface Facts {
  readonly status: 'read';
  /** By the names in `Platform.facts`. */
  readonly values: PlainMap;
}

export interface Parent {
  /** Goes into every address that the included source makes. */
  readonly scope: readonly string[];
  /** Where resources that name no target go. Empty if the include entry names none. */
  readonly targets: readonly string[];
  /** One of `targets`. */
  target?(name: string): Promise<TargetDeclaration>;
  /** Offers edits that give one of `params` a new value where it was set. */
  proposeParam(path: FieldPath, value: Plain): Promise<Proposal>;
}

/** A loaded stack, its includes flattened into it. It holds no syntax tree. */
export interface Source {
  readonly name: string;
  /** Somebody gave it that name. One that comes from a path may be another repository's too. */
  readonly isNameChosen?: boolean | undefined;
  /** One for each item and target, in file order. */
  readonly declarations: readonly Declaration[];
  /** Without `local`, unless the source has settings for it. */
  readonly targets: readonly TargetDeclaration[];
  readonly outputs: ValueMap;
  readonly moves: readonly Move[];
  readonly environments: readonly string[];
  /** The one that it was loaded in. No format need set it. */
  readonly environment?: string | undefined;
  /** Every include that is in effect, as `outer/inner`. */
  readonly includes: readonly string[];
  /** What a false `when` left out. Deleting it needs `--allow-delete`. */
  readonly switchedOff: readonly AddressParts[];
  /** Parts that did not load in full. Nothing under them counts as having disappeared. */
  readonly incomplete: readonly AddressParts[];
  /** What the source lays down for parts of it, which holds also for what they no longer declare. Nearest last. */
  readonly guards?: readonly Guard[] | undefined;
  readonly rules?: readonly Rule[] | undefined;
  /** Outermost first. */
  readonly lint?: readonly LintSettings[] | undefined;
  readonly procedure?: Procedure | undefined;
  readonly catalog?: (() => readonly CatalogEntry[]) | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

/** An entity of Backstage's, and the file that describes it. */
export interface CatalogEntry {
  readonly entity: PlainMap;
  readonly file: string;
}

export interface Guard extends Partial<Pick<Lifecycle, 'policy' | 'protect' | 'onRemove' | 'onDrift'>> {
  /** Left out, the whole stack. */
  readonly under?: AddressParts | undefined;
  /** An object that is no longer declared stays, even where its declaration now names another. `destroy` is not bound. */
  readonly keepsUndeclared?: boolean | undefined;
  /** Why what it no longer declares may only be out of sight. Deleting or forgetting that needs `--allow-delete`. */
  readonly doubt?: string | undefined;
}

export interface Declaration {
  readonly address: Address;
  readonly type: string;
  /** Not yet checked against the type's schema: the engine does that, for every format. */
  readonly spec: ValueMap;
  /** Absolute. Where the spec's relative paths start. */
  readonly folder: string;
  /** Addresses of declarations. Those that deferred values refer to need not be listed. */
  readonly dependsOn: readonly string[];
  readonly triggers: readonly string[];
  readonly absent: boolean;
  readonly lifecycle: Lifecycle;
  readonly site: Site;
  /**
   * Other declarations, as `Address.declaration`. Whenever one of them is written, on any target, this one is applied
   * again: a task runs, and an object has its hooks run and is not restarted. That carries on down the chain.
   */
  readonly follows?: readonly string[] | undefined;
  /** A task that tries out its target: it runs last there, and only when something else there is written. */
  readonly isCheck?: boolean | undefined;
  /**
   * They run on its target, around its write: once for all declarations there that share the very same hook.
   * If the first fails nothing is written. The second stays due until it passes.
   */
  readonly before?: Hook | undefined;
  readonly after?: Hook | undefined;
  /** For a task: the other tool whose own state has it as done. That counts where there is no record. */
  readonly doneBy?: string | undefined;
  readonly obstacle?: Obstacle | undefined;
  /** The most that a routine sync may do to it, unless its lifecycle has a `sync`. */
  readonly syncPolicy?: Policy | undefined;
  /** Another tool deploys it. That counts where there is no record. */
  readonly legacy?: Legacy | undefined;
  readonly group?: Group | undefined;
  /** A foreign format's own keys, for the rules that it brings. */
  readonly written?: ValueMap | undefined;
}

/** Resources that the target knows together under one name, as a template's stack. Their records keep it. */
export interface Group {
  readonly name: string;
  /** What the addresses in it start with. */
  readonly scope: readonly string[];
  /** Of its target, if that has been reached. */
  readonly pin?: string | undefined;
}

/** Where a state has a group. */
export interface RecordedGroup extends Group {
  readonly target: string;
  /** The folder of the state, unless it is this stack's own. */
  readonly elsewhere: string | undefined;
}

/** What another tool knows of a declaration. It stands in for a record, until `import` makes it one. */
export interface Legacy {
  /** As in `import --from-cloudformation`. */
  readonly tool: string;
  /** The same for all that it deploys together, such as `CloudFormation stack shop`. */
  readonly manager: string;
  /** Left out if it has not made the object yet. */
  readonly object?: LegacyObject | undefined;
  /** What the manager deploys and the source does not declare, in words. */
  readonly strays?: readonly string[] | undefined;
}

export interface LegacyObject {
  readonly id: string;
  /** What it last applied. */
  readonly spec: ValueMap;
  /** As the type would have returned them. */
  readonly data?: Plain | undefined;
  readonly outputs?: PlainMap | undefined;
  readonly parts?: readonly string[] | undefined;
}

/**
 * Why a declaration cannot be planned, though the rest of the source can. It is blocked, and its object is left alone.
 * Its type and target need not exist, its spec may have unknown parts, and another declaration may name its object.
 */
export interface Obstacle {
  readonly reason: UnobservedReason | 'refused' | 'invalid';
  /** It never quotes a value, which may be secret. */
  readonly detail: string;
}

export interface TargetDeclaration {
  readonly name: string;
  /** The `type` key. */
  readonly platform: string;
  /** The other keys. */
  readonly settings: ValueMap;
  readonly folder: string;
  /** Its settings could not be honoured in full, so it is never connected to. */
  readonly obstacle?: Obstacle | undefined;
  locate(path: FieldPath): Origin;
}

/** Parts that `from` leaves out, such as the item or the target, carry over to `to`. */
export interface Move {
  readonly from: AddressParts;
  readonly to: AddressParts;
  locate(): Origin;
}

/** Where a declaration is written. Everything here is worked out when asked for. */
export interface Site {
  /** `path` starts at the resource, as in `['spec', 'mode']`. What is not written gives its nearest parent. */
  locate(path: FieldPath): Origin;
  /** Candidates need not be right: capture loads each one and keeps the first that it can prove. */
  propose(request: EditRequest): Promise<Proposal>;
  /** Whether all that is proposed for this field of the spec is written encrypted, so that it may be a secret. */
  encrypts?(path: FieldPath): boolean;
}

export type EditRequest = (
  | {
      readonly kind: 'field';
      /** Starts at the spec. */
      readonly path: FieldPath;
      /** Undefined removes the field. Text is text: it must never be read back as an expression. */
      readonly value: Plain | undefined;
      /** A part of it that has not changed is a secret, so no message may quote it. */
      readonly holdsSecret?: boolean | undefined;
    }
  | { readonly kind: 'remove' }
) & {
  /** The edit should hold for this address's target alone, where the declaration has several. */
  readonly perTarget: boolean;
  /** Code may be given an override, where it has no natural place for the value. */
  readonly allowOverride?: boolean | undefined;
  /** For working out what deferred values come to now. */
  readonly outputs: OutputLookup;
};

export interface Proposal {
  /** Best first. The edits of one candidate are made together. */
  readonly candidates: readonly (readonly Edit[])[];
  /** Why there is no candidate. It never quotes a value, which may be secret. */
  readonly refusal?: Diagnostic | undefined;
  /** What a person can do, and where, if no candidate holds. It may quote the new value, which is no secret. */
  readonly advice?: Advice | undefined;
}

export interface Advice extends Pick<Diagnostic, 'hint' | 'origin'> {
  /** It follows the refusal's own hint, and does not replace it. */
  readonly isAddition?: boolean | undefined;
}

/** Replaces a range of a file's text, counted in UTF-16 code units as `SourceFiles.text` gives it. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A splice, or all new content for a file that is data rather than syntax. Null deletes it. Paths are absolute. */
export type Edit = ({ readonly file: string } & Splice) | { readonly file: string; readonly content: Content | null };
