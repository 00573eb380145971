import { valueAt } from '../../model/field-path.ts';
import { isList, isMap, type Plain } from '../../model/value.ts';
import type { Candidates } from '../candidates.ts';
import { addTo } from '../collections.ts';
import type { Place } from './places.ts';
import type { CodeRequest } from './candidates.ts';
import { type Change, isItem, leavesOf } from './changes.ts';
import { contentsOf, inOrderOf, lastItemOf, withItem, without, withPath, withProperty } from './collections.ts';
import type { Dialect, Simple } from './dialect.ts';
import { at, originOf, type Spot } from './flow.ts';
import { bare, type Call, keyOf } from './module.ts';
import type { Rewriter } from './rewriter.ts';
import { added, entriesOf } from './splices.ts';
import { affinity, namesIn, share } from './words.ts';
import { literal, nested, scalarOf } from './writing.ts';

interface Ranked {
  readonly score: number;
  readonly candidates: Candidates;
}

const isSimple = (value: Plain | undefined): value is Simple => ['string', 'number', 'boolean'].includes(typeof value);

/** What scores this much below the best is not worth a run of the program. */
const REACH = 1.5;

function best(found: readonly Ranked[]): Candidates {
  const ranked = found.filter(({ candidates }) => candidates.length > 0).toSorted((a, b) => b.score - a.score);
  const least = (ranked[0]?.score ?? 0) - REACH;
  return ranked.filter(({ score }) => score >= least).flatMap(({ candidates }) => candidates);
}

/** Picks the places that a change is likely to be about, by their values, their names and what stands around them. */
export class Ranking {
  readonly #request: CodeRequest;
  readonly #dialect: Dialect;
  readonly #calls: readonly [Spot<Call>, ...Spot<Call>[]];
  readonly #places: readonly Place[];
  readonly #rewriter: Rewriter;
  readonly #children = new Map<Place | undefined, Place[]>();

