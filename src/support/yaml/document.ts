import { Bytes } from '../../model/bytes.ts';
import { isError, type Origin } from '../../model/diagnostic.ts';
import { type FieldPath, withValueAt } from '../../model/field-path.ts';
import type { Splice } from '../../model/format.ts';
import { contains, equal, type Plain } from '../../model/value.ts';
import { applySplices, hasOverlap, inTextOrder, narrowed } from '../splice.ts';
import { InlineBytes } from './binary.ts';
import { type Habits, habitsOf } from './habits.ts';
import { reorderItems } from './items.ts';
import { type Collection, entryAt, isCollection, lenderOf, type Node, outerStart } from './nodes.ts';
import type { YamlOptions } from './options.ts';
import { readYaml } from './read.ts';
import { Rewriter } from './rewriter.ts';
import type { Run } from './runs.ts';
import { losslessScalar } from './scalars.ts';
import { SourceText } from './source-text.ts';
import { parseTree } from './tree.ts';
import { Writer } from './writer.ts';

export interface EditOptions extends YamlOptions {
  /** Fields that tell a list's items apart, best first. With them, an item that changes or moves keeps its comments. */
  readonly itemKeys?: readonly string[] | undefined;
  /** For a text that is part of a file: the file's habits, which hold where the text shows none of its own. */
  readonly surroundings?: (() => Habits) | undefined;
}

/** How many lists inside one another may each have their items moved. */
const REORDERED_LEVELS = 4;

/** A node where an edit can be made, and what is left of the path from there. */
interface Site {
  readonly node: Node;
  readonly path: FieldPath;
}

/**
 * Finds and edits values in a YAML or JSON text, which is parsed on first use. `doc` counts as `readYaml` does.
 *
 * An edit comes as candidates, best first, each with offsets in the text as given. They differ in what else they
 * change through aliases: an anchor's edit comes first, and then edits that reach the path alone. No candidate means
 * that it cannot be done, and one without splices that there is nothing to do.
 */
export class YamlFile {
  readonly #source: SourceText;
  readonly #options: EditOptions;
  #parsed: readonly Node[] | undefined;
  #writer: Writer | undefined;

  constructor(file: string, text: string, options: EditOptions = {}) {
    this.#source = new SourceText(file, text, options.firstLine);
    this.#options = options;
  }

  /** Where the key or item is written, which may be under an anchor. Failing that, its nearest parent. */
  locate(path: FieldPath, doc = 0): Origin {
    const root = this.#roots()[doc];
    return this.#source.origin(root === undefined ? 0 : (offsetIn(root, path) ?? outerStart(root)));
  }

  /** Does what `withValueAt` does, missing parents included. Bytes must have been through `inlineBytes`. */
  set(path: FieldPath, value: Plain, doc = 0): Splice[][] {
    const isJson = this.#writing().habits.isJson;
    const isUnwritable = contains(value, (part) => {
      if (part instanceof Bytes) return isJson || !(part instanceof InlineBytes);
      return typeof part === 'number' && !Number.isFinite(part);
    });
    return isUnwritable ? [] : [...this.#reordered(path, value, doc), ...this.#candidates(path, value, doc)];
  }

  /** Takes the entry's own lines. A list or a map that loses its last entry stays, as `[]` or `{}`. */
  remove(path: FieldPath, doc = 0): Splice[][] {
    return path.length === 0 ? [] : this.#candidates(path, undefined, doc);
  }

  habits(): Habits {
    return this.#writing().habits;
  }

  #roots(): readonly Node[] {
    this.#parsed ??= parseTree(this.#source, this.#options);
    return this.#parsed;
  }

