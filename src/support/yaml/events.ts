import {
  type AliasEvent,
  type DocumentEvent,
  EVENT_ID,
  type Event,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';

export type CollectionEvent = MappingEvent | SequenceEvent;
export type NodeEvent = ScalarEvent | AliasEvent | CollectionEvent;

const STANDARD_TAGS = 'tag:yaml.org,2002:';

/** Walks the parser's events. Their offsets are -1 for what is not written. */
export class EventCursor {
  readonly #text: string;
  readonly #events: readonly Event[];
  #index = 0;
  #document: DocumentEvent | undefined;

  constructor(text: string, events: readonly Event[]) {
    this.#text = text;
    this.#events = events;
  }

  /** Moves to the next document that is not empty, and gives its top node. */
  nextDocument(): NodeEvent | undefined {
    while (this.#index < this.#events.length) {
      const event = this.#events[this.#index++];
      if (event?.type !== EVENT_ID.DOCUMENT) continue;
      this.#document = event;
      const root = this.node();
      if (offsetOf(root) >= 0) return root;
    }
    return undefined;
  }

  /** Gives undefined at the end of a list or map. */
  nextChild(): NodeEvent | undefined {
    const event = this.#events[this.#index++];
    return event?.type === EVENT_ID.POP || event?.type === EVENT_ID.DOCUMENT ? undefined : event;
  }

  node(): NodeEvent {
    const event = this.nextChild();
    if (event === undefined) throw new Error('the YAML parser left out a value');
    return event;
  }

  anchor(event: NodeEvent): string {
    return this.#text.slice(event.anchorStart, event.anchorEnd);
  }

  /** A standard tag comes as `!!name`, however it is spelt. */
  tag(event: ScalarEvent | CollectionEvent): string | undefined {
    if (event.tagStart < 0) return undefined;
    let tag = this.#text.slice(event.tagStart, event.tagEnd);
    if (tag.startsWith('!<')) tag = tag.slice(2, -1);
    else if (tag !== '!') {
      const handle = tag.slice(0, tag.lastIndexOf('!') + 1);
      for (const directive of this.#document?.directives ?? []) {
        if (directive.kind === 'tag' && directive.handle === handle) tag = directive.prefix + tag.slice(handle.length);
      }
    }
    return tag.startsWith(STANDARD_TAGS) ? `!!${tag.slice(STANDARD_TAGS.length)}` : tag;
  }

  /** A quoted `"<<"` is an ordinary key. */
  isMergeKey(event: NodeEvent): boolean {
    if (event.type !== EVENT_ID.SCALAR) return false;
    if (event.tagStart >= 0) return this.tag(event) === '!!merge';
    const { style, valueStart, valueEnd } = event;
    return style === SCALAR_STYLE.PLAIN && valueEnd - valueStart === 2 && this.#text.startsWith('<<', valueStart);
  }
}

export function isQuoted({ style }: ScalarEvent): boolean {
  return style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED;
}

export function isBlockScalar({ style }: ScalarEvent): boolean {
  return style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK;
}

/** Where a node starts, at its tag or anchor if it has one. */
export function offsetOf(event: NodeEvent): number {
  const anchor = event.anchorStart < 0 ? -1 : event.anchorStart - 1;
  if (event.type === EVENT_ID.ALIAS) return anchor;
  if (event.tagStart >= 0) return anchor < 0 ? event.tagStart : Math.min(anchor, event.tagStart);
  if (anchor >= 0) return anchor;
  if (event.type !== EVENT_ID.SCALAR) return event.start;
  return isQuoted(event) ? event.valueStart - 1 : event.valueStart;
}
