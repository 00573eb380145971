/** Long runs of things with no fixed height are shown a part at a time. */
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { numberText } from '../words.ts';
import { Button } from './button.tsx';

/** Gives those to show, and the button for more of them. */
export function usePaged<T>(items: readonly T[], first = 50): [readonly T[], VNode | false] {
  const [most, setMost] = useState(first);
  const rest = items.length - most;
  const more = rest > 0 && (
    <div class="more">
      <Button onPress={() => setMost(2 * most)}>Show {numberText(Math.min(rest, most))} more</Button>
      <span class="quiet">{`${numberText(most)} of ${numberText(items.length)} shown`}</span>
    </div>
  );
  return [items.slice(0, most), more];
}

interface TableProps<T> {
  readonly columns: readonly string[];
  readonly items: readonly T[];
  readonly keyOf?: (item: T) => string;
  readonly cells: (item: T) => readonly ComponentChildren[];
  readonly empty?: string;
}

export function Table<T>({ columns, items, keyOf, cells, empty }: TableProps<T>): VNode {
  const [shown, more] = usePaged(items);
  if (items.length === 0) return <p class="quiet none">{empty}</p>;
  return (
    <>
      <table class="table">
        <thead>
          <tr>
            {columns.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((item, index) => (
            <tr key={keyOf?.(item) ?? index}>
              {cells(item).map((content, column) => (
                <td key={column}>{content}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
