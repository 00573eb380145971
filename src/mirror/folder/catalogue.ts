import { dirname, join } from 'node:path/posix';
import ignore, { type Ignore } from 'ignore';
import { isKustomizationFile } from '../../formats/manifests/folder.ts';
import type { Tree } from '../../git/writer/tree.ts';
import { identityOf, type ObjectName } from '../../platforms/kubernetes/names.ts';
import { addTo } from '../../support/collections.ts';
import { type FileFacts, isTolerated, readFacts, textAtPath, type Written } from './file-facts.ts';
import { Layout, namespaceOf, type Route } from './layout.ts';
import { FolderRefused, type FolderSettings } from './settings.ts';

/** Where an object's document is. */
export interface Home {
  /** With the namespace that it comes to have. */
  readonly name: ObjectName;
  readonly path: string;
  readonly written: Written;
  readonly route: Route;
  readonly isEncrypted: boolean;
  /** Why the document is not to be edited. */
  readonly lock: string | undefined;
}

const IGNORE_FILE = '.trueupignore';
const READS_AT_ONCE = 200;
const NO_ROUTE: readonly Route[] = [[]];

/** Knows which document stands for which object. Keeping up with an edit costs no more as the folder grows. */
export class Catalogue {
  readonly #settings: FolderSettings;
  readonly #prefix: string;
  readonly #facts = new Map<string, { readonly id: string; readonly facts: FileFacts }>();
  readonly #byIdentity = new Map<string, Home[]>();
  readonly #byPath = new Map<string, readonly Home[]>();
  /** By path, and for two documents of one object by its identity. */
  readonly #problems = new Map<string, string>();
  #kustomizations: readonly string[] = [];
  #layout: Layout | undefined;
  #ignored: Ignore | undefined;
  #mark = -1;

  constructor(settings: FolderSettings) {
    this.#settings = settings;
    this.#prefix = settings.path && `${settings.path}/`;
  }

