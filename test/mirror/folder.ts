import { KUBECTL_YAML } from '../../src/formats/manifests/dialect.ts';
import { MemoryTree } from '../../src/git/writer/tree.ts';
import { Folder, type Planned } from '../../src/mirror/folder/folder.ts';
import type { FolderSettings } from '../../src/mirror/folder/settings.ts';
import { type LiveChange, objectName, type PruneMode, type Snapshot } from '../../src/mirror/model.ts';
import { readYaml } from '../../src/support/yaml/read.ts';
import { CONFIG_MAPS, DEPLOYMENTS, NAMESPACES, ROLES, SECRETS, SERVICES, TOKENS } from './changes.ts';

export const parse = (text: string | undefined) => readYaml('', text ?? '', KUBECTL_YAML).documents;

/** A tree that holds these files. */
export function treeOf(files: Record<string, string>) {
  const tree = new MemoryTree(() => Promise.reject(new Error('all its files are in memory')));
  for (const [path, text] of Object.entries(files)) tree.write(path, text);
  tree.takeChanges();
  return tree;
}

/** The folder `prod` of a repository. Names of files start there. */
export class TestFolder {
  readonly tree: MemoryTree;
  readonly folder: Folder;
  prune: PruneMode = 'Always';

  constructor(files: Record<string, string> = {}, settings: Partial<FolderSettings> = {}) {
    this.tree = treeOf(Object.fromEntries(Object.entries(files).map(([name, text]) => [pathOf(name), text])));
    const types = [CONFIG_MAPS, DEPLOYMENTS, NAMESPACES, ROLES, SECRETS, SERVICES, TOKENS];
    this.folder = new Folder({
      path: 'prod',
      prune: () => this.prune,
      placement: {},
      serializeNamespace: undefined,
      soleNamespace: undefined,
      isSensitive: ({ resource }) => resource === 'secrets' || resource === 'tokens',
      encryption: { recipients: [], identities: [], pepper: '' },
      watched(group, kind) {
        const type = types.find((each) => each.group === group && each.kind === kind);
        return type && { isNamespaced: type.isNamespaced, namespaces: ['shop', 'blog'] };
      },
      now: () => new Date(),
      ...settings,
    });
  }

  get names() {
    return [...this.tree.entries.keys()].map(nameOf).sort();
  }

  async read(name: string) {
    return (await this.tree.read(pathOf(name)))?.toString();
  }

  async files() {
    return Object.fromEntries(
      await Promise.all(this.names.map(async (name) => [name, (await this.read(name)) ?? ''] as const)),
    );
  }

  /** As a colleague's commit would. */
  commit(name: string, text: string | null) {
    if (text === null) this.tree.remove(pathOf(name));
    else this.tree.write(pathOf(name), text);
    this.tree.takeChanges();
  }

  async apply(...changes: LiveChange[]) {
    return this.#end(await this.folder.apply(this.tree, changes));
  }

  async resync(...snapshots: Snapshot[]) {
    return this.#end(await this.folder.resync(this.tree, snapshots));
  }

  #end(planned: Planned) {
    const changed = this.tree.takeChanges().map(({ path }) => nameOf(path));
    const notes = planned.unmirrored.map((object) => `${object.outcome} ${objectName(object)}: ${object.reason}`);
    return { ...planned, changed: changed.sort(), notes };
  }
}

const pathOf = (name: string) => (name.startsWith('../') ? name.slice(3) : `prod/${name}`);
const nameOf = (path: string) => (path.startsWith('prod/') ? path.slice(5) : `../${path}`);
