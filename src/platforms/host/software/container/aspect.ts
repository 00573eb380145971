import { canonical, equal, type Plain } from '../../../../model/value.ts';
import { groupBy } from '../../../../support/collections.ts';

/** One field of a live container, which a declaration can spell in several ways. */
export interface Aspect {
  /** As a person would write it. */
  readonly value: Plain;
  /** The image or the runtime supplies it. */
  readonly isDefault: boolean;
  fits(spelling: Plain): boolean;
  /** Equal for two spellings only if they ask for the same, also in what the runtime does not report. */
  meaning(spelling: Plain): Plain;
  /** For a value that does not fit: keeps as much of the spelling as is still true. */
  near?(spelling: Plain): Plain;
}

/** Where both fit and mean different things, the source has moved, so the container is still as recorded. */
export function spell(aspect: Aspect, declared: Plain | undefined, recorded: Plain | undefined): Plain {
  const [fitting, other] = [declared, recorded].filter((it) => it !== undefined && aspect.fits(it));
  if (fitting === undefined) return declared !== undefined && aspect.near ? aspect.near(declared) : aspect.value;
  return other === undefined || equal(aspect.meaning(fitting), aspect.meaning(other)) ? fitting : other;
}

interface Items<Item> {
  /** One entry of a list may stand for several items. */
  parse(text: string): readonly Item[];
  format(item: Item): string;
  keyOf(item: Item): string;
  /** For two with the same key. */
  matches?(wanted: Item, actual: Item): boolean;
  isSupplied?(item: Item): boolean;
}

export function listAspect<Item extends Plain>(actual: readonly Item[], items: Items<Item>): Aspect {
  const byKey = groupBy(actual, (item) => items.keyOf(item));
  function near(entries: readonly string[]): string[] {
    const taken = new Set<Item>();
    const kept = entries.filter((entry) => {
      const found = items
        .parse(entry)
        .map((item) =>
          byKey.get(items.keyOf(item))?.find((it) => !taken.has(it) && items.matches?.(item, it) !== false),
        );
      if (found.includes(undefined)) return false;
      for (const item of found) taken.add(item as Item);
      return true;
    });
    const others = actual.filter((item) => !taken.has(item) && !items.isSupplied?.(item));
    return [...kept, ...others.map((item) => items.format(item)).toSorted()];
  }
  const value = near([]);
  return {
    value,
    isDefault: value.length === 0,
    fits: (entries: readonly string[]) => equal(near(entries), entries),
    meaning: (entries: readonly string[]) => entries.flatMap((entry) => items.parse(entry).map(canonical)).toSorted(),
    near,
  };
}
