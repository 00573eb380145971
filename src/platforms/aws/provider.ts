import type { FieldPath } from '../../model/field-path.ts';
import type { Plain, PlainMap, ValueMap } from '../../model/value.ts';
import type { Aws } from './client/aws.ts';
import type { Schema } from './schemas/schema.ts';

/** Properties, with those that a provider looks into spelt out in `Known`. */
export type Props<Known> = Known & Readonly<Record<string, unknown>>;

export interface Tag {
  readonly Key: string;
  readonly Value?: string | undefined;
}

/**
 * Makes the calls for one type of resource, and that is all: `lifecycle/` does names, tags, waits, removed properties,
 * lost replies and comparing once. Lists of properties and of dotted paths are written as words.
 */
export interface Provider<Known = object> {
  /** The properties that it sends. */
  readonly handles: string;
  /** The properties, or paths inside them, that it does not, each with the reason. */
  readonly drops?: Readonly<Record<string, string>>;
  /** For a type that is not AWS's own. */
  readonly schema?: Schema;
  readonly name?: NameRule;
  /** The properties that together tell one object from all others. By default, that of `name`. One with `?` is optional. */
  readonly namedBy?: string;
  /** By property or dotted path: what AWS fills in, and what it goes back to when it is removed. */
  readonly defaults?: PlainMap;
  /** Paths that AWS fills in as it sees fit, so that they mean nothing unless declared. */
  readonly chosen?: string;
  /** Properties whose default has changed over the years, or depends on others. Only a read-back tells what it was. */
  readonly varying?: string;
  /** Corrections to the schema: paths that cannot change in place or can, that it cannot read or can, and secret ones. */
  readonly fixed?: string;
  readonly changeable?: string;
  readonly unread?: string;
  readonly readable?: string;
  readonly secret?: string;
  /** Something that `read` gives and no template can declare, whose change is drift all the same. */
  readonly witness?: string;
  /** Attributes that an update may change. */
  readonly volatile?: string;
  /** `create` gets a tag with the call's token among the others, for `find`. */
  readonly isMarked?: true;
  /** It is `busy` for a while after a write, and lingers after `delete`. */
  readonly settles?: true;
  /** `create` itself carries on with what was cut short, from `on.progress`. */
  readonly resumes?: true;
  /** It writes over what has its name, as CloudFormation does. A plan still shows that, where it can tell. */
  readonly overwrites?: true;
  /** It stays when its declaration goes. */
  readonly isKept?: true;
  /** It is nothing but a part of other objects. */
  readonly isAttachment?: true;
  /** One that exists and has no record is another stack's, and is not adopted unasked. */
  readonly isExclusive?: true;
  readonly facets?: readonly Facet<Known>[];
  readonly tags?: Tagging<Known>;

  /** Its id, where the properties tell. By default, its name. */
  idOf?(on: Call<Known>): string;
  /** In place of `idOf`: looks for it by its name, or else by the token. */
  find?(on: Call<Known>): Promise<string | undefined>;
  /** Gives the id, unless `idOf` does. It makes one write, so that a refusal leaves nothing; the rest is for `facets`. */
  create(on: Call<Known>): Promise<unknown>;
  /** Undefined, or AWS's own "not found", if it is not there. */
  read(on: Call<Known>): Promise<Answer | undefined>;
  /** For the properties that belong to no facet. It may give a `Successor`. */
  update?(on: Call<Known>): Promise<unknown>;
  delete(on: Call<Known>): Promise<unknown>;

  /** Puts other spellings that CloudFormation takes into the schema's. */
  respell?(properties: ValueMap): ValueMap;
  /** The parts of objects that it accounts for, as `partOf` names them. */
  parts?(properties: Props<Known>, id: string): readonly string[];
  /** A create may have been sent, and only sending it again can tell. */
  isInDoubt?(on: Call<Known>): boolean;
  /** What `Ref` gives, if not the id. */
  ref?(model: PlainMap, id: string): string;
  /** Whether this change of a property needs a new object, though others would not. */
  replaces?(property: string, wanted: unknown, live: Props<Known>): boolean;
  /** Paths that something else in the stack steers. */
  controlled?(on: Call<Known>): readonly FieldPath[];
  /** Why it cannot be changed to `wanted` or, without that, be deleted. */
  objection?(live: PlainMap, wanted: ValueMap | undefined, note: Plain | undefined): string | undefined;
}

