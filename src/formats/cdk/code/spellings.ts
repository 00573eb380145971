import type { FieldPath } from '../../../model/field-path.ts';
import { isList, isMap, type Plain, type PlainMap } from '../../../model/value.ts';
import type { Change } from '../../../support/code/changes.ts';
import type { Spelling } from '../../../support/code/dialect.ts';
import { affinity, lowerCamel, namesIn, share } from '../../../support/code/words.ts';
import { listOf, literal, objectOf, type Writing } from '../../../support/code/writing.ts';
import { memberOf, membersFor } from './enums.ts';
import type { Library, Name, Property } from './library.ts';
import { quantities, UNITS } from './units.ts';

interface Scored extends Spelling {
  readonly score: number;
}

const DEEPEST = 2;
const MOST = 4;
const IS_ON = /^(?:true|enabled?|active|on)$/i;
const IS_OFF = /^(?:false|disabled?|suspended|off)$/i;
const isTextMap = (type: string): boolean => /^(?:\{ \[\w+: string\]: string; \}|Record<string, string>)$/.test(type);

/** A `Cfn…` class takes the template's own shape, with its keys in lower camel case but for those of a document. */
export function rawSpellings({ path, after }: Change): Spelling[] {
  const [first, ...rest] = path;
  if (after === undefined || typeof first !== 'string' || !rest.every((key) => typeof key === 'string')) return [];
  const ways = [[first, ...rest].map(lowerCamel), [lowerCamel(first), ...rest]];
  return ways.flatMap((keys) => [literal(after, lowerCamel), literal(after)].map((writing) => ({ keys, writing })));
}

/** Finds the property of a construct's props that a field comes from, by their names and types. */
export class Speller {
  readonly #library: Library;

  constructor(library: Library) {
    this.#library = library;
  }

  spellings(props: Name, { path, after }: Change): Spelling[] {
    const found = after === undefined ? [] : this.#within(props, [], path, after).toSorted((a, b) => b.score - a.score);
    return found.filter(({ score }) => score >= (found[0]?.score ?? 0) - 0.75).slice(0, MOST);
  }

  /** For the list that `keys` lead to. */
  items(props: Name, keys: readonly string[], path: FieldPath, value: Plain): Writing[] {
    const [key, ...rest] = keys;
    const property = this.#library.properties(props).find((each) => each.key === key);
    if (property?.named === undefined) return [];
    if (rest.length > 0) return this.items(property.named, rest, path, value);
    return this.#typed({ ...property, type: property.type.replace(/\[\]$/, '') }, path, value);
  }

  #within(owner: Name, outer: readonly string[], path: FieldPath, value: Plain): Scored[] {
    const names = namesIn(path);
    const entries = isMap(value) ? Object.entries(value) : [];
    const [only, other] = entries.filter(
      ([key, part]) => entries.length === 1 || !(key === 'Enabled' && part === true),
    );
    const own = this.#library.properties(owner).flatMap((property) => {
      const keys = [...outer, property.key];
      const isNamed = share(property.key, names) >= 0.5;
      const last = path.at(-1);
      if (isTextMap(property.type) && typeof value === 'string' && typeof last === 'string' && path.length > 1) {
        const score = affinity(keys, names.slice(0, -1));
        return isNamed ? { keys: [...keys, last], writing: literal(value), score } : [];
      }
      const score = affinity(keys, names);
      const direct = isNamed ? this.#typed(property, path, value).map((writing) => ({ keys, writing, score })) : [];
      const opens =
        property.named &&
        outer.length < DEEPEST &&
        !property.type.endsWith('[]') &&
        !/^I[A-Z]/.test(property.named.name);
      return [...direct, ...(opens && isNamed ? this.#within(property.named, keys, path, value) : [])];
    });
    // The template often wraps what the construct takes bare, with a switch beside it.
    return only && !other ? [...own, ...this.#within(owner, outer, [...path, only[0]], only[1])] : own;
  }

  #typed(property: Property, path: FieldPath, value: Plain): Writing[] {
    const { type, named } = property;
    if (type.endsWith('[]')) {
      const item = { ...property, type: type.slice(0, -2) };
      const items = (isList(value) ? value : [value]).map((each) => this.#typed(item, path, each)[0]);
      return items.includes(undefined) ? [] : [listOf(items as Writing[])];
    }
    if (isList(value)) return value.length === 1 ? this.#typed(property, path, value[0] as Plain) : [];
    if (isMap(value)) {
      const isText = Object.values(value).every((part) => typeof part === 'string');
      return isTextMap(type) && isText ? [literal(value)] : named ? this.#structure(named, path, value) : [];
    }
    if (typeof value === 'object' || typeof value === 'bigint') return [];
    if (type === 'boolean')
      return IS_ON.test(String(value)) || IS_OFF.test(String(value)) ? [literal(IS_ON.test(String(value)))] : [];
    if (named === undefined) return type === typeof value ? [literal(value)] : [];
    if (Object.hasOwn(UNITS, named.name)) return typeof value === 'number' ? quantities(named.name, path, value) : [];
    return membersFor(this.#library, named, value, false).map((key) => memberOf(named, key));
  }

  /** Each key goes to the property that it is most like. One that has none may be what the library sets anyway. */
  #structure(owner: Name, path: FieldPath, value: PlainMap): Writing[] {
    const entries = Object.entries(value).flatMap(([key, part]) => {
      const [found] = this.#within(owner, [], [key], part).toSorted((a, b) => b.score - a.score);
      return found?.keys.length === 1 ? [[found.keys[0] as string, found.writing] as const] : [];
    });
    return entries.length > 0 && path.length > 0 ? [objectOf([...new Map(entries)])] : [];
  }
}
