import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { focusList } from '../shortcuts.ts';
import { HEALTH_WORDS, numberText } from '../words.ts';
import { type AnyHealth, BY_URGENCY, type Counts, countsOf, HealthIcon, urgentFirst } from './health.tsx';
import { Icon } from './icon.tsx';

export interface Filter {
  readonly query: string;
  readonly health?: AnyHealth | undefined;
}

export const NO_FILTER: Filter = { query: '' };

/** Those that have each word of the query in their text or as a whole tag, the urgent ones first. */
export function useFiltered<T extends { readonly health: AnyHealth }>(
  items: readonly T[],
  { query, health }: Filter,
  textOf: (item: T) => string,
  tagsOf?: (item: T) => readonly string[],
): { shown: readonly T[]; counts: Counts } {
  const index = useMemo(() => urgentFirst(items).map((item) => ({ item, text: textOf(item).toLowerCase() })), [items]);
  return useMemo(() => {
    const words = query.toLowerCase().split(/\s+/);
    const hasTag = (item: T, word: string): boolean =>
      word.includes(':') && (tagsOf?.(item) ?? []).some((tag) => tag.toLowerCase() === word);
    const found = index
      .filter(({ item, text }) => words.every((word) => text.includes(word) || hasTag(item, word)))
      .map(({ item }) => item);
    return { shown: health ? found.filter((item) => item.health === health) : found, counts: countsOf(found) };
  }, [index, query, health]);
}

interface FilterBarProps {
  readonly noun: string;
  readonly filter: Filter;
  readonly counts: Counts;
  readonly onChange: (filter: Filter) => void;
}

export function FilterBar({ noun, filter, counts, onChange }: FilterBarProps): VNode {
  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'ArrowDown' || key === 'Enter')
      focusList()?.dispatchEvent(new KeyboardEvent('keydown', { key: 'Home' }));
    if (key === 'Escape' && filter.query === '') focusList();
  }

  return (
    <div class="filters" role="search" tabIndex={-1}>
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          placeholder={`Search ${noun}`}
          aria-label={`Search ${noun}`}
          aria-keyshortcuts="/"
          spellcheck={false}
          value={filter.query}
          onInput={({ currentTarget }) => onChange({ ...filter, query: currentTarget.value })}
          onKeyDown={onKeyDown}
        />
        <kbd aria-hidden>/</kbd>
      </label>
      <div class="chips" role="group" aria-label="Show only">
        {BY_URGENCY.filter((health) => counts[health] || health === filter.health).map((health) => (
          <button
            key={health}
            type="button"
            class={`chip ${health}`}
            aria-pressed={health === filter.health}
            onClick={() => onChange({ ...filter, health: health === filter.health ? undefined : health })}
          >
            <HealthIcon health={health} />
            {HEALTH_WORDS[health]} <span class="quiet">{numberText(counts[health] ?? 0)}</span>
          </button>
        ))}
      </div>
    </div>
  );
}
