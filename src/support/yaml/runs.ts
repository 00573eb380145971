import { canonical, isList, isMap, type Plain } from '../../model/value.ts';
import { type Collection, type Entry, isCollection } from './nodes.ts';
import { quotingOf } from './quoting.ts';
import type { SourceText } from './source-text.ts';
import type { NewEntry } from './writer.ts';

/** The entries from `start` up to `end` give way to new ones. Runs of one collection never touch. */
export interface Run {
  readonly start: number;
  readonly end: number;
  readonly added: readonly NewEntry[];
}

/** Adds a run after the others, joining it to the last if they touch. */
export function addRun(runs: Run[], run: Run): void {
  const last = runs.at(-1);
  if (last?.end !== run.start) runs.push(run);
  else runs[runs.length - 1] = { start: last.start, end: run.end, added: [...last.added, ...run.added] };
}

/** The run's new entries, in the manner of the entry next to them. */
export function styledEntries(source: SourceText, { entries }: Collection, { start, added }: Run): NewEntry[] {
  const neighbour = entries[Math.max(start - 1, 0)];
  return added.map((entry) => (neighbour === undefined ? entry : styledLike(source, neighbour, entry)));
}

function styledLike(source: SourceText, { keyNode, node }: Entry, entry: NewEntry): NewEntry {
  const { value } = entry;
  const isSameKind = node.kind === 'list' ? isList(value) : isMap(value);
  const isInline = isCollection(node) && node.style === 'flow' && node.end <= source.lineEnd(node.start);
  // One quoted value says little about the other fields of a map, but the items of a list are alike.
  const isTextItem = keyNode === undefined && typeof node.value === 'string';
  return {
    ...entry,
    isInline: isInline && isSameKind && node.entries.length > 0 && fitsBeside(value, node.end - node.start),
    quoting: isTextItem ? quotingOf(node) : undefined,
    keyQuoting: quotingOf(keyNode),
  };
}

/** One short neighbour is no reason to put a whole section on a line. */
function fitsBeside(value: Plain, neighbourLength: number): boolean {
  return canonical(value).length <= Math.max(120, 2 * neighbourLength);
}
