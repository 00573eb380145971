import { EVENT_ID } from 'js-yaml';
import type { SourceFiles } from '../model/context.ts';
import type { Origin } from '../model/diagnostic.ts';
import { cached } from '../support/collections.ts';
import { parseLoosely } from '../support/yaml/loose-indentation.ts';

const MARK = 'trueup-ignore';
const COMMENT = new RegExp(String.raw`(?<=^|\s)(?:#|//)\s*${MARK}(-file)?\b:?(.*)`);
const SAYS_NOTHING = /^\s*(?:#|\/\/|$|---\s*(?:#|$))/;

/** A rule as a comment names it. It is empty for a comment that names none. */
export interface Mention {
  readonly id: string;
  readonly origin: Origin;
}

interface Silences {
  readonly everywhere: ReadonlySet<string>;
  /** A comment on a line of its own is about the next line that says something. */
  readonly byLine: ReadonlyMap<number, readonly string[]>;
  readonly mentions: readonly Mention[];
}

/** What looks like a comment inside a value is text, such as a line of a file that the stack writes. */
function withoutValues(file: string, text: string): string {
  const parts: string[] = [];
  let end = 0;
  try {
    for (const event of /\.[cm]?[jt]s$/.test(file) ? [] : parseLoosely(text)) {
      if (event.type !== EVENT_ID.SCALAR || event.valueStart < end) continue;
      const value = text.slice(event.valueStart, event.valueEnd);
      parts.push(text.slice(end, event.valueStart), value.replace(/[#/]/g, '_'));
      end = event.valueEnd;
    }
  } catch {
    // It is no YAML, so it has no values to tell apart.
  }
  return parts.join('') + text.slice(end);
}

function silencesIn(file: string, text: string): Silences | undefined {
  if (!text.includes(MARK)) return undefined;
  const [everywhere, byLine] = [new Set<string>(), new Map<number, string[]>()];
  const mentions: Mention[] = [];
  let pending: string[] = [];
  for (const [index, line] of withoutValues(file, text).split('\n').entries()) {
    const comment = COMMENT.exec(line);
    const rules = comment?.[2]?.split(' -- ')[0]?.match(/[\w-]+\/[\w-]+/g) ?? (comment ? [''] : []);
    for (const id of rules) mentions.push({ id, origin: { file, line: index + 1, column: (comment?.index ?? 0) + 1 } });
    if (comment?.[1]) for (const rule of rules) everywhere.add(rule);
    else pending.push(...rules);
    if (SAYS_NOTHING.test(line) || pending.length === 0) continue;
    byLine.set(index + 1, pending);
    pending = [];
  }
  return { everywhere, byLine, mentions };
}

/** The comments by which a source switches built-in rules off. */
export class Silencer {
  readonly #files: SourceFiles;
  readonly #read = new Map<string, Promise<Silences | undefined>>();

  constructor(files: SourceFiles) {
    this.#files = files;
  }

  /** Those of the files that have a finding. */
  async mentions(): Promise<Mention[]> {
    return (await Promise.all(this.#read.values())).flatMap((silences) => silences?.mentions ?? []);
  }

  /** `around` gives the places of the keys that the finding lies inside. */
  async silences(rule: string, origin: Origin, around: () => readonly Origin[]): Promise<boolean> {
    const { file } = origin;
    const found = await cached(this.#read, file, () =>
      this.#files.text(file).then(
        (text) => silencesIn(file, text),
        () => undefined,
      ),
    );
    if (found === undefined) return false;
    const hasIt = (place: Origin): boolean =>
      place.file === file && found.byLine.get(place.line)?.includes(rule) === true;
    return found.everywhere.has(rule) || hasIt(origin) || around().some(hasIt);
  }
}
