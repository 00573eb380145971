import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { type FieldPath, valueAt, withValueAt } from '../../model/field-path.ts';
import type { Splice } from '../../model/format.ts';
import { canonical, isList, isMap, type Plain } from '../../model/value.ts';
import { applySplices } from '../splice.ts';
import { YamlFile } from './document.ts';
import { readYaml } from './read.ts';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 400) };

const FRAGMENTS = [
  ['\n', '\n', '\n', '\n\n', ' ', ' ', '  ', '\t', 'one', 'two', 'three', 'one two', 'é', '😀'],
  ['---', '...', '- ', ': ', ' #', '#', '"', "'", '\\', '[', '}', ',', '?', '&a', '*a', '!', '|', '>', '%', '<<'],
  ['1', '0640', '1e3', 'true', 'null', '~', 'no', '${{', '\u00A0'],
].flat();
const UNPRINTABLE = ['\r', '\r\n', '\0', '\x1B', '\x7F', '\u0085', '\u2028', '\u2029', '\uFEFF', '\uFFFF', '\uD800'];
const textFrom = (fragments: string[]): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...fragments), { maxLength: 7 }).map((parts) => parts.join(''));
const anyText = fc.oneof(
  { weight: 6, arbitrary: textFrom(FRAGMENTS) },
  textFrom([...FRAGMENTS, ...UNPRINTABLE]),
  fc.string({ unit: 'binary' }),
);

const anyValue = fc.letrec<{ value: Plain }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    anyText,
    fc.constantFrom(null, true, 7, -1.5),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.oneof(fc.constantFrom('k0', 'k1'), anyText), tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;

/** `»` stands for the indentation of further lines, and `¶` for where a comment may go. */
const FLOW_SCALARS = ['one', '0640', '12', "'it''s'", '"one\\ttwo \\xe9"', '!!str 1', '!!int "1"', '""'];
const WRAPPED_SCALARS = ['one\n»two', "'one\n\n»two'", '"one \\\n»two\n»three"'];
const BLOCK_SCALARS = [
  ['|¶\n»one\n\n»two', '|-¶\n»one', '|+¶\n»one\n', '|2¶\n» one', '|¶', '!!binary |¶\n»AAE='],
  ['>¶\n»one\n»two\n\n»three', '>-¶\n»one\n»  two\n»three', '>+¶\n\n»one'],
].flat();
const SCALARS = [...[...FLOW_SCALARS, ...WRAPPED_SCALARS, ''].map((text) => `${text}¶`), ...BLOCK_SCALARS];

/** Writes YAML in every style that it knows, as a list of choices dictates. */
class Scribe {
  readonly #choices: number[];
  readonly #aliases: boolean;
  readonly #anchors: { name: string; isMap: boolean }[] = [];
  #count = 0;

  constructor(choices: number[], aliases: boolean) {
    this.#choices = [...choices];
    this.#aliases = aliases;
  }

  file(): string {
    const text = this.#pick(['', '# top\n', '---\n']) + this.#block(0, 0, this.#pick([true, false])).trimStart();
    const ended = text + this.#pick(['\n', '', '\n\n', '\n...\n']);
    return this.#pick(['', '\uFEFF']) + ended.replaceAll('\n', this.#pick(['\n', '\r\n']));
  }

  #pick<T>(options: readonly T[]): T {
    return options[(this.#choices.pop() ?? 0) % options.length] as T;
  }

  #comment(): string {
    return this.#pick(['', '', ` # c${this.#count++}`]);
  }

  #block(column: number, depth: number, isMap: boolean): string {
    const margin = ' '.repeat(column);
    const entries = Array.from({ length: this.#pick([1, 2, 3]) }, (_, index) => {
      const gap = index === 0 ? '' : this.#pick(['', '', '', '\n', `\n${margin}# c${this.#count++}`, '\n ']);
      const base = this.#anchors.findLast((anchor) => anchor.isMap);
      if (isMap && index === 1 && base && this.#pick([true, false])) return `${gap}\n${margin}<<: *${base.name}`;
      const key = this.#pick([`k${index}:`, `k${index}:`, `"k${index}" :`, `? k${index}\n${margin}:`]);
      return `${gap}\n${margin}${isMap ? key : '-'}${this.#value(column, depth + 1, isMap)}`;
    });
    return entries.join('');
  }

