import type { FieldPath } from '../../../model/field-path.ts';
import { contains, equal, isMap, type Plain, type PlainMap } from '../../../model/value.ts';
import type { Layer } from './inputs.ts';
import { identityOf } from './patching.ts';
import { type Candidates, editSetting, type Place, type Subject, settingPlace } from './place.ts';
import { listAt } from '../../../support/pick.ts';
import { plainAt, textAt } from './settings.ts';

export const SCALABLE: ReadonlySet<string> = new Set([
  'Deployment',
  'ReplicaSet',
  'ReplicationController',
  'StatefulSet',
]);

export interface Image {
  readonly name: string;
  readonly tag: string | undefined;
  readonly digest: string | undefined;
}

/** The entries of `labels`, `commonLabels` and `commonAnnotations` that give the field its value. */
export function labelPlaces({ inputs, manifest }: Subject, layer: Layer, path: FieldPath): Place[] {
  const [map, key] = [path.at(-2), path.at(-1)];
  const built = plainAt(manifest, path);
  if (typeof key !== 'string' || built === undefined) return [];
  const labels = [...listAt(layer.settings, 'labels').map((_, index) => ['labels', index, 'pairs']), ['commonLabels']];
  const isLabel = map === 'labels' || map === 'matchLabels' || map === 'selector';
  return (isLabel ? labels : map === 'annotations' ? [['commonAnnotations']] : [])
    .filter((at) => equal(plainAt(layer.settings, [...at, key]), built))
    .map((at) => settingPlace(inputs, layer, [...at, key]));
}

export function replicaEntries({ names }: Subject, { settings }: Layer): FieldPath[] {
  if (!SCALABLE.has(names[0].kind)) return [];
  return listAt(settings, 'replicas').flatMap((entry, index) =>
    names.some(({ name }) => name === textAt(entry, 'name')) ? [['replicas', index]] : [],
  );
}

export function replicaPlaces(subject: Subject, layer: Layer, path: FieldPath): Place[] {
  return (isReplicas(subject, path) ? replicaEntries(subject, layer) : []).map((at) => {
    const count = settingPlace(subject.inputs, layer, [...at, 'count']);
    return {
      ...count,
      edit: (value) => (value === undefined ? settingPlace(subject.inputs, layer, at) : count).edit(value),
    };
  });
}

/** The entries of `images` that could have made the built image. */
export function imagePlaces({ inputs, manifest }: Subject, layer: Layer, path: FieldPath): Place[] {
  const built = imageAt(manifest, path);
  if (built === undefined) return [];
  return listAt(layer.settings, 'images').flatMap((entry, index) => {
    if (!isMap(entry) || (textAt(entry, 'newName') ?? textAt(entry, 'name')) !== built.name) return [];
    const place = settingPlace(inputs, layer, ['images', index], (value) =>
      imageEntry(entry, built, parseImage(value as string)),
    );
    const setsVersion = entry.newTag !== undefined || entry.digest !== undefined;
    return [
      {
        ...place,
        edit: (value) => (typeof value === 'string' ? place.edit(value) : []),
        passesOn: (value) => !setsVersion && typeof value === 'string' && parseImage(value).name === built.name,
      },
    ];
  });
}

/** An image that keeps the name it is written with, where only its tag or digest changes. */
export function retagged(written: Plain | undefined, built: Plain | undefined, wanted: Plain): Plain {
  if (typeof written !== 'string' || typeof built !== 'string' || typeof wanted !== 'string') return wanted;
  const { name } = parseImage(wanted);
  return name === parseImage(built).name ? parseImage(written).name + wanted.slice(name.length) : wanted;
}

/** A new entry of the overlay's `images` or `replicas`, where one would reach this field and no other. */
export function newEntry(subject: Subject, path: FieldPath, value: Plain | undefined): Candidates {
  const { inputs, manifest, all } = subject;
  const { overlay } = inputs;
  const append = (list: string, entry: Plain): Candidates =>
    editSetting(inputs, overlay, [list, listAt(overlay.settings, list).length], entry);

  if (isReplicas(subject, path) && typeof value === 'number' && replicaPlaces(subject, overlay, path).length === 0) {
    const name = textAt(identityOf(subject), 'metadata', 'name') ?? '';
    const named = all.filter(({ names }) => SCALABLE.has(names[0].kind) && names.some((its) => its.name === name));
    return named.length === 1 ? append('replicas', { name, count: value }) : [];
  }
  const built = imageAt(manifest, path);
  if (built === undefined || typeof value !== 'string' || imagePlaces(subject, overlay, path).length > 0) return [];
  const wanted = parseImage(value);
  const losesVersion = (wanted.tag ?? wanted.digest) === undefined && (built.tag ?? built.digest) !== undefined;
  if (losesVersion || usesOf(built.name, subject) > 1) return [];
  return append('images', imageEntry({ name: built.name }, built, wanted));
}

function usesOf(name: string, { all }: Subject): number {
  let count = 0;
  for (const { manifest } of all) {
    contains(manifest, (part) => {
      if (isMap(part) && typeof part.image === 'string' && parseImage(part.image).name === name) count++;
      return false;
    });
  }
  return count;
}

/** A tag or a digest in an entry replaces both of the image's own. */
export function imageEntry(entry: PlainMap, built: Image, wanted: Image): PlainMap {
  const isSameVersion = wanted.tag === built.tag && wanted.digest === built.digest;
  const edited = {
    ...entry,
    ...(wanted.name === built.name ? {} : { newName: wanted.name === entry.name ? undefined : wanted.name }),
    ...(isSameVersion ? {} : { newTag: wanted.tag, digest: wanted.digest, tagSuffix: undefined }),
  };
  return Object.fromEntries(Object.entries(edited).filter((pair): pair is [string, string] => pair[1] !== undefined));
}

function isReplicas({ names }: Subject, [outer, key, ...rest]: FieldPath): boolean {
  return SCALABLE.has(names[0].kind) && outer === 'spec' && key === 'replicas' && rest.length === 0;
}

export function isImage(path: FieldPath): boolean {
  return path.at(-1) === 'image' && (path.at(-3) === 'containers' || path.at(-3) === 'initContainers');
}

function imageAt(manifest: PlainMap, path: FieldPath): Image | undefined {
  const text = isImage(path) ? textAt(manifest, ...path) : undefined;
  return text === undefined ? undefined : parseImage(text);
}

/** A colon before the last slash is a registry's port. */
export function parseImage(text: string): Image {
  const [, name = text, tag, digest] = /^(.*?)(?::([^:/@]+))?(?:@(.+))?$/s.exec(text) ?? [];
  return { name, tag, digest };
}
