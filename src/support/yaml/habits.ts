import { type Collection, isCollection, isInFlow, type Node, type ScalarNode, walk } from './nodes.ts';
import { needsQuotes, type Quoting, quotingOf } from './quoting.ts';
import type { ScalarRule } from './scalars.ts';
import type { SourceText } from './source-text.ts';

/** How a file is written, where YAML leaves a choice. */
interface Choices {
  /** How far a map is indented under its key. */
  readonly mapIndent: number;
  /** Likewise a list's dashes. It may be 0. */
  readonly listIndent: number;
  /** From a dash to its item. */
  readonly itemIndent: number;
  /** One level inside brackets that span lines. */
  readonly flowIndent: string;
  readonly bracePadding: string;
  readonly bracketPadding: string;
  /** After a colon or a comma inside brackets. Only JSON may do without. */
  readonly flowSpace: string;
  /** For text that needs no quotes. */
  readonly text: Quoting;
  readonly keys: Quoting;
  /** For text that needs them. */
  readonly quotes: Quoting;
}

export interface Habits extends Choices {
  readonly isJson: boolean;
  readonly scalarRule: ScalarRule;
}

/** Counts how often each choice is made. */
class Tally {
  readonly #counts = new Map<keyof Choices, Map<unknown, number>>();
  readonly #around: Choices | undefined;

  constructor(around: Choices | undefined) {
    this.#around = around;
  }

  add<Name extends keyof Choices>(name: Name, choice: Choices[Name]): void {
    const counts = this.#counts.get(name) ?? new Map<unknown, number>();
    this.#counts.set(name, counts.set(choice, (counts.get(choice) ?? 0) + 1));
  }

  /** A tie goes to the fallback, and else to what came first. */
  commonest<Name extends keyof Choices>(name: Name, fallback: Choices[Name]): Choices[Name] {
    const counts = this.#counts.get(name);
    let best: unknown = this.#around?.[name] ?? fallback;
    for (const [choice, count] of counts ?? []) if (count > (counts?.get(best) ?? 0)) best = choice;
    return best as Choices[Name];
  }
}

export function habitsOf(source: SourceText, roots: readonly Node[], scalarRule: ScalarRule, around?: Habits): Habits {
  const tally = new Tally(around);
  for (const root of roots) {
    walk(root, (node) => {
      if (node.kind === 'scalar') noteScalar(tally, node, scalarRule);
      else if (isCollection(node) && node.style === 'block') noteBlock(tally, node, source);
      else if (isCollection(node) && node.style === 'flow') noteFlow(tally, node, source);
    });
  }
  const isJson = isJsonText(source.text);
  const mapIndent = tally.commonest('mapIndent', 2);
  return {
    isJson,
    scalarRule,
    mapIndent,
    listIndent: tally.commonest('listIndent', mapIndent),
    itemIndent: tally.commonest('itemIndent', 2),
    flowIndent: tally.commonest('flowIndent', ' '.repeat(mapIndent)),
    bracePadding: tally.commonest('bracePadding', isJson ? '' : ' '),
    bracketPadding: tally.commonest('bracketPadding', ''),
    flowSpace: isJson ? tally.commonest('flowSpace', ' ') : ' ',
    text: isJson ? 'double' : tally.commonest('text', 'plain'),
    keys: isJson ? 'double' : tally.commonest('keys', 'plain'),
    quotes: tally.commonest('quotes', 'double'),
  };
}

function noteScalar(tally: Tally, node: ScalarNode, rule: ScalarRule): void {
  const quoting = quotingOf(node);
  if (quoting === undefined) return;
  if (quoting !== 'plain') tally.add('quotes', quoting);
  if (node.role === 'key') tally.add('keys', quoting);
  else if (typeof node.value === 'string' && (quoting === 'plain' || !needsQuotes(node.value, isInFlow(node), rule))) {
    tally.add('text', quoting);
  }
}

function noteBlock(tally: Tally, { kind, role, parent, start, column }: Collection, source: SourceText): void {
  if (parent === undefined) return;
  const indent = column - parent.column;
  if (role === 'value') tally.add(kind === 'map' ? 'mapIndent' : 'listIndent', indent);
  else if (role === 'item' && !source.startsLine(start)) tally.add('itemIndent', indent);
}

function noteFlow(tally: Tally, { kind, start, entries: [first] }: Collection, source: SourceText): void {
  if (first === undefined) return;
  if (first.node.role === 'value') tally.add('flowSpace', first.node.start > first.node.opening ? ' ' : '');
  if (!source.startsLine(first.start)) {
    tally.add(kind === 'map' ? 'bracePadding' : 'bracketPadding', first.start > start + 1 ? ' ' : '');
    return;
  }
  const step = source.indentation(first.start).slice(source.indentation(start).length);
  if (step !== '') tally.add('flowIndent', step);
}

function isJsonText(text: string): boolean {
  try {
    JSON.parse(text.replace(/^\uFEFF/, ''));
    return true;
  } catch {
    return false;
  }
}
