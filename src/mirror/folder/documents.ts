import { KUBECTL_YAML, readManifests } from '../../formats/manifests/documents.ts';
import { ManifestFile } from '../../formats/manifests/manifest-file.ts';
import type { Part } from '../../formats/manifests/parts.ts';
import { removeObject } from '../../formats/manifests/remove-object.ts';
import { ManifestSite, type Place } from '../../formats/manifests/site.ts';
import { type FieldPath, valueAt, withValueAt } from '../../model/field-path.ts';
import { equal, type Plain, type PlainMap } from '../../model/value.ts';
import { identityOf, nameOf, type ObjectName } from '../../platforms/kubernetes/names.ts';
import { cached } from '../../support/collections.ts';
import { applySplices } from '../../support/splice.ts';
import { YamlFile } from '../../support/yaml/document.ts';
import { newDocument } from '../../support/yaml/new-document.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { ObjectRefused } from './settings.ts';

interface Parsed {
  readonly manifest: PlainMap;
  readonly place: Place;
}

/** It would otherwise refuse the whole folder from then on. */
export const UNREADABLE = 'its file would not read back as its manifest, as with a name that holds a line break';

/** A document's text with a value set or removed: the first splice that reads back as it should. */
export function spliced(file: string, text: string, path: FieldPath, value: Plain | undefined): string {
  const read = (source: string): Plain | undefined => readYaml(file, source, KUBECTL_YAML).documents[0];
  const yaml = new YamlFile(file, text, KUBECTL_YAML);
  const wanted = withValueAt(read(text), path, value);
  for (const splices of value === undefined ? yaml.remove(path) : yaml.set(path, value)) {
    const edited = applySplices(text, splices);
    if (equal(read(edited), wanted)) return edited;
  }
  throw new ObjectRefused(`there is no way to write the change into ${file}`);
}

/** One file of manifests, while it is being edited. Each of its documents is parsed once for each text that it has. */
export class Documents {
  readonly #path: string;
  readonly #parsed = new Map<string, readonly Parsed[]>();
  readonly #added: { readonly manifest: PlainMap; readonly text: string }[] = [];
  #file: ManifestFile | undefined;
  #index: Map<string, Parsed & { readonly part: Part }> | undefined;

  /** With no text, the file is not there. */
  constructor(path: string, text: string | undefined) {
    this.#path = path;
    this.#setText(text);
  }

  get isThere(): boolean {
    return this.#file !== undefined || this.#added.length > 0;
  }

  /** Undefined if the file is to go. */
  get text(): string | undefined {
    const old = this.#file?.text;
    if (this.#added.length === 0) return old;
    const documents = this.#added.map(({ text }) => text).join('---\n');
    if (!old) return documents;
    const addition = `${old.endsWith('\n') ? '' : '\n'}---\n${documents}`;
    return old + (old.includes('\r\n') ? addition.replaceAll('\n', '\r\n') : addition);
  }

  get manifests(): PlainMap[] {
    return [...this.#places().values(), ...this.#added].map(({ manifest }) => manifest);
  }

  find(written: ObjectName): PlainMap {
    return this.#placeOf(written).manifest;
  }

  replace(written: ObjectName, manifest: PlainMap): void {
    const { part, place } = this.#placeOf(written);
    const file = this.#file as ManifestFile;
    // An item of a `ConfigMapList` need not say what it is.
    const { apiVersion, kind, ...bare } = manifest;
    const value = valueAt(place.document, [...place.path, 'kind']) === undefined ? bare : manifest;
    const text = spliced(this.#path, file.bodyOf(part), place.path, value);
    if (!cached(this.#parsed, text, () => this.#read(text)).some((parsed) => equal(parsed.manifest, manifest)))
      throw new ObjectRefused(UNREADABLE);
    this.#setText(applySplices(file.text, [{ start: part.body, end: part.end, text }]));
  }

  remove(written: ObjectName): void {
    const { part, place } = this.#placeOf(written);
    const file = this.#file as ManifestFile;
    const others = this.manifests.filter((manifest) => manifest !== this.find(written));
    for (const edits of removeObject({ ...place, file, part }).candidates) {
      const splices = edits.filter((edit) => 'start' in edit);
      this.#setText(splices.length < edits.length ? undefined : applySplices(file.text, splices));
      if (equal(this.manifests, others)) return;
    }
    this.#setText(file.text);
    throw new ObjectRefused(`there is no way to take it out of ${this.#path}`);
  }

  append(manifest: PlainMap): void {
    const text = newDocument(manifest, KUBECTL_YAML);
    if (
      !equal(
        this.#read(text).map((parsed) => parsed.manifest),
        [manifest],
      )
    )
      throw new ObjectRefused(UNREADABLE);
    this.#added.push({ manifest, text });
  }

  #read(body: string): Parsed[] {
    const { objects } = readManifests(this.#path, body);
    return objects.flatMap(({ manifest, site }) =>
      site instanceof ManifestSite ? [{ manifest, place: site.place }] : [],
    );
  }

  #setText(text: string | undefined): void {
    this.#file = text === undefined ? undefined : new ManifestFile(this.#path, text);
    this.#index = undefined;
  }

  #placeOf(written: ObjectName): Parsed & { readonly part: Part } {
    const found = this.#places().get(identityOf(written));
    if (found === undefined) throw new ObjectRefused(`${this.#path} no longer holds it`);
    return found;
  }

  #places(): Map<string, Parsed & { readonly part: Part }> {
    const file = this.#file;
    this.#index ??= new Map(
      file?.parts.flatMap((part) => {
        const body = file.bodyOf(part);
        return cached(this.#parsed, body, () => this.#read(body)).map(
          (parsed) => [identityOf(nameOf(parsed.manifest)), { ...parsed, part }] as const,
        );
      }),
    );
    return this.#index;
  }
}
