/** What a folder's kustomizations make of its files. Only those that can be followed backwards are taken. */
import { dirname, join } from 'node:path/posix';
import { KUBECTL_YAML } from '../../formats/manifests/documents.ts';
import { listAt } from '../../support/pick.ts';
import { isInline, textAt } from '../../formats/manifests/kustomize/settings.ts';
import type { Tree } from '../../git/writer/tree.ts';
import { isError } from '../../model/diagnostic.ts';
import { LIMITS } from '../../model/limits.ts';
import { equal, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { addTo } from '../../support/collections.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { type FileFacts, textAtPath } from './file-facts.ts';
import { FolderRefused } from './settings.ts';

export interface Layer {
  readonly file: string;
  readonly settings: PlainMap;
  readonly patches: readonly Patch[];
}

export interface Patch {
  readonly file: string;
  readonly target: Plain | undefined;
  readonly body: PlainMap;
}

/** The kustomizations that a file passes through, the nearest first. */
export type Route = readonly Layer[];

const NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const FOLLOWED = new Set(
  'apiVersion kind metadata resources bases namespace images replicas patches patchesStrategicMerge labels commonLabels commonAnnotations sortOptions'.split(
    ' ',
  ),
);
const SELECTED_BY = new Set(['group', 'version', 'kind', 'name', 'namespace']);
const MOST_ROUTES = 1000;

const isUnset = (value: Plain): boolean => !value || equal(value, []) || equal(value, {});

export class Layout {
  /** By the path of a resource file or a kustomization. Several mean that overlays share it. */
  readonly routes: Map<string, Route[]> = new Map();
  readonly patchFiles: Set<string> = new Set();
  /** The paths whose coming, going or changing could make it another layout. */
  readonly inputs: Set<string> = new Set();
  readonly #tree: Tree;
  readonly #factsOf: (path: string) => Promise<FileFacts>;
  #walked = 0;

  constructor(tree: Tree, factsOf: (path: string) => Promise<FileFacts>) {
    this.#tree = tree;
    this.#factsOf = factsOf;
  }

  /** `files` are the folder's own kustomizations. Throws `FolderRefused`. */
  async follow(files: readonly string[]): Promise<void> {
    const bases = new Set<string | undefined>();
    for (const file of files)
      for (const entry of entriesOf(await this.#settingsOf(file)))
        bases.add(this.#kustomizationIn(join(dirname(file), entry)));
    for (const file of files.filter((each) => !bases.has(each))) await this.#walk(file, []);
    const looped = files.find((file) => !this.routes.has(file));
    if (looped !== undefined) refuse(looped, 'is among its own resources');
  }

  async #walk(file: string, outer: Route): Promise<void> {
    if (outer.length > LIMITS.includeDepth || ++this.#walked > MOST_ROUTES)
      refuse(file, 'is among its own resources, or is used too often');
    const settings = await this.#settingsOf(file);
    const foreign = Object.entries(settings).find(([key, value]) => !FOLLOWED.has(key) && !isUnset(value));
    if (foreign) refuse(file, `has "${foreign[0]}", which the mirror cannot follow back to a file`);
    const route = [{ file, settings, patches: await this.#patchesOf(file, settings) }, ...outer];
    addTo(this.routes, file, route);
    for (const entry of entriesOf(settings)) {
      const path = join(dirname(file), entry);
      const base = this.#kustomizationIn(path);
      if (base !== undefined) await this.#walk(base, route);
      else if (this.#tree.entries.has(path)) addTo(this.routes, path, route);
      else {
        this.inputs.add(path);
        // A URL may hold a token.
        refuse(file, /[:@?]/.test(entry) ? 'has a remote base' : `lists "${entry}", which is not in the repository`);
      }
    }
  }

  async #settingsOf(file: string): Promise<PlainMap> {
    this.inputs.add(file);
    const facts = await this.#factsOf(file);
    return facts.role === 'kustomization' ? facts.settings : refuse(file, 'does not parse');
  }

  #kustomizationIn(folder: string): string | undefined {
    return NAMES.map((name) => join(folder, name)).find((path) => this.#tree.entries.has(path));
  }

  async #patchesOf(file: string, settings: PlainMap): Promise<Patch[]> {
    const patches: Patch[] = [];
    for (const entry of [...listAt(settings, 'patchesStrategicMerge'), ...listAt(settings, 'patches')]) {
      const name = typeof entry === 'string' ? entry : textAt(entry, 'path');
      if (name === undefined || isInline(name)) refuse(file, 'has an inline patch');
      const target = isMap(entry) ? member(entry, 'target') : undefined;
      const selector = Object.keys(target ?? {}).find((key) => !SELECTED_BY.has(key));
      if (selector !== undefined) refuse(file, `has a patch that selects by "${selector}"`);
      const path = join(dirname(file), name);
      this.inputs.add(path);
      this.patchFiles.add(path);
      const text =
        (await textAtPath(this.#tree, path)) ?? refuse(file, `lists "${name}", which is not in the repository`);
      const { documents, diagnostics } = readYaml(path, text, KUBECTL_YAML);
      if (diagnostics.some(isError)) refuse(path, 'does not parse');
      for (const body of documents)
        patches.push({ file: path, target, body: isMap(body) ? body : refuse(path, 'is a JSON patch') });
    }
    return patches;
  }
}

function entriesOf(settings: PlainMap): string[] {
  return [...listAt(settings, 'resources'), ...listAt(settings, 'bases')].filter((entry) => typeof entry === 'string');
}

function refuse(file: string, what: string): never {
  throw new FolderRefused(`${file} ${what}`);
}

/** The outermost kustomization has the last word. */
export function namespaceOf(route: Route): string | undefined {
  return route.map(({ settings }) => textAt(settings, 'namespace')).findLast(Boolean);
}
