import type { ScalarEvent } from 'js-yaml';
import { type ItemKey, itemKey, type Segment } from '../../model/field-path.ts';
import { isMap, type Plain } from '../../model/value.ts';
import { cached } from '../collections.ts';
import type { Range } from './source-text.ts';

/** `colonless` is the value of a key that stands alone, as in `{ a }`. */
export type Role = 'root' | 'key' | 'value' | 'colonless' | 'item';

/** Its range is its content, which comes after any anchor and tag. An empty value has an empty range. */
export interface Written {
  readonly start: number;
  end: number;
  readonly value: Plain;
  readonly parent: Collection | undefined;
  readonly role: Role;
  /** The end of what leads up to the content: the colon or dash, then the anchor and the tag. */
  readonly opening: number;
  /** With its `&`. */
  readonly anchor: Range | undefined;
  readonly tag: (Range & { readonly name: string }) | undefined;
  readonly aliases: Alias[];
}

export interface Alias extends Written {
  readonly kind: 'alias';
  readonly target: Node | undefined;
}

export interface ScalarNode extends Written {
  readonly kind: 'scalar';
  readonly event: ScalarEvent;
  /** The end of a block scalar's header, such as `|-`. For any other scalar, its end. */
  readonly headEnd: number;
}

export interface Collection extends Written {
  readonly kind: 'map' | 'list';
  /** A `pair` is a map without braces, as in `[a: 1]`. */
  readonly style: 'block' | 'flow' | 'pair';
  /** Of its keys or dashes, if it is a block. */
  readonly column: number;
  readonly lastKeyWins: boolean;
  readonly entries: Entry[];
}

export type Node = Alias | ScalarNode | Collection;

export interface Entry {
  readonly index: number;
  /** At its key or dash. */
  readonly start: number;
  readonly keyNode: Node | undefined;
  readonly key: string | undefined;
  readonly isMerge: boolean;
  readonly node: Node;
}

export function isCollection(node: Node): node is Collection {
  return node.kind === 'map' || node.kind === 'list';
}

export function hasLocalTag({ tag }: Node): boolean {
  return tag !== undefined && /^!\w/.test(tag.name);
}

export function isInFlow({ parent }: Node): boolean {
  return parent !== undefined && parent.style !== 'block';
}

/** The column of the key or dash that a node belongs to, which its lines must be indented past. */
export function ownerColumn({ parent }: Node): number {
  if (parent === undefined) return -1;
  return parent.style === 'block' ? parent.column : ownerColumn(parent);
}

/** Where a node starts, with its anchor and tag. */
export function outerStart({ start, anchor, tag }: Node): number {
  return Math.min(start, anchor?.start ?? start, tag?.start ?? start);
}

/** Calls `visit` with a node and all that is written inside it. */
export function walk(node: Node, visit: (node: Node) => void): void {
  visit(node);
  if (!isCollection(node)) return;
  for (const entry of node.entries) {
    if (entry.keyNode !== undefined) walk(entry.keyNode, visit);
    walk(entry.node, visit);
  }
}

/** The node, and then each list or map around it. */
export function lineage(node: Node): Node[] {
  return node.parent === undefined ? [node] : [node, ...lineage(node.parent)];
}

/** The node that an entry's text ends with. */
export function lastLeaf({ node }: Entry): Node {
  const last = isCollection(node) && node.style === 'block' ? node.entries.at(-1) : undefined;
  return last === undefined ? node : lastLeaf(last);
}

/** Built on first use, so that many look-ups in a large collection cost one pass. */
const indexes = new WeakMap<Collection, Map<string, Map<string | undefined, Entry>>>();

function indexOf(
  collection: Collection,
  name: string,
  keyOf: (entry: Entry) => string | undefined,
): Map<string | undefined, Entry> {
  const byName = cached(indexes, collection, () => new Map<string, Map<string | undefined, Entry>>());
  return cached(byName, name, () => {
    const { kind, lastKeyWins, entries } = collection;
    return new Map(
      (kind === 'map' && lastKeyWins ? entries : entries.toReversed()).map((entry) => [keyOf(entry), entry]),
    );
  });
}

/** The entry that is written out for a segment. A merged key has none, nor has one that a merge overrides. */
export function entryAt(collection: Collection, segment: Segment): Entry | undefined {
  if (collection.kind === 'map') {
    if (typeof segment !== 'string') return undefined;
    const entry = indexOf(collection, 'keys', ({ key, isMerge }) => (isMerge ? undefined : key)).get(segment);
    const overrides = (merge: Entry): boolean =>
      merge.index > (entry?.index ?? 0) && sourcesOf(merge).some((source) => lends(source, segment));
    return collection.lastKeyWins && mergesOf(collection).some(overrides) ? undefined : entry;
  }
  if (typeof segment === 'string') return undefined;
  if (typeof segment === 'number') return collection.entries[segment];
  const fields = Object.keys(segment);
  const print = (key: ItemKey | undefined): string => JSON.stringify(fields.map((field) => key?.[field]));
  const items = indexOf(collection, JSON.stringify(fields), ({ node }) => print(itemKey(node.value, fields)));
  return items.get(print(segment));
}

const merges = new WeakMap<Collection, Entry[]>();

function mergesOf(map: Collection): Entry[] {
  return cached(merges, map, () => map.entries.filter(({ isMerge }) => isMerge));
}

function sourcesOf(merge: Entry): Node[] {
  const resolved = (node: Node): Node => (node.kind === 'alias' ? (node.target ?? node) : node);
  const source = resolved(merge.node);
  return source.kind === 'list' ? source.entries.map(({ node }) => resolved(node)) : [source];
}

function lends({ value }: Node, key: string): boolean {
  return isMap(value) && Object.hasOwn(value, key);
}

/** The maps that `<<` brings in, in order of precedence. */
export function mergedMaps(map: Collection): Node[] {
  return mergesOf(map).toReversed().flatMap(sourcesOf);
}

/** The merged map that gives a key its value, unless the key is written out as well. */
export function lenderOf(map: Collection, key: Segment): Node | undefined {
  return typeof key === 'string' ? mergedMaps(map).find((source) => lends(source, key)) : undefined;
}