  #writing(): Writer {
    const { scalarRule = losslessScalar, surroundings } = this.#options;
    this.#writer ??= new Writer(habitsOf(this.#source, this.#roots(), scalarRule, surroundings?.()));
    return this.#writer;
  }

  /** The candidate that first moves items whole and then edits them, if any has moved. */
  #reordered(path: FieldPath, value: Plain, doc: number): Splice[][] {
    const { file, text } = this.#source;
    let moved: YamlFile | undefined;
    for (let level = 0; level < REORDERED_LEVELS; level++) {
      const current = moved ?? this;
      const moves = current.#moves(path, value, doc);
      if (moves.length === 0 || hasOverlap(moves)) break;
      moved = new YamlFile(file, applySplices(current.#source.text, moves), this.#options);
    }
    const splices = moved && moved.#candidates(path, value, doc)[0];
    if (moved === undefined || splices === undefined) return [];
    const edited = applySplices(moved.#source.text, splices);
    // A move may put an alias before its anchor, or a comment inside a block scalar.
    const { documents, diagnostics } = readYaml(file, edited, this.#options);
    const isRight =
      !diagnostics.some(isError) && equal(documents[doc], withValueAt(this.#roots()[doc]?.value, path, value));
    return isRight ? [narrowed(text, [{ start: 0, end: text.length, text: edited }])] : [];
  }

  #moves(path: FieldPath, value: Plain, doc: number): Splice[] {
    const [root, keys] = [this.#roots()[doc], this.#options.itemKeys];
    const site = root && keys && sitesOf(root, path, false).at(-1);
    return keys && site?.path.length === 0 ? reorderItems(this.#source, site.node, value, keys) : [];
  }

  #candidates(path: FieldPath, value: Plain | undefined, doc: number): Splice[][] {
    const root = this.#roots()[doc];
    if (root === undefined) return [];
    const candidates = sitesOf(root, path, value === undefined).flatMap((site, index, sites) => {
      const rewriter = new Rewriter(this.#source, this.#writing(), this.#options.itemKeys);
      editAt(rewriter, site, value);
      if (index < sites.length - 1) return [rewriter.finish()];
      const local = [rewriter.finish(), rewriter.finishInIsolation()];
      if (!rewriter.isCompound) return local;
      const afresh = new Rewriter(this.#source, this.#writing());
      afresh.replace(site.node, { value: valueFor(site, value) });
      return [...local, afresh.finish(), afresh.finishInIsolation()];
    });
    if (candidates[0]?.length === 0) return [[]];

    const tidied = candidates.map((splices) => inTextOrder(narrowed(this.#source.text, inTextOrder(splices))));
    const distinct = new Map(tidied.map((splices) => [JSON.stringify(splices), splices]));
    return [...distinct.values()].filter((splices) => !hasOverlap(splices));
  }
}

function offsetIn(node: Node, path: FieldPath): number | undefined {
  const [segment, ...rest] = path;
  if (segment === undefined) return undefined;
  if (node.kind === 'alias') return node.target && offsetIn(node.target, path);
  if (!isCollection(node)) return undefined;
  const entry = entryAt(node, segment);
  if (entry !== undefined) return offsetIn(entry.node, rest) ?? entry.start;
  const lender = lenderOf(node, segment);
  return lender && offsetIn(lender, path);
}

/** Where the value is written, and then each alias or merge that leads there, back to the path's own place. */
function sitesOf(node: Node, path: FieldPath, removes: boolean): Site[] {
  const here = { node, path };
  if (node.kind === 'alias') return node.target ? [...sitesOf(node.target, path, removes), here] : [here];
  const [segment, ...rest] = path;
  if (segment === undefined || !isCollection(node)) return [here];
  const entry = entryAt(node, segment);
  if (entry !== undefined) return removes && rest.length === 0 ? [here] : sitesOf(entry.node, rest, removes);
  const lender = lenderOf(node, segment);
  return lender ? [...sitesOf(lender, path, removes), here] : [here];
}

function valueFor({ node, path }: Site, value: Plain | undefined): Plain {
  return withValueAt(node.value, path, value) as Plain;
}

function editAt(rewriter: Rewriter, site: Site, value: Plain | undefined): void {
  const { node, path } = site;
  // One entry more or less needs no look at the others, of which there may be thousands.
  const run = isCollection(node) && node.entries.length > 1 ? runFor(node, path, value) : undefined;
  if (isCollection(node) && run !== undefined) rewriter.editEntries(node, run);
  else rewriter.write(node, valueFor(site, value));
}

function runFor(collection: Collection, [segment, ...rest]: FieldPath, value: Plain | undefined): Run | undefined {
  if (segment === undefined || (typeof segment === 'string') !== (collection.kind === 'map')) return undefined;
  if (lenderOf(collection, segment) !== undefined) return undefined;
  if (value === undefined) {
    const entry = entryAt(collection, segment);
    const isRepeated =
      collection.lastKeyWins && collection.entries.some((other) => other !== entry && other.key === segment);
    if (isRepeated) return undefined;
    return entry && { start: entry.index, end: entry.index + 1, added: [] };
  }
  const key = typeof segment === 'string' ? segment : undefined;
  const added = withValueAt(typeof segment === 'object' ? segment : undefined, rest, value) as Plain;
  return { start: collection.entries.length, end: collection.entries.length, added: [{ key, value: added }] };
}
