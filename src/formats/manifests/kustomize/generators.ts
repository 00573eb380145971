import { basename, resolve } from 'node:path';
import { type Diagnostic, problem } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import { isMap, type Plain } from '../../../model/value.ts';
import { groupKind } from '../../../platforms/kubernetes/names.ts';
import type { Layer } from './inputs.ts';
import {
  type Candidates,
  editSetting,
  isOwn,
  type Place,
  type Subject,
  settingPlace,
  textIn,
  yamlOf,
} from './place.ts';
import { listAt } from '../../../support/pick.ts';
import { plainAt, splitAssignment, textAt } from './settings.ts';
import { GENERATORS } from './trace.ts';

export interface Generator {
  readonly layer: Layer;
  readonly at: readonly [string, number];
  readonly entry: Plain;
}

/** The layer's entries that make the object, or merge into it. */
export function generatorsIn({ names, home }: Subject, layer: Layer): Generator[] {
  const list = GENERATORS.get(groupKind(names[0]));
  if (list === undefined) return [];
  return listAt(layer.settings, list).flatMap((entry, index): Generator[] => {
    const [name, namespace] = ['name', 'namespace'].map((key) => textAt(entry, key));
    const isHome = home?.layer === layer && home.at[0] === list && home.at[1] === index;
    const isAddition = ['merge', 'replace'].includes(textAt(entry, 'behavior') ?? '');
    const isNamed = names.some((its) => its.name === name && (!home || its.namespace === namespace));
    return isHome || (isAddition && isNamed) ? [{ layer, at: [list, index], entry }] : [];
  });
}

export function generatorPlaces(subject: Subject, layer: Layer, path: FieldPath): Place[] {
  const [section, key, name] = path;
  return generatorsIn(subject, layer).flatMap((generator) => {
    if (section === 'data' && typeof key === 'string') return keyPlaces(subject, generator, key);
    if (section !== 'metadata' || name === undefined || key === undefined) return [];
    const options = [[...generator.at, 'options'], ['generatorOptions']].map((at) => [...at, key, name]);
    const at = options.find((each) => plainAt(layer.settings, each) !== undefined);
    return at === undefined ? [] : [settingPlace(subject.inputs, layer, at)];
  });
}

/** Adds a key or a label to the last entry for the object, if that is the overlay's to edit. */
export function extendGenerator(subject: Subject, path: FieldPath, value: Plain | undefined): Candidates {
  const { inputs, layers } = subject;
  const generator = layers.flatMap((layer) => generatorsIn(subject, layer)).at(-1);
  if (generator === undefined || value === undefined || !isOwn(inputs, generator.layer.file)) return [];
  const { layer, at, entry } = generator;
  const [section, key] = path;
  if (section === 'metadata' && (key === 'labels' || key === 'annotations')) {
    return editSetting(inputs, layer, [...at, 'options', ...path.slice(1)], value);
  }
  const added = typeof key === 'string' ? { [key]: value } : value;
  if (section !== 'data' || !isMap(added)) return [];
  const literals = Object.entries(added).map(([name, text]) => literalOf(name, text as string));
  return editSetting(inputs, layer, [...at, 'literals'], [...listAt(entry, 'literals'), ...literals]);
}

/** With other data it would be another object, and so would every reference to it be. */
export function hashRefusal(subject: Subject, places: readonly Place[]): Diagnostic {
  const { inputs, layers, names } = subject;
  const generator = layers.flatMap((layer) => generatorsIn(subject, layer)).at(-1);
  const { overlay } = inputs;
  const origin =
    places[0]?.locate() ?? yamlOf(inputs, (generator?.layer ?? overlay).file).locate(generator?.at ?? ['resources']);
  const name = textAt(generator?.entry, 'name') ?? names[0].name;
  return problem(
    `its name ends in a hash of its data, so an edit of the configMapGenerator entry "${name}" would make another ConfigMap and change every reference to it`,
    'Edit that entry by hand and apply. With "options: { disableNameSuffixHash: true }" on it, its data can be captured.',
    origin,
  );
}

function keyPlaces(subject: Subject, generator: Generator, key: string): Place[] {
  const { inputs } = subject;
  const { layer, at, entry } = generator;
  const fileAt = (name: string): string => {
    const path = resolve(layer.folder, name);
    return inputs.links.get(path) ?? path;
  };
  const texts = (list: string): string[] => listAt(entry, list).map((item) => textAt(item) ?? '');

  const literals = texts('literals').flatMap((literal, index) => {
    const { key: its, rest } = splitAssignment(literal);
    const write = (value: Plain | undefined): Plain | undefined =>
      typeof value === 'string' ? literalOf(key, value, quoteAround(rest)) : undefined;
    return its === key ? [settingPlace(inputs, layer, [...at, 'literals', index], write)] : [];
  });
  const files = texts('files').flatMap((source, index): Place[] => {
    const { key: its, rest } = splitAssignment(source);
    if ((its ?? basename(rest)) !== key) return [];
    const file = fileAt(rest);
    const edit = (value: Plain | undefined): Candidates =>
      typeof value === 'string'
        ? [[{ file, content: value }]]
        : editSetting(inputs, layer, [...at, 'files', index], undefined);
    return [{ file, locate: () => ({ file, line: 1, column: 1 }), edit }];
  });
  const envs = [...texts('envs'), textAt(entry, 'env') ?? ''].filter(Boolean).map(fileAt);
  return [...literals, ...files, ...envs.flatMap((file) => envPlaces(file, textIn(inputs, file), key))];
}

/** An env file's value is the rest of its line, quotes and all. */
function envPlaces(file: string, text: string, key: string): Place[] {
  return [...text.matchAll(/^([\uFEFF \t]*)(?![\uFEFF \t])([^=\r\n]+)=(.*)(\r?\n)?/gm)].flatMap((match): Place[] => {
    const [line, lead = '', its, old = ''] = match;
    if (its !== key) return [];
    const start = match.index + lead.length + key.length + 1;
    const edit = (value: Plain | undefined): Candidates => {
      if (typeof value !== 'string') return [[{ file, start: match.index, end: match.index + line.length, text: '' }]];
      return /[\r\n]/.test(value) ? [] : [[{ file, start, end: start + old.length, text: value }]];
    };
    return [{ file, edit, locate: () => ({ file, line: text.slice(0, start).split('\n').length, column: 1 }) }];
  });
}

/** Kustomize takes off one pair of quotes, so a value that has its own gets another. */
function literalOf(key: string, value: string, quote = ''): string {
  const mark = quote || quoteAround(value);
  return `${key}=${mark}${value}${mark}`;
}

function quoteAround(text: string): string {
  return /^(["']).*\1$/s.exec(text)?.[1] ?? '';
}
