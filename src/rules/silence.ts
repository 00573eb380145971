import type { SourceFiles } from '../model/context.ts';
import type { Origin } from '../model/diagnostic.ts';
import { cached } from '../support/collections.ts';

const MARK = 'trueup-ignore';
const COMMENT = new RegExp(String.raw`(?:^|\s)(?:#|//)\s*${MARK}(-file)?\b:?(.*)`);
const IS_COMMENT = /^\s*(?:#|\/\/)/;

interface Silences {
  readonly everywhere: ReadonlySet<string>;
  /** A comment on a line of its own is about the next line that is no comment. */
  readonly byLine: ReadonlyMap<number, readonly string[]>;
}

function silencesIn(text: string): Silences | undefined {
  if (!text.includes(MARK)) return undefined;
  const [everywhere, byLine] = [new Set<string>(), new Map<number, string[]>()];
  let pending: string[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    const [, isForFile, rest = ''] = COMMENT.exec(line) ?? [];
    const rules = rest.split(' -- ')[0]?.match(/[\w-]+\/[\w-]+/g) ?? [];
    if (isForFile) for (const rule of rules) everywhere.add(rule);
    else pending.push(...rules);
    if (IS_COMMENT.test(line) || pending.length === 0) continue;
    byLine.set(index + 1, pending);
    pending = [];
  }
  return { everywhere, byLine };
}

/** The comments by which a source switches built-in rules off. */
export class Silencer {
  readonly #files: SourceFiles;
  readonly #read = new Map<string, Promise<Silences | undefined>>();

  constructor(files: SourceFiles) {
    this.#files = files;
  }

  /** `around` gives the places of the keys that the finding lies inside. */
  async silences(rule: string, origin: Origin, around: () => readonly Origin[]): Promise<boolean> {
    const { file } = origin;
    const found = await cached(this.#read, file, () => this.#files.text(file).then(silencesIn, () => undefined));
    if (found === undefined) return false;
    const hasIt = (place: Origin): boolean =>
      place.file === file && found.byLine.get(place.line)?.includes(rule) === true;
    return found.everywhere.has(rule) || hasIt(origin) || around().some(hasIt);
  }
}
