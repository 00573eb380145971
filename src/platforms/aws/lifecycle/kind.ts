import type { FieldPath } from '../../../model/field-path.ts';
import type { RunOptions } from '../../../model/options.ts';
import type { PlainMap, ValueMap } from '../../../model/value.ts';
import { DIRECTIVES, type Directives, type NameRule, type Provider } from '../provider.ts';
import { isUnder, OPEN_SCHEMA, type Schema, schemaOf, words } from '../schemas/schema.ts';

/** One resource type: its schema, as its native provider corrects it. */
export class AwsKind {
  readonly type: string;
  readonly schema: Schema;
  readonly native: Provider | undefined;
  readonly options: RunOptions;
  readonly createOnly: readonly string[];
  /** What its usual route cannot read. */
  readonly unread: readonly string[];
  readonly name: NameRule | undefined;
  /** The properties that tell one object from all others, where any do. */
  readonly namedBy: readonly { readonly property: string; readonly isOptional: boolean }[];
  readonly defaults: PlainMap;

  constructor(type: string, native: Provider | undefined, options: RunOptions) {
    const schema = native?.schema ?? schemaOf(type) ?? OPEN_SCHEMA;
    this.type = type;
    this.schema = schema;
    this.native = native;
    this.options = options;
    const unchangeable = schema.createOnly.filter((path) => !words(native?.changeable).includes(path));
    this.createOnly = [...unchangeable, ...words(native?.fixed), ...this.optedIn(options.replaceOn)];
    const readable = words(native?.readable);
    this.unread = [...schema.writeOnly.filter((path) => !readable.includes(path)), ...words(native?.unread)];
    this.name = native ? native.name : schema.naming && { ...schema.naming, isLowerCase: true };
    const isStated = schema.identifier.every((part) => Object.hasOwn(schema.structures[0] ?? {}, part));
    const naming = native ? words(native.namedBy ?? native.name?.property) : isStated ? schema.identifier : [];
    this.namedBy = naming.map((word) => ({ property: word.replace('?', ''), isOptional: word.endsWith('?') }));
    this.defaults = native?.defaults ?? {};
  }

  /** Undeclared, they mean nothing until a baseline has them. */
  get needsBaseline(): string[] {
    return [...words(this.native?.varying), ...words(this.native?.witness)];
  }

  /** The properties of this type in a flag's `Type:Property` list. */
  optedIn(list: readonly string[] = []): string[] {
    return list.flatMap((entry) => (entry.startsWith(`${this.type}:`) ? entry.slice(this.type.length + 1) : []));
  }

  /** Undefined unless the properties fix its name, in plain text. */
  nameIn(properties: ValueMap): string | undefined {
    const given = this.namedBy.filter(({ property, isOptional }) => !isOptional || properties[property] !== undefined);
    const parts = given.flatMap(({ property }) => [properties[property] ?? this.defaults[property]].flat());
    const isPlain = parts.length > 0 && parts.every((part) => part !== undefined && typeof part !== 'object');
    return isPlain ? parts.join(' ') : undefined;
  }
}

export function dotted(path: FieldPath): string {
  return path.map((segment) => (typeof segment === 'string' ? segment : '*')).join('.');
}

/** `*` alone stands for every property. */
export function isAmong(path: string, outers: readonly string[]): boolean {
  return outers.some((outer) => outer === '*' || isUnder(path, outer));
}

export function split<Spec extends ValueMap>(spec: Spec): { properties: Spec; directives: Directives } {
  const { [DIRECTIVES]: directives = {}, ...properties } = spec;
  return { properties: properties as Spec, directives: directives as Directives };
}

export function picked<T>(
  map: Readonly<Record<string, T>>,
  keeps: (key: string, value: T) => boolean,
): Record<string, T> {
  return Object.fromEntries(Object.entries(map).filter(([key, value]) => keeps(key, value)));
}
