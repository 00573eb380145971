import type { Splice } from '../../model/format.ts';
import { asMap, canonical, equal, isList, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { align, type Hunk } from '../align.ts';
import { editBlockEntries } from './block-entries.ts';
import { editBlock } from './block-scalar.ts';
import { isBlockScalar } from './events.ts';
import { editFlowEntries } from './flow-entries.ts';
import { editFlowScalar } from './flow-scalar.ts';
import { commentsAbove, pairItems } from './items.ts';
import { insertLines } from './lines.ts';
import {
  type Alias,
  type Collection,
  entryAt,
  lineage,
  mergedMaps,
  type Node,
  type ScalarNode,
  walk,
  hasLocalTag,
} from './nodes.ts';
import { type Replacement, replaceNode } from './replace.ts';
import { addRun, type Run, styledEntries } from './runs.ts';
import type { SourceText } from './source-text.ts';
import type { Writer } from './writer.ts';

/** Gathers the splices of one candidate, changing only the parts of a value that differ. */
export class Rewriter {
  readonly #source: SourceText;
  readonly #writer: Writer;
  readonly #itemKeys: readonly string[] | undefined;
  readonly #splices: Splice[] = [];
  /** Nodes that are still there, with another value. */
  readonly #changed = new Set<Node>();
  readonly #dropped = new Set<Node>();
  #edits = 0;

  constructor(source: SourceText, writer: Writer, itemKeys?: readonly string[]) {
    this.#itemKeys = itemKeys;
    this.#source = source;
    this.#writer = writer;
  }

  /** Whether it edits several places, which may disturb one another. */
  get isCompound(): boolean {
    return this.#edits > 1;
  }

  write(node: Node, value: Plain): void {
    if (equal(node.value, value)) return;
    if (node.kind === 'alias') this.replace(node, this.#override(node, value));
    else if (node.kind === 'scalar') this.#writeScalar(node, value);
    else if (node.style === 'pair' && !keepsKeys(node, value)) this.replace(node, { value });
    else if (node.kind === 'map' && isMap(value)) this.#amend(node, this.#writeMap(node, value), value);
    else if (node.kind === 'list' && isList(value)) this.#amend(node, this.#writeList(node, value), value);
    else this.replace(node, { value });
  }

  /** Writes the whole value anew. */
  replace(node: Node, replacement: Replacement): void {
    walk(node, (inner) => {
      if (inner !== node || node.kind === 'alias') this.#dropped.add(inner);
    });
    this.#add(node, replaceNode(this.#source, this.#writer, node, replacement));
  }

  /** A block must be left with at least one entry. */
  editEntries(collection: Collection, run: Run): void {
    for (const { keyNode, node } of collection.entries.slice(run.start, run.end)) {
      for (const gone of keyNode ? [keyNode, node] : [node]) walk(gone, (inner) => this.#dropped.add(inner));
    }
    const edit = collection.style === 'block' ? editBlockEntries : editFlowEntries;
    this.#add(collection, this.#aboveComments(collection, run) ?? edit(this.#source, this.#writer, collection, run));
  }

  /** Where items keep their comments, a new first item goes above those of the old one. */
  #aboveComments(list: Collection, run: Run): Splice[] | undefined {
    const [source, first] = [this.#source, list.entries[0]];
    if (!this.#itemKeys || list.kind !== 'list' || list.style !== 'block' || run.end > 0 || !first) return undefined;
    const top = commentsAbove(source, first);
    if (!source.startsLine(first.start) || top === source.lineStart(first.start) || source.isOnFirstLine(top))
      return undefined;
    const above = source.previousLineEnd(top);
    const lines = this.#writer.blockEntries(styledEntries(source, list, run), list.column, source.gapAfter(above));
    return [insertLines(source, above, lines)];
  }

  /** The splices. An anchor that is gone moves, with its value, to the first of its aliases. */
  finish(): Splice[] {
    return [...this.#splices, ...[...this.#dropped].flatMap((node) => this.#handOver(node))];
  }

  /** As `finish`, but the aliases of whatever changed keep their old values too. */
  finishInIsolation(): Splice[] {
    const moves = [...this.#changed].flatMap((node) => {
      const handOver = this.#handOver(node);
      return handOver.length === 0 || this.#dropped.has(node) ? [] : [...this.#removeAnchor(node), ...handOver];
    });
    return [...this.finish(), ...moves];
  }

  #add(node: Node, splices: readonly Splice[]): void {
    this.#edits++;
    for (const changed of lineage(node)) this.#changed.add(changed);
    for (const splice of splices) this.#splices.push(splice);
  }

  #writeScalar(node: ScalarNode, value: Plain): void {
    let splices: Splice[] | undefined;
    if (typeof value === 'string' && (node.tag === undefined || node.tag.name === '!!str' || hasLocalTag(node))) {
      splices = isBlockScalar(node.event)
        ? editBlock(this.#source, node, value)
        : editFlowScalar(this.#source, this.#writer.habits, node, value);
    }
    if (splices === undefined) this.replace(node, { value });
    else this.#add(node, splices);
  }

  /** An alias of a map becomes a merge of it, with the differences laid on top. */
  #override(alias: Alias, value: Plain): Replacement {
    const base = alias.value;
    if (!isMap(base) || !isMap(value) || !Object.keys(base).every((key) => Object.hasOwn(value, key))) return { value };
    const differences = Object.entries(value).filter(([key, item]) => !equal(member(base, key), item));
    if (differences.length === Object.keys(value).length) return { value };
    return { value: Object.fromEntries(differences), base: this.#source.slice(alias) };
  }

  /** Writes the values of keys that stay, and gives the runs for the others. */
  #writeMap(map: Collection, value: PlainMap): Run[] {
    const old = asMap(map.value);
    // No key can be taken out of a merge, so the keys that stay are written out instead.
    const dropsMerge = mergedMaps(map).some(
      (merged) => isMap(merged.value) && Object.keys(merged.value).some((key) => !Object.hasOwn(value, key)),
    );
    const added = Object.entries(value)
      .filter(([key, item]) => entryAt(map, key) === undefined && (dropsMerge || !equal(member(old, key), item)))
      .map(([key, item]) => ({ key, value: item }));

    const runs: Run[] = [];
    const addedKeys = new Set(added.map(({ key }) => key));
    const firstMerge = map.entries.find(({ isMerge }) => isMerge);
    for (const entry of map.entries) {
      const { index, key = '', isMerge, node } = entry;
      const kept = member(value, key);
      if (isMerge ? dropsMerge : kept === undefined || addedKeys.has(key)) {
        addRun(runs, { start: index, end: index + 1, added: entry === firstMerge ? added : [] });
      } else if (kept !== undefined && entry === entryAt(map, key)) this.write(node, kept);
    }
    if (!dropsMerge && added.length > 0) addRun(runs, { start: map.entries.length, end: map.entries.length, added });
    return runs;
  }

  /** Items that differ are paired off in order, and what is left over is added or removed. */
  #writeList(list: Collection, value: readonly Plain[]): Run[] {
    const { entries } = list;
    const runs: Run[] = [];
    for (const { start, end, newStart, newEnd } of this.#writeKnownItems(list, value)) {
      const paired = Math.min(end - start, newEnd - newStart);
      for (const { index, node } of entries.slice(start, start + paired)) {
        this.write(node, value[newStart + index - start] ?? null);
      }
      const added = value.slice(newStart + paired, newEnd).map((item) => ({ value: item }));
      if (start + paired < end || added.length > 0) runs.push({ start: start + paired, end, added });
    }
    return runs;
  }

  /** Writes the items that are known by a key and keep their order, and gives the stretches of the others. */
  #writeKnownItems(list: Collection, value: readonly Plain[]): Hunk[] {
    const { entries } = list;
    if (this.#itemKeys === undefined)
      return align(
        entries.map(({ node }) => canonical(node.value)),
        value.map(canonical),
      );
    const pairs = pairItems(list, value, this.#itemKeys);
    const hunks = align(
      entries.map(({ index }) => String(index)),
      pairs.map((entry) => String(entry?.index)),
    );
    const others = new Set(hunks.flatMap(({ newStart, newEnd }) => pairs.slice(newStart, newEnd)));
    for (const [index, entry] of pairs.entries()) {
      if (entry !== undefined && !others.has(entry)) this.write(entry.node, value[index] ?? null);
    }
    return hunks;
  }

  #amend(collection: Collection, runs: readonly Run[], value: Plain): void {
    if (runs.length > 0 && this.#needsReplacing(collection, runs)) this.replace(collection, { value });
    else for (const run of runs) this.editEntries(collection, run);
  }

  /** An empty collection has no layout to follow, and an emptied one closes up, unless its brackets hold comments. */
  #needsReplacing(collection: Collection, [run]: readonly Run[]): boolean {
    const { style, entries } = collection;
    const isEmptied = run?.start === 0 && run.end === entries.length && run.added.length === 0;
    if (entries.length > 0 && !isEmptied) return false;
    return style === 'block' || !/\s#/.test(this.#source.slice(collection));
  }

  #handOver({ anchor, aliases, value }: Node): Splice[] {
    const heir = aliases.find((alias) => !this.#dropped.has(alias));
    if (heir === undefined || anchor === undefined) return [];
    return replaceNode(this.#source, this.#writer, heir, { value, anchor: this.#source.slice(anchor) });
  }

  #removeAnchor({ anchor }: Node): Splice[] {
    if (anchor === undefined) return [];
    const source = this.#source;
    const before = source.skipBlanksBack(anchor.start);
    const takesBlanksBefore = before < anchor.start && !source.startsLine(anchor.start);
    const range = takesBlanksBefore ? { ...anchor, start: before } : { ...anchor, end: source.skipBlanks(anchor.end) };
    return [{ ...range, text: '' }];
  }
}

function keepsKeys({ entries }: Collection, value: Plain): boolean {
  return (
    isMap(value) &&
    equal(
      Object.keys(value),
      entries.map(({ key }) => key ?? null),
    )
  );
}
