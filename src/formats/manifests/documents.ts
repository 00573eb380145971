import { basename } from 'node:path';
import { type Diagnostic, isError, type Origin, problem } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Site } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import { isList, isMap, type Plain, type PlainMap } from '../../model/value.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { KUBECTL_YAML } from './dialect.ts';
import { ManifestFile } from './manifest-file.ts';
import { isEncrypted, isTemplate, mistakesIn, resemblesObject } from './mistakes.ts';
import type { Part } from './parts.ts';
import { ManifestSite, type Place } from './site.ts';

export { KUBECTL_YAML };

/** kubectl ends every line, which shows where the last one is blank and under a `|+`. */
const UNENDED_BLANKS = /\n +$/;

export interface ManifestObject {
  /** As written. An item of a list such as `ConfigMapList` has the `apiVersion` and `kind` that the list implies. */
  readonly manifest: PlainMap;
  readonly site: Site;
}

export interface Manifests {
  readonly objects: readonly ManifestObject[];
  readonly diagnostics: readonly Diagnostic[];
}

/** The sound objects of a file. `leaveOut` tells how to do without a file that holds something else. */
export function readManifests(file: string, text: string, leaveOut = (): string => 'Leave the file out.'): Manifests {
  const reader = new Reader(new ManifestFile(file, text), leaveOut);
  reader.read();
  return { objects: reader.objects, diagnostics: reader.diagnostics };
}

class Reader {
  readonly objects: ManifestObject[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly #file: ManifestFile;
  readonly #leaveOut: () => string;
  readonly #aliased = { count: 0 };
  #isForeign = false;

  constructor(file: ManifestFile, leaveOut: () => string) {
    this.#file = file;
    this.#leaveOut = leaveOut;
  }

  read(): void {
    for (const part of this.#file.parts) {
      if (part.body < part.end) this.#readPart(part);
      if (this.#aliased.count > LIMITS.aliasedValues) return;
    }
  }

  #readPart(part: Part): void {
    const file = this.#file;
    const text = file.bodyOf(part);
    const options = Object.assign({ firstLine: part.line, aliased: this.#aliased }, KUBECTL_YAML);
    const { documents, diagnostics } = readYaml(file.path, text.replace(UNENDED_BLANKS, '$&\n'), options);
    const error = diagnostics.find(isError);
    if (error !== undefined && isTemplate(text, (error.origin?.line ?? 0) - part.line)) {
      this.#reportForeign('is a template, as Helm has them', error.origin, 'Render it first, as with `helm template`.');
      return;
    }
    for (const diagnostic of diagnostics) {
      const mayBeForeign = isError(diagnostic) && !text.includes('apiVersion');
      this.diagnostics.push(
        mayBeForeign ? { ...diagnostic, hint: `${diagnostic.hint} ${this.#ifForeign()}` } : diagnostic,
      );
    }
    const [document = null] = documents;
    if (documents.length > 1) {
      const hint = 'Put a line with nothing but --- before it.';
      this.diagnostics.push(problem('a document lacks its separator', hint, file.yaml(part).locate([], 1)));
    }
    if (error !== undefined || document === null) return;

    if (isMap(document) && isEncrypted(document)) {
      this.#reportForeign('is encrypted with SOPS', file.yaml(part).locate(['sops']), 'trueup does not decrypt it.');
    } else if (isMap(document) && resemblesObject(document)) this.#add({ file, part, document, path: [] }, document);
    else
      this.#reportForeign(
        'holds YAML that is not a Kubernetes object',
        file.yaml(part).locate([]),
        'An object has "apiVersion", "kind" and "metadata".',
      );
  }

  #add(place: Place, manifest: PlainMap): void {
    const { apiVersion, kind, items } = manifest;
    const isListed =
      typeof kind === 'string' && kind.endsWith('List') && (kind === 'List' || items === null || isList(items));
    if (!isListed) {
      const mistakes = mistakesIn(manifest);
      for (const { path, message, hint } of mistakes) this.#report(place, path, message, hint);
      if (mistakes.length === 0) this.objects.push({ manifest, site: new ManifestSite(place, manifest) });
    } else if (isList(items)) {
      const implied: PlainMap =
        kind === 'List' ? {} : { apiVersion: apiVersion ?? null, kind: kind.slice(0, -'List'.length) };
      for (const [index, item] of items.entries()) this.#addItem(place, index, item, implied);
    } else if (items !== null)
      this.#report(place, ['items'], '"items" of a List must be a list', 'Put its objects there.');
  }

  #addItem(list: Place, index: number, item: Plain, implied: PlainMap): void {
    const place = { ...list, path: [...list.path, 'items', index] };
    if (isMap(item)) this.#add(place, { ...implied, ...item });
    else this.#report(place, [], 'an item of a List must be an object', 'Give it "apiVersion", "kind" and "metadata".');
  }

  #report({ file, part, path }: Place, field: FieldPath, message: string, hint: string): void {
    this.diagnostics.push(problem(message, hint, file.yaml(part).locate([...path, ...field])));
  }

  /** Once is enough for a file. */
  #reportForeign(what: string, origin: Origin | undefined, advice: string): void {
    if (!this.#isForeign)
      this.diagnostics.push(problem(`${basename(this.#file.path)} ${what}`, `${advice} ${this.#leaveOut()}`, origin));
    this.#isForeign = true;
  }

  #ifForeign(): string {
    return `Or is it no manifest? ${this.#leaveOut()}`;
  }
}
