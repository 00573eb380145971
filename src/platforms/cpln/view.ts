import { appendSegment } from '../../model/field-path.ts';
import { asMap, equal, isList, isMap, member, type Plain, type PlainMap, type Value } from '../../model/value.ts';
import { groupBy } from '../../support/collections.ts';
import { textOfKey } from '../../support/differences.ts';
import { isSameQuantity } from '../../support/quantity.ts';
import { type Defaults, isSet, keyFieldOf, SWITCHES, type Usual } from './defaults.ts';
import { holdsLinks, normalLink, type Place, spellLink } from './links.ts';

/** How a value is written down now, and how it was. Only the first says what is mentioned. */
type Guides = readonly [now: Value | undefined, before?: Value | undefined];

export interface Setting extends Place {
  /** Whole, for the defaults that depend on its other fields. */
  readonly object: PlainMap;
  /** What the server added to trueup's last write, by printed path. These are defaults too. */
  readonly filled?: PlainMap | undefined;
}

interface Spot {
  /** Of the field, or of the list around the item. */
  readonly key: string;
  readonly usual: Usual | undefined;
  /** Printed, and kept up only if something was filled in. */
  readonly path: string;
}

const QUANTITIES = /^(?:min|max)?(?:cpu|memory)$/i;

const isEmpty = (value: Value): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;

/** An object's fields as somebody would write them: with no default, and as the guides spell and order them. */
export function viewOf(fields: PlainMap, guides: Guides, defaults: Defaults, setting: Setting): PlainMap {
  return new Viewer(setting).map(fields, guides, { key: '', usual: defaults, path: '' });
}

class Viewer {
  readonly #setting: Setting;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  map(live: PlainMap, [now, before]: Guides, spot: Spot): PlainMap {
    const { filled } = this.#setting;
    const entries: [string, Plain][] = [];
    const partOf = (guide: Value | undefined, key: string): Value | undefined =>
      isMap(guide) ? member(guide, key) : undefined;
    for (const [key, value] of Object.entries(live)) {
      const [guide, inner] = [partOf(now, key), this.#inside(spot, key)];
      if (value === null || (guide === undefined && filled && equal(value, member(filled, inner.path)))) continue;
      const seen = this.#view(value, [guide, partOf(before, key)], inner);
      if (guide !== undefined || !this.#isQuiet(seen, inner)) entries.push([key, seen]);
    }
    for (const [key, guide] of Object.entries(asMap(now))) {
      if ((member(live, key) ?? null) !== null) continue;
      const implied = [guide, partOf(before, key)].find(
        (each) => each !== undefined && this.#goesUnsaid(each, this.#inside(spot, key)),
      );
      if (implied !== undefined) entries.push([key, implied as Plain]);
    }
    return Object.fromEntries(entries);
  }

  #inside({ usual, path }: Spot, key: string): Spot {
    const inner = typeof usual === 'object' ? member(usual, key) : undefined;
    return { key, usual: inner, path: this.#setting.filled ? appendSegment(path, key) : '' };
  }

  #isQuiet(value: Value, { key, usual }: Spot): boolean {
    if (isList(value)) return value.length === 0;
    if (typeof usual === 'object') return isEmpty(value) && !SWITCHES.has(key);
    return typeof usual === 'function' ? usual(value as Plain, this.#setting.object) : value === usual;
  }

  /** Whether the server may leave it out, and mean the same. */
  #goesUnsaid(guide: Value, spot: Spot): boolean {
    if (!isMap(guide) || isEmpty(guide) || SWITCHES.has(spot.key)) return guide === '' || this.#isQuiet(guide, spot);
    return Object.entries(guide).every(([key, part]) => this.#goesUnsaid(part, this.#inside(spot, key)));
  }

  #view(live: Plain, guides: Guides, spot: Spot): Plain {
    if (equal(live, guides[0])) return live;
    if (isMap(live)) return this.map(live, guides, spot);
    if (!isList(live)) return this.#scalar(live, guides, spot.key);
    const [now, before] = guides.map((guide) => (isList(guide) ? guide : []));
    if (keyFieldOf([spot.key])) return this.#list(live, now ?? [], spot, before);
    // It is compared as a whole, so it has to read as recorded if that is what it still is.
    const seen = this.#list(live, now ?? [], spot);
    const isAsBefore = before?.length && !equal(seen, now) && equal(this.#list(live, before, spot), before);
    return isAsBefore ? (before as Plain) : seen;
  }

  #scalar(live: Plain, guides: Guides, key: string): Plain {
    const same = guides.find(
      (guide) =>
        guide !== undefined &&
        typeof guide !== 'object' &&
        (this.#normal(live, key) === this.#normal(guide, key) || (QUANTITIES.test(key) && isSameQuantity(live, guide))),
    );
    if (same !== undefined) return same as Plain;
    return typeof live === 'string' && holdsLinks(key) ? spellLink(live, guides[0], this.#setting) : live;
  }

  #normal(value: Value, key: string): string | undefined {
    if (typeof value === 'object') return undefined;
    return typeof value === 'string' && holdsLinks(key) ? normalLink(value, this.#setting) : String(value);
  }

  #list(live: readonly Plain[], guide: readonly Value[], spot: Spot, before: readonly Value[] = []): Plain[] {
    const field = keyFieldOf([spot.key]);
    const keyOf = (item: Value): string | undefined =>
      field && isMap(item) ? this.#normal(item[field] ?? null, field) : this.#normal(item, spot.key);
    const free = groupBy(guide.keys(), (index) => keyOf(guide[index] as Value));
    const recorded = new Map(before.map((item) => [keyOf(item), item]));
    const fits = (item: Plain, index: number): boolean => equal(this.#view(item, [guide[index]], spot), guide[index]);
    const matches = live.map((item) => {
      const key = keyOf(item);
      const candidates: number[] = free.get(key) ?? [];
      const found = key === undefined ? candidates.findIndex((index) => fits(item, index)) : 0;
      return found < 0 ? undefined : candidates.splice(found, 1)[0];
    });
    // An item that has changed takes after one that is missing.
    const missing = field ? [] : [...free.values()].flat().toSorted((a, b) => a - b);
    const items = live.map((item, position) => {
      const index = matches[position] ?? missing.shift();
      const like = index === undefined ? (typeof item === 'string' ? guide[0] : undefined) : guide[index];
      const key = field && textOfKey(like ?? item, field);
      const path = key && this.#setting.filled ? appendSegment(spot.path, { [field]: key }) : `${spot.path}[]`;
      return {
        rank: index ?? guide.length,
        seen: this.#view(item, [like, recorded.get(keyOf(item))], { ...spot, path }),
      };
    });
    return (isUnordered(spot.key, live) ? items.toSorted((a, b) => a.rank - b.rank) : items).map(({ seen }) => seen);
  }
}

/** The server sorts routes by their prefixes, unless one has a pattern. */
function isUnordered(key: string, items: readonly Plain[]): boolean {
  if (key === 'routes') return !items.some((route) => isMap(route) && (route.regex ?? route.hostRegex));
  return isSet(key) || (keyFieldOf([key]) !== undefined && key !== 'containers');
}
