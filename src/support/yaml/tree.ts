import { CHOMPING_MODE, COLLECTION_STYLE, EVENT_ID, getScalarValue, type ScalarEvent } from 'js-yaml';
import type { Plain } from '../../model/value.ts';
import { type CollectionEvent, EventCursor, isBlockScalar, isQuoted, type NodeEvent, offsetOf } from './events.ts';
import type { Alias, Collection, Entry, Node, Role, ScalarNode, Written } from './nodes.ts';
import { parse, type YamlOptions } from './read.ts';
import type { SourceText } from './source-text.ts';
import { keyOf } from './values.ts';

type Unplaced = Omit<Written, 'start' | 'end'>;

/** The top node of each document that `readYaml` gives. */
export function parseTree(source: SourceText, options: YamlOptions): Node[] {
  const values = new Map<NodeEvent, Plain>();
  const { events } = parse(source, { ...options, values });
  return new TreeBuilder(source, new EventCursor(source.text, events), values, options).documents();
}

/** The parser tells where values are. The dashes, colons and brackets are found by reading on from the last of them. */
class TreeBuilder {
  readonly #source: SourceText;
  readonly #events: EventCursor;
  readonly #values: ReadonlyMap<NodeEvent, Plain>;
  readonly #options: YamlOptions;
  readonly #anchors = new Map<string, Node>();
  #at = 0;

  constructor(source: SourceText, events: EventCursor, values: ReadonlyMap<NodeEvent, Plain>, options: YamlOptions) {
    this.#options = options;
    this.#source = source;
    this.#events = events;
    this.#values = values;
  }

  documents(): Node[] {
    const roots: Node[] = [];
    for (let root = this.#events.nextDocument(); root; root = this.#events.nextDocument()) {
      this.#anchors.clear();
      this.#at = this.#rootStart(root);
      roots.push(this.#node(root, undefined, 'root'));
    }
    return roots;
  }

  /** A block scalar's offset is that of the line after its header. */
  #rootStart(root: NodeEvent): number {
    const offset = offsetOf(root);
    if (root.type !== EVENT_ID.SCALAR || !isBlockScalar(root) || offset !== root.valueStart) return offset;
    const header = this.#source.lineStart(offset - 1);
    return header + this.#source.restOfLine(header).search(/[|>]/);
  }

  #node(event: NodeEvent, parent: Collection | undefined, role: Role): Node {
    const value = this.#values.get(event) ?? null;
    if (event.type === EVENT_ID.ALIAS) {
      const target = this.#anchors.get(this.#events.anchor(event));
      const [start, end] = [event.anchorStart - 1, event.anchorEnd];
      const place = { start, end, parent, role, opening: this.#at, anchor: undefined, tag: undefined };
      const alias: Alias = { kind: 'alias', target, value, aliases: [], ...place };
      target?.aliases.push(alias);
      this.#at = end;
      return alias;
    }

    this.#at = Math.max(this.#at, event.anchorEnd, event.tagEnd);
    const name = this.#events.tag(event);
    const tag = name === undefined ? undefined : { start: event.tagStart, end: event.tagEnd, name };
    const anchor = event.anchorStart < 0 ? undefined : { start: event.anchorStart - 1, end: event.anchorEnd };
    const written = { value, parent, role, opening: this.#at, anchor, tag, aliases: [] };
    const node = event.type === EVENT_ID.SCALAR ? this.#scalar(event, written) : this.#collection(event, written);
    if (anchor !== undefined) this.#anchors.set(this.#events.anchor(event), node);
    if (node.kind !== 'scalar') this.#fill(node);
    this.#at = node.end;
    return node;
  }

  #scalar(event: ScalarEvent, written: Unplaced): ScalarNode {
    if (isBlockScalar(event)) {
      const start = this.#source.nextToken(this.#at);
      const headEnd = this.#source.skipBlanks(start + 1, '+-123456789');
      return { kind: 'scalar', event, start, headEnd, end: this.#blockEnd(event, headEnd), ...written };
    }
    const quote = isQuoted(event) ? 1 : 0;
    const [start, end] =
      event.valueStart < 0 ? [this.#at, this.#at] : [event.valueStart - quote, event.valueEnd + quote];
    return { kind: 'scalar', event, start, headEnd: end, end, ...written };
  }

  /** The end of the last line that adds to the value. Empty lines after it do so only under `+`. */
  #blockEnd({ valueStart, valueEnd, chomping, indent }: ScalarEvent, headEnd: number): number {
    const source = this.#source;
    let end = source.lineEnd(Math.max(headEnd, valueEnd - 1));
    while (chomping !== CHOMPING_MODE.KEEP && end >= valueStart && end > source.lineEnd(headEnd)) {
      const isEmpty = indent < 0 || source.column(end) <= indent;
      if (!isEmpty) break;
      end = source.previousLineEnd(end);
    }
    return end;
  }

  #collection({ type, start, style }: CollectionEvent, written: Unplaced): Collection {
    const kind = type === EVENT_ID.MAPPING ? 'map' : 'list';
    const isPair = kind === 'map' && this.#source.text[start] !== '{';
    const layout = style === COLLECTION_STYLE.BLOCK ? 'block' : isPair ? 'pair' : 'flow';
    const column = this.#source.column(start);
    return {
      kind,
      style: layout,
      column,
      lastKeyWins: this.#options.lastKeyWins ?? false,
      entries: [],
      start,
      end: start,
      ...written,
    };
  }

  #fill(collection: Collection): void {
    const isFlow = collection.style === 'flow';
    this.#at = collection.start + (isFlow ? 1 : 0);
    for (let event = this.#events.nextChild(); event; event = this.#events.nextChild()) {
      const start = isFlow ? this.#afterComma() : this.#source.nextToken(this.#at);
      const index = collection.entries.length;
      if (collection.kind === 'map') collection.entries.push(this.#pair(collection, index, start, event));
      else {
        this.#at = isFlow ? start : start + '-'.length;
        const node = this.#node(event, collection, 'item');
        collection.entries.push({ index, start, keyNode: undefined, key: undefined, isMerge: false, node });
      }
    }
    collection.end = isFlow ? this.#afterComma() + 1 : this.#at;
  }

  #pair(map: Collection, index: number, start: number, keyEvent: NodeEvent): Entry {
    const { text } = this.#source;
    this.#at = /^\?(?:[ \t\r\n]|$)/.test(text.slice(start, start + 2)) ? start + 1 : start;
    const keyNode = this.#node(keyEvent, map, 'key');
    const key =
      keyEvent.type === EVENT_ID.SCALAR
        ? keyOf(keyEvent, getScalarValue(text, keyEvent), this.#options)
        : aliasedKey(keyNode.value);
    const colon = this.#source.nextToken(this.#at);
    if (text[colon] === ':') this.#at = colon + 1;
    const node = this.#node(this.#events.node(), map, text[colon] === ':' ? 'value' : 'colonless');
    return { index, start, keyNode, key, isMerge: this.#events.isMergeKey(keyEvent), node };
  }

  #afterComma(): number {
    const token = this.#source.nextToken(this.#at);
    return this.#source.text[token] === ',' ? this.#source.nextToken(token + 1) : token;
  }
}

function aliasedKey(value: Plain): string | undefined {
  return typeof value === 'object' && value !== null ? undefined : String(value);
}
