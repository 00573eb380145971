/** What kustomize makes of one document, namespace aside. It needs no process, so its cost is that document's alone. */
import { listAt, mapAt } from '../../support/pick.ts';
import { textAt } from '../../formats/manifests/kustomize/settings.ts';
import { mergeKeysOf } from '../../formats/manifests/kustomize/strategic-merge.ts';
import { SCALABLE } from '../../formats/manifests/kustomize/transformers.ts';
import { type FieldPath, valueAt, withValueAt } from '../../model/field-path.ts';
import { equal, isList, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { isBuiltIn, splitApiVersion } from '../../platforms/kubernetes/names.ts';
import { imagesIn, isFor, transformed } from './images.ts';
import { type Layer, namespaceOf, type Patch, type Route } from './layout.ts';

export const REPLICAS: FieldPath = ['spec', 'replicas'];

const TEMPLATES: readonly FieldPath[] = [
  ['spec', 'template'],
  ['spec', 'jobTemplate'],
  ['spec', 'jobTemplate', 'spec', 'template'],
];

export function render(document: PlainMap, route: Route): PlainMap {
  const patches = new Set(patchesFor(document, route));
  return route.reduce((before, layer) => {
    const patched = layer.patches.filter((patch) => patches.has(patch)).reduce(withPatch, before);
    const count = valueAt(replicaEntry(patched, layer)?.entry, ['count']);
    const labelled = withLabels(patched, layer.settings);
    const scaled = count === undefined ? labelled : (withValueAt(labelled, REPLICAS, count) as PlainMap);
    return listAt(layer.settings, 'images').reduce(withImages, scaled);
  }, document);
}

export function replicaEntry(document: PlainMap, { settings }: Layer): { index: number; entry: Plain } | undefined {
  const entries = SCALABLE.has(textAt(document, 'kind') ?? '') ? listAt(settings, 'replicas') : [];
  const index = entries.findLastIndex((entry) => textAt(entry, 'name') === textAt(document, 'metadata', 'name'));
  return index < 0 ? undefined : { index, entry: entries[index] as Plain };
}

export function patchesFor(document: PlainMap, route: Route): Patch[] {
  const own = {
    ...splitApiVersion(textAt(document, 'apiVersion') ?? ''),
    kind: textAt(document, 'kind'),
    name: textAt(document, 'metadata', 'name'),
  };
  const namespaces = [textAt(document, 'metadata', 'namespace') ?? 'default', namespaceOf(route)];
  const isReached = ({ target, body }: Patch): boolean => {
    if (target === undefined) {
      const namespace = textAt(body, 'metadata', 'namespace');
      return (
        body.kind === own.kind &&
        textAt(body, 'metadata', 'name') === own.name &&
        (!namespace || namespaces.includes(namespace))
      );
    }
    const fits = (key: string, text: string | undefined): boolean =>
      new RegExp(`^(?:${textAt(target, key) ?? '.*'})$`).test(text ?? '');
    return (
      Object.entries(own).every(([key, text]) => fits(key, text)) && namespaces.some((text) => fits('namespace', text))
    );
  };
  return route.flatMap(({ patches }) => patches.filter(isReached));
}

function withPatch(document: PlainMap, { body: { apiVersion, kind, metadata, ...body } }: Patch): PlainMap {
  const { name, namespace, ...written } = mapAt(metadata);
  const hasKeys = isBuiltIn(splitApiVersion(textAt(document, 'apiVersion') ?? '').group);
  return (merged(document, { ...body, metadata: written }, [], hasKeys) ?? document) as PlainMap;
}

/** A strategic merge. Kustomize knows the keys of lists only for built-in kinds, and puts a patch's items first. */
function merged(base: Plain | undefined, patch: Plain, path: FieldPath, hasKeys: boolean): Plain | undefined {
  if (patch === null) return undefined;
  if (isMap(patch)) {
    const { $patch: directive, ...fields } = patch;
    if (directive === 'delete') return undefined;
    const kept = directive !== 'replace' && isMap(base) ? base : {};
    return Object.entries(fields).reduce<Plain>(
      (map, [key, inner]) =>
        withValueAt(map, [key], merged(member(kept, key), inner, [...path, key], hasKeys)) as Plain,
      kept,
    );
  }
  if (!isList(patch)) return patch;
  const items = patch.filter((item) => !equal(item, { $patch: 'replace' }));
  const [key] = (hasKeys && mergeKeysOf(path)) || [];
  if (key === undefined || items.length < patch.length || !isList(base)) return items;
  const twinOf = (list: readonly Plain[], item: Plain): Plain | undefined =>
    list.find((other) => equal(valueAt(other, [key]), valueAt(item, [key])));
  const patched = items.map((item, index) => merged(twinOf(base, item), item, [...path, index], hasKeys));
  return [...patched.filter((item) => item !== undefined), ...base.filter((item) => twinOf(items, item) === undefined)];
}

/** A place that it misses only makes the mirror write the label into the document as well. */
function withLabels(document: PlainMap, settings: PlainMap): PlainMap {
  const templates = TEMPLATES.filter((path) => valueAt(document, path) !== undefined);
  const inMetadata = (holder: string, places: readonly FieldPath[]): FieldPath[] =>
    places.map((path) => [...path, 'metadata', holder]);
  const selector = document.kind === 'Service' ? ['spec', 'selector'] : ['spec', 'selector', 'matchLabels'];
  const selectors = valueAt(document, selector) === undefined ? [] : [selector];
  const groups = [...listAt(settings, 'labels'), { pairs: settings.commonLabels ?? {}, includeSelectors: true }].map(
    (entry) => {
      const { pairs, includeSelectors, includeTemplates } = mapAt(entry);
      const places = inMetadata('labels', includeSelectors || includeTemplates ? [[], ...templates] : [[]]);
      return { pairs: mapAt(pairs), places: includeSelectors ? [...places, ...selectors] : places };
    },
  );
  groups.push({ pairs: mapAt(settings, 'commonAnnotations'), places: inMetadata('annotations', [[], ...templates]) });
  let labelled = document;
  for (const { pairs, places } of groups.filter((group) => !equal(group.pairs, {})))
    for (const path of places)
      labelled = withValueAt(labelled, path, { ...mapAt(labelled, ...path), ...pairs }) as PlainMap;
  return labelled;
}

function withImages(document: PlainMap, entry: Plain): PlainMap {
  return imagesIn(document)
    .filter(({ image }) => isFor(entry, image))
    .reduce((rest, { path, image }) => withValueAt(rest, path, transformed(image, entry)) as PlainMap, document);
}
