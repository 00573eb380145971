import {
  appendSegment,
  type FieldPath,
  formatPath,
  itemKey,
  parsePath,
  type Segment,
  valueAt,
} from '../model/field-path.ts';
import type { FieldTraits, ResourceType } from '../model/resource-type.ts';
import {
  canonical,
  hasSecret,
  hasUnknown,
  isList,
  isMap,
  member,
  type Plain,
  Secret,
  Unknown,
  type Value,
  type ValueMap,
} from '../model/value.ts';
import { cached } from '../support/collections.ts';

/** One place in a type's specs, with the traits that hold there. */
export interface Field {
  /** The printed path. */
  readonly key: string;
  readonly path: FieldPath;
  readonly traits: FieldTraits;
}

/** The fields of one type. Each is worked out once, as thousands of resources share the same few. */
export class FieldCatalog {
  readonly #type: ResourceType;
  readonly #variant: string | undefined;
  readonly #fields = new Map<string, Field>([['', { key: '', path: [], traits: {} }]]);
  readonly #children = new Map<Field, Map<Segment, Field>>();
  readonly #identityKeys: ReadonlySet<string>;

  constructor(type: ResourceType, variant?: string) {
    this.#type = type;
    this.#variant = variant;
    this.#identityKeys = new Set(type.kind === 'object' ? type.identity?.fields.map(formatPath) : []);
  }

  at(path: FieldPath): Field {
    return path.reduce<Field>((parent, segment) => this.#child(parent, segment), this.#fields.get('') as Field);
  }

  /** For a key that `Field` once had. */
  named(key: string): Field {
    return this.#fields.get(key) ?? this.at(parsePath(key) ?? [key]);
  }

  /** The fields of a spec that are compared and recorded. Maps and keyed lists are taken apart; the rest are leaves. */
  leavesOf(spec: ValueMap, keyedLists?: Field[]): Field[] {
    const leaves: Field[] = [];
    const visit = (field: Field, value: Value): void => {
      if (field.traits.directive || this.#identityKeys.has(field.key)) return;
      const parts = field.traits.normalize || typeof value !== 'object' ? [] : partsOf(value, field.traits);
      if (parts.length === 0 && field.key !== '') leaves.push(field);
      else if (keyedLists && isList(value)) keyedLists.push(field);
      parts.forEach((part) => visit(this.#child(field, part[0]), part[1]));
    };
    visit(this.at([]), spec);
    return leaves;
  }

  #child(parent: Field, segment: Segment): Field {
    if (typeof segment === 'object') return this.#make(parent, segment);
    const known = this.#children.get(parent)?.get(segment);
    if (known !== undefined) return known;
    const child = this.#make(parent, segment);
    cached(this.#children, parent, () => new Map()).set(segment, child);
    return child;
  }

  #make(parent: Field, segment: Segment): Field {
    const key = appendSegment(parent.key, segment);
    return cached(this.#fields, key, () => {
      const path = [...parent.path, segment];
      const { replace, secret, writeOnly } = parent.traits;
      return { key, path, traits: { replace, secret, writeOnly, ...this.#type.traits?.(path, this.#variant) } };
    });
  }
}

function partsOf(value: Value, { keyedBy }: FieldTraits): (readonly [Segment, Value])[] {
  if (isMap(value)) return Object.entries(value);
  if (!isList(value) || keyedBy === undefined) return [];
  const parts = value.flatMap((item) => {
    const key = itemKey(item, keyedBy);
    return key === undefined ? [] : [[key, item] as const];
  });
  // Items that their keys do not tell apart can only be compared as a whole list.
  return new Set(parts.map(([key]) => canonical(key))).size === value.length ? parts : [];
}

/** The value at a field, in the form in which it is compared. Inside an unknown, all is unknown. */
export function comparableAt(root: ValueMap, { path, traits }: Field): Value | undefined {
  const name = path.length === 1 ? path[0] : undefined;
  const value = typeof name === 'string' ? member(root, name) : descend(root, path, (part) => part instanceof Unknown);
  if (value === undefined || !(traits.normalize || traits.unordered) || hasUnknown(value)) return value;
  const normal = traits.normalize ? traits.normalize(value as Plain) : value;
  if (!traits.unordered || !isList(normal)) return normal;
  return normal.toSorted((a, b) => (canonical(a) < canonical(b) ? -1 : 1));
}

/** Whether the source marks the value at `path`, something around it or something in it as secret. */
export function isSecretAt(marked: ValueMap, path: FieldPath): boolean {
  return hasSecret(descend(marked, path, (part) => part instanceof Secret));
}

function descend(root: Value, path: FieldPath, stopsAt: (part: Value | undefined) => boolean): Value | undefined {
  let value: Value | undefined = root;
  for (let depth = 0; depth < path.length && !stopsAt(value); depth++) {
    const segment = path[depth] as Segment;
    value = typeof segment === 'string' && isMap(value) ? member(value, segment) : valueAt(value, [segment]);
  }
  return value;
}

/** The outermost part of `path` that `root` lacks. Removing a list item is one edit, not one for each of its fields. */
export function outermostMissing(root: ValueMap, path: FieldPath): FieldPath {
  const depth = path.findIndex((_, index) => valueAt(root, path.slice(0, index + 1)) === undefined);
  return depth < 0 ? path : path.slice(0, depth + 1);
}
