import { type Span, TextTracker, type Trace } from './text-tracker.ts';

export interface TemplatePart {
  /** As the template spells it. */
  readonly source: string;
  /** What it comes to now. */
  readonly text: string;
  readonly isExpression: boolean;
}

export type Retemplated<Part> =
  | {
      readonly template: string;
      /** The template gives the live text once each of these expressions gives its new text. */
      readonly changed: readonly { readonly part: Part; readonly text: string }[];
    }
  | {
      /** Starts in lower case, and quotes nothing of either text. */
      readonly refusal: string;
    };

/** An expression, and where its text stands. */
interface Placed<Part> extends Span {
  readonly part: Part;
}

interface Expression<Part> extends Placed<Part> {
  /** The nearest literal word on its line, such as `port` in `port = 8080`. Empty if there is none. */
  readonly cue: string;
}

/** How far from an expression its cue may stand. */
const CUE_REACH = 200;
/** How many characters may be searched in all, for expressions that are not where they were. */
const MAX_SEARCHED = 200_000_000;
const VALUE_THEN_COMMENT = /^(\S+)[ \t]+(?:#|\/\/)[^\n]*$/;
const WORDS = /[\p{L}\p{N}_]+/gu;

/** The template that stands for exactly this text. */
export function escapeTemplate(text: string): string {
  return text.replaceAll('${{', () => '$${{');
}

/** How a template spells literal text. */
export type Quoting = (literal: string, isBeforeExpression: boolean) => string;

const escaping: Quoting = (literal, isBefore) => (isBefore ? beforeExpression(literal) : escapeTemplate(literal));

/**
 * Carries the edits that `live` shows into a template's literal parts, and keeps its expressions.
 * An expression is dropped only where its text was deleted along with the words around it.
 */
export function retemplate<Part extends TemplatePart>(
  parts: readonly Part[],
  live: string,
  quote: Quoting = escaping,
): Retemplated<Part> {
  const [only, ...others] = parts;
  if (only?.isExpression && others.length === 0)
    return assemble([{ part: only, start: 0, end: live.length }], live, quote);
  const expressions = expressionsOf(parts);
  if (expressions.length === 0) return assemble([], live, quote);

  const tracker = new TextTracker(parts.map(({ text }) => text).join(''), live);
  const placed: Placed<Part>[] = [];
  const lost: Expression<Part>[] = [];
  for (const expression of expressions) {
    const span = followEdits(expression, tracker.traceFor(expression), live);
    if (span === undefined) lost.push(expression);
    else placed.push({ ...span, part: expression.part });
  }

  const searched = unclaimed(live, tracker.newLines(), placed);
  if (lost.length * searched.length > MAX_SEARCHED) {
    return { refusal: 'the live text is too unlike the template to find its expressions in it' };
  }
  for (const expression of lost) {
    const { part, cue } = expression;
    const [start, second] = occurrences(searched, part.text);
    const hasCue = (at: number): boolean => cue === '' || lineAround(live, { start: at, end: at }).includes(cue);
    if (start !== undefined && second === undefined && (hasCue(start) || isDistinctive(part.text))) {
      placed.push({ part, start, end: start + part.text.length });
      continue;
    }
    const isGone = start === undefined && occurrences(searched, cue).length === 0;
    if (!isGone || !tracker.traceFor(expression).isDeleted(expression)) return untraceable(part);
  }
  return assemble(placed, live, quote);
}

function expressionsOf<Part extends TemplatePart>(parts: readonly Part[]): Expression<Part>[] {
  const literalAt = (index: number): string => (parts[index]?.isExpression === false ? parts[index].text : '');
  let end = 0;
  return parts.flatMap((part, index) => {
    end += part.text.length;
    if (!part.isExpression) return [];
    const lead = literalAt(index - 1)
      .slice(-CUE_REACH)
      .split('\n')
      .at(-1);
    const trail = literalAt(index + 1)
      .slice(0, CUE_REACH)
      .split('\n', 1)[0];
    const cue = lead?.match(WORDS)?.at(-1) ?? trail?.match(WORDS)?.[0] ?? '';
    return [{ part, start: end - part.text.length, end, cue }];
  });
}

/** The expression's text where it was, as it is or changed. */
function followEdits(expression: Expression<TemplatePart>, trace: Trace, live: string): Span | undefined {
  const { part, cue } = expression;
  if (trace.isDeleted(expression)) return undefined;
  if (part.text === '') return { start: trace.point(expression.start), end: trace.point(expression.start) };
  const span = trace.replacement(expression);
  if (span === undefined) return undefined;

  const [before, after] = [trace.insertedAt(expression.start), trace.insertedAt(expression.end)];
  if (live.slice(span.start, span.end) === part.text) {
    // In `port = 9090 # was 8080`, the old text is only a remark.
    const value = cue === '' ? undefined : VALUE_THEN_COMMENT.exec(before)?.[1];
    const start = span.start - before.length;
    return value === undefined ? span : { start, end: start + value.length };
  }

  // Without its cue, the line is another one that happens to have the same shape.
  if (!lineAround(live, span).includes(cue)) return undefined;
  // What was inserted right against a changed value is part of it.
  const start = span.start - (before.split(/\s/).at(-1)?.length ?? 0);
  const end = span.end + (after.split(/\s/, 1)[0]?.length ?? 0);
  return { start, end: start + valueLength(part.text, live.slice(start, end)) };
}

/** Leaves to the literal part what follows a new value: further lines, a comment, or the words after a number. */
function valueLength(old: string, replacement: string): number {
  const bothNumbers = /^\d+$/.test(old) && /^\d+\s/.test(replacement);
  const stops = bothNumbers ? [/\s/] : [/\r?\n/, /[ \t](?:#|\/\/)/];
  const cuts = stops.filter((stop) => !stop.test(old)).map((stop) => replacement.search(stop));
  return Math.min(replacement.length, ...cuts.filter((cut) => cut >= 0));
}

function lineAround(text: string, { start, end }: Span): string {
  const lead = text.slice(Math.max(0, start - CUE_REACH), start).split('\n');
  const trail = text.slice(end, end + CUE_REACH).split('\n', 1);
  return `${lead.at(-1)}${text.slice(start, end)}${trail[0]}`;
}

/** Short texts, such as `1` and `true`, turn up by chance. */
function isDistinctive(text: string): boolean {
  return text.length > 'false'.length || /^\d{4,}$/.test(text);
}

/** The new lines of `live` at their own offsets, with all else and every placed expression blanked out. */
function unclaimed(live: string, newLines: readonly Span[], placed: readonly Span[]): string {
  const blanked = (text: string, spans: readonly Span[]): string => {
    let result = '';
    for (const { start, end } of spans) result = (result + text.slice(result.length, start)).padEnd(end, '\0');
    return result + text.slice(result.length);
  };
  const added = newLines.filter(({ start, end }) => end > start);
  const between = added.map(({ start }, index) => ({ start: added[index - 1]?.end ?? 0, end: start }));
  const upToLast = live.slice(0, added.at(-1)?.end ?? 0);
  return blanked(blanked(upToLast, between), inOrder(placed.filter(({ end }) => end <= upToLast.length)));
}

/** The first two places where `wanted` stands other than inside a longer word. */
function occurrences(text: string, wanted: string): number[] {
  const joins = (at: number): boolean => at > 0 && /^[\p{L}\p{N}]{2}$/u.test(text.slice(at - 1, at + 1));
  const found: number[] = [];
  if (wanted === '') return found;
  for (let at = text.indexOf(wanted); at >= 0 && found.length < 2; at = text.indexOf(wanted, at + wanted.length)) {
    if (!joins(at) && !joins(at + wanted.length)) found.push(at);
  }
  return found;
}

function inOrder<T extends Span>(spans: readonly T[]): T[] {
  return spans.toSorted((a, b) => a.start - b.start || a.end - b.end);
}

function assemble<Part extends TemplatePart>(
  placed: readonly Placed<Part>[],
  live: string,
  quote: Quoting,
): Retemplated<Part> {
  const changed: { part: Part; text: string }[] = [];
  let template = '';
  let done = 0;
  for (const { part, start, end } of inOrder(placed)) {
    if (start < done) return untraceable(part);
    template += quote(live.slice(done, start), true) + part.source;
    const text = live.slice(start, end);
    if (text !== part.text) changed.push({ part, text });
    done = end;
  }
  return { template: template + quote(live.slice(done), false), changed };
}

/** A `$` right before an expression would escape it. */
function beforeExpression(literal: string): string {
  let end = literal.length;
  while (literal[end - 1] === '$') end--;
  return escapeTemplate(literal.slice(0, end)) + (end < literal.length ? `\${{ '${literal.slice(end)}' }}` : '');
}

/** An expression is named only if it is a mere name: any other could spell out a value. */
function untraceable({ source }: TemplatePart): { refusal: string } {
  const name = /^\$?\{\{\s*[a-z_][\w.-]*\s*\}\}$/i.test(source) ? source : 'an expression';
  return { refusal: `the live text no longer shows which part of it comes from ${name}` };
}
