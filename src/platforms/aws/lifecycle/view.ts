import { type FieldPath, type ItemKey, itemKey, valueAt } from '../../../model/field-path.ts';
import {
  asMap,
  canonical,
  equal,
  isList,
  isMap,
  member,
  type Plain,
  type PlainMap,
  type Value,
} from '../../../model/value.ts';
import { isDynamic } from '../schemas/conform.ts';
import { rootOf, type Shape, shapeIn, words } from '../schemas/schema.ts';
import { isBlank, isEmpty, meansSame } from './equivalence.ts';
import { type AwsKind, isAmong, picked } from './kind.ts';
import { isKeyed, listTraits } from './lists.ts';
import type { Route } from './route.ts';

interface Place {
  /** Dotted. */
  readonly path: string;
  readonly name: string;
  readonly shape: Shape | undefined;
}

/** Which undeclared values are left out: none, all that nobody has set, or those that say nothing at all. */
type Pruning = 'none' | 'unset' | 'empty';

/** Past this many comparisons, the items of a list that are not where they were go unpaired. */
const MOST_PAIRINGS = 40_000;

/**
 * Turns what AWS reports into what somebody would have written: in the spelling and order of what was last applied,
 * where that means the same, and with AWS's own additions told from a person's.
 */
export class Viewer {
  readonly #kind: AwsKind;
  /** A null in it stands for a value that is secret, or was not known. */
  readonly #applied: PlainMap;
  readonly #base: PlainMap;
  readonly #unread: readonly string[];
  readonly #meaningless: readonly string[];
  /** With no read-back and no table of defaults, nothing undeclared can be told from a default. */
  readonly #isBlind: boolean;
  readonly #root: Place;

  /** `baseline` is what AWS had added by the time of the last write. */
  constructor(kind: AwsKind, route: Route, applied: PlainMap, baseline: PlainMap | undefined) {
    const { schema, native } = kind;
    this.#kind = kind;
    this.#applied = applied;
    this.#base = { ...kind.defaults, ...baseline };
    this.#unread = route === 'sdk' ? kind.unread : schema.writeOnly;
    const unwitnessed = kind.needsBaseline.filter((name) => baseline?.[name] === undefined);
    const fixed = kind.createOnly.filter((path) => !path.includes('*'));
    this.#meaningless = [...this.#unread, ...schema.readOnly, ...words(native?.chosen), ...unwitnessed, ...fixed];
    this.#isBlind = route === 'cc-api' && baseline === undefined;
    this.#root = { path: '', name: '', shape: rootOf(schema) };
  }

  /** For the engine, which looks at undeclared fields only inside the lists that it compares whole. */
  view(live: PlainMap): PlainMap {
    return this.#map(live, this.#applied, this.#base, this.#root, 'none');
  }

  /** Only what was applied, and what a person has added. */
  essence(live: PlainMap): PlainMap {
    return this.#map(live, this.#applied, this.#base, this.#root, 'unset');
  }