  get homes(): Home[] {
    return [...this.#byPath.values()].flat();
  }

  get isEmpty(): boolean {
    return this.#byPath.size === 0 && this.#kustomizations.length === 0;
  }

  /** Whether the file has a say in what the folder declares. */
  concerns(path: string): boolean {
    const layout = this.#layout;
    return this.contains(path) || layout === undefined || layout.routes.has(path) || layout.inputs.has(path);
  }

  /** The folder's own. */
  get kustomizations(): readonly string[] {
    return this.#kustomizations;
  }

  homeOf(name: ObjectName): Home | undefined {
    return this.#byIdentity.get(identityOf(name))?.[0];
  }

  countIn(path: string): number {
    const facts = this.#facts.get(path)?.facts;
    return facts?.role === 'manifests' ? facts.objects.length : 0;
  }

  contains(path: string): boolean {
    return path.startsWith(this.#prefix);
  }

  /** Why no document may be added to the file at this path. */
  objectionTo(path: string): string | undefined {
    const facts = this.#facts.get(path)?.facts;
    if (this.#isPassedOver(path)) return `${path} is ignored`;
    if (this.#layout?.patchFiles.has(path) || isKustomizationFile(path)) return `${path} is kustomize's own`;
    return facts?.role === 'manifests' && facts.isEncrypted
      ? `${path} is encrypted, and holds another object`
      : undefined;
  }

  /** The routes that a new document at this path would have: those of its file, or of the nearest kustomization above. */
  routesTo(path: string): readonly Route[] {
    const above = this.#kustomizations.filter((file) => dirname(file) === '.' || path.startsWith(`${dirname(file)}/`));
    const [nearest] = above.toSorted((a, b) => b.lastIndexOf('/') - a.lastIndexOf('/'));
    return this.#layout?.routes.get(path) ?? this.#layout?.routes.get(nearest ?? '') ?? NO_ROUTE;
  }

  /** Saves reading a file that has just been written. */
  note(tree: Tree, path: string, facts: FileFacts): void {
    this.#facts.set(path, { id: tree.entries.get(path)?.id ?? '', facts });
  }

  /** Catches up with the tree, or with `afresh` also with what is watched. Throws `FolderRefused`. */
  async sync(tree: Tree, { afresh = false }: { afresh?: boolean } = {}): Promise<void> {
    const layout = this.#layout;
    const changed = layout === undefined || afresh ? undefined : tree.changedSince(this.#mark);
    const paths = [...new Set(changed)].filter(
      (path) => this.contains(path) || layout?.routes.has(path) || layout?.inputs.has(path),
    );
    const isStructural = (path: string): boolean =>
      isKustomizationFile(path) ||
      path === this.#prefix + IGNORE_FILE ||
      layout?.inputs.has(path) === true ||
      (layout?.routes.has(path) === true && !tree.entries.has(path));
    // A sync that fails halfway leaves the next one to start over.
    this.#layout = undefined;
    if (layout === undefined || changed === undefined || paths.some(isStructural))
      this.#layout = await this.#rebuild(tree);
    else this.#layout = await this.#index(tree, paths, layout);
    this.#mark = tree.mark();
    const [problem] = this.#problems.values();
    if (problem === undefined) return;
    const more = this.#problems.size > 1 ? `, and there are ${this.#problems.size - 1} more such problems` : '';
    throw new FolderRefused(problem + more);
  }

  async #rebuild(tree: Tree): Promise<Layout> {
    const obstacle = tree.obstacleTo(join(this.#settings.path, 'a file'));
    if (obstacle !== undefined) throw new FolderRefused(obstacle);
    const patterns = await textAtPath(tree, this.#prefix + IGNORE_FILE);
    this.#ignored =
      patterns === undefined ? undefined : ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
    const own = [...tree.entries.keys()].filter((path) => this.contains(path) && !this.#isPassedOver(path));
    this.#kustomizations = own.filter(isKustomizationFile);
    const layout = new Layout(tree, (path) => this.#factsOf(tree, path));
    await layout.follow(this.#kustomizations);

    for (const index of [this.#byIdentity, this.#byPath, this.#problems]) index.clear();
    for (const path of this.#facts.keys()) if (!tree.entries.has(path)) this.#facts.delete(path);
    return this.#index(tree, [...new Set([...own, ...layout.routes.keys()])], layout);
  }

  #isPassedOver(path: string): boolean {
    return (
      this.contains(path) && (isTolerated(path) || this.#ignored?.ignores(path.slice(this.#prefix.length)) === true)
    );
  }

  async #factsOf(tree: Tree, path: string): Promise<FileFacts> {
    const known = this.#facts.get(path);
    if (known !== undefined && known.id === tree.entries.get(path)?.id) return known.facts;
    const facts = await readFacts(tree, path);
    this.note(tree, path, facts);
    return facts;
  }

  async #index(tree: Tree, paths: readonly string[], layout: Layout): Promise<Layout> {
    for (const path of paths) this.#forget(path);
    for (const path of paths) if (!tree.entries.has(path)) this.#facts.delete(path);
    // A document that a kustomization lists counts even if it is ignored, or its object would be written twice.
    const counts = (path: string): boolean =>
      layout.routes.has(path) || !(this.#isPassedOver(path) || layout.patchFiles.has(path));
    const present = paths.filter((path) => tree.entries.has(path) && counts(path));
    for (let start = 0; start < present.length; start += READS_AT_ONCE) {
      const some = present.slice(start, start + READS_AT_ONCE);
      const facts = await Promise.all(some.map((path) => this.#factsOf(tree, path)));
      for (const [index, path] of some.entries())
        this.#learn(path, facts[index] as FileFacts, layout.routes.get(path) ?? NO_ROUTE);
    }
    return layout;
  }

  #forget(path: string): void {
    for (const { name } of this.#byPath.get(path) ?? []) {
      const identity = identityOf(name);
      const others = this.#byIdentity.get(identity)?.filter((home) => home.path !== path) ?? [];
      if (others.length > 0) this.#byIdentity.set(identity, others);
      else this.#byIdentity.delete(identity);
      if (others.length < 2) this.#problems.delete(`\0${identity}`);
    }
    this.#byPath.delete(path);
    this.#problems.delete(path);
  }

  #learn(path: string, facts: FileFacts, routes: readonly Route[]): void {
    if (facts.role === 'foreign') this.#problems.set(path, facts.reason);
    if (facts.role !== 'manifests') return;
    const isOwn = this.contains(path) && !this.#isPassedOver(path);
    const lock = isOwn
      ? routes.length > 1
        ? `several overlays share ${path}`
        : undefined
      : `${path} is not the mirror's to edit`;
    const homes = routes.flatMap((route) =>
      facts.objects.flatMap((written): Home[] => {
        const name = this.#nameOf(written, route);
        if (typeof name !== 'string') return [{ name, path, written, route, isEncrypted: facts.isEncrypted, lock }];
        if (isOwn) this.#problems.set(path, `${path} holds ${identityOf(written)}, ${name}`);
        return [];
      }),
    );
    this.#byPath.set(path, homes);
    for (const home of homes) {
      const identity = identityOf(home.name);
      const [twin] = this.#byIdentity.get(identity) ?? [];
      if (twin) this.#problems.set(`\0${identity}`, `${identity} is declared twice: in ${twin.path} and in ${path}`);
      addTo(this.#byIdentity, identity, home);
    }
  }

  /** Or else why the document stands for nothing that is watched. */
  #nameOf({ group, kind, name, namespace: stated }: Written, route: Route): ObjectName | string {
    const watched = this.#settings.watched(group, kind);
    if (watched === undefined) return 'whose kind the target does not watch';
    if (watched.isNamespaced === undefined) return { group, kind, name, namespace: namespaceOf(route) ?? stated };
    if (!watched.isNamespaced) return { group, kind, name, namespace: undefined };
    const namespace = namespaceOf(route) ?? stated ?? this.#settings.soleNamespace;
    if (namespace === undefined) return 'which states no namespace, though the target reads several';
    if (watched.namespaces?.includes(namespace) === false)
      return `but the target does not watch the namespace ${namespace}`;
    return { group, kind, name, namespace };
  }
}
