import { getScalarValue } from 'js-yaml';
import type { Splice } from '../../model/format.ts';
import { changedLines, changedTokens, survivorOf } from '../align.ts';
import type { Habits } from './habits.ts';
import { isInFlow, type ScalarNode } from './nodes.ts';
import { escaped, isAmbiguous, isPrintable, type Quoting, quotingOf } from './quoting.ts';
import { readYaml } from './read.ts';
import type { SourceText } from './source-text.ts';

const FOLD = String.raw`(?<![ \t])[ \t]*[\r\n][ \t\r\n]*`;
const SURROGATE_PAIR = String.raw`\\u[dD][89abAB]..\\u[dD][c-fC-F]..`;

/** What is not spelt as it reads: escapes, and the line breaks of a wrapped scalar. */
const SPELT: Readonly<Record<Quoting, RegExp>> = {
  plain: new RegExp(FOLD, 'g'),
  single: new RegExp(`''|${FOLD}`, 'g'),
  double: new RegExp(String.raw`\\[\r\n][ \t\r\n]*|${SURROGATE_PAIR}|\\(?:x..|u.{4}|U.{8}|.)|${FOLD}`, 'g'),
};

/**
 * Changes a plain or quoted scalar in place, keeping its wrapping and its escapes wherever the text stays the same.
 * Undefined if that does not give the text.
 */
export function editFlowScalar(
  source: SourceText,
  habits: Habits,
  node: ScalarNode,
  text: string,
): Splice[] | undefined {
  const quoting = quotingOf(node);
  if (quoting === undefined || (quoting !== 'double' && !isPrintable(text))) return undefined;
  // Without escapes, a line break takes an empty line. That is done only in a scalar that does so already.
  if (quoting !== 'double' && text.includes('\n') && !holdsLineBreak(node)) return undefined;
  if (quoting === 'plain' && (habits.isJson || (isAmbiguous(text) && !holdsAmbiguousText(node)))) return undefined;

  const { start, end } = node;
  const quote = source.text.slice(start, node.event.valueStart);
  const spelling = quote + respell(source, node, quoting, text) + quote;
  return readsAs(spelling, text, isInFlow(node), habits) ? [{ start, end, text: spelling }] : undefined;
}

function holdsLineBreak({ value }: ScalarNode): boolean {
  return typeof value === 'string' && value.includes('\n');
}

/** Where `0640` stands unquoted, so may `0600`. */
function holdsAmbiguousText({ value }: ScalarNode): boolean {
  return typeof value === 'string' && isAmbiguous(value);
}

function respell(source: SourceText, { event, end }: ScalarNode, quoting: Quoting, text: string): string {
  const old = getScalarValue(source.text, event);
  const written = source.text.slice(event.valueStart, event.valueEnd);
  const changes = changedTokens(old, text, changedLines(old, text));
  const lineBreaks = (run: string): string => source.lineEnding(end).repeat(run.length + 1) + source.indentation(end);
  const spell = (stretch: string): string => escaped(stretch, quoting).replaceAll(/\n+/g, lineBreaks);

  let result = '';
  let done = 0;
  let shrinkage = 0;
  for (const { 0: piece, index } of written.matchAll(SPELT[quoting])) {
    const meaning = getScalarValue(piece, { ...event, valueStart: 0, valueEnd: piece.length, fast: false });
    const now = survivorOf(changes, index - shrinkage);
    shrinkage += piece.length - meaning.length;
    if (now === undefined || now < done || !text.startsWith(meaning, now)) continue;
    result += spell(text.slice(done, now)) + piece;
    done = now + meaning.length;
  }
  return result + spell(text.slice(done));
}

function readsAs(spelling: string, text: string, inFlow: boolean, { scalarRule }: Habits): boolean {
  const { documents, diagnostics } = readYaml('', inFlow ? `[${spelling}]` : `- ${spelling}`, { scalarRule });
  return diagnostics.length === 0 && JSON.stringify(documents) === JSON.stringify([[text]]);
}