/** Properties and attributes, in the service's spelling or a template's. */
export type Answer = object & {
  /** The state that it is still in. */
  readonly busy?: string | undefined | false;
  /** Why it will never be ready. */
  readonly failure?: string | undefined | false;
  readonly outdated?: string | undefined | false;
  /** For `objection`. */
  readonly note?: Plain | undefined;
  readonly [name: string]: unknown;
};

export interface NameRule {
  readonly property: string;
  /** The longest that a made-up one may be. */
  readonly length: number;
  readonly isLowerCase?: boolean;
  /** With this property true, it has to end in `.fifo`. */
  readonly fifo?: string;
  /** Where the service reserves some beginnings. */
  readonly prefix?: string;
}

/** Properties that have calls of their own. A plan reads them only if they are declared or `isSecurity`. */
export interface Facet<Known> {
  /** With none it gives attributes that never change, and is read once. */
  readonly properties: string;
  readonly isSecurity?: true;
  /** `create` takes them along. */
  readonly isCreated?: true;
  /** Left out if the provider's own `read` gives them. "Not found" means that they are not set. */
  read?(on: Call<Known>, main: Answer): Promise<object>;
  /** A property that is to go is at its default, or else undefined. */
  write?(on: Call<Known>): Promise<unknown>;
}

export interface Tagging<Known> {
  /** Left out if `read` gives them. */
  list?(on: Call<Known>, main: Answer): Promise<unknown>;
  add(on: Call<Known>, tags: readonly Tag[]): Promise<unknown>;
  remove(on: Call<Known>, keys: readonly string[]): Promise<unknown>;
}

export interface Call<Known = object> {
  readonly aws: Aws;
  readonly type: string;
  /** Empty until it is known. */
  readonly id: string;
  /** What is wanted, with its name. For a read or a delete, what was last applied. */
  readonly props: Props<Known>;
  /** What was last applied. Empty for a new object. */
  readonly applied: Partial<Props<Known>>;
  /** What is there, attributes too. Empty for a new object. */
  readonly live: Partial<Props<Known>>;
  readonly changes: readonly FieldPath[];
  readonly directives: Directives;
  /** The same for each try at making one object. Empty after that. */
  readonly token: string;
  /** What `checkpoint` was last given. */
  readonly progress: PlainMap;
  /** What `remember` was last given. It is kept with the record, encrypted. */
  readonly memory: PlainMap;
  /** The properties with their dynamic references unresolved. Under `destroy`, as the source has them now. */
  readonly written: PlainMap;
  /** It was there before trueup, so what cannot be read of it is not known to differ. */
  readonly isAdopted: boolean;
  /** Whether any of these properties has to be written. */
  changed(this: void, ...properties: string[]): boolean;
  /** Whether another resource of the stack accounts for this part of an object. */
  isPart(this: void, part: string): boolean;
  /** Whether another resource that is still declared does, so that it must stay. */
  isShared(this: void, part: string): boolean;
  checkpoint(this: void, progress: PlainMap): Promise<void>;
  remember(this: void, memory: PlainMap): void;
  /** Asks until it gets an answer, or the deadline passes. */
  until<T>(this: void, what: string, ask: () => Promise<T | undefined>): Promise<T>;
  /** Waits until the object is no longer `busy`. */
  settled(this: void): Promise<unknown>;
}

/** What a spec says under `trueup`: how it is written, rather than what it is. */
export interface Directives {
  readonly stackName?: string;
  readonly logicalId?: string;
  readonly deletionPolicy?: 'Delete' | 'Snapshot';
  readonly updateReplacePolicy?: 'Delete' | 'Snapshot';
  /** Where an asset comes from. */
  readonly source?: PlainMap;
}

export const DIRECTIVES = 'trueup';

/** `update` gives this when it has made another object. */
export class Successor {
  readonly id: string;

  constructor(id: string) {
    this.id = id;
  }
}
