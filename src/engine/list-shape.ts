import { appendSegment, itemKey, valueAt } from '../model/field-path.ts';
import { equal, isList, type PlainMap, type Value, type ValueMap } from '../model/value.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { Field } from './fields.ts';

/** What comparing a keyed list item by item cannot see: their order, and items that no key tells apart. */
export interface ShapeDifference {
  readonly declared: readonly string[];
  readonly live: readonly string[];
  readonly side: 'source' | 'live' | 'both';
}

interface Item {
  readonly value: Value;
  /** Its printed path. Undefined if it has no key, or an earlier item has the same. */
  readonly place: string | undefined;
  readonly label: string;
}

function itemsOf(list: Value | undefined, { key, traits }: Field): Item[] {
  const seen = new Set<string | undefined>([undefined]);
  return (isList(list) ? list : []).map((value) => {
    const own = itemKey(value, traits.keyedBy ?? []);
    const place = own && appendSegment(key, own);
    const isFirst = !seen.has(place);
    seen.add(place);
    return { value, place: isFirst ? place : undefined, label: Object.values(own ?? {}).join() };
  });
}

export function shapeDifference(
  list: Field,
  spec: ValueMap,
  record: ResourceRecord | undefined,
  object: PlainMap,
): ShapeDifference | undefined {
  const declared = itemsOf(valueAt(spec, list.path), list);
  const live = itemsOf(valueAt(object, list.path), list);
  const labels = { declared: declared.map(({ label }) => label), live: live.map(({ label }) => label) };
  if (live.some(({ place }) => place === undefined)) return { ...labels, side: record ? 'live' : 'both' };
  if (!list.traits.ordered) return undefined;

  const [wanted, actual] = [declared, live].map((items) => items.map(({ place }) => place)) as [string[], string[]];
  if (isInOrder(wanted, actual)) return undefined;
  if (record === undefined) return { ...labels, side: 'both' };
  // A record lists its fields in the order in which they were declared.
  const keyField = list.traits.keyedBy?.[0] ?? '';
  const places = new Map(wanted.map((place) => [appendSegment(place, keyField), place]));
  const recorded = Object.keys(record.fields).flatMap((key) => places.get(key) ?? []);
  const side = isInOrder(recorded, actual) ? 'source' : isInOrder(recorded, wanted) ? 'live' : 'both';
  return { ...labels, side };
}

/** Whether the items that both have come in the same order. */
function isInOrder(a: readonly string[], b: readonly string[]): boolean {
  const [inA, inB] = [new Set(a), new Set(b)];
  return equal(
    a.filter((place) => inB.has(place)),
    b.filter((place) => inA.has(place)),
  );
}

/** As much of a list as `inShapeOf` needs of a model. */
export function shapeOf(list: Value | undefined, field: Field): Value[] {
  const keys = field.traits.keyedBy ?? [];
  return itemsOf(list, field).map(({ place, value }) =>
    place === undefined ? value : Object.fromEntries(keys.map((key) => [key, valueAt(value, [key]) as Value])),
  );
}

/** The items of `list` in the order of `model`, with those of its items that no key tells apart. */
export function inShapeOf(model: Value | undefined, list: Value | undefined, field: Field): Value[] {
  const own = itemsOf(list, field);
  const values = new Map(own.map(({ place, value }) => [place, value]));
  const shaped = itemsOf(model, field).flatMap(({ place, value }) =>
    place === undefined ? [value] : values.has(place) ? [values.get(place) as Value] : [],
  );
  const placed = new Set(shaped);
  // One that the model lacks stays behind the item that it follows.
  for (const [index, { value }] of own.entries()) {
    if (!placed.has(value)) shaped.splice(shaped.indexOf(own[index - 1]?.value ?? null) + 1, 0, value);
  }
  return shaped;
}
