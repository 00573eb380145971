import type { Obstacle } from '../../model/format.ts';
import { isList, isMap, member, type Value, type ValueMap } from '../../model/value.ts';
import type { Entry } from './entry.ts';
import { choose, type Report } from './report.ts';
import { type Names, plainText, render } from './templates/render.ts';

/** A map with its templates filled in. Every value in it is text, and what is unset is left out. */
export class Fields {
  readonly entry: Entry;
  readonly values: ValueMap;
  readonly obstacle: Obstacle | undefined;

  constructor(entry: Entry, values: ValueMap, obstacle?: Obstacle) {
    this.entry = entry;
    this.values = values;
    this.obstacle = obstacle;
  }

  /** Reports the mistakes of every one of `keys`, and gives undefined if there was one. */
  static async render(
    entry: Entry,
    keys: readonly string[],
    names: Names,
    report: Report,
  ): Promise<Fields | undefined> {
    let obstacle: Obstacle | undefined;
    const renderPart = async (part: Entry): Promise<Value> => {
      if (part.text !== undefined) {
        const rendered = await render(part, names);
        obstacle ??= rendered.obstacle;
        return rendered.value;
      }
      const inner: [string, Value][] = [];
      for (const child of isMap(part.written) ? part.members.filter(({ isSet }) => isSet) : itemsOf(part)) {
        inner.push([child.name, await renderPart(child)]);
      }
      return isMap(part.written) ? Object.fromEntries(inner) : inner.map(([, value]) => value);
    };

    const values: Record<string, Value> = {};
    let isSound = true;
    for (const key of keys) {
      if (!isMap(entry.written) || !Object.hasOwn(entry.written, key) || !entry.at(key).isSet) continue;
      const value = await report.attempt(() => renderPart(entry.at(key)));
      if (value === undefined) isSound = false;
      else values[key] = value;
    }
    return isSound ? new Fields(entry, values, obstacle) : undefined;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  get(key: string): Value | undefined {
    return member(this.values, key);
  }

  /** Undefined too if it is not known in this run. */
  text(key: string): string | undefined {
    const value = this.get(key);
    return value === undefined || typeof value === 'string' ? value : plainText(this.entry.at(key), value);
  }

  /** A lone value counts as a list of one. */
  list(key: string): readonly Value[] | undefined {
    const value = this.get(key);
    return value === undefined || isList(value) ? value : [value];
  }

  /** An item that is not known in this run is given as it is written. */
  texts(key: string): string[] {
    const field = this.entry.at(key);
    return (this.list(key) ?? []).map((item, index) => plainText(field, item) ?? field.texts[index] ?? '');
  }

  flag(key: string): boolean | undefined {
    const text = this.choice(key, ['true', 'false']);
    return text === undefined ? undefined : text === 'true';
  }

  number(key: string): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    return /^\d{1,15}$/.test(text) ? Number(text) : this.fail(key, `"${key}" must be a whole number`, 'Correct it.');
  }

  choice(key: string, choices: readonly string[]): string | undefined {
    const text = this.text(key);
    if (text === undefined || choices.includes(text)) return text;
    return this.fail(key, `"${key}" must be one of: ${choices.join(', ')}`, choose(text, choices, 'Correct it.'));
  }

  /** The maps in the list under `key`. */
  each(key: string): Fields[] {
    const items = this.entry.at(key).items;
    return (this.list(key) ?? []).flatMap((item, index) =>
      isMap(item) && items[index] ? [new Fields(items[index], item)] : [],
    );
  }

  need(...keys: string[]): void {
    const missing = keys.filter((key) => !this.has(key)).map((key) => `"${key}"`);
    if (missing.length > 0) this.entry.fail(`resource "${this.entry.name}" needs ${missing.join(' and ')}`, 'Add it.');
  }

  fail(key: string, message: string, hint: string): never {
    return this.entry.at(key).fail(message, hint);
  }
}

function itemsOf(part: Entry): Entry[] {
  return isList(part.written) ? part.items : [];
}
