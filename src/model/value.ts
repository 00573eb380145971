import { Bytes, digestOf } from './bytes.ts';

/** A `bigint` is only ever an integer that a `number` cannot hold exactly. */
export type Scalar = null | boolean | number | bigint | string;

/** The integer as a `Scalar` has it. */
export function integerOf(exact: bigint): number | bigint {
  return Number.isSafeInteger(Number(exact)) ? Number(exact) : exact;
}

/** A value with nothing left to work out and nothing hidden. */
export type Plain = Scalar | Bytes | readonly Plain[] | PlainMap;
export interface PlainMap {
  readonly [key: string]: Plain;
}

/** A value as a format gives it: any part may be secret, deferred or unknown. */
export type Value = Scalar | Bytes | Unknown | Secret | Deferred | readonly Value[] | ValueMap;
export interface ValueMap {
  readonly [key: string]: Value;
}

/** Stands for a value that exists only after some change has been applied. */
export class Unknown {
  readonly isUnknown = true;
}
export const UNKNOWN: Unknown = new Unknown();

/** A value that must not be shown or stored. It is a private field, so that printing the wrapper leaks nothing. */
export class Secret {
  readonly #value: Value;

  constructor(value: Value) {
    this.#value = value;
  }

  reveal(): Value {
    return this.#value;
  }
}

/** Gives one output of the resource at an address: `UNKNOWN` until it exists, a `Secret` if it is one. */
export type OutputLookup = (address: string, name: string) => Value;

/** A pure function of other resources' outputs. */
export class Deferred {
  /** The addresses that `compute` may ask about. Each becomes a dependency. */
  readonly references: readonly string[];
  /** Equal for two deferred values that always compute the same. It may hold secrets, so it is only ever compared. */
  readonly signature: string;
  /** Returns a value with no deferred part, or throws a `UserError`. */
  readonly compute: (outputs: OutputLookup) => Value;

  constructor(references: readonly string[], signature: string, compute: (outputs: OutputLookup) => Value) {
    this.references = references;
    this.signature = signature;
    this.compute = compute;
  }
}

export function isList(value: Plain | undefined): value is readonly Plain[];
export function isList(value: Value | undefined): value is readonly Value[];
export function isList(value: Value | undefined): boolean {
  return Array.isArray(value);
}

export function isMap(value: Plain | undefined): value is PlainMap;
export function isMap(value: Value | undefined): value is ValueMap;
export function isMap(value: Value | undefined): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** What is missing, or of another type, reads as empty. */
export function asMap<T extends Value>(value: T | undefined): [T] extends [Plain] ? PlainMap : ValueMap;
export function asMap(value: Value | undefined): ValueMap {
  return isMap(value) ? value : {};
}

/** Reads a key that may be any text, `constructor` and `__proto__` included. */
export function member<T>(map: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

export function mapValues<T, U>(
  map: Readonly<Record<string, T>>,
  convert: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, convert(value, key)]));
}

/** Rebuilds lists and maps with everything else passed through `convert`. */
export function mapLeaves(value: Value, convert: (leaf: Value) => Value): Value {
  if (isList(value)) return value.map((item) => mapLeaves(item, convert));
  if (isMap(value)) return mapValues(value, (item) => mapLeaves(item, convert));
  return convert(value);
}

/** Whether any part passes `test`, looking inside secrets too. */
export function contains(value: Value | undefined, test: (part: Value) => boolean): boolean {
  if (value === undefined) return false;
  if (test(value)) return true;
  if (typeof value !== 'object') return false;
  if (value instanceof Secret) return contains(value.reveal(), test);
  if (isList(value)) {
    for (const item of value) if (contains(item, test)) return true;
  } else if (isMap(value)) {
    for (const key in value) if (contains(value[key], test)) return true;
  }
  return false;
}

export function hasUnknown(value: Value | undefined): boolean {
  return contains(value, (part) => part instanceof Unknown);
}

/** Whether it has nothing secret, deferred or unknown in it. */
export function isPlain(value: Value): value is Plain {
  return !contains(value, (part) => part instanceof Secret || part instanceof Deferred || part instanceof Unknown);
}

export function hasSecret(value: Value | undefined): boolean {
  return contains(value, (part) => part instanceof Secret);
}

export function referencesOf(value: Value): string[] {
  const addresses: string[] = [];
  contains(value, (part) => {
    if (part instanceof Deferred) for (const address of part.references) addresses.push(address);
    return false;
  });
  return addresses;
}

/** Computes every deferred part. */
export function resolve(value: Value, outputs: OutputLookup): Value {
  return mapLeaves(value, (leaf) => {
    if (leaf instanceof Deferred) return leaf.compute(outputs);
    return leaf instanceof Secret ? new Secret(resolve(leaf.reveal(), outputs)) : leaf;
  });
}

/** Unwraps every secret. */
export function reveal(value: Value): Value {
  return mapLeaves(value, (leaf) => (leaf instanceof Secret ? reveal(leaf.reveal()) : leaf));
}

/** Deep equality of revealed values. Text equals bytes of the same digest; an unknown equals nothing. */
export function equal(a: Value | undefined, b: Value | undefined): boolean {
  if (a instanceof Unknown || b instanceof Unknown) return false;
  if (typeof a === 'bigint' || typeof b === 'bigint') return canonical(a) === canonical(b);
  if (typeof a !== 'object' && typeof b !== 'object') return a === b;
  if (a instanceof Bytes) return (typeof b === 'string' || b instanceof Bytes) && a.sha256 === digestOf(b);
  if (b instanceof Bytes) return equal(b, a);
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, index) => equal(item, b[index]));
  if (!isMap(a) || !isMap(b)) return a === b;
  const keys = Object.keys(a);
  if (keys.length !== Object.keys(b).length) return false;
  for (const key of keys) if (!equal(a[key], member(b, key))) return false;
  return true;
}

/** One text for all equal values, whatever their key order. It reveals secrets: digest or compare it, never show it. */
export function canonical(value: Value | undefined): string {
  if (value === undefined) return 'undefined';
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof Secret) return canonical(value.reveal());
  if (value instanceof Bytes) return `bytes(${value.sha256})`;
  if (value instanceof Unknown) return 'unknown';
  if (value instanceof Deferred) return `deferred(${JSON.stringify(value.signature)})`;
  if (isList(value)) return `[${value.map(canonical).join()}]`;
  const entries = Object.keys(value).toSorted();
  return `{${entries.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join()}}`;
}