  constructor(
    request: CodeRequest,
    calls: readonly [Spot<Call>, ...Spot<Call>[]],
    places: readonly Place[],
    rewriter: Rewriter,
  ) {
    this.#request = request;
    this.#dialect = request.dialect ?? {};
    this.#calls = calls;
    this.#places = places;
    this.#rewriter = rewriter;
    for (const place of places) addTo(this.#children, place.parent, place);
  }

  /** A change that `isPart` of a text has no property of its own. */
  async candidates(given: Change, isPart: boolean): Promise<Candidates> {
    const holder = given.holder ?? (valueAt(this.#request.spec, given.path.slice(0, -1)) as Plain | undefined);
    const change = { ...given, holder };
    const { before, after } = change;
    if (after === undefined) return [...this.#removals(change), ...(await this.#unsettings(change))];
    const anew = isPart
      ? []
      : [...(await this.#spellings(change, after)), ...(this.#dialect.statements?.(this.#calls, change) ?? [])];
    if (before === undefined) {
      const inPlace = isItem(change) ? await this.#items(change, after) : await this.#entries(change, after);
      return [...inPlace, ...anew];
    }
    const edits = isSimple(before) && isSimple(after) ? await this.#edits({ ...change, before, after }) : [];
    return [...edits, ...anew];
  }

  /** The texts in and under a place. */
  #valuesIn(place: Place): string[] {
    const own = place.routes.map(originOf).map(({ node }) => String(scalarOf(node) ?? keyOf(node) ?? ''));
    return [...own, ...(this.#children.get(place) ?? []).flatMap((child) => this.#valuesIn(child))];
  }

  /** From 0 to 1: how much of a value is to be found under a place. */
  #likeness(place: Place | undefined, value: Plain | undefined): number {
    const [leaves, found] = [leavesOf(value), new Set(place ? this.#valuesIn(place) : [])];
    return leaves.length === 0 ? 0 : leaves.filter((leaf) => found.has(leaf)).length / leaves.length;
  }

  /** Of a loop's data, the element whose texts the resource has too is the one that made it. */
  #kinship({ module, node }: Spot): number {
    const { spec, label = '' } = this.#request;
    const known = [label, ...leavesOf(spec)].join('\n').toLowerCase();
    const around = module
      .ancestorsOf(node)
      .slice(0, 6)
      .flatMap((outer) => {
        if (outer.type === 'ObjectProperty') return keyOf(outer) ?? [];
        const isRecord =
          outer.type === 'ObjectExpression' || (outer.type === 'ArrayExpression' && entriesOf(outer).length < 5);
        return isRecord
          ? entriesOf(outer).map((entry) =>
              scalarOf('value' in entry && entry.type === 'ObjectProperty' ? entry.value : entry),
            )
          : [];
      });
    const texts = around.filter((text) => typeof text === 'string' && text.length > 1) as string[];
    return Math.min(2, texts.filter((text) => known.includes(text.toLowerCase())).length) * 0.4;
  }

  #score(place: Place, { path, holder }: Change): number {
    return affinity(place.keys, namesIn(path)) + place.nearness + this.#likeness(place.parent, holder);
  }

  async #edits(change: Change<Simple>, isMembersOnly = false): Promise<Candidates> {
    const names = namesIn(change.path);
    const found = this.#places.map(async (place): Promise<Ranked[]> => {
      const [key = '', fit] = [place.keys.at(-1), affinity(place.keys, names)];
      const isTelling = typeof change.before === 'string' || (typeof change.before === 'number' && place.nearness > 0);
      if (fit === 0 && !isTelling) return [];
      if (isMembersOnly && !place.routes.every((route) => originOf(route).node.type === 'MemberExpression')) return [];
      const rewrites = await this.#rewriter.rewrites(
        place.routes,
        change,
        share(key, names) >= 0.5 && place.nearness > 0,
      );
      return rewrites.map(({ origin, whole, candidates }) => {
        const isProperty = place.spot.module.holderOf(place.spot.node)?.type === 'ObjectProperty';
        const own = keyOf(place.spot.module.holderOf(place.spot.node) ?? place.spot.node) ?? key;
        const over =
          whole && isProperty && place.parent ? withProperty(this.#rewriter, place.parent.routes, own, whole) : [];
        return { score: this.#score(place, change) + this.#kinship(origin), candidates: [...candidates, ...over] };
      });
    });
    return best((await Promise.all(found)).flat());
  }

  #removals(change: Change): Candidates {
    const names = namesIn(change.path);
    return best(
      this.#places.flatMap((place) => {
        const likeness = this.#likeness(place, change.before);
        const key = place.keys.at(-1) ?? '';
        const isOwnKey = key !== place.parent?.keys.at(-1);
        const isNamed =
          typeof change.path.at(-1) !== 'number' &&
          isOwnKey &&
          (key === names.at(-1) || (!isItem(change) && place.nearness > 0 && share(key, names.slice(-1)) >= 0.5));
        const isAlike =
          likeness >= 0.5 &&
          (isItem(change) ? !isOwnKey || place.parent === undefined : affinity(place.keys, names) > 0);
        // Of a list and the item in it that are alike, the item is meant.
        const size = Math.min(1, this.#valuesIn(place).length / leavesOf(change.before).length / 10);
        const score = this.#score(place, change) + 2 * likeness + (isNamed ? 1 : 0) - size;
        return isNamed || isAlike ? { score, candidates: without(place, change.going) } : [];
      }),
    );
  }

  /** Where the library has a default of its own, a setting is taken away by a value that says so. */
  async #unsettings({ before, ...change }: Change): Promise<Candidates> {
    const words = isSimple(before) ? (this.#dialect.nothing ?? []) : [];
    const found = words.map((after) => this.#edits({ ...change, before: before as Simple, after }, true));
    return (await Promise.all(found)).flat();
  }

  /** Into a map that has the keys around the new one. */
  async #entries(change: Change, value: Plain): Promise<Candidates> {
    const { path, holder } = change;
    const siblings = isMap(holder) ? Object.keys(holder) : [];
    const found = this.#places.map(async (place) => {
      const keys = await contentsOf(this.#rewriter, place, holder);
      const spread = (this.#children.get(place) ?? []).map((child) => child.keys.at(-1));
      const shared = siblings.filter((key) => keys.includes(key) || spread.includes(key)).length;
      const score = this.#score(place, { ...change, path: path.slice(0, -1) }) + shared / siblings.length;
      return shared > 0
        ? { score, candidates: withProperty(this.#rewriter, place.routes, path.at(-1) as string, literal(value)) }
        : [];
    });
    return best((await Promise.all(found)).flat());
  }

  async #items(change: Change, value: Plain): Promise<Candidates> {
    const { path, holder } = change;
    const names = namesIn(path.slice(0, -1));
    const found = this.#places.map(async (place) => {
      if (!place.routes.some((route) => originOf(route).node.type === 'ArrayExpression')) return [];
      const likeness = this.#likeness(place, holder);
      if (likeness === 0 && (place.nearness === 0 || share(place.keys.at(-1) ?? '', names) < 0.5)) return [];
      const sibling = lastItemOf(place);
      const item = inOrderOf(sibling, value);
      const items = this.#dialect.item?.(this.#calls[0], { keys: place.keys, sibling }, item) ?? [literal(item)];
      const index = isList(holder) ? (path.at(-1) as number) : undefined;
      const candidates = items.flatMap((writing) =>
        withItem(this.#rewriter, place, writing, typeof index === 'number' ? index : undefined),
      );
      return { score: affinity(place.keys, names) + place.nearness + 3 * likeness, candidates };
    });
    return best((await Promise.all(found)).flat());
  }

  /** As a property of the call that makes the resource. */
  async #spellings(change: Change, value: Plain): Promise<Candidates> {
    const [call] = this.#calls;
    const { path } = change;
    const plain = path.every((key) => typeof key === 'string') ? [{ keys: path, writing: literal(value) }] : [];
    const spellings = this.#dialect.spellings ? await this.#dialect.spellings(call, change) : plain;
    const roots = (this.#children.get(undefined) ?? []).filter(({ nearness }) => nearness === 2);
    const objects = roots.filter(({ routes }) =>
      routes.some((route) => originOf(route).node.type === 'ObjectExpression' || route.absent),
    );
    const found = spellings.map(async ({ keys, writing }) => {
      const [props] = objects;
      if (props) return withPath(this.#rewriter, at(props.spot, bare(props.spot.node)), keys, writing);
      return call.node.arguments.length <= 2 ? added(call, nested(keys, writing)) : [];
    });
    return (await Promise.all(found)).flat();
  }
}
