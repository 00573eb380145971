import { didYouMean } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath, valueAt } from '../../model/field-path.ts';
import type { SpecProblem } from '../../model/resource-type.ts';
import { isList, isMap, member, type Plain, type PlainMap, Unknown, type Value } from '../../model/value.ts';
import { listAt, mapAt, textAt } from '../../support/pick.ts';

/** An OpenAPI v3 schema, as the server publishes it or a CRD states it. */
export class Schema {
  readonly #node: PlainMap;
  readonly #definitions: PlainMap;
  readonly default: Plain | undefined;

  constructor(node: PlainMap, definitions: PlainMap = {}) {
    const reference = textAt(node, '$ref') ?? textAt(node, 'allOf', 0, '$ref');
    this.#node = reference === undefined ? node : mapAt(definitions, reference.slice(reference.lastIndexOf('/') + 1));
    this.#definitions = definitions;
    this.default = node.default;
  }

  field(key: string): Schema | undefined {
    return this.#inner(member(mapAt(this.#node, 'properties'), key) ?? this.#node.additionalProperties);
  }

  get items(): Schema | undefined {
    return this.#inner(this.#node.items);
  }

  #inner(node: Plain | undefined): Schema | undefined {
    return isMap(node) ? new Schema(node, this.#definitions) : undefined;
  }

  /** Unknown fields and values of the wrong type. The rest is left to the server, which knows more than its schema. */
  *problemsOf(value: Value, path: FieldPath = []): Generator<SpecProblem> {
    if (value === null || value instanceof Unknown) return;
    const expected = this.#node['x-kubernetes-int-or-string'] ? undefined : TYPES.get(this.#node.type);
    if (expected && !expected.fits(value)) {
      const hint = expected.noun === 'text' ? 'Put it in quotes.' : 'Correct the value.';
      yield { path, message: `"${formatPath(path)}" must be ${expected.noun}`, hint };
    } else if (isList(value)) {
      for (const [index, item] of value.entries()) yield* this.items?.problemsOf(item, [...path, index]) ?? [];
    } else if (isMap(value)) {
      for (const [key, part] of Object.entries(value)) {
        const inner = this.field(key);
        yield* inner ? inner.problemsOf(part, [...path, key]) : this.#unknown(key, path);
      }
    }
  }

  #unknown(key: string, path: FieldPath): SpecProblem[] {
    const { properties, additionalProperties } = this.#node;
    const isObject = path.length === 0 || this.#node['x-kubernetes-embedded-resource'] === true;
    const isOpen = additionalProperties === true || this.#node['x-kubernetes-preserve-unknown-fields'] === true;
    if (!isMap(properties) || isOpen || (isObject && ['apiVersion', 'kind', 'metadata'].includes(key))) return [];
    const known = Object.keys(properties);
    const message = `${path.length === 0 ? 'it' : `"${formatPath(path)}"`} has no field "${key}"`;
    return [{ path: [...path, key], message, hint: didYouMean(key, known) ?? `Use one of: ${known.join(', ')}.` }];
  }

  /** Whether a rule keeps what is at `path` from changing. It holds only for a value that is there before and after. */
  fixes(path: FieldPath, before: Value | undefined, after: Value | undefined): boolean {
    if (before === undefined || (after ?? this.default) === undefined) return false;
    const rules = listAt(this.#node, 'x-kubernetes-validations').map((rule) => textAt(rule, 'rule') ?? '');
    if (rules.some((rule) => /^\s*(?:self\s*==\s*oldSelf|oldSelf\s*==\s*self)\s*$/.test(rule))) return true;
    const [key, ...rest] = path;
    if (typeof key !== 'string') return false;
    const inner = after instanceof Unknown ? after : valueAt(after, [key]);
    return this.field(key)?.fixes(rest, valueAt(before, [key]), inner) ?? false;
  }
}

const TYPES = new Map<unknown, { readonly noun: string; fits(value: Value): boolean }>([
  ['string', { noun: 'text', fits: (value) => typeof value === 'string' }],
  ['boolean', { noun: 'true or false', fits: (value) => typeof value === 'boolean' }],
  ['integer', { noun: 'a whole number', fits: (value) => typeof value === 'bigint' || Number.isInteger(value) }],
  ['number', { noun: 'a number', fits: (value) => typeof value === 'bigint' || typeof value === 'number' }],
  ['array', { noun: 'a list', fits: isList }],
  ['object', { noun: 'a map', fits: isMap }],
]);

/** Finds a kind in the OpenAPI document of its group and version. */
export function schemaIn(document: PlainMap, group: string, kind: string): Schema | undefined {
  const definitions = mapAt(document, 'components', 'schemas');
  const isItsOwn = (name: Plain): boolean => textAt(name, 'kind') === kind && textAt(name, 'group') === group;
  const node = Object.values(definitions).find((one) => listAt(one, 'x-kubernetes-group-version-kind').some(isItsOwn));
  return isMap(node) ? new Schema(node, definitions) : undefined;
}

const TEXTS = { type: 'object', additionalProperties: { type: 'string' } };
const METADATA = {
  type: 'object',
  properties: {
    name: {},
    namespace: {},
    generateName: {},
    labels: TEXTS,
    annotations: TEXTS,
    finalizers: {},
    ownerReferences: {},
  },
};

/** A version of a CRD, which leaves it to the server to describe `metadata`. */
export function schemaOfVersion(version: Plain): Schema {
  const node = mapAt(version, 'schema', 'openAPIV3Schema');
  return new Schema({ ...node, properties: { ...mapAt(node, 'properties'), metadata: METADATA } });
}
