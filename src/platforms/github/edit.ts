import type { FieldPath } from '../../model/field-path.ts';
import { equal, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import type { Api } from './client/api.ts';
import { fold } from './names.ts';
import type { Look } from './org.ts';

/** What one write is to do to an object. */
export interface Edit {
  readonly api: Api;
  /** From just before the write. */
  readonly look: Look;
  readonly live: PlainMap;
  readonly wanted: PlainMap;
  readonly changed: readonly FieldPath[];
  /** The plain settings that have to change, with their new values. */
  readonly settings: PlainMap;
  /** The object was made a moment ago. */
  readonly isNew: boolean;
}

export interface Entries<T> {
  put(name: string, value: T, old: T | undefined): Promise<unknown>;
  remove(name: string): Promise<unknown>;
  readonly same?: (name: string) => string;
}

export const entriesOf = (spec: PlainMap, key: string): PlainMap => (isMap(spec[key]) ? spec[key] : {});

export function touches({ changed, wanted, live }: Edit, key: string): boolean {
  return changed.some(([first]) => first === key) && !equal(wanted[key], live[key]);
}

/** Writes the changed entries of a map. Nothing is taken away until all that comes in its place is there. */
export async function writeEntries<T = Plain>(edit: Edit, key: string, entries: Entries<T>): Promise<void> {
  const { same = fold } = entries;
  const [wanted, live] = [entriesOf(edit.wanted, key), entriesOf(edit.live, key)];
  const paths = edit.changed.filter(([first]) => first === key);
  const names = new Set(paths.flatMap(([, name]) => (typeof name === 'string' ? name : Object.keys(wanted))));
  for (const name of names) {
    const [value, old] = [member(wanted, name), member(live, name)];
    if (value !== undefined && !equal(value, old)) await entries.put(name, value as T, old as T | undefined);
  }
  const staying = new Set(Object.keys(wanted).map(same));
  for (const name of names) if (Object.hasOwn(live, name) && !staying.has(same(name))) await entries.remove(name);
}
