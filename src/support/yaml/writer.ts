import { canonical, isList, isMap, type Plain } from '../../model/value.ts';
import { InlineBytes } from './binary.ts';
import { type Spelling, spellBlock } from './block-scalar.ts';
import type { Habits } from './habits.ts';
import { needsQuotes, type Quoting, quoted } from './quoting.ts';
import type { Line } from './source-text.ts';

/** A value to write, and how. What is left out follows the file's habits. */
export interface Draft {
  readonly value: Plain;
  readonly quoting?: Quoting | undefined;
  /** Asks for a list or a map on one line. */
  readonly isInline?: boolean | undefined;
  /** An alias, such as `*base`, that the map merges. */
  readonly base?: string | undefined;
}

/** An entry of a map, or without a key, an item of a list. */
export interface NewEntry extends Draft {
  readonly key?: string | undefined;
  readonly keyQuoting?: Quoting | undefined;
}

/** Where a value goes, outside brackets. */
export interface Slot {
  /** Of the key or dash. -1 at the top of a document. */
  readonly column: number;
  readonly isItem: boolean;
  /** The column of the head, if a list or a map may begin right there. */
  readonly compactAt?: number | undefined;
  /** The blank and comment lines that will follow. */
  readonly gap: readonly Line[];
}

const BASE64_LINE = /.{1,76}/g;

/** Spells values that the file does not have yet. */
export class Writer {
  readonly habits: Habits;

  constructor(habits: Habits) {
    this.habits = habits;
  }

  /** Whether it is written as lines of keys or dashes. */
  isBlockCollection(draft: Draft): boolean {
    return !draft.isInline && (draft.base !== undefined || entriesOf(draft.value).length > 0);
  }

  block(draft: Draft, { column, isItem, compactAt, gap }: Slot): Spelling {
    const { value } = draft;
    if (this.isBlockCollection(draft)) {
      const indent = isList(value) && !isItem ? this.habits.listIndent : this.habits.mapIndent;
      const lines = this.blockLines(draft, compactAt ?? (column < 0 ? 0 : column + indent), gap);
      if (compactAt === undefined) return { head: '', body: lines };
      return { head: lines[0]?.slice(compactAt) ?? '', body: lines.slice(1) };
    }
    const layout = { column, indent: Math.max(column, 0) + this.habits.mapIndent, gap };
    const lines = value instanceof InlineBytes ? (value.base64().match(BASE64_LINE) ?? []) : [];
    const binary = lines.length > 1 ? spellBlock(`${lines.join('\n')}\n`, layout) : undefined;
    if (binary !== undefined) return { ...binary, head: `!!binary ${binary.head}` };
    const isText = typeof value === 'string' && value.includes('\n') && draft.quoting !== 'double';
    return (isText ? spellBlock(value, layout) : undefined) ?? { head: this.inline(draft, false), body: [] };
  }

  /** A list or a map, with its keys or dashes at `column`. */
  blockLines({ value, base }: Draft, column: number, gap: readonly Line[]): string[] {
    const merge = base === undefined ? [] : [`${' '.repeat(column)}<<: ${base}`];
    return [...merge, ...this.blockEntries(entriesOf(value), column, gap)];
  }

  blockEntries(entries: readonly NewEntry[], column: number, gap: readonly Line[]): string[] {
    const { itemIndent } = this.habits;
    return entries.flatMap((entry, index) => {
      const isItem = entry.key === undefined;
      const slot = { column, isItem, compactAt: isItem ? column + itemIndent : undefined };
      const { head, body } = this.block(entry, { ...slot, gap: index === entries.length - 1 ? gap : [] });
      const lead = isItem ? '-'.padEnd(itemIndent) : `${this.#key(entry, false)}:${head && ' '}`;
      return [' '.repeat(column) + lead + head, ...body];
    });
  }

  /** On one line. */
  inline({ value, quoting, base }: Draft, inFlow: boolean): string {
    if (typeof value === 'string') return this.#text(value, quoting ?? this.habits.text, inFlow);
    if (value instanceof InlineBytes) return `!!binary ${value.base64() || '""'}`;
    if (!isList(value) && !isMap(value)) return canonical(value);
    const { flowSpace, bracePadding, bracketPadding } = this.habits;
    const entries = [...mergeOf(base), ...entriesOf(value).map((entry) => this.flowEntry(entry))];
    const padding = entries.length === 0 ? '' : isList(value) ? bracketPadding : bracePadding;
    return bracketed(value, padding + entries.join(`,${flowSpace}`) + padding);
  }

  /** In brackets, an entry a line. `margin` is a line ending and the indentation of the line that it starts on. */
  spread(draft: Draft, margin: string): string {
    const { value, base } = draft;
    if (!this.isBlockCollection(draft)) return this.inline(draft, true);
    const inner = margin + this.habits.flowIndent;
    const entries = [...mergeOf(base), ...entriesOf(value).map((entry) => this.flowEntry(entry, inner))];
    return bracketed(value, inner + entries.join(`,${inner}`) + margin);
  }

  /** Its value is spread if there is a `margin`. */
  flowEntry(entry: NewEntry, margin?: string): string {
    const value = margin === undefined ? this.inline(entry, true) : this.spread(entry, margin);
    return entry.key === undefined ? value : `${this.#key(entry, true)}:${this.habits.flowSpace}${value}`;
  }

  #key({ key = '', keyQuoting = this.habits.keys }: NewEntry, inFlow: boolean): string {
    // The reader takes an unquoted key with `${{` in it for a slip.
    const isSuspect = keyQuoting === 'plain' && key.includes('${{');
    return this.#text(key, isSuspect ? this.habits.quotes : keyQuoting, inFlow);
  }

  #text(text: string, wanted: Quoting, inFlow: boolean): string {
    const { isJson, quotes, scalarRule } = this.habits;
    if (isJson) return quoted(text, 'double');
    if (wanted !== 'plain') return quoted(text, wanted);
    return needsQuotes(text, inFlow, scalarRule) ? quoted(text, quotes) : text;
  }
}

function entriesOf(value: Plain): NewEntry[] {
  if (isList(value)) return value.map((item) => ({ value: item }));
  return isMap(value) ? Object.entries(value).map(([key, item]) => ({ key, value: item })) : [];
}

function mergeOf(base: string | undefined): string[] {
  return base === undefined ? [] : [`<<: ${base}`];
}

function bracketed(value: Plain, inside: string): string {
  return isList(value) ? `[${inside}]` : `{${inside}}`;
}