  /** All that AWS has added to what was applied, as a baseline. */
  extras(live: PlainMap): PlainMap {
    const whole = this.#map(live, this.#applied, undefined, this.#root, 'none', true);
    return (this.#less(whole, this.#applied, this.#root) ?? {}) as PlainMap;
  }

  /** The fields of a view that a person has added to `declared`. */
  added(view: PlainMap, declared: Value): FieldPath[] {
    const visit = (
      value: Plain,
      own: Value | undefined,
      base: Plain | undefined,
      place: Place,
      path: FieldPath,
    ): FieldPath[] => {
      const parts = this.#partsOf(value, own as Plain | undefined, place);
      if (own !== undefined && !isMap(own) && !(isList(own) && parts.length > 0)) return [];
      if (own === undefined) {
        if (this.#fit(value, undefined, base, place, 'unset') === undefined) return [];
        // What is set together is declared together: a setting that is left out may not mean what it does now.
        if (!isList(value) || parts.length === 0) return this.#leaves(value, place, path);
      }
      return parts.flatMap(([segment, part]) => {
        const inner = this.#inside(place, segment);
        return visit(part, valueAt(own, [segment]), valueAt(base, [segment]) as Plain | undefined, inner, [
          ...path,
          segment,
        ]);
      });
    };
    return visit(view, declared, this.#base, this.#root, []);
  }

  #leaves(value: Plain, place: Place, path: FieldPath): FieldPath[] {
    if (this.#fit(value, undefined, undefined, place, 'empty') === undefined) return [];
    const parts = this.#partsOf(value, undefined, place);
    if (parts.length === 0) return [path];
    return parts.flatMap(([segment, part]) => this.#leaves(part, this.#inside(place, segment), [...path, segment]));
  }

  /** As the engine takes it apart. */
  #partsOf(value: Plain, model: Plain | undefined, place: Place): (readonly [string | ItemKey, Plain])[] {
    if (isMap(value)) return Object.entries(value);
    const key = isList(value) ? this.#keyOf(value, model, place) : undefined;
    return key === undefined ? [] : (value as Plain[]).map((item) => [itemKey(item, [key]) as ItemKey, item]);
  }

  #keyOf(live: readonly Plain[], model: Plain | undefined, { name, shape }: Place): string | undefined {
    const { key } = listTraits(this.#kind.schema, name, shape);
    return isKeyed(live, key) && (!isList(model) || isKeyed(model, key)) ? key : undefined;
  }

  #inside({ path, name, shape }: Place, segment: string | number | ItemKey): Place {
    const key = typeof segment === 'string' ? segment : '*';
    const inner = shape === undefined ? undefined : shapeIn(this.#kind.schema, shape, key);
    return { path: path ? `${path}.${key}` : key, name: typeof segment === 'string' ? segment : name, shape: inner };
  }

  #fit(
    live: Plain | undefined,
    model: Plain | undefined,
    base: Plain | undefined,
    place: Place,
    pruning: Pruning,
    isWhole = false,
  ): Plain | undefined {
    const isDocument = place.shape === 'json';
    if (model === null) return live;
    if (model !== undefined && isAmong(place.path, this.#unread)) return model;
    if (live === undefined) return isBlank(model) ? model : undefined;
    if (model === undefined && this.#isPruned(live, base, place, pruning)) return undefined;
    if (model !== undefined && (isDynamic(model) || meansSame(model, live, isDocument))) return model;

    // In a policy, one thing and a list of that one thing are the same.
    if (isDocument && model !== undefined && isList(model) !== isList(live)) {
      const respelt = isList(live) ? (live.length === 1 ? live[0] : undefined) : [live];
      if (respelt !== undefined) return this.#fit(respelt, model, undefined, place, pruning, isWhole);
    }
    if (!isList(live) && !isMap(live)) return live;
    const fitted = isList(live)
      ? this.#list(live, model, base, place, pruning, isWhole)
      : this.#map(live, asMap(model), isMap(base) ? base : undefined, place, pruning, isWhole);
    return model === undefined && pruning !== 'none' && isEmpty(fitted) ? undefined : fitted;
  }

  #isPruned(live: Plain, base: Plain | undefined, { path, shape }: Place, pruning: Pruning): boolean {
    if (pruning === 'none') return false;
    const stated = path.includes('.') ? member(this.#kind.defaults, path) : undefined;
    if (isEmpty(live) || isAmong(path, this.#meaningless) || equal(live, base ?? stated)) return true;
    if (pruning === 'empty' || shape === 'json') return pruning === 'unset' && this.#isBlind && !path.includes('.');
    const isTag = path.split('.')[0] === this.#kind.schema.tags?.property;
    return (live === false && (base ?? stated) === undefined) || (this.#isBlind && !isTag);
  }

  #map(
    live: PlainMap,
    model: PlainMap,
    base: PlainMap | undefined,
    place: Place,
    pruning: Pruning,
    isWhole = false,
  ): PlainMap {
    const entries = Object.keys({ ...model, ...live }).map((key) => {
      const inner = this.#inside(place, key);
      return [
        key,
        this.#fit(member(live, key), member(model, key), base && member(base, key), inner, pruning, isWhole),
      ];
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as PlainMap;
  }

  #list(
    live: readonly Plain[],
    given: Plain | undefined,
    bases: Plain | undefined,
    place: Place,
    outer: Pruning,
    isWhole: boolean,
  ): Plain[] {
    const models = isList(given) ? given : [];
    const { order } = listTraits(this.#kind.schema, place.name, place.shape);
    const key = this.#keyOf(live, given, place);
    const inner = this.#inside(place, 0);
    const pruning = isWhole || key !== undefined ? outer : 'unset';
    const baseOf = (item: Plain, index: number): Plain | undefined =>
      valueAt(bases, [key === undefined ? index : (itemKey(item, [key]) as ItemKey)]) as Plain | undefined;
    const fitTo = (item: Plain, index: number): Plain =>
      this.#fit(item, models[index], baseOf(item, index), inner, pruning, isWhole) ?? item;

    const pairs =
      order === 'matters'
        ? live.map((_, index) => (index < models.length ? index : -1))
        : pairUp(live, models, key, fitTo);
    const items = live.flatMap((item, position) => {
      const index = pairs[position] as number;
      if (index >= 0) return { index, item: fitTo(item, index) };
      const isAwsOwn = key !== undefined && equal(item, baseOf(item, -1));
      if (isAwsOwn && pruning !== 'none') return [];
      return {
        index: models.length,
        item: this.#fit(item, undefined, undefined, inner, pruning === 'none' ? pruning : 'empty') ?? item,
      };
    });
    const isPermutation = live.length === models.length && !pairs.includes(-1);
    if (order === 'none' || (order === 'unknown' && isPermutation))
      items.sort((a, b) => a.index - b.index || (canonical(a.item) < canonical(b.item) ? -1 : 1));
    return items.map(({ item }) => item);
  }

  /** Items of lists keep their places, or their keys. */
  #less(whole: Plain, model: Plain | undefined, place: Place): Plain | undefined {
    if (model === undefined) return whole;
    if (isMap(whole) && isMap(model)) {
      const rest = Object.entries(whole).map(([key, part]) => [
        key,
        this.#less(part, member(model, key), this.#inside(place, key)),
      ]);
      const kept = picked(
        Object.fromEntries(rest) as Record<string, Plain | undefined>,
        (_, part) => part !== undefined,
      );
      return Object.keys(kept).length > 0 ? (kept as PlainMap) : undefined;
    }
    if (!isList(whole) || !isList(model)) return undefined;
    const key = this.#keyOf(whole, model, place);
    const items = whole.map((item, index) => {
      const own = key === undefined ? undefined : itemKey(item, [key]);
      const rest = this.#less(item, valueAt(model, [own ?? index]) as Plain | undefined, this.#inside(place, index));
      return own && isMap(rest) ? { ...own, ...rest } : (rest ?? null);
    });
    return items.every((item) => item === null) ? undefined : items;
  }
}

/** For each live item, the position of the applied item that it is a version of, or -1. */
function pairUp(
  live: readonly Plain[],
  models: readonly Plain[],
  key: string | undefined,
  fitTo: (item: Plain, index: number) => Plain,
): number[] {
  if (key !== undefined) {
    const positions = new Map(models.map((model, index) => [canonical(itemKey(model, [key])), index]));
    return live.map((item) => positions.get(canonical(itemKey(item, [key]))) ?? -1);
  }
  const pairs = live.map((item, index) =>
    index < models.length && equal(fitTo(item, index), models[index]) ? index : -1,
  );
  const taken = new Set(pairs);
  const free = [...models.keys()].filter((index) => !taken.has(index));
  const loose = [...live.keys()].filter((position) => pairs[position] === -1);
  if (free.length * loose.length > MOST_PAIRINGS) return pairs;
  const offers = loose.flatMap((position) =>
    free.map((index) => ({
      position,
      index,
      score: likeness(fitTo(live[position] as Plain, index), models[index] as Plain),
    })),
  );
  for (const { position, index, score } of offers.toSorted((a, b) => b.score - a.score)) {
    if (score === 0 || pairs[position] !== -1 || taken.has(index)) continue;
    pairs[position] = index;
    taken.add(index);
  }
  return pairs;
}

/** From 0 to 1. What could stand for anything is the last to be paired. */
function likeness(item: Plain | undefined, model: Plain): number {
  if (model === null || isDynamic(model)) return 0.01;
  if (!isMap(item) || !isMap(model)) return equal(item, model) ? 1 : 0;
  const total = Object.entries(model).reduce((sum, [key, part]) => sum + likeness(member(item, key), part), 0);
  return total / Math.max(1, Object.keys({ ...model, ...item }).length);
}
