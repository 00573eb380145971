/** A list of any length, of which only the rows in sight are drawn. The list has the focus, so no row can lose it. */
import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

const SPARE_ROWS = 6;

interface ListProps<T> {
  readonly label: string;
  readonly items: readonly T[];
  readonly keyOf: (item: T) => string;
  readonly row: (item: T) => ComponentChildren;
  readonly rowHeight: number;
  readonly selected: string | undefined;
  readonly onSelect: (key: string) => void;
  /** On Enter. */
  readonly onOpen: (key: string) => void;
  readonly opensOnClick?: boolean;
  readonly empty: ComponentChildren;
}

export function List<T>(props: ListProps<T>): VNode {
  const { label, items, keyOf, row, rowHeight, selected, onSelect, onOpen, opensOnClick, empty } = props;
  const id = useId();
  const keys = useMemo(() => items.map(keyOf), [items]);
  const active = useMemo(() => (selected === undefined ? -1 : keys.indexOf(selected)), [keys, selected]);
  const { attach, first, length, measure, reveal } = useWindow(keys, rowHeight);
  useLayoutEffect(() => reveal(active), [selected]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Enter' && selected !== undefined && active >= 0) return onOpen(selected);
    const page = Math.max(1, length - 2);
    const moves: Record<string, number> = {
      ArrowDown: active + 1,
      ArrowUp: active - 1,
      PageDown: active + page,
      PageUp: active - page,
      Home: 0,
      End: Infinity,
    };
    const index = Math.max(0, Math.min(moves[event.key] ?? Number.NaN, keys.length - 1));
    const key = keys[index];
    if (key === undefined) return;
    event.preventDefault();
    reveal(index);
    onSelect(key);
  }

  // The active row is always there, for a screen reader to find.
  const drawn = new Set(Array.from({ length: length + 2 * SPARE_ROWS }, (_, offset) => first - SPARE_ROWS + offset));
  const indexes = [...drawn.add(active)].filter((index) => index >= 0 && index < items.length).sort((a, b) => a - b);
  return (
    <div class="list">
      <div
        ref={attach}
        role="listbox"
        tabIndex={0}
        aria-label={label}
        aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
        onScroll={measure}
        onKeyDown={onKeyDown}
      >
        <div role="presentation" style={{ height: `${items.length * rowHeight}px` }}>
          {indexes.map((index) => (
            <div
              key={keys[index]}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active}
              aria-posinset={index + 1}
              aria-setsize={items.length}
              style={{ top: `${index * rowHeight}px`, height: `${rowHeight}px` }}
              onClick={() => (opensOnClick ? onOpen : onSelect)(keys[index] as string)}
            >
              {row(items[index] as T)}
            </div>
          ))}
        </div>
      </div>
      {items.length === 0 && empty}
    </div>
  );
}

/** Which rows are in sight. They stay where they are when others come or go above them. */
function useWindow(keys: readonly string[], rowHeight: number) {
  const box = useRef<HTMLDivElement>(null);
  const lastKeys = useRef(keys);
  const [first, setFirst] = useState(0);
  const [length, setLength] = useState(0);

  function measure(): void {
    if (!box.current) return;
    setFirst(Math.floor(box.current.scrollTop / rowHeight));
    setLength(Math.ceil(box.current.clientHeight / rowHeight) + 1);
  }

  function reveal(index: number): void {
    if (!box.current || index < 0) return;
    const { scrollTop, clientHeight } = box.current;
    box.current.scrollTop = Math.min(index * rowHeight, Math.max(scrollTop, (index + 1) * rowHeight - clientHeight));
    measure();
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(box.current as HTMLElement);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const inSight = lastKeys.current.slice(first, first + length);
    lastKeys.current = keys;
    if (!box.current || box.current.scrollTop === 0) return measure();
    // The median, as one of those rows may itself have moved far.
    const shifts = inSight.flatMap((key, offset) => (keys.includes(key) ? keys.indexOf(key) - first - offset : []));
    const shift = shifts.sort((a, b) => a - b)[shifts.length >> 1];
    if (shift !== 0) box.current.scrollTop = shift === undefined ? 0 : box.current.scrollTop + shift * rowHeight;
    measure();
  }, [keys]);

  return { attach: box, first, length, measure, reveal };
}
