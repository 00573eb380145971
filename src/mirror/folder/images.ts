/** A kustomization's `images`. */
import { parseImage } from '../../formats/manifests/kustomize/transformers.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { isList, isMap, type Plain } from '../../model/value.ts';
import { textAt } from '../../support/pick.ts';

/** Each container's image, with a path that finds the container by its name. */
export function imagesIn(value: Plain, path: FieldPath = []): { readonly path: FieldPath; readonly image: string }[] {
  if (!isMap(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (!isList(inner) || (key !== 'containers' && key !== 'initContainers')) return imagesIn(inner, [...path, key]);
    return inner.flatMap((container, index) => {
      const [name, image] = [textAt(container, 'name'), textAt(container, 'image')];
      return image === undefined
        ? []
        : [{ path: [...path, key, name === undefined ? index : { name }, 'image'], image }];
    });
  });
}

export function imageNamesIn({ spec = null }: { readonly spec?: Plain }): string[] {
  return imagesIn(spec).map(({ image }) => parseImage(image).name);
}

export function isFor(entry: Plain, image: string): boolean {
  return textAt(entry, 'name') === parseImage(image).name;
}

/** What an entry that is for this image makes of it. */
export function transformed(image: string, entry: Plain): string {
  const { name, tag, digest } = parseImage(image);
  const [newName = name, newTag, newDigest] = ['newName', 'newTag', 'digest'].map(
    (key) => textAt(entry, key) || undefined,
  );
  const [finalTag, finalDigest] = (newTag ?? newDigest) ? [newTag, newDigest] : [tag, digest];
  return newName + (finalTag ? `:${finalTag}` : '') + (finalDigest ? `@${finalDigest}` : '');
}
