/** Works out what a document, and the kustomizations above it, must say to come out as the live object. */
import { listAt } from '../../support/pick.ts';
import { textAt } from '../../formats/manifests/kustomize/settings.ts';
import { mergeKeysOf } from '../../formats/manifests/kustomize/strategic-merge.ts';
import { imageEntry, parseImage, retagged } from '../../formats/manifests/kustomize/transformers.ts';
import { type FieldPath, valueAt, withValueAt } from '../../model/field-path.ts';
import { asMap, equal, isList, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { builtInConventions, customConventions } from '../../platforms/kubernetes/conventions.ts';
import { kindOf, withData } from '../../platforms/kubernetes/manifest.ts';
import { isBuiltIn } from '../../platforms/kubernetes/names.ts';
import { Ownership } from '../../platforms/kubernetes/ownership.ts';
import { withStringData } from '../../platforms/kubernetes/secret-values.ts';
import { viewOf } from '../../platforms/kubernetes/view.ts';
import { unmirroredPaths } from '../content.ts';
import type { LiveChange } from '../model.ts';
import { imagesIn, isFor } from './images.ts';
import type { Layer, Route } from './layout.ts';
import { merged } from './merge.ts';
import { patchesFor, REPLICAS, render, replicaEntry } from './render.ts';
import { ObjectRefused } from './settings.ts';

export type Upsert = Exclude<LiveChange, { readonly operation: 'DELETE' }>;

/** A new value in a kustomization. */
export interface EntryEdit {
  readonly file: string;
  readonly at: FieldPath;
  readonly value: Plain;
}

export interface Revision {
  readonly document: PlainMap;
  readonly entries: readonly EntryEdit[];
}

const NAMESPACE = ['metadata', 'namespace'];

export function withNamespace(object: PlainMap, namespace: string | undefined): PlainMap {
  return textAt(object, ...NAMESPACE) === namespace ? object : (withValueAt(object, NAMESPACE, namespace) as PlainMap);
}

/** Throws `ObjectRefused` unless the result is proven. */
export function revise(written: PlainMap, change: Upsert, route: Route): Revision {
  const rendered = render(written, route);
  const spelled = (content: PlainMap): PlainMap =>
    spelledAs(rendered, withNamespace(content, textAt(written, ...NAMESPACE)), change.collection.group);
  const wanted = change.patch
    ? change.patch.fields.reduce((rest, { path, value }) => withValueAt(rest, path, value) as PlainMap, rendered)
    : change.before
      ? (merged(spelled(change.before), spelled(change.content), rendered) as PlainMap)
      : spelled(change.content);
  if (equal(rendered, wanted)) return { document: written, entries: [] };
  if (route.length === 0) return { document: wanted, entries: [] };

  let document = rebased(written, rendered, wanted, []) as PlainMap;
  for (const { path, image } of imagesIn(document)) {
    const [was, built] = [valueAt(written, path) as Plain | undefined, valueAt(rendered, path) as Plain | undefined];
    if (image !== was) document = withValueAt(document, path, retagged(was, built, image)) as PlainMap;
  }
  const entries: EntryEdit[] = [];
  const attempt = render(document, route);
  for (const path of [REPLICAS, ...imagesIn(wanted).map((found) => found.path)]) {
    const value = valueAt(wanted, path) as Plain | undefined;
    const entry =
      value === undefined || equal(valueAt(attempt, path), value) ? undefined : entryFor(written, route, path, value);
    if (entry === undefined) continue;
    entries.push(entry);
    document = withValueAt(document, path, valueAt(written, path)) as PlainMap;
  }
  prove(document, withEntries(route, entries), wanted);
  return { document, entries };
}

export function prove(document: PlainMap, route: Route, wanted: PlainMap): void {
  if (route.length === 0 || covers(render(document, route), wanted)) return;
  const files = new Set([...patchesFor(document, route), ...route].map(({ file }) => file));
  throw new ObjectRefused(
    `what has changed is set by ${[...files].join(' or ')}, which the mirror does not edit there`,
  );
}

/** A kustomization may add labels and annotations that the object has not been given yet. */
function covers(rendered: Plain | undefined, wanted: Plain | undefined, holder?: string): boolean {
  if (!isMap(rendered) || !isMap(wanted)) return equal(rendered, wanted) || (wanted === undefined && isOpen(holder));
  const keys = Object.keys(isOpen(holder) ? wanted : { ...rendered, ...wanted });
  return keys.every((key) => covers(member(rendered, key), member(wanted, key), key));
}

const isOpen = (holder: string | undefined): boolean => holder === 'labels' || holder === 'annotations';

/** The live object in a document's terms: no default that it leaves out, its own spelling, and what only it says. */
export function spelledAs(document: PlainMap, content: PlainMap, group: string): PlainMap {
  if (equal(document, content)) return document;
  const guide = kindOf(document) === 'Secret' ? (withData(document) as PlainMap) : document;
  const conventions = isBuiltIn(group) ? builtInConventions(content.kind as string) : customConventions(undefined);
  const seen = withStringData(viewOf(content, [guide], conventions, Ownership.of(content, [])), document);
  return unmirroredPaths(document)
    .filter((path) => valueAt(seen, path) === undefined)
    .reduce((rest, path) => withValueAt(rest, path, valueAt(document, path)) as PlainMap, seen);
}

/** `written`, changed as `rendered` has to change to be `wanted`. */
function rebased(
  written: Plain | undefined,
  rendered: Plain | undefined,
  wanted: Plain | undefined,
  path: FieldPath,
): Plain | undefined {
  if (equal(rendered, wanted)) return written;
  if (isMap(rendered) && isMap(wanted)) {
    const own = asMap(written);
    return Object.keys({ ...rendered, ...wanted }).reduce<Plain>(
      (map, key) =>
        withValueAt(
          map,
          [key],
          rebased(member(own, key), member(rendered, key), member(wanted, key), [...path, key]),
        ) as Plain,
      own,
    );
  }
  const [key] = mergeKeysOf(path) ?? [];
  if (key === undefined || !isList(written) || !isList(rendered) || !isList(wanted) || equal(written, rendered))
    return wanted;
  const twinOf = (list: readonly Plain[], item: Plain): Plain | undefined =>
    list.find((other) => equal(valueAt(other, [key]), valueAt(item, [key])));
  // A patch puts its items first, so the live order need not be the document's.
  const isReordered = written.some((item, index) => twinOf(rendered, item) !== rendered[index]);
  const order = isReordered ? [...written, ...wanted.filter((item) => twinOf(written, item) === undefined)] : wanted;
  return order.flatMap((item, index) => {
    const result = rebased(twinOf(written, item), twinOf(rendered, item), twinOf(wanted, item), [...path, index]);
    return isMap(result) ? [{ [key]: valueAt(item, [key]) as Plain, ...result }] : [];
  });
}

/** In the outermost kustomization that sets the field. */
function entryFor(written: PlainMap, route: Route, path: FieldPath, value: Plain): EntryEdit | undefined {
  for (const [depth, layer] of [...route.entries()].toReversed()) {
    const { file, settings } = layer;
    const replicas = path === REPLICAS ? replicaEntry(written, layer) : undefined;
    if (replicas) return { file, at: ['replicas', replicas.index, 'count'], value };
    const imageAfter = (last: Layer): string =>
      textAt(render(written, [...route.slice(0, depth), last]), ...path) ?? '';
    const entries = path === REPLICAS ? [] : listAt(settings, 'images');
    const given = entries.length > 0 ? imageAfter({ ...layer, settings: { ...settings, images: [] } }) : '';
    const index = entries.findLastIndex((entry) => isFor(entry, given));
    if (index < 0) continue;
    const entry = imageEntry(entries[index] as PlainMap, parseImage(imageAfter(layer)), parseImage(value as string));
    return { file, at: ['images', index], value: entry };
  }
  return undefined;
}

function withEntries(route: Route, entries: readonly EntryEdit[]): Route {
  return route.map((layer) => {
    const own = entries.filter(({ file }) => file === layer.file);
    return {
      ...layer,
      settings: own.reduce((rest, { at, value }) => withValueAt(rest, at, value) as PlainMap, layer.settings),
    };
  });
}
