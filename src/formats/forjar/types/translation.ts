import type { Obstacle } from '../../../model/format.ts';
import type { Plain, Value, ValueMap } from '../../../model/value.ts';
import type { Config } from '../config.ts';
import type { Fields } from '../fields.ts';
import type { Machine, Machines } from '../machines.ts';

/** How one of forjar's types becomes trueup's. */
export interface Translation {
  /** The default comes first. */
  readonly states: readonly string[];
  /** The keys that it reads, besides those that any resource has. */
  readonly keys: readonly string[];
  /** Throws a `UserError` if the resource is not valid. Each draft waits for those before it that have another type. */
  translate(subject: Subject): Draft[] | Promise<Draft[]>;
}

/** One resource on one machine. */
export interface Subject {
  readonly config: Config;
  readonly machines: Machines;
  readonly machine: Machine;
  readonly fields: Fields;
  readonly state: string;
  /** The address that one of its drafts will have. */
  addressOf(key: string, machine: Machine): string;
}

/** What a declaration is made of. */
export interface Draft {
  readonly type: string;
  /** Tells the drafts of one resource apart. */
  readonly key?: string;
  /** If not the subject's. */
  readonly machine?: Machine;
  readonly spec: ValueMap;
  /** By the spec's fields. */
  readonly spellings: Readonly<Record<string, Spelling>>;
  /** The fields that name the object, where forjar lets several resources declare it. */
  readonly identity?: readonly string[];
  /** The key, or the item of a list, that declares it, if that is less than the whole resource. */
  readonly declaredBy?: { readonly key: string; readonly index?: number };
  /** The keys whose resources restart it, or have it made again, when they change. */
  readonly restartsOn?: readonly string[];
  /** forjar makes it anew at any change, so trueup may replace it whoever made it. */
  readonly isDisposable?: boolean;
  /** A command that must pass after each write. */
  readonly verify?: Value | undefined;
  readonly obstacle?: Obstacle | undefined;
}

/** Where a field of a spec is written. */
export interface Spelling {
  readonly key: string;
  /** The keys to write for a live value. Left out, it is written under `key` as it is. */
  readonly write?: (live: Plain | undefined) => Readonly<Record<string, Plain | undefined>>;
  /** Absolute: the file that holds the value itself. */
  readonly file?: string | undefined;
}

/** A field of a spec: the name of the key that it copies, or its value and where that is written. */
export type Mapping = string | (Partial<Spelling> & { readonly value: Value | undefined });

/** A spec without the fields that have no value. */
export function specOf(fields: Fields, mappings: Readonly<Record<string, Mapping>>): Pick<Draft, 'spec' | 'spellings'> {
  const spec: Record<string, Value> = {};
  const spellings: Record<string, Spelling> = {};
  for (const [field, mapping] of Object.entries({ sudo: { value: fields.flag('sudo') || undefined }, ...mappings })) {
    const { value, key, write, file }: Exclude<Mapping, string> =
      typeof mapping === 'string' ? { key: mapping, value: fields.get(mapping) } : mapping;
    if (value !== undefined) spec[field] = value;
    if (key !== undefined) spellings[field] = { key, write, file };
  }
  return { spec, spellings };
}

/** For the types whose scripts forjar always runs as root. */
export const AS_ROOT: Readonly<Record<string, Mapping>> = { sudo: { value: true } };

export function listUnder(fields: Fields, key: string): Mapping {
  return { key, value: fields.list(key) };
}

export function refuse({ config, fields }: Subject, key: string, detail: string, hint: string): Obstacle {
  return config.report.refuse(fields.entry.at(key), 'refused', detail, hint);
}

export function checkAbsolute(fields: Fields, key: string): void {
  const path = fields.get(key);
  if (typeof path !== 'string' || path.startsWith('/')) return;
  fields.fail(key, `"${key}" must be an absolute path`, 'Start it with "/". A "~" is not expanded.');
}
