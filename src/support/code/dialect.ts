import type { Plain } from '../../model/value.ts';
import type { Candidates } from '../candidates.ts';
import type { Settings, Spot } from './flow.ts';
import type { Call } from './module.ts';
import type { Change } from './changes.ts';
import type { Rewriter } from './rewriter.ts';
import type { Writing } from './writing.ts';

export type Simple = string | number | boolean;

/** How an expression that gives the old value can come to give the new one. */
export interface Reading {
  /** Edits in it, or in what it is made of. */
  readonly inner: Candidates;
  /** What could stand for the whole of it somewhere else. */
  readonly whole?: Writing | undefined;
}

/** A way to say a value in a call's props. */
export interface Spelling {
  readonly keys: readonly string[];
  readonly writing: Writing;
}

/** How a library's calls say what a spec holds. Left out, they take the spec as it is. */
export interface Dialect {
  readonly settings?: Settings;
  /** For an expression of the library's, such as a duration. `isNamed`: its key speaks for its being this field. */
  read?(spot: Spot, change: Change<Simple>, isNamed: boolean, rewriter: Rewriter): Promise<Reading[]>;
  /** A new item for the list under `keys`, which ends in `sibling`. */
  item?(call: Spot<Call>, list: { keys: readonly string[]; sibling: Spot | undefined }, value: Plain): Writing[];
  /** The members of enums that leave a field out. */
  readonly nothing?: readonly string[];
  /** Best first. */
  spellings?(call: Spot<Call>, change: Change): Promise<Spelling[]>;
  /** The changes in the code's terms, where a text of the spec is made of several of its values. */
  parts?(change: Change): Change[] | undefined;
  /** Statements that would make the change. */
  statements?(calls: readonly Spot<Call>[], change: Change): Candidates;
}
