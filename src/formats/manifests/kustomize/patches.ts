import { resolve } from 'node:path';
import type { Origin } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import { isList, type Plain } from '../../../model/value.ts';
import { type ObjectName, splitApiVersion } from '../../../platforms/kubernetes/names.ts';
import { cached } from '../../../support/collections.ts';
import { YamlFile } from '../../../support/yaml/document.ts';
import { readYaml } from '../../../support/yaml/read.ts';
import { KUBECTL_YAML } from '../dialect.ts';
import { exclusive, offsetOfLine } from './exclusive.ts';
import { inlineTexts, trimmed } from './inline-patch.ts';
import type { Inputs, Layer } from './inputs.ts';
import { type Candidates, type Subject, textIn, yamlOf } from './place.ts';
import { listAt, mapAt } from '../../../support/pick.ts';
import { isInline, plainAt, textAt } from './settings.ts';
import type { Traced } from './trace.ts';

/** In the order in which kustomize applies them. */
const PATCH_LISTS = ['patchesStrategicMerge', 'patches', 'patchesJson6902'] as const;

/** One document of a patch: a map to merge, or a list of JSON 6902 operations. */
export interface Patch {
  readonly layer: Layer;
  /** In the kustomization. */
  readonly entry: readonly [(typeof PATCH_LISTS)[number], number];
  readonly target: Plain | undefined;
  /** Its own file, or the kustomization. */
  readonly file: string;
  /** Where in the kustomization, if it is inline. */
  readonly inlineAt: FieldPath | undefined;
  readonly text: string;
  readonly doc: number;
  readonly body: Plain;
}

const patchesByLayer = new WeakMap<Layer, Patch[]>();

/** Those that reach the object, in the order in which they do. */
export function patchesFor(subject: Subject, layer: Layer): Patch[] {
  const patches = cached(patchesByLayer, layer, () =>
    PATCH_LISTS.flatMap((list) =>
      listAt(layer.settings, list).flatMap((_, index) => patchesAt(subject.inputs, layer, [list, index])),
    ),
  );
  return patches.filter((patch) => reaches(patch, subject));
}

/** Whether it is meant for this object alone. One that selects by kind or label is for all that may come. */
export function isDedicated(patch: Patch, { all, manifest }: Subject): boolean {
  if (patch.target !== undefined && textAt(patch.target, 'name') === undefined) return false;
  return !all.some((other) => other.manifest !== manifest && reaches(patch, other));
}

function patchesAt(inputs: Inputs, layer: Layer, entry: Patch['entry']): Patch[] {
  const setting = plainAt(layer.settings, entry);
  const isText = typeof setting === 'string';
  const name = isText ? (isInline(setting) ? undefined : setting) : textAt(setting, 'path');
  const inlineAt = name === undefined ? [...entry, ...(isText ? [] : ['patch'])] : undefined;
  const path = name === undefined ? layer.file : resolve(layer.folder, name);
  const file = inputs.links.get(path) ?? path;
  const text = inlineAt ? (textAt(layer.settings, ...inlineAt) ?? '') : textIn(inputs, file);
  const { documents } = readYaml(file, text, KUBECTL_YAML);
  const common = { layer, entry, target: plainAt(setting, ['target']) ?? undefined, file, inlineAt, text };
  const isTrimmed = inlineAt !== undefined && entry[0] === 'patches';
  return documents.map((body, doc) => ({ ...common, doc, body: isTrimmed ? trimmed(body, text) : body }));
}

function reaches({ target, body, layer }: Patch, { manifest, names, layers }: Traced): boolean {
  if (!layers.includes(layer)) return false;
  const { group, version } = splitApiVersion(textAt(manifest, 'apiVersion') ?? '');
  if (target === undefined) {
    const [name, namespace = 'default'] = ['name', 'namespace'].map((key) => textAt(body, 'metadata', key));
    const isCalled = (its: ObjectName): boolean => its.name === name && (its.namespace ?? 'default') === namespace;
    const isOfKind = !isList(body) && textAt(body, 'kind') === manifest.kind;
    return isOfKind && splitApiVersion(textAt(body, 'apiVersion') ?? '').group === group && names.some(isCalled);
  }
  const fits = (key: string, ...texts: string[]): boolean => texts.some((text) => matches(textAt(target, key), text));
  return (
    fits('kind', names[0].kind) &&
    fits('group', group) &&
    fits('version', version) &&
    fits('name', ...names.map(({ name }) => name)) &&
    fits('namespace', ...names.map(({ namespace }) => namespace ?? 'default')) &&
    maySelect(textAt(target, 'labelSelector'), mapAt(manifest, 'metadata', 'labels')) &&
    maySelect(textAt(target, 'annotationSelector'), mapAt(manifest, 'metadata', 'annotations'))
  );
}

function matches(pattern: string | undefined, text: string): boolean {
  try {
    return pattern === undefined || new RegExp(`^(?:${pattern})$`).test(text);
  } catch {
    // Go's syntax has more to it. A patch that is wrongly taken to match only costs a build.
    return true;
  }
}

/** Goes by the terms of the form `key=value` alone. */
function maySelect(selector: string | undefined, labels: Plain): boolean {
  return (selector ?? '').split(',').every((term) => {
    const [, key, value] = /^\s*([\w./-]+)\s*==?\s*([\w.-]*)\s*$/.exec(term) ?? [];
    return key === undefined || plainAt(labels, [key]) === value;
  });
}

export function locateInPatch(inputs: Inputs, { file, inlineAt, text, doc }: Patch, path: FieldPath): Origin {
  if (inlineAt === undefined) return yamlOf(inputs, file).locate(path, doc);
  const key = yamlOf(inputs, file).locate(inlineAt);
  const inner = new YamlFile(file, text, KUBECTL_YAML).locate(path, doc);
  // Only in a literal block do the patch's lines stand in the file as they are.
  const line = textIn(inputs, file).split('\n')[key.line + inner.line - 1]?.trimEnd() ?? '';
  const own = text.split('\n')[inner.line - 1]?.trimEnd() ?? '';
  if (own === '' || !line.endsWith(own)) return key;
  return { file, line: key.line + inner.line, column: line.length - own.length + inner.column };
}

/** Gives the patch a new body. No two such edits of one patch are made together. */
export function rewritePatch(inputs: Inputs, { file, inlineAt, text, doc }: Patch, body: Plain): Candidates {
  const [yaml, outer] = [yamlOf(inputs, file), textIn(inputs, file)];
  const candidates = inlineAt
    ? inlineTexts(yaml, text, doc, body).flatMap((edited) => yaml.set(inlineAt, edited).slice(0, 1))
    : yaml.set([], body, doc);
  const from = offsetOfLine(outer, (inlineAt ? yaml.locate(inlineAt) : yaml.locate([], doc)).line);
  return candidates.map((splices) => exclusive(file, outer, splices, from));
}
