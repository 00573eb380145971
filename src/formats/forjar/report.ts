import { didYouMean, problem, warning } from '../../model/diagnostic.ts';
import { formatPath } from '../../model/field-path.ts';
import type { Obstacle } from '../../model/format.ts';
import { isList, isMap, member } from '../../model/value.ts';
import { Problems } from '../../support/problems.ts';
import type { Entry } from './entry.ts';
import type { Kind, Shape } from './shapes.ts';

const NOUNS = {
  text: 'text',
  flag: 'true or false',
  number: 'a whole number',
  texts: 'a list of texts',
  map: 'a map',
  list: 'a list',
  any: 'anything',
};

/** What a load has to say, each thing at its place. */
export class Report extends Problems {
  readonly #said = new Set<string>();

  error(entry: Entry, message: string, hint: string): void {
    if (this.#isNew(entry, message)) this.add([problem(message, hint, entry.locate())]);
  }

  warn(entry: Entry, message: string, hint: string): void {
    if (this.#isNew(entry, message)) this.add([warning(message, hint, entry.locate())]);
  }

  /** Warns of something that blocks only the resources that are given the result. */
  refuse(entry: Entry, reason: Obstacle['reason'], detail: string, hint: string): Obstacle {
    this.warn(entry, detail, `What rests on it is blocked. ${hint}`);
    return { reason, detail };
  }

  /** Reports all that keeps a map from its shape, and tells whether it can be read all the same. */
  check(entry: Entry, { keys, required }: Shape, subject: string, options: { takesTemplates?: boolean } = {}): boolean {
    if (entry.isSet && !isMap(entry.written)) {
      this.error(entry, `${subject} must be a map`, `Give it keys, such as "${Object.keys(keys)[0]}".`);
      return false;
    }
    const missing = required.filter((key) => !entry.at(key).isSet);
    for (const key of missing) this.error(entry, `${subject} needs "${key}"`, 'Add it.');

    let isSound = missing.length === 0;
    for (const field of entry.members.filter(({ isSet }) => isSet)) {
      const kind = member(keys, field.name);
      if (kind === undefined) {
        const hint = suggestKey(field.name, Object.keys(keys)) ?? 'It has no effect. Remove it.';
        this.warn(field, `${subject} has no key "${field.name}"`, hint);
      } else if (!fits(field, kind) && !(options.takesTemplates && isTemplated(field, kind))) {
        const noun = typeof kind === 'string' ? NOUNS[kind] : `one of: ${kind.join(', ')}`;
        this.error(field, `"${field.name}" must be ${noun}`, hintFor(field, kind));
        isSound = false;
      }
    }
    return isSound;
  }

  /** A resource's entry is read once for each of its copies, and finding its line is the slow part. */
  #isNew({ file, path }: Entry, message: string): boolean {
    const key = `${file.path} ${formatPath(path)} ${message}`;
    return this.#said.size < this.#said.add(key).size;
  }
}

/** A hint for a name that is not among `known`. */
export function choose(typed: string, known: Iterable<string>, otherwise: string): string {
  return didYouMean(typed, known) ?? otherwise;
}

function suggestKey(typed: string, known: readonly string[]): string | undefined {
  const longer = known.find((key) => key.startsWith(`${typed}_`));
  return didYouMean(typed, known) ?? (longer && `Did you mean "${longer}"?`);
}

function fits(field: Entry, kind: Kind): boolean {
  const { text, written } = field;
  switch (kind) {
    case 'text':
      return text !== undefined;
    case 'flag':
      return text === 'true' || text === 'false';
    case 'number':
      return /^\d{1,15}$/.test(text ?? '');
    case 'texts':
      return field.items.every((item) => item.text !== undefined);
    case 'map':
      return isMap(written);
    case 'list':
      return isList(written);
    case 'any':
      return true;
    default:
      return kind.includes(text ?? '');
  }
}

function isTemplated({ text }: Entry, kind: Kind): boolean {
  return (kind === 'flag' || kind === 'number') && text?.includes('{{') === true;
}

function hintFor({ text }: Entry, kind: Kind): string {
  if (typeof kind !== 'string') return choose(text ?? '', kind, 'Correct the value.');
  return kind === 'text' || kind === 'texts' ? 'If you meant text, put it in quotes.' : 'Correct the value.';
}
