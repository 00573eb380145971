import { join } from 'node:path/posix';
import type { Tree } from '../../git/writer/tree.ts';
import { groupBy } from '../../support/collections.ts';
import { keyOf, type LiveChange, type Named, type PruneMode, type Snapshot, type Unmirrored } from '../model.ts';
import { Applied } from './applied.ts';
import { Catalogue } from './catalogue.ts';
import { Entries } from './kustomizations.ts';
import { type Action, type Edited, nameIn, Pass } from './pass.ts';
import type { FolderSettings } from './settings.ts';

export interface Outcome extends Omit<Edited, 'effective'> {
  readonly prune: PruneMode;
}

export interface Planned extends Outcome {
  /** Does on a newer tree what was decided here, and never more. */
  readonly redo: (tree: Tree) => Promise<Outcome>;
}

const BOOTSTRAP_FILE = 'empty-list.yaml';
const BOOTSTRAP =
  '# Keeps this folder in Git, and a folder of manifests, while it holds no object.\napiVersion: v1\nkind: List\nitems: []\n';

/** One target's files. Its methods throw `FolderRefused` before they make any edit. */
export class Folder {
  readonly #settings: FolderSettings;
  readonly #catalogue: Catalogue;
  readonly #entries: Entries;

  constructor(settings: FolderSettings) {
    this.#settings = settings;
    this.#catalogue = new Catalogue(settings);
    this.#entries = new Entries(this.#catalogue);
  }

  /** Only looks. */
  scan(tree: Tree): Promise<void> {
    return this.#catalogue.sync(tree, { afresh: true });
  }

  concerns(path: string): boolean {
    return this.#catalogue.concerns(path);
  }

  hasDocument(object: Named): boolean {
    return this.#catalogue.homeOf(nameIn(object)) !== undefined;
  }

  /** With `keepsAll`, as for a commit request, a replay also writes the objects that needed no edit at first. */
  async apply(
    tree: Tree,
    changes: readonly LiveChange[],
    { keepsAll = false }: { keepsAll?: boolean } = {},
  ): Promise<Planned> {
    await this.#catalogue.sync(tree);
    const actions = changes.map(
      (object): Action =>
        object.operation === 'DELETE' ? { kind: 'delete', object, isSweep: false } : { kind: 'put', object },
    );
    return this.#plan(tree, actions, keepsAll);
  }

  async resync(tree: Tree, snapshots: readonly Snapshot[]): Promise<Planned> {
    await this.scan(tree);
    const puts = snapshots.flatMap(({ objects }) =>
      objects.map((object): Action => ({ kind: 'put', object: { ...object, operation: 'UPDATE' } })),
    );
    const sweeps = this.#missingFrom(snapshots).map((object): Action => ({ kind: 'delete', object, isSweep: true }));
    return this.#plan(tree, [...puts, ...sweeps], false);
  }

  /** As `resync`, but what has been committed since the `applied` tree stands, unless the cluster has changed it too. */
  async resyncSince(
    tree: Tree,
    snapshots: readonly Snapshot[],
    applied: Tree | 'rewound' | undefined,
  ): Promise<Planned> {
    await this.scan(tree);
    // A folder or commits that have gone do not ask for their objects to be deleted.
    const isLost = applied === 'rewound' || this.#catalogue.isEmpty;
    const since = await Applied.open(
      isLost ? undefined : applied,
      { tree, catalogue: this.#catalogue },
      this.#settings,
    );
    const actions: Action[] = [];
    for (const object of snapshots.flatMap(({ objects, echoes = [] }) =>
      isLost ? [...objects, ...echoes] : objects,
    )) {
      const edit = await since.editOf(object);
      if (edit) actions.push({ kind: 'put', object: { ...edit, operation: 'UPDATE' } });
    }
    for (const object of this.#missingFrom(snapshots))
      if (since.isDeployed(object)) actions.push({ kind: 'delete', object, isSweep: true });
    return this.#plan(tree, actions, false);
  }

  /** The documents within the scope of a list that it does not have. */
  #missingFrom(snapshots: readonly Snapshot[]): Named[] {
    const homes = groupBy(this.#catalogue.homes, ({ name }) => `${name.group}/${name.kind}`);
    return snapshots.flatMap(({ collection, objects, spared, keepsMissing }) => {
      const present = new Set(
        [...objects, ...spared].map(({ namespace, name }) => keyOf({ collection, namespace, name })),
      );
      return ((!keepsMissing && homes.get(`${collection.group}/${collection.kind}`)) || [])
        .map(({ name: { namespace, name } }) => ({ collection, namespace, name }))
        .filter(
          (object) => (collection.namespace ?? object.namespace) === object.namespace && !present.has(keyOf(object)),
        );
    });
  }

  async #plan(tree: Tree, actions: readonly Action[], keepsAll: boolean): Promise<Planned> {
    const prune = this.#settings.prune();
    const { effective, ...outcome } = await this.#perform(tree, actions, prune);
    const done = new Map(effective.map((action) => [action.object, action]));
    const kept = keepsAll
      ? actions.filter((action) => isAllowed(action, prune)).map((action) => done.get(action.object) ?? action)
      : effective;
    return { ...outcome, redo: this.#replayOf(kept) };
  }

  /** Apart, so that a write which awaits its push holds on to nothing but its actions. */
  #replayOf(actions: readonly Action[]): Planned['redo'] {
    return async (tree) => {
      await this.#catalogue.sync(tree);
      return this.#perform(tree, actions, this.#settings.prune());
    };
  }

  async #perform(tree: Tree, actions: readonly Action[], prune: PruneMode): Promise<Edited & Outcome> {
    const withheld = actions.filter((action) => !isAllowed(action, prune)).map(({ object }) => object);
    const hasDocument = (object: Named): boolean => this.hasDocument(object);
    const reason = `it is gone from the cluster, and the prune mode is ${prune}`;
    const retained = withheld
      .filter(hasDocument)
      .map(
        ({ collection, namespace, name }): Unmirrored => ({ collection, namespace, name, outcome: 'retained', reason }),
      );
    const agreed = withheld.filter((object) => !hasDocument(object));
    const pass = new Pass(tree, this.#settings, this.#catalogue, this.#entries);
    const edited = await pass.perform(actions.filter((action) => isAllowed(action, prune)));
    if (this.#settings.isApplied && this.#catalogue.isEmpty) await this.#bootstrap(tree, pass);
    // An object that waited for a shared entry may have got it later in the same write.
    const settled = new Set(edited.unmirrored.length > 0 ? edited.agreed.map(keyOf) : []);
    const unmirrored = [...edited.unmirrored.filter((object) => !settled.has(keyOf(object))), ...retained];
    return { ...edited, agreed: [...edited.agreed, ...agreed], unmirrored, prune };
  }

  async #bootstrap(tree: Tree, pass: Pass): Promise<void> {
    const path = join(this.#settings.path, BOOTSTRAP_FILE);
    if (!tree.entries.has(path) && tree.obstacleTo(path) === undefined) tree.write(path, BOOTSTRAP);
    if (this.#settings.encryption.recipients.length > 0) await pass.keepRules({ mayCreate: true });
  }
}

function isAllowed(action: Action, prune: PruneMode): boolean {
  return action.kind === 'put' || prune === 'Always' || (prune === 'OnEvent' && !action.isSweep);
}
