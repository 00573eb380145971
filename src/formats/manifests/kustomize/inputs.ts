import { join, resolve } from 'node:path';
import type { Content } from '../../../model/bytes.ts';
import type { SourceFiles } from '../../../model/context.ts';
import { type Diagnostic, fail, isError, problem } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import type { Plain, PlainMap } from '../../../model/value.ts';
import { diagnosticsOf } from '../../../support/problems.ts';
import { realPath, textOf } from '../../../support/source-files.ts';
import { YamlFile } from '../../../support/yaml/document.ts';
import { readYaml } from '../../../support/yaml/read.ts';
import { KUBECTL_YAML } from '../dialect.ts';
import { holdsKustomization, isKustomizationFile } from '../folder.ts';
import { type Reference, referencesOfKustomization, referencesOfPlugin } from './references.ts';
import { mapAt } from '../../../support/pick.ts';
import { isInline } from './settings.ts';

export const REMOTE: RegExp = /^(?:[\w+]+:(?::|\/\/)|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i;

/** One kustomization: the overlay, a base or a component. Paths are real ones. */
export interface Layer {
  readonly folder: string;
  readonly file: string;
  readonly settings: PlainMap;
  readonly resourceFiles: readonly { readonly file: string; readonly at: FieldPath }[];
  readonly bases: readonly Layer[];
  readonly components: readonly Layer[];
}

/** All that a build reads, apart from what is remote. */
export interface Inputs {
  readonly overlay: Layer;
  /** All of them, each once. */
  readonly layers: readonly Layer[];
  /** By real path. */
  readonly contents: ReadonlyMap<string, Content>;
  /** Those of the contents that may be YAML. */
  readonly texts: ReadonlyMap<string, string>;
  /** From each path that goes through a symbolic link to its real one. */
  readonly links: ReadonlyMap<string, string>;
  readonly secretFiles: ReadonlySet<string>;
  readonly hasRemote: boolean;
  /** What looked wrong on the way. Kustomize is the judge, so these only serve to explain a build that failed. */
  readonly suspicions: readonly Diagnostic[];
}

export async function gatherInputs(folder: string, files: SourceFiles): Promise<Inputs> {
  const gatherer = new Gatherer(files);
  const overlay = await gatherer.layer(realPath(folder), []);
  if (overlay === undefined) fail(`${folder} has no kustomization.yaml`, 'Give the folder that holds it.');
  const { contents, texts, links, secretFiles, hasRemote, suspicions } = gatherer;
  return { overlay, layers: [...gatherer.layers.values()], contents, texts, links, secretFiles, hasRemote, suspicions };
}

class Gatherer {
  readonly contents = new Map<string, Content>();
  readonly texts = new Map<string, string>();
  readonly links = new Map<string, string>();
  readonly secretFiles = new Set<string>();
  readonly suspicions: Diagnostic[] = [];
  readonly layers = new Map<string, Layer>();
  hasRemote = false;
  readonly #files: SourceFiles;

  constructor(files: SourceFiles) {
    this.#files = files;
  }

  /** `above` are the folders that led here. A cycle is left for kustomize to report. */
  async layer(folder: string, above: readonly string[]): Promise<Layer | undefined> {
    if (above.includes(folder) || this.layers.has(folder)) return this.layers.get(folder);
    const found: string[] = [];
    for (const path of (await this.#files.list(folder)).map((name) => join(folder, name))) {
      if (isKustomizationFile(path) && (await this.#files.kind(path)) === 'file') found.push(await this.#take(path));
    }
    const [file] = found;
    if (file === undefined) return undefined;
    const text = this.texts.get(file) ?? (await this.#files.text(file));
    const { documents, diagnostics } = readYaml(file, text, KUBECTL_YAML);
    this.suspicions.push(...diagnostics);

    const settings = mapAt(documents[0]);
    const resourceFiles: Layer['resourceFiles'][number][] = [];
    const [bases, components]: [Layer[], Layer[]] = [[], []];
    for (const reference of referencesOfKustomization(settings)) {
      const { role, at } = reference;
      const target = await this.#follow(reference, folder, [...above, folder]);
      if (typeof target === 'string' && typeof at[0] === 'string' && /^patches/i.test(at[0]))
        await this.#checkPatch(target);
      if (role === 'plugin') await this.#followPlugins(target ?? reference, folder);
      if (typeof target === 'object' && role === 'resource') bases.push(target);
      else if (typeof target === 'object' && role === 'component') components.push(target);
      else if (typeof target === 'string' && role === 'resource') resourceFiles.push({ file: target, at });
      else if (target === undefined) await this.#noteMissing(reference, folder, file, text);
    }
    const layer = { folder, file, settings, resourceFiles, bases, components };
    this.layers.set(folder, layer);
    return layer;
  }

  /** Gives a file's real path, or a folder's kustomization. */
  async #follow({ role, text }: Reference, folder: string, above: string[]): Promise<string | Layer | undefined> {
    if (isInline(text)) return undefined;
    const path = resolve(folder, text);
    const kind = await this.#files.kind(path);
    if (kind === undefined) return undefined;
    if (kind === 'folder') return this.layer(this.#real(path), above);
    const file = await this.#take(path);
    if (role === 'secret') this.secretFiles.add(file);
    return file;
  }

  /** A plugin's paths start at the kustomization that uses it, wherever its configuration is kept. */
  async #followPlugins(source: string | Layer | Reference, folder: string): Promise<void> {
    for (const reference of this.#configsIn(source).flatMap(referencesOfPlugin)) {
      await this.#follow(reference, folder, [folder]);
    }
  }

  #configsIn(source: string | Layer | Reference): Plain[] {
    if (typeof source === 'object' && 'bases' in source) {
      const parts = [...source.resourceFiles.map(({ file }) => file), ...source.bases, ...source.components];
      return parts.flatMap((part) => this.#configsIn(part));
    }
    return readYaml('', typeof source === 'string' ? (this.texts.get(source) ?? '') : source.text, KUBECTL_YAML)
      .documents;
  }

  /** Kustomize says of a patch that it cannot parse neither where nor why. */
  async #checkPatch(file: string): Promise<void> {
    const found = await textOf(file, this.contents.get(file) ?? '').then(
      (text) => readYaml(file, text, KUBECTL_YAML).diagnostics,
      diagnosticsOf,
    );
    this.suspicions.push(...found.filter(isError));
  }

  async #noteMissing({ role, text: name, at }: Reference, folder: string, file: string, text: string): Promise<void> {
    if (isInline(name)) return;
    if (REMOTE.test(name)) {
      this.hasRemote = true;
      return;
    }
    const path = resolve(folder, name);
    const isFolder = (await this.#files.kind(path)) === 'folder';
    if (isFolder && (await holdsKustomization(path, this.#files))) return;
    // A secret may have been written where its file's name belongs.
    const shown = role === 'secret' ? 'the file' : `"${name}"`;
    const origin = new YamlFile(file, text, KUBECTL_YAML).locate(at);
    const message = `${shown} ${isFolder ? 'has no kustomization.yaml' : 'does not exist'}`;
    this.suspicions.push(problem(message, "Check the path. It starts at this file's folder.", origin));
  }

  async #take(path: string): Promise<string> {
    const file = this.#real(path);
    const content = await this.#files.content(path);
    this.contents.set(file, content);
    const text = await textOf(file, content).catch(() => undefined);
    if (text !== undefined) this.texts.set(file, text);
    return file;
  }

  #real(path: string): string {
    const real = realPath(path);
    if (real !== path) this.links.set(path, real);
    return real;
  }
}