  #value(column: number, depth: number, underKey: boolean): string {
    const form = this.#pick(depth > 3 ? ['scalar'] : ['scalar', 'scalar', 'map', 'list', 'flow', 'alias']);
    if (form === 'alias' && this.#anchors.length > 0) return ` *${this.#pick(this.#anchors).name}${this.#comment()}`;
    const name = this.#aliases && this.#pick([false, true]) ? `a${this.#count++}` : undefined;
    const margin = ' '.repeat(column + 2);
    let text: string;
    if (form === 'flow') text = ` ${this.#flow(margin, depth)}${this.#comment()}`;
    else if (form !== 'map' && form !== 'list') {
      text = ` ${this.#pick(SCALARS)}`.replaceAll('»', margin).replace('¶', this.#comment());
    } else if (!underKey && name === undefined && this.#pick([true, false])) {
      text = ` ${this.#block(column + 2, depth, form === 'map').trimStart()}`;
    } else {
      const indent = this.#pick(underKey && form === 'list' ? [0, 2] : [2, 4, 1]);
      text = this.#comment() + this.#block(column + indent, depth, form === 'map');
    }
    if (name === undefined) return text;
    this.#anchors.push({ name, isMap: form === 'map' });
    return ` &${name}${text}`;
  }

  #flow(margin: string, depth: number): string {
    const [isMap, isSpread] = [this.#pick([true, false]), this.#pick([false, true])];
    const space = (): string => (isSpread ? `${this.#comment()}\n${margin}` : this.#pick([' ', '']));
    const entries = Array.from({ length: this.#pick([1, 2, 0, 3]) }, (_, index) => {
      const isNested = depth < 4 && this.#pick([false, false, true]);
      const odd = [isMap ? '' : 'k0: 1', ...this.#anchors.slice(-1).map(({ name }) => `*${name}`)];
      const scalar = this.#pick([...FLOW_SCALARS, ...WRAPPED_SCALARS, ...odd]).replaceAll('»', margin);
      const value = isNested ? this.#flow(`${margin}  `, depth + 1) : scalar;
      return space() + (isMap ? `k${index}${value === '' ? this.#pick(['', ': ']) : `: ${value}`}` : value);
    });
    const inside = entries.join(',') + (entries.length > 0 ? this.#pick(['', ',']) : '') + space();
    return isMap ? `{${inside}}` : `[${inside}]`;
  }
}

const anyFile = (aliases: boolean): fc.Arbitrary<string> =>
  fc.array(fc.nat(2519), { maxLength: 150, size: 'max' }).map((choices) => new Scribe(choices, aliases).file());

function read(text: string): Plain | undefined {
  const { documents, diagnostics } = readYaml('/a.yaml', text);
  expect(diagnostics, text).toEqual([]);
  return documents[0];
}

function pathsIn(value: Plain | undefined, path: FieldPath = []): FieldPath[] {
  const children = isList(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return [path, ...children.flatMap(([segment, child]) => pathsIn(child, [...path, segment]))];
}

function chosen<T>(options: readonly T[], choice: number): T {
  fc.pre(options.length > 0);
  return options[choice % options.length] as T;
}

function edits(text: string, path: FieldPath, value: Plain | undefined): Splice[][] {
  const file = new YamlFile('/a.yaml', text);
  return value === undefined ? file.remove(path) : file.set(path, value);
}

/** Gives the text that the best candidate makes. */
function expectExact(text: string, path: FieldPath, value: Plain | undefined): string {
  const edited = applySplices(text, edits(text, path, value)[0] ?? []);
  expect(canonical(read(edited)), edited).toBe(canonical(withValueAt(read(text), path, value)));
  expect(edited.startsWith('\uFEFF')).toBe(text.startsWith('\uFEFF'));
  expect(edited).not.toMatch(text.includes('\r') ? /(?<!\r)\n/ : /\r/);
  return edited;
}

function expectProvable(text: string, path: FieldPath, value: Plain | undefined): void {
  const outcomes = edits(text, path, value).map((splices) => readYaml('/a.yaml', applySplices(text, splices)));
  const valid = outcomes.filter(({ diagnostics }) => diagnostics.length === 0);
  expect(valid.map(({ documents }) => canonical(documents[0]))).toContain(
    canonical(withValueAt(read(text), path, value)),
  );
}

const commentsIn = (text: string): string[] => text.match(/# c\d+/g) ?? [];

it('writes any text over a scalar of any style, and changes no other byte', () => {
  const surroundings = fc.constantFrom<[string, FieldPath, string, string]>(
    ['# head\nz: 1\na: ', ['a'], '  ', '\n# tail\nb: 2\n'],
    ['a:\n  - ', ['a', 0], '    ', '\n  - 2'],
    ['\uFEFF- z: 1\n  a: ', [0, 'a'], '    ', '\n---\n'],
  );
  const property = fc.property(
    surroundings,
    fc.constantFrom(...SCALARS),
    fc.constantFrom('\n', '\r\n'),
    fc.array(anyText, { minLength: 1, maxLength: 3 }),
    ([lead, path, margin, trail], scalar, ending, texts) => {
      const ended = (text: string): string => text.replaceAll('\n', ending);
      let text = ended(lead + scalar.replaceAll('»', margin).replace('¶', ' # c0') + trail);
      for (const value of texts) {
        text = expectExact(text, path, value);
        expect([text.slice(0, ended(lead).length), text.slice(-ended(trail).length)]).toEqual([lead, trail].map(ended));
        expect(commentsIn(text)).toEqual(['# c0']);
      }
    },
  );
  fc.assert(property, RUNS);
});

it('edits the text of any scalar in any file, and keeps every comment', () => {
  const property = fc.property(anyFile(false), fc.nat(), fc.nat(), anyText, (text, choice, at, inserted) => {
    const value = read(text);
    const leaves = pathsIn(value).filter((path) => typeof valueAt(value, path) === 'string');
    const path = chosen(leaves, choice);
    const old = valueAt(value, path) as string;
    const cut = at % (old.length + 1);
    const edited = expectExact(text, path, old.slice(0, cut) + inserted + old.slice(cut + (at % 3)));
    expect(commentsIn(edited)).toEqual(commentsIn(text));
  });
  fc.assert(property, RUNS);
});

it('inserts any value in any list or map, and keeps every comment', () => {
  const property = fc.property(anyFile(false), fc.nat(), anyText, anyValue, (text, choice, key, value) => {
    const root = read(text);
    const places = pathsIn(root).flatMap((path) => {
      const parent = valueAt(root, path);
      if (isList(parent)) return [[...path, parent.length]];
      return isMap(parent) && Object.keys(parent).length > 0 ? [[...path, key]] : [];
    });
    const path = chosen(places, choice);
    fc.pre(valueAt(root, path) === undefined);
    expect(commentsIn(expectExact(text, path, value))).toEqual(commentsIn(text));
  });
  fc.assert(property, RUNS);
});

it('removes any entry, and adds nothing but the brackets of an emptied parent', () => {
  const property = fc.property(anyFile(false), fc.nat(), (text, choice) => {
    const path = chosen(pathsIn(read(text)).slice(1), choice);
    expectExact(text, path, undefined);
    expect(
      edits(text, path, undefined)[0]
        ?.map((splice) => splice.text)
        .join(''),
    ).toMatch(/^[ {}[\]]*$/);
  });
  fc.assert(property, RUNS);
});

it('has a candidate that changes nothing else, whatever aliases there are', () => {
  const change = fc.option(anyValue, { nil: undefined });
  const property = fc.property(anyFile(true), fc.nat(), change, (text, choice, value) => {
    expectProvable(text, chosen(pathsIn(read(text)).slice(1), choice), value);
  });
  fc.assert(property, RUNS);
});

it('makes several changes inside one value', () => {
  const changes = fc.array(fc.tuple(fc.nat(), fc.option(anyValue, { nil: undefined })), { maxLength: 4 });
  const property = fc.property(fc.boolean().chain(anyFile), changes, (text, steps) => {
    let value = read(text) as Plain;
    for (const [choice, part] of steps) {
      value = withValueAt(value, chosen(pathsIn(value).slice(1), choice), part) as Plain;
    }
    expectProvable(text, [], value);
  });
  fc.assert(property, RUNS);
});

it('keeps JSON valid', () => {
  const indentation = fc.constantFrom('', '  ', '\t');
  const change = fc.option(anyValue, { nil: undefined });
  const property = fc.property(anyValue, indentation, fc.nat(), change, (before, indent, choice, value) => {
    const text = JSON.stringify({ before }, undefined, indent);
    const path = chosen([...pathsIn({ before }).slice(1), ['new', 'key']], choice);
    expect(JSON.parse(expectExact(text, path, value))).toEqual(withValueAt({ before }, path, value));
  });
  fc.assert(property, RUNS);
});
