import { type Diagnostic, didYouMean, fail, problem, UserError } from '../../model/diagnostic.ts';
import { formatPath } from '../../model/field-path.ts';
import { isList, isMap, member, type Value } from '../../model/value.ts';
import type { Key } from './dotted-names.ts';

type Eventually<T> = T | Promise<T>;

/** A map whose members are worked out only when an expression asks for them. */
export class Namespace {
  readonly keys: () => Eventually<Iterable<string>>;
  /** Throws a `UserError` for a name that is a mistake, and `Unavailable` for one that an expression may test for. */
  readonly get: (key: string) => Eventually<Value | Namespace>;

  constructor(keys: Namespace['keys'], get: Namespace['get']) {
    this.keys = keys;
    this.get = get;
  }

  /** `name` is how an expression spells it, such as `resources.db`. */
  static of(name: string, members: Readonly<Record<string, Value | Namespace>>): Namespace {
    return new Namespace(
      () => Object.keys(members),
      (key) => {
        if (Object.hasOwn(members, key)) return members[key] ?? null;
        return fail(`${name} has no key "${key}"`, suggest(key, Object.keys(members)));
      },
    );
  }
}

/** A name has no value. That is no error behind `has()` or in a branch that is not taken. */
export class Unavailable extends UserError {
  readonly key: string;

  constructor(key: string, diagnostic: Diagnostic) {
    super([diagnostic]);
    this.key = key;
  }
}

const MOST_LISTED = 12;

/** A hint for a name that is not among `known`. */
export function suggest(typed: string, known: Iterable<string>, ifNone = 'There is none yet.'): string {
  const names = [...known];
  if (names.length === 0) return ifNone;
  const listed = `${names.slice(0, MOST_LISTED).join(', ')}${names.length > MOST_LISTED ? ', ...' : ''}`;
  const isSubtraction = typed.includes('-') && names.includes(typed.slice(0, typed.indexOf('-')));
  const advice = didYouMean(typed, names) ?? `Use one of: ${listed}.`;
  return isSubtraction ? `${advice} To subtract, put spaces around the minus sign.` : advice;
}

/** One step into a known value, which `path` led to. */
export function memberOf(value: Value, key: Key, path: readonly Key[]): Value {
  let found: Value | undefined;
  if (isMap(value)) found = member(value, String(key));
  else if (isList(value) && typeof key === 'number') found = value[key];
  if (found !== undefined) return found;

  const name = formatPath(path);
  const text = String(key);
  if (isMap(value)) {
    const hint = suggest(text, Object.keys(value), 'It is an empty map.');
    throw new Unavailable(text, problem(`${name} has no key "${key}"`, hint));
  }
  if (isList(value)) {
    throw new Unavailable(text, problem(`${name} has no item ${key}`, 'It is a list: give a position, from [0] on.'));
  }
  throw new Unavailable(text, problem(`${name} has no key "${key}"`, 'It is neither a map nor a list.'));
}

/** Works out every member. */
export async function valueOf(found: Value | Namespace): Promise<Value> {
  if (!(found instanceof Namespace)) return found;
  const entries: [string, Value][] = [];
  for (const key of await found.keys()) entries.push([key, await valueOf(await found.get(key))]);
  return Object.fromEntries(entries);
}
