import { type FieldPath, valueAt } from '../../../model/field-path.ts';
import { asMap, equal, isList, isMap, mapValues, type Plain, type PlainMap } from '../../../model/value.ts';
import { unlessMissing } from '../client/errors.ts';
import type { Answer, Facet, Tag } from '../provider.ts';
import { observedAs } from '../schemas/conform.ts';
import { words } from '../schemas/schema.ts';
import { isEmpty } from './equivalence.ts';
import { picked } from './kind.ts';
import { partOf } from './parts.ts';
import { hasReferences } from './references.ts';
import type { Visit } from './visit.ts';

/** One look at an object, in a template's spelling. */
export interface Reading {
  /** Without what other resources have attached, and without AWS's and trueup's own tags. */
  readonly properties: PlainMap;
  /** With those. */
  readonly whole: PlainMap;
  /** `Ref` among them. */
  readonly attributes: PlainMap;
  readonly controlled: readonly FieldPath[];
  /** The CloudFormation stack that has tagged it. */
  readonly owner: string | undefined;
  readonly answer: Answer;
}

export interface Depth {
  /** Besides these, tags and security settings are read. */
  readonly properties: readonly string[] | 'all';
  /** The attributes that never change are not known yet. */
  readonly isFirst: boolean;
}

export const isOwnTag = (key: string): boolean => /^(?:aws|trueup):/.test(key);

export function tagsIn(value: Plain | undefined): Tag[] {
  if (isList(value)) return value as unknown as Tag[];
  return Object.entries(asMap(value)).map(([Key, Value]) => ({ Key, Value: Value as string }));
}

/** Reads the rest of an object whose main answer is at hand. */
export async function completed(visit: Visit, main: Answer, depth: Depth): Promise<Reading> {
  const { provider, kind } = visit;
  const { schema } = kind;
  const on = visit.call();
  const isWanted = ({ properties, isSecurity, ...facet }: Facet<object>): boolean => {
    if (properties === '') return depth.isFirst;
    const { properties: asked } = depth;
    return !facet.read || !!isSecurity || asked === 'all' || words(properties).some((name) => asked.includes(name));
  };
  const facets = provider.facets ?? [];
  const tagged = schema.tags?.property ?? 'Tags';
  const parts = await Promise.all([
    provider.tags?.list && unlessMissing(provider.tags.list(on, main)).then((tags) => ({ [tagged]: tags })),
    ...facets.filter(isWanted).map(async (facet) => facet.read && unlessMissing(facet.read(on, main))),
  ]);
  const answer = Object.assign({}, main, ...parts) as Answer;

  const skipped = facets.filter((facet) => !isWanted(facet)).flatMap(({ properties }) => words(properties));
  const witnesses = Object.fromEntries(words(provider.witness).map((name) => [name, 'text' as const]));
  const root = schema.structures[0];
  const whole = {
    ...picked(provider.defaults ?? {}, (name) => !name.includes('.') && !skipped.includes(name)),
    ...(root || visit.kept.route === 'cc-api' ? observedAs(schema, root && { ...root, ...witnesses }, answer) : {}),
  };
  const owner = tagsIn(whole[tagged]).find(({ Key }) => Key === 'aws:cloudformation:stack-name')?.Value;
  const attributes = attributesOf(visit, answer, whole);
  const isPart = (name: string, item?: string): boolean => on.isPart(partOf(kind.type, visit.id, name, item));
  const properties = mapValues(whole, (value, name) => {
    if (name === tagged && isMap(value)) return picked(value, (key) => !isOwnTag(key));
    if (!isList(value)) return value;
    if (name === tagged) return visibleTags(value);
    const own = visit.written[name];
    const isDeclared = (label: string): boolean => isList(own) && own.some((item) => labelOf(item) === label);
    return value.filter((item) => !isPart(name, labelOf(item) ?? '-') || isDeclared(labelOf(item) ?? ''));
  });
  const steered = (kind.native?.controlled?.(visit.call({ live: { ...whole, ...attributes } })) ?? []).concat(
    Object.keys(whole).flatMap((name) => (isPart(name) && visit.written[name] === undefined ? [[name]] : [])),
  );
  return { properties, whole, attributes, controlled: steered, owner, answer };
}

function visibleTags(tags: readonly Plain[]): Plain[] {
  const byKey = new Map(tags.map((tag) => [(isMap(tag) && tag.Key) || tag, tag]));
  return [...byKey].flatMap(([key, tag]) => (typeof key === 'string' && isOwnTag(key) ? [] : [tag]));
}

function labelOf(item: Plain): string | undefined {
  const label = isMap(item) ? item.PolicyName : item;
  return typeof label === 'string' ? label : undefined;
}

function attributesOf({ kind, provider, id, written, kept }: Visit, answer: Answer, properties: PlainMap): PlainMap {
  const { schema, native } = kind;
  const flat = picked(schema.attributes, (name) => !name.includes('.'));
  const given =
    schema.structures.length > 0
      ? observedAs(schema, flat, answer)
      : (answer.attributes ?? (kept.route === 'sdk' ? {} : properties));
  const nested = Object.keys(schema.attributes).flatMap((name): [string, Plain][] => {
    const value = name.includes('.') ? valueAt({ ...properties, ...(given as PlainMap) }, name.split('.')) : undefined;
    return value === undefined ? [] : [[name, value as Plain]];
  });
  const all = mapValues({ ...(given as PlainMap), ...Object.fromEntries(nested) }, (value, name) =>
    // An attribute that echoes a property must not give away what its reference resolved to.
    hasReferences(written[name]) && !equal(value, written[name]) ? (written[name] as Plain) : value,
  );
  const model = { ...properties, ...all };
  const ref = native?.ref?.(model, id) ?? provider.ref?.(model, id) ?? id;
  return {
    ...picked(all, (name, value) => isList(value) || !isEmpty(value) || !Object.hasOwn(schema.attributes, name)),
    Ref: ref,
  };
}

export async function readingOf(visit: Visit, depth: Depth): Promise<Reading | undefined> {
  const main = await visit.look();
  return main && completed(visit, main, depth);
}

/** The id of the object that its name, or else its token, leads to. */
export async function foundId(visit: Visit): Promise<string | undefined> {
  const { provider, kind, props } = visit;
  if (provider.find) return unlessMissing(provider.find(visit.call()));
  const name = props[kind.name?.property ?? ''];
  return provider.idOf?.(visit.call()) ?? (typeof name === 'string' ? name : undefined);
}
