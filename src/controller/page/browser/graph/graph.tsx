import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { HealthBar, HealthIcon } from '../parts/health.tsx';
import { HEALTH_WORDS, visible } from '../words.ts';
import { layOut, NODE_HEIGHT, NODE_WIDTH, type Point } from './layout.ts';
import type { GraphNode } from './nodes.ts';

const DIRECTIONS: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

interface GraphProps {
  readonly label: string;
  readonly nodes: readonly GraphNode[];
  readonly selected: string | undefined;
  readonly onPick: (id: string) => void;
}

/** It is one stop for the Tab key, and the arrows move within it. */
export function Graph({ label, nodes, selected, onPick }: GraphProps): VNode {
  const { places, edges, width, height } = useMemo(() => layOut(nodes), [nodes]);
  const frame = useRef<HTMLDivElement>(null);
  const [pointed, point] = useState<string>();
  const [focused, setFocused] = useState<string>();
  const stop = [focused, selected, nodes[0]?.id].find((id) => id !== undefined && places.has(id));
  const lit = pointed ?? selected;
  const pathOf = (some: typeof edges): string => some.map(({ path }) => path).join('');

  useLayoutEffect(() => {
    const [box, node] = [frame.current, frame.current?.querySelector('[aria-current=true]')];
    if (!box || !node) return;
    const [outer, inner] = [box.getBoundingClientRect(), node.getBoundingClientRect()];
    if (inner.left < outer.left || inner.right > outer.right) box.scrollLeft += inner.x - outer.x - outer.width / 3;
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.y - outer.y - outer.height / 2;
  }, [selected]);

  function move(event: KeyboardEvent, from: Point): void {
    const direction = DIRECTIONS[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    frame.current?.querySelectorAll('button')[nearest([...places.values()], from, direction)]?.focus();
  }

  return (
    <div ref={frame} class="graph" role="group" aria-label={label} tabIndex={-1}>
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden>
          <path d={pathOf(edges)} />
          <path class="lit" d={pathOf(edges.filter(({ from, to }) => from === lit || to === lit))} />
        </svg>
        {nodes.map(({ id, title, note, health, counts, dependsOn }) => {
          const place = places.get(id) as Point;
          const needs = dependsOn.filter((each) => each !== id && places.has(each));
          return (
            <button
              key={id}
              type="button"
              class={`node ${health}`}
              title={visible(needs.length > 0 ? `${id} needs ${needs.join(', ')}` : id)}
              tabIndex={id === stop ? 0 : -1}
              aria-current={id === selected}
              style={{
                left: `${place.x}px`,
                top: `${place.y}px`,
                width: `${NODE_WIDTH}px`,
                height: `${NODE_HEIGHT}px`,
              }}
              onClick={() => onPick(id)}
              onKeyDown={(event) => move(event, place)}
              onFocus={() => setFocused(id)}
              onPointerEnter={() => point(id)}
              onPointerLeave={() => point(undefined)}
            >
              <HealthIcon health={health} />
              <span class="two-lines">
                <strong>{visible(title)}</strong>
                <span class="quiet">{note}</span>
              </span>
              {counts ? <HealthBar counts={counts} /> : <span class="unseen">{HEALTH_WORDS[health]}</span>}
            </button>
          );
        })}
      </div>
    </div>
  );
}

/** The index of the next place in a direction, or -1. Up and down keep to a column, so that none is passed over. */
function nearest(places: readonly Point[], from: Point, direction: Point): number {
  const costs = places.map(({ x, y }) => {
    const [across, down] = [x - from.x, y - from.y];
    const isAhead = across * direction.x + down * direction.y > 0;
    return isAhead ? Math.abs(across) * 1000 + Math.abs(down) : Infinity;
  });
  const least = Math.min(...costs);
  return least === Infinity ? -1 : costs.indexOf(least);
}
