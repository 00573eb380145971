/** One document's stretch of a file. The parts of a file follow one another and cover it, less a byte order mark. */
export interface Part {
  /** At its `---` line, if it has one. */
  readonly start: number;
  /** After that line. */
  readonly body: number;
  readonly end: number;
  /** Of `body`. */
  readonly line: number;
}

const SEPARATOR = /(?<=^\uFEFF?|\n)---(?:[ \t]*(?:#[^\n]*)?)\r?(?:\n|$)/g;

/** Cuts a file as kubectl does, before any of it is parsed: at `---` lines, or between JSON objects. */
export function partsOf(text: string): Part[] {
  const first = text.startsWith('\uFEFF') ? 1 : 0;
  const cuts =
    jsonCuts(text, first) ?? Array.from(text.matchAll(SEPARATOR), (found) => cutAt(found.index, found[0].length));
  let line = 1;
  let nextBreak = text.indexOf('\n');
  return [cutAt(first, 0), ...cuts].map(({ start, body }, index) => {
    for (; nextBreak >= 0 && nextBreak < body; line++) nextBreak = text.indexOf('\n', nextBreak + 1);
    return { start, body, end: cuts[index]?.start ?? text.length, line };
  });
}

type Cut = Pick<Part, 'start' | 'body'>;

function cutAt(start: number, length: number): Cut {
  return { start, body: start + length };
}

/** Undefined unless the text is several JSON objects and nothing else. */
function jsonCuts(text: string, first: number): Cut[] | undefined {
  if (!/^\s*\{\s*"/.test(text)) return undefined;
  const cuts: Cut[] = [];
  let depth = 0;
  let isInString = false;
  for (let at = first; at < text.length; at++) {
    const char = text.charAt(at);
    if (isInString) {
      if (char === '\\') at++;
      else if (char === '"') isInString = false;
    } else if (char === '{') {
      if (depth++ === 0) cuts.push(cutAt(at, 0));
    } else if (depth === 0 && char.trim() !== '') return undefined;
    else if (char === '}') depth--;
    else if (char === '"') isInString = true;
  }
  return cuts.slice(1);
}
