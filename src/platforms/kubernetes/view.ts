import type { FieldPath } from '../../model/field-path.ts';
import { asMap, equal, isList, isMap, member, type Plain, type PlainMap, type Value } from '../../model/value.ts';
import type { Conventions } from './conventions.ts';
import { itemKeyOf, keyedItems, keyOf } from './lists.ts';
import { isTracking } from './managers.ts';
import type { Ownership } from './ownership.ts';
import { mapAt } from '../../support/pick.ts';
import { isSameQuantity } from '../../support/quantity.ts';

/** The ways in which a value has been written down: as declared, then as recorded. */
type Guides = readonly (Value | undefined)[];

interface Place {
  readonly path: FieldPath;
  readonly conventions: Conventions;
  readonly ownership: Ownership;
}

const WRITTEN_METADATA = new Set(['labels', 'annotations', 'finalizers']);

/**
 * A live object as somebody would write it: with no status, default or bookkeeping, and nothing that only the server or
 * a controller put there. What a guide mentions stays, in the guide's spelling wherever that means the same.
 */
export function viewOf(object: PlainMap, guides: Guides, conventions: Conventions, ownership: Ownership): PlainMap {
  const { apiVersion = null, kind = null, metadata, status, ...body } = object;
  const root = { path: [], conventions, ownership };
  const own = guides.map((guide) => mapAt(guide, 'metadata'));
  const { name = null, namespace = null, ...all } = mapAt(metadata);
  const isWritten = (key: string): boolean => WRITTEN_METADATA.has(key) || own.some((guide) => key in guide);
  const written = Object.fromEntries(Object.entries(all).filter(([key]) => isWritten(key)));
  const named = own[0]?.namespace ? { name, namespace: namespace ?? own[0].namespace } : { name };
  return Object.assign(
    { apiVersion, kind, metadata: Object.assign(named, viewMap(written, own, fieldOf(root, 'metadata'))) },
    viewMap(body, guides, root),
  );
}

function fieldOf({ path, conventions, ownership }: Place, key: string): Place {
  return { path: [...path, key], conventions: conventions.inside(key), ownership: ownership.field(key) };
}

function itemOf({ path, conventions, ownership }: Place, item: Plain, index: number): Place {
  return { path: [...path, index], conventions: conventions.inside(), ownership: ownership.item(item) };
}

function view(live: Plain, guides: Guides, place: Place): Plain {
  if (equal(live, guides[0])) return live;
  if (isMap(live)) return viewMap(live, guides, place);
  if (!isList(live)) return (guides.find((guide) => meansTheSame(live, guide, place)) as Plain | undefined) ?? live;

  const lists = guides.filter((guide) => isList(guide));
  if (keyedItems(lists[0] ?? live, place.path)) {
    // It was recorded whole if it had a key twice then.
    const isAsRecorded = (guide: readonly Value[]): boolean =>
      guide.length > 1 && !keyedItems(guide, place.path) && equal(viewWhole(live, guide, place), guide);
    return (lists.find(isAsRecorded) as Plain | undefined) ?? viewKeyed(live, lists, place);
  }
  const views = (lists.length > 0 ? lists : [[]]).map((guide) => viewWhole(live, guide, place));
  return views.find((seen, index) => equal(seen, lists[index])) ?? (views[0] as Plain);
}

function meansTheSame(live: Plain, guide: Value | undefined, { conventions }: Place): boolean {
  // A field that the server keeps as a float rounds a long integer, and then prints it in its shortest form.
  if (typeof live === 'bigint' && typeof guide === 'bigint' && String(live) === String(Number(guide))) return true;
  return conventions.isQuantity() && isSameQuantity(live, guide);
}

function viewMap(live: PlainMap, guides: Guides, place: Place): PlainMap {
  const maps = guides.map(asMap);
  const entries: [string, Plain][] = [];
  for (const [key, value] of Object.entries(live)) {
    const inner = maps.map((map) => member(map, key));
    const at = fieldOf(place, key);
    const isMentioned = inner.some((guide) => guide !== undefined);
    if (!isMentioned && (at.ownership.isAutomatic || isTracking(place.path.at(-1), key))) continue;
    const seen = view(value, inner, at);
    const usual = isMentioned ? undefined : place.conventions.defaultOf(key, live, maps[0]);
    if (usual === undefined || !(equal(value, usual) || equal(seen, usual))) entries.push([key, seen]);
  }
  for (const map of maps.toReversed()) {
    for (const [key, value] of Object.entries(map))
      if (!Object.hasOwn(live, key) && isOmitted(key, value, live, place)) entries.push([key, value as Plain]);
  }
  return Object.fromEntries(entries);
}

/** The server leaves out most fields that are zero or empty, but in some a zero differs from nothing. */
function isOmitted(key: string, value: Value, siblings: PlainMap, { conventions, ownership }: Place): boolean {
  if (value === null || (isList(value) && value.length === 0)) return true;
  if (value !== false && value !== 0 && value !== '' && !equal(value, {})) return false;
  // Whoever applied it stays its manager, though it is not stored.
  const applied = ownership.field(key);
  return (!applied.isInherited && applied.managers.length > 0) || equal(value, conventions.defaultOf(key, siblings));
}

function viewKeyed(live: readonly Plain[], guides: readonly (readonly Value[])[], place: Place): Plain[] {
  const keyed = guides.map((guide) => new Map(guide.toReversed().map((item) => [keyOf(item, place.path), item])));
  return live.flatMap((item, index) => {
    const key = keyOf(item, place.path);
    const inner = keyed.map((items) => (key === undefined ? undefined : items.get(key)));
    for (const items of keyed) items.delete(key);
    return viewItem(item, inner, itemOf(place, item, index));
  });
}

/** With no keys to go by, each item is guided by the one that it matches, or else by the one in its position. */
function viewWhole(live: readonly Plain[], guide: readonly Value[], place: Place): Plain[] {
  const unmatched = new Set(guide);
  const matches = live.map((item, index) => {
    const at = itemOf(place, item, index);
    const fits = (other: Value | undefined): boolean => other !== undefined && equal(view(item, [other], at), other);
    const near = [guide[index], unmatched.values().next().value].find(fits);
    const match = near !== undefined || guide.length > LONGEST_SEARCH ? near : [...unmatched].find(fits);
    unmatched.delete(match as Value);
    return match;
  });
  const field = itemKeyOf(place.path);
  return live.flatMap((item, index) => {
    const match = matches[index];
    if (match !== undefined) return [match as Plain];
    const other = guide[index] as Value;
    const isCounterpart = isMap(other) && unmatched.has(other) && equal(other[field], mapAt(item)[field]);
    return viewItem(item, isCounterpart ? [other] : [], itemOf(place, item, index));
  });
}

/** Past this many items, trying every pair would take too long. */
const LONGEST_SEARCH = 200;

function viewItem(item: Plain, guides: Guides, place: Place): Plain[] {
  const isMentioned = guides.some((guide) => guide !== undefined);
  return !isMentioned && (place.ownership.isAutomatic || isAdmitted(item, place)) ? [] : [view(item, guides, place)];
}

/** Admission adds two tolerations to a pod, in a list that has only one manager for all its items. */
function isAdmitted(item: Plain, { path }: Place): boolean {
  const { key, tolerationSeconds } = mapAt(item);
  const isUsual = key === 'node.kubernetes.io/not-ready' || key === 'node.kubernetes.io/unreachable';
  return isUsual && path.length === 3 && path[1] === 'tolerations' && tolerationSeconds === 300;
}
