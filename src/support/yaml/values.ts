import { type AliasEvent, EVENT_ID, type Event, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { type Diagnostic, didYouMean, fail, problem, UserError, warning } from '../../model/diagnostic.ts';
import { LIMITS } from '../../model/limits.ts';
import { isList, isMap, type Plain, type PlainMap } from '../../model/value.ts';
import { type CollectionEvent, EventCursor, type NodeEvent, offsetOf } from './events.ts';
import type { YamlOptions } from './options.ts';
import { losslessScalar, SCALAR_TAGS, type ScalarRule } from './scalars.ts';
import type { SourceText } from './source-text.ts';
import { QUOTE_EXPRESSION, REPLACE_ODD_SPACES, tooDeep } from './syntax-problem.ts';

export interface BuildOptions extends YamlOptions {
  /** Filled with the value of every node. */
  readonly values?: Map<NodeEvent, Plain>;
}

interface Anchored {
  /** Undefined while the node is still being read. */
  value: Plain | undefined;
  /** How many values it holds with its own aliases written out, and how many levels of lists and maps. */
  size: number;
  height: number;
}

/** Suggestions compare a name with every anchor, so only the first few errors get one. */
const MAX_SUGGESTIONS = 20;

/** Builds values from the parser's events in one pass. Throws a `UserError` past a limit. */
export class ValueBuilder {
  readonly diagnostics: Diagnostic[] = [];
  readonly #source: SourceText;
  readonly #events: EventCursor;
  readonly #options: BuildOptions;
  readonly #scalarRule: ScalarRule;
  readonly #anchors = new Map<string, Anchored>();
  #written = 0;
  readonly #aliased: { count: number };
  #deepest = 0;

  constructor(source: SourceText, events: readonly Event[], options: BuildOptions) {
    this.#source = source;
    this.#events = new EventCursor(source.text, events);
    this.#options = options;
    this.#aliased = options.aliased ?? { count: 0 };
    this.#scalarRule = options.scalarRule ?? losslessScalar;
  }

  documents(): Plain[] {
    const documents: Plain[] = [];
    for (let root = this.#events.nextDocument(); root; root = this.#events.nextDocument()) {
      this.#anchors.clear();
      documents.push(this.#node(root, 0));
    }
    return documents;
  }

  /** `depth` counts the lists and maps around the node. */
  #node(event: NodeEvent, depth: number): Plain {
    let value: Plain;
    if (event.type === EVENT_ID.ALIAS) value = this.#alias(event, depth);
    else value = event.anchorStart < 0 ? this.#content(event, depth) : this.#anchored(event, depth);
    this.#options.values?.set(event, value);
    return value;
  }

  #anchored(event: ScalarEvent | CollectionEvent, depth: number): Plain {
    const anchored: Anchored = { value: undefined, size: 0, height: 0 };
    this.#anchors.set(this.#events.anchor(event), anchored);
    const [countBefore, deepestBefore] = [this.#written + this.#aliased.count, this.#deepest];
    this.#deepest = depth;
    anchored.value = this.#content(event, depth);
    anchored.size = this.#written + this.#aliased.count - countBefore;
    anchored.height = this.#deepest - depth;
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return anchored.value;
  }

  #alias(event: AliasEvent, depth: number): Plain {
    const name = this.#events.anchor(event);
    const anchored = this.#anchors.get(name);
    if (anchored === undefined) {
      const suggestion = this.diagnostics.length < MAX_SUGGESTIONS ? didYouMean(name, this.#anchors.keys()) : undefined;
      const hint = suggestion ?? 'Define the anchor earlier in the same document. If you meant text, put it in quotes.';
      // The name is left out, since it may be a password that starts with `*`.
      return this.#report(event, 'the alias has no anchor', hint);
    }
    if (anchored.value === undefined) {
      return this.#report(event, 'the alias is inside its own anchor', 'A value cannot contain itself.');
    }
    this.#reach(event, depth + anchored.height);
    this.#aliased.count += anchored.size;
    if (this.#aliased.count > LIMITS.aliasedValues) {
      fail(
        `aliases expand to more than the limit of ${LIMITS.aliasedValues.toLocaleString('en')} values`,
        'Use fewer aliases of values that hold aliases themselves.',
        this.#source.origin(offsetOf(event)),
      );
    }
    return anchored.value;
  }

  #reach(event: NodeEvent, depth: number): void {
    if (depth > LIMITS.nesting) throw new UserError([tooDeep(this.#source, offsetOf(event))]);
    if (depth > this.#deepest) this.#deepest = depth;
  }

  #content(event: ScalarEvent | CollectionEvent, depth: number): Plain {
    this.#written++;
    const tag = this.#events.tag(event);
    if (event.type === EVENT_ID.SCALAR) return this.#scalar(event, tag);
    this.#reach(event, depth + 1);
    const isMapping = event.type === EVENT_ID.MAPPING;
    const value = isMapping ? this.#map(event, depth + 1) : this.#list(depth + 1);
    if (tag === undefined || tag === '!' || tag === (isMapping ? '!!map' : '!!seq')) return value;
    return this.#options.localTag?.(tag, value) ?? this.#reportTag(event, tag) ?? value;
  }

  #scalar(event: ScalarEvent, tag: string | undefined): Plain {
    const text = getScalarValue(this.#source.text, event);
    if (tag === undefined) return event.style === SCALAR_STYLE.PLAIN ? this.#plain(event, text) : text;
    const { tags = SCALAR_TAGS, localTag } = this.#options;
    const value = localTag?.(tag, text) ?? tags.get(tag)?.(text);
    return value === undefined ? this.#reportTag(event, tag) : value;
  }

  #plain(event: ScalarEvent, text: string): Plain {
    const value = this.#scalarRule(text);
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
    return this.#report(event, 'the number is not finite', 'If you meant text, put it in quotes.');
  }

  #list(depth: number): Plain[] {
    const list: Plain[] = [];
    for (let item = this.#events.nextChild(); item; item = this.#events.nextChild()) list.push(this.#node(item, depth));
    return list;
  }

  #map(event: CollectionEvent, depth: number): PlainMap {
    const map: Record<string, Plain> = {};
    const keyOffsets = new Map<string | typeof MERGE, number>();
    for (let keyEvent = this.#events.nextChild(); keyEvent; keyEvent = this.#events.nextChild()) {
      const key = this.#events.isMergeKey(keyEvent) ? MERGE : this.#key(keyEvent, depth);
      const value = this.#node(this.#events.node(), depth);
      if (key === undefined) continue;
      const place = offsetOf(keyEvent) < 0 ? event : keyEvent;
      const first = keyOffsets.get(key);
      if (first !== undefined && !this.#options.lastKeyWins) {
        this.#reportDuplicate(place, key, first);
        continue;
      }
      if (first !== undefined && key !== MERGE) this.#warnOfDuplicate(place, first);
      keyOffsets.set(key, offsetOf(place));
      if (key === MERGE) this.#merge(map, value, place);
      else define(map, key, value);
    }
    return map;
  }

  /** Without a `keyRule`, a key is the text that is written, whatever it would mean as a value. */
  #key(event: NodeEvent, depth: number): string | undefined {
    if (event.type === EVENT_ID.SCALAR) {
      if (event.anchorStart >= 0 || event.tagStart >= 0) this.#node(event, depth);
      const key = getScalarValue(this.#source.text, event);
      if (event.style !== SCALAR_STYLE.PLAIN) return key;
      this.#checkPlainKey(event, key);
      const meant = keyOf(event, key, this.#options);
      if (meant === undefined) this.#report(event, 'this cannot be a key', 'If you meant text, put it in quotes.');
      return meant;
    }
    const value = this.#node(event, depth);
    if (typeof value !== 'object' || value === null) return String(value);
    const hint = 'Use text as the key. If you meant text such as {{ name }}, put it in quotes.';
    this.#report(event, 'a complex key (a list or a map) is not supported', hint);
    return undefined;
  }

  /** Two slips that are valid YAML, but never what was meant. */
  #checkPlainKey(event: ScalarEvent, key: string): void {
    if (key.startsWith('\u00A0')) this.#report(event, 'a key is indented with non-breaking spaces', REPLACE_ODD_SPACES);
    else if (!this.#options.keyRule && key.includes('${{') && !key.includes('}}', key.lastIndexOf('${{'))) {
      this.#report(event, 'an expression is cut in two by ": "', QUOTE_EXPRESSION);
    }
  }

  /** Earlier sources win over later ones, and keys that are written out win over all, unless the last key wins. */
  #merge(map: Record<string, Plain>, sources: Plain, place: NodeEvent): void {
    const { lastKeyWins } = this.#options;
    const list = isList(sources) ? sources : [sources];
    for (const source of lastKeyWins ? list.toReversed() : list) {
      if (isMap(source)) {
        for (const [key, value] of Object.entries(source)) {
          if (lastKeyWins || !Object.hasOwn(map, key)) define(map, key, value);
        }
      } else if (source !== null || this.diagnostics.length === 0) {
        // After an error, a null is what an alias without an anchor left behind.
        this.#report(place, '"<<" can only merge maps', 'Give it an alias of a map, or a list of them.');
      }
    }
  }

  #reportDuplicate(event: NodeEvent, key: string | typeof MERGE, first: number): void {
    this.#report(
      event,
      `duplicate key ${JSON.stringify(key === MERGE ? '<<' : key)}, first on line ${this.#source.origin(first).line}`,
      key === MERGE ? 'Merge several maps with a list: <<: [*one, *two].' : 'Remove or rename one of the two.',
    );
  }

  /** The key is not named, since it may be part of a password that starts with `{`. */
  #warnOfDuplicate(event: NodeEvent, earlier: number): void {
    const message = `a duplicate key overrides the one on line ${this.#source.origin(earlier).line}`;
    this.diagnostics.push(warning(message, 'Remove or rename one of the two.', this.#source.origin(offsetOf(event))));
  }

  /** An unknown tag is not named, since it may be a password that starts with `!`. */
  #reportTag(event: NodeEvent, tag: string): null {
    return SCALAR_TAGS.has(tag) || tag === '!!map' || tag === '!!seq'
      ? this.#report(event, `the value does not fit its tag ${tag}`, 'Correct the value, or remove the tag.')
      : this.#report(event, 'unknown tag', 'Remove the tag. If you meant text, put it in quotes.');
  }

  #report(event: NodeEvent, message: string, hint: string): null {
    this.diagnostics.push(problem(message, hint, this.#source.origin(offsetOf(event))));
    return null;
  }
}

const MERGE = Symbol('<<');

/** What a scalar with this text means as a key. */
export function keyOf(event: ScalarEvent, text: string, { keyRule }: YamlOptions): string | undefined {
  return keyRule && event.style === SCALAR_STYLE.PLAIN && event.tagStart < 0 ? keyRule(text) : text;
}

function define(map: Record<string, Plain>, key: string, value: Plain): void {
  if (key !== '__proto__') map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}
