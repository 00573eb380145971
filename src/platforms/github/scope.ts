import { isMap, mapValues, member, type PlainMap, type Value, type ValueMap } from '../../model/value.ts';
import { groupBy } from '../../support/collections.ts';
import { fold } from './names.ts';

/** An object's private data, which is a stored format. */
export interface Memory {
  /** The fields that are trueup's, each with the names of its entries. What leaves the source stays until it is gone. */
  readonly entries?: Readonly<Record<string, readonly string[]>> | undefined;
  /** The watched settings that are not declared, as they were first seen. */
  readonly baseline?: PlainMap | undefined;
  /** The logins that GitHub gave access by itself, for having created the object. */
  readonly inborn?: readonly string[] | undefined;
  /** The collaborators' own roles as last known, which a higher one from a team hides. */
  readonly roles?: PlainMap | undefined;
  /** The number of the account that each declared login stood for. */
  readonly accounts?: Readonly<Record<string, number>> | undefined;
  readonly archiveOnDestroy?: boolean | undefined;
}

const namesIn = (value: Value | undefined): string[] => (isMap(value) ? Object.keys(value) : []);

/** Which parts of an object are read: each costs requests, and what was never declared is left alone. */
export class Scope {
  /** With no declaration, the record's values, which may lack some. */
  readonly spec: ValueMap;
  readonly memory: Memory;
  readonly isDeclared: boolean;
  readonly #recorded: PlainMap;

  constructor(spec: ValueMap | undefined, memory: Memory = {}, recorded: PlainMap = {}) {
    this.spec = spec ?? recorded;
    this.memory = memory;
    this.isDeclared = spec !== undefined;
    this.#recorded = recorded;
  }

  /** After a write, a role that is hidden is the declared one. */
  written(): Scope {
    return new Scope(this.isDeclared ? this.spec : undefined, { ...this.memory, roles: undefined }, this.#recorded);
  }

  declares(key: string): boolean {
    return this.isDeclared ? Object.hasOwn(this.spec, key) : this.covers(key);
  }

  /** It is declared, or was. */
  covers(key: string): boolean {
    return [this.spec, this.#recorded, this.memory.entries ?? {}].some((fields) => Object.hasOwn(fields, key));
  }

  declaredNames(key: string): string[] {
    return namesIn(this.spec[key]);
  }

  /** The entries that are declared, or were. One that is only respelt comes once. */
  names(key: string, same: (name: string) => string = fold): string[] {
    const former = [...namesIn(this.#recorded[key]), ...(member(this.memory.entries ?? {}, key) ?? [])];
    return Array.from(groupBy([...this.declaredNames(key), ...former], same).values(), ([first]) => first);
  }

  declared(key: string, name: string): Value | undefined {
    const entries = this.spec[key];
    return isMap(entries) ? member(entries, name) : undefined;
  }

  /** Whether a live entry that was never declared is somebody's addition to a list that is declared whole. */
  isWhole(key: string): boolean {
    return this.isDeclared && isMap(this.spec[key]) && this.spec.exclusive !== false;
  }

  /** The next `Memory.entries`. */
  entriesGiven(live: PlainMap): NonNullable<Memory['entries']> {
    const lasting = (key: string): string[] => {
      const names = new Set([...this.declaredNames(key), ...namesIn(live[key])]);
      return this.names(key, String).filter((name) => names.has(name));
    };
    const kept = Object.entries({ ...live, ...this.spec }).filter(
      ([key, value]) => this.declares(key) || (this.covers(key) && (!isMap(value) || namesIn(value).length > 0)),
    );
    return mapValues(Object.fromEntries(kept), (_, key) => lasting(key));
  }
}
