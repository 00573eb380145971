import { basename } from 'node:path';
import { type Diagnostic, isError, type Origin, problem, warning } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Site } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import { asMap, canonical, isList, isMap, type Plain, type PlainMap } from '../../model/value.ts';
import { metadataOf } from '../../support/sops/metadata.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { type Decrypted, type Decryption, holdsCiphertext } from './decryption.ts';
import { KUBECTL_YAML } from './dialect.ts';
import { ManifestFile } from './manifest-file.ts';
import { isTemplate, mistakesIn, resemblesObject } from './mistakes.ts';
import type { Part } from './parts.ts';
import { ManifestSite, type Place } from './site.ts';

export { KUBECTL_YAML };

/** kubectl ends every line, which shows where the last one is blank and under a `|+`. */
const UNENDED_BLANKS = /\n +$/;

const NO_OBJECT = 'holds YAML that is not a Kubernetes object';
const OBJECT_KEYS = 'An object has "apiVersion", "kind" and "metadata".';
const DAMAGED = { message: 'it is damaged', hint: 'Restore the file, or encrypt it again.', lacksKey: false };

export interface ManifestObject extends Partial<Decrypted> {
  /** As written. An item of a list such as `ConfigMapList` has the `apiVersion` and `kind` that the list implies. */
  readonly manifest: PlainMap;
  readonly site: Site;
}

export interface Manifests {
  readonly objects: readonly ManifestObject[];
  readonly diagnostics: readonly Diagnostic[];
  /** As a folder's `Listing` has it. */
  readonly doubt?: string | undefined;
}

/** The sound objects of a file. `leaveOut` tells how to do without a file that holds something else. */
export function readManifests(
  file: string,
  text: string,
  leaveOut = (): string => 'Leave the file out.',
  decryption?: Decryption,
): Manifests {
  const reader = new Reader(new ManifestFile(file, text), leaveOut, decryption);
  reader.read();
  return { objects: reader.objects, diagnostics: reader.diagnostics };
}

function hidesName({ apiVersion = null, kind = null, metadata }: PlainMap): boolean {
  const { name = null, namespace = null } = asMap(metadata);
  return holdsCiphertext(canonical([apiVersion, kind, name, namespace]));
}

class Reader {
  readonly objects: ManifestObject[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly #file: ManifestFile;
  readonly #leaveOut: () => string;
  readonly #decryption: Decryption | undefined;
  readonly #aliased = { count: 0 };
  #isForeign = false;

  constructor(file: ManifestFile, leaveOut: () => string, decryption: Decryption | undefined) {
    this.#decryption = decryption;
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

    if (isMap(document) && metadataOf(document)) this.#addEncrypted({ file, part, document, path: [] });
    else if (isMap(document) && resemblesObject(document)) this.#add({ file, part, document, path: [] }, document);
    else this.#reportForeign(NO_OBJECT, file.yaml(part).locate([]), OBJECT_KEYS);
  }

  /** Without its key an object is only blocked, as long as its name can be read. */
  #addEncrypted(place: Place): void {
    const { sops, ...sealed } = place.document;
    const clear = this.#decryption?.reveal(sealed) ?? sealed;
    const failure = this.#decryption ? this.#decryption.failure : DAMAGED;
    const origin = place.file.yaml(place.part).locate(['sops']);
    const isShut = failure !== undefined && (!failure.lacksKey || holdsCiphertext(canonical(clear)));
    const what = `is encrypted with SOPS, and ${failure?.message}`;
    if (isShut && (!failure.lacksKey || !resemblesObject(clear) || hidesName(clear)))
      return this.#reportForeign(what, origin, failure.hint);
    if (isShut) this.diagnostics.push(warning(`${basename(this.#file.path)} ${what}`, failure.hint, origin));
    if (resemblesObject(clear)) this.#add(place, sealed);
    else this.#reportForeign(NO_OBJECT, origin, OBJECT_KEYS);
  }

  #add(place: Place, written: PlainMap): void {
    const decryption = metadataOf(place.document) && this.#decryption;
    const manifest = decryption?.reveal(written) ?? written;
    const { apiVersion, kind } = manifest;
    const { items } = written;
    const isListed =
      typeof kind === 'string' && kind.endsWith('List') && (kind === 'List' || items === null || isList(items));
    if (!isListed) {
      const mistakes = mistakesIn(manifest);
      for (const { path, message, hint } of mistakes) this.#report(place, path, message, hint);
      if (mistakes.length > 0) return;
      this.objects.push({ manifest, site: new ManifestSite(place, manifest), ...decryption?.declare(place, written) });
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
