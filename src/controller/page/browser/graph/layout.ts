/** Puts each node in a column to the right of all that it needs, and near its neighbours. */

export const NODE_WIDTH = 204;
export const NODE_HEIGHT = 48;
const COLUMN_WIDTH = NODE_WIDTH + 48;
const ROW_HEIGHT = NODE_HEIGHT + 12;
/** The room for a line that passes through a column. */
const LANE_HEIGHT = 14;
const LOOSE_COLUMNS = 4;

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Layout {
  /** Each node's top left corner. */
  readonly places: ReadonlyMap<string, Point>;
  readonly edges: readonly { readonly from: string; readonly to: string; readonly path: string }[];
  readonly width: number;
  readonly height: number;
}

interface Linked {
  readonly id: string;
  readonly dependsOn: readonly string[];
}

/** A node, or a lane. `y` is its middle. */
interface Slot {
  readonly column: number;
  readonly height: number;
  readonly left: Set<Slot>;
  readonly right: Set<Slot>;
  y: number;
}

export function layOut(nodes: readonly Linked[]): Layout {
  const columnOf = columnsOf(nodes);
  const columns: Slot[][] = [];
  const slots = new Map<string, Slot>();
  function slotAt(id: string, column = columnOf.get(id) ?? 0): Slot {
    const key = `${column} ${id}`;
    const known = slots.get(key);
    if (known) return known;
    const height = column === columnOf.get(id) ? ROW_HEIGHT : LANE_HEIGHT;
    const slot: Slot = { column, height, left: new Set(), right: new Set(), y: 0 };
    slots.set(key, slot);
    (columns[column] ??= []).push(slot);
    return slot;
  }

  // All the lines from one node share their lanes.
  const routes = nodes.flatMap(({ id: to, dependsOn }) =>
    dependsOn.flatMap((from) => {
      const [start, end] = [columnOf.get(from), columnOf.get(to) ?? 0];
      if (start === undefined || start === end) return [];
      const [near, far] = start < end ? [from, to] : [to, from];
      const first = Math.min(start, end);
      const lanes = Array.from({ length: Math.abs(end - start) }, (_, step) => slotAt(near, first + step));
      return { from, to, through: [...lanes, slotAt(far)] };
    }),
  );
  for (const { through } of routes) {
    through.reduce((left, right) => {
      left.right.add(right);
      right.left.add(left);
      return right;
    });
  }
  for (const side of ['left', 'right', 'left', 'right', 'left'] as const) {
    for (const column of side === 'left' ? columns : columns.toReversed()) arrange(column ?? [], side);
  }

  const top = [...slots.values()].reduce((least, { y, height }) => Math.min(least, y - height / 2), Infinity);
  for (const slot of slots.values()) slot.y = Math.round(slot.y - top);
  const bottom = [...slots.values()].reduce((most, { y, height }) => Math.max(most, y + height / 2), 0);

  // Those with no line stand in rows below the rest.
  const across = columns.length > 1 ? Math.min(columns.length, LOOSE_COLUMNS) : LOOSE_COLUMNS;
  const places = new Map<string, Point>();
  let loose = 0;
  for (const { id } of nodes) {
    const slot = slots.get(`${columnOf.get(id)} ${id}`);
    const row = Math.floor(loose / across);
    if (slot) places.set(id, { x: slot.column * COLUMN_WIDTH, y: slot.y - NODE_HEIGHT / 2 });
    else places.set(id, { x: (loose++ % across) * COLUMN_WIDTH, y: (bottom && bottom + 24) + row * ROW_HEIGHT });
  }
  return {
    places,
    edges: routes.map(({ from, to, through }) => ({ from, to, path: pathThrough(through) })),
    width: Math.max(0, ...[...places.values()].map(({ x }) => x + NODE_WIDTH)),
    height: Math.max(bottom, ...[...places.values()].map(({ y }) => y + NODE_HEIGHT)),
  };
}

/** By the longest chain of what each needs. Groups can need each other, and such a circle is cut where it is met. */
function columnsOf(nodes: readonly Linked[]): Map<string, number> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const columns = new Map<string, number>();
  function visit(id: string): number {
    const node = byId.get(id);
    if (!node || columns.has(id)) return columns.get(id) ?? -1;
    columns.set(id, -1);
    const column = node.dependsOn.reduce((most, each) => Math.max(most, visit(each) + 1), 0);
    columns.set(id, column);
    return column;
  }
  for (const { id } of nodes) visit(id);
  return columns;
}

/** Each wants to be level with its neighbours on one side. Those that would overlap move as a block, about their mean. */
function arrange(column: Slot[], side: 'left' | 'right'): void {
  for (const slot of column) {
    if (slot[side].size > 0) slot.y = [...slot[side]].reduce((sum, { y }) => sum + y, 0) / slot[side].size;
  }
  column.sort((a, b) => a.y - b.y);
  const blocks: { top: number; height: number; slots: Slot[] }[] = [];
  for (const slot of column) {
    let block = { top: slot.y - slot.height / 2, height: slot.height, slots: [slot] };
    for (let above = blocks.at(-1); above && above.top + above.height > block.top; above = blocks.at(-1)) {
      const slots = [...above.slots, ...block.slots];
      const top = (above.top * above.slots.length + (block.top - above.height) * block.slots.length) / slots.length;
      block = { top, height: above.height + block.height, slots };
      blocks.pop();
    }
    blocks.push(block);
  }
  for (const { top, slots } of blocks) {
    slots.reduce((y, slot) => {
      slot.y = y + slot.height / 2;
      return y + slot.height;
    }, top);
  }
}

function pathThrough(slots: readonly Slot[]): string {
  const steps = slots.map(({ column, y }, index) => {
    const x = column * COLUMN_WIDTH;
    const before = slots[index - 1];
    if (!before) return `M${x + NODE_WIDTH} ${y}`;
    const middle = x - (COLUMN_WIDTH - NODE_WIDTH) / 2;
    return `C${middle} ${before.y} ${middle} ${y} ${x} ${y}${index < slots.length - 1 ? `h${NODE_WIDTH}` : ''}`;
  });
  return steps.join('');
}
