import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { LIMITS } from '../../model/limits.ts';

/** The parser's count runs ahead of ours, so its limit only guards the stack. */
const PARSER = { maxDepth: LIMITS.nesting * 2 };
/** Each such line costs another parse, so the characters that are read again are capped. */
const MAX_REREAD = 50_000_000;
const OFFSETS = ['start', 'valueStart', 'valueEnd', 'anchorStart', 'anchorEnd', 'tagStart', 'tagEnd'];

export function parseStrictly(text: string): Event[] {
  return parseEvents(text, PARSER);
}

/**
 * Lets the lines inside brackets or quotes have any indentation, as readers that descend from libyaml do. A copy in
 * which they are indented is parsed, and its offsets are mapped back.
 */
export function parseLoosely(text: string): Event[] {
  let firstError: unknown;
  let padded = text;
  let padding = '';
  /** Where each padding starts in the copy, in order. */
  const paddings: number[] = [];
  do {
    try {
      const events = parseStrictly(padded);
      return paddings.length === 0 ? events : events.map((event) => unpadded(event, paddings, padding.length));
    } catch (error) {
      firstError ??= error;
      if (!(error instanceof YAMLException) || error.reason !== 'deficient indentation') break;
      const at = padded.lastIndexOf('\n', (error.mark?.position ?? 0) - 1) + 1;
      if (at <= (paddings.at(-1) ?? 0)) break;
      padding ||= ' '.repeat(deepestIndentation(text) + 1);
      paddings.push(at);
      padded = padded.slice(0, at) + padding + padded.slice(at);
    }
  } while (paddings.length * padded.length < MAX_REREAD);
  // A bracket or quote that is never closed is best reported near where it opens.
  throw firstError;
}

function deepestIndentation(text: string): number {
  let deepest = 0;
  for (const [lead] of text.matchAll(/^[ ?:-]+/gm)) deepest = Math.max(deepest, lead.length);
  return deepest;
}

function unpadded(event: Event, paddings: readonly number[], width: number): Event {
  const original = (offset: number): number => offset - width * (paddings.findLastIndex((at) => at < offset) + 1);
  const moved = Object.entries(event).flatMap(([name, offset]) =>
    OFFSETS.includes(name) && typeof offset === 'number' ? [[name, original(offset)] as const] : [],
  );
  return { ...event, ...Object.fromEntries(moved) };
}
