/** The mirror's edits of kustomizations. */
import { dirname, join, relative } from 'node:path/posix';
import { KUBECTL_YAML } from '../../formats/manifests/documents.ts';
import { listAt } from '../../support/pick.ts';
import { textAt } from '../../formats/manifests/kustomize/settings.ts';
import { SCALABLE } from '../../formats/manifests/kustomize/transformers.ts';
import type { Tree } from '../../git/writer/tree.ts';
import { formatPath, valueAt } from '../../model/field-path.ts';
import { canonical, type Plain } from '../../model/value.ts';
import { identityOf } from '../../platforms/kubernetes/names.ts';
import { cached } from '../../support/collections.ts';
import { readYaml } from '../../support/yaml/read.ts';
import type { Named } from '../model.ts';
import type { Catalogue, Home } from './catalogue.ts';
import { spliced } from './documents.ts';
import { textAtPath } from './file-facts.ts';
import type { EntryEdit } from './revise.ts';
import { ObjectRefused } from './settings.ts';

interface Asked {
  readonly wish: string;
  readonly object: Named;
}

/** Gives a list of a kustomization the items that `change` makes of it. */
async function editList(
  tree: Tree,
  file: string,
  key: string,
  change: (items: readonly Plain[]) => readonly Plain[],
): Promise<void> {
  const text = (await textAtPath(tree, file)) ?? '';
  const [settings] = readYaml(file, text, KUBECTL_YAML).documents;
  const items = listAt(settings, key);
  const wanted = change(items);
  if (canonical(wanted) === canonical(items)) return;
  // A file with no document has nothing to splice into.
  tree.write(file, spliced(file, settings === undefined ? `${text}\n${key}: []\n`.trimStart() : text, [key], wanted));
}

export function listResources(tree: Tree, file: string, paths: ReadonlySet<string>): Promise<void> {
  return editList(tree, file, 'resources', (items) => {
    const listed = new Set(items.map((item) => typeof item === 'string' && join(dirname(file), item)));
    return [
      ...items,
      ...[...paths].filter((path) => !listed.has(path)).map((path) => relative(`/${dirname(file)}`, `/${path}`)),
    ];
  });
}

export function unlistResources(tree: Tree, file: string, paths: ReadonlySet<string>): Promise<void> {
  return editList(tree, file, 'resources', (items) =>
    items.filter((item) => typeof item !== 'string' || !paths.has(join(dirname(file), item))),
  );
}

/** Kustomize fails on an entry of `replicas` that finds no object. */
export function unlistReplicas(tree: Tree, file: string, name: string): Promise<void> {
  return editList(tree, file, 'replicas', (items) => items.filter((item) => textAt(item, 'name') !== name));
}

/** Edits `images` and `replicas`. An image's entry may serve several objects, and then waits until all ask the same of it. */
export class Entries {
  readonly #catalogue: Catalogue;
  /** By entry, then by the identity of the object that asked. */
  readonly #asked = new Map<string, Map<string, Asked>>();

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  /** What an object asked for earlier no longer counts. */
  forget(home: Home): void {
    for (const asked of this.#asked.values()) asked.delete(identityOf(home.name));
  }

  /** Gives the other objects that had waited for these edits. Throws `ObjectRefused` before it makes any. */
  async edit(tree: Tree, edits: readonly EntryEdit[], home: Home, object: Named): Promise<Named[]> {
    const outside = edits.find(({ file }) => !this.#catalogue.contains(file));
    if (outside)
      throw new ObjectRefused(`what has changed is set by ${outside.file}, which is not the mirror's to edit`);
    const objections = edits.map((edit) => this.#objectionTo(edit, home, object));
    const objection = objections.find(Boolean);
    if (objection !== undefined) throw new ObjectRefused(objection);

    const texts = new Map<string, string>();
    for (const { file, at, value } of edits)
      texts.set(file, spliced(file, texts.get(file) ?? (await textAtPath(tree, file)) ?? '', at, value));
    for (const [file, text] of texts) tree.write(file, text);
    return edits.flatMap((edit) => Array.from(this.#askedOf(edit).values(), (asker) => asker.object));
  }

  #askedOf({ file, at }: EntryEdit): Map<string, Asked> {
    return cached(this.#asked, `${file} ${formatPath(at)}`, () => new Map<string, Asked>());
  }

  #objectionTo(edit: EntryEdit, home: Home, object: Named): string | undefined {
    const { file, at, value } = edit;
    const [asked, wish] = [this.#askedOf(edit), canonical(value)];
    asked.set(identityOf(home.name), { wish, object });
    const settings = home.route.find((layer) => layer.file === file)?.settings;
    const name = valueAt(settings, [...at.slice(0, 2), 'name']) as string;
    const isServed = ({ route, written }: Home): boolean =>
      route.some((layer) => layer.file === file) &&
      (at[0] === 'images' ? written.images.includes(name) : written.name === name && SCALABLE.has(written.kind));
    const other = this.#catalogue.homes.find(
      (each) => isServed(each) && asked.get(identityOf(each.name))?.wish !== wish,
    );
    return (
      other &&
      `${formatPath(at.slice(0, 2))} of ${file} also serves ${identityOf(other.name)}, which has not changed alike`
    );
  }
}
