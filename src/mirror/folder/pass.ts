import { dirname, join } from 'node:path/posix';
import type { Tree } from '../../git/writer/tree.ts';
import { equal } from '../../model/value.ts';
import type { ObjectName } from '../../platforms/kubernetes/names.ts';
import { cached, groupBy } from '../../support/collections.ts';
import type { Mirrored, Named, Unmirrored } from '../model.ts';
import type { Catalogue, Home } from './catalogue.ts';
import { Documents } from './documents.ts';
import { factsOfManifests, textAtPath } from './file-facts.ts';
import { type Entries, listResources, unlistReplicas, unlistResources } from './kustomizations.ts';
import { namespaceOf } from './layout.ts';
import { declaredTemplate, placedPath, USUAL_TEMPLATE } from './placement.ts';
import { patchesFor, replicaEntry } from './render.ts';
import { prove, revise, type Upsert, withNamespace } from './revise.ts';
import { type FolderSettings, ObjectRefused } from './settings.ts';

/** One thing that a write does. A replay does the same ones again. */
export type Action =
  | { readonly kind: 'put'; readonly object: Upsert /** Where it was written at first. */; readonly path?: string }
  | { readonly kind: 'delete'; readonly object: Named; readonly isSweep: boolean };

export interface Edited {
  readonly counts: { created: number; updated: number; deleted: number };
  /** Git now has these as the cluster does. */
  readonly agreed: Named[];
  readonly unmirrored: Unmirrored[];
  /** The actions that changed a file. */
  readonly effective: Action[];
}

type Put = Action & { readonly kind: 'put' };

const NO_RECIPIENT = 'it is written only encrypted, and the target has no age recipient';

export const nameIn = ({ collection: { group, kind }, namespace, name }: Named): ObjectName => ({
  group,
  kind,
  namespace,
  name,
});
const sealing = (): Promise<typeof import('./sealed.ts')> => import('./sealed.ts');

/** Carries out one write's actions on a tree. An object that cannot be written does not hold up the rest. */
export class Pass {
  readonly #result: Edited = {
    counts: { created: 0, updated: 0, deleted: 0 },
    agreed: [],
    unmirrored: [],
    effective: [],
  };
  readonly #tree: Tree;
  readonly #settings: FolderSettings;
  readonly #catalogue: Catalogue;
  readonly #entries: Entries;

  constructor(tree: Tree, settings: FolderSettings, catalogue: Catalogue, entries: Entries) {
    this.#tree = tree;
    this.#settings = settings;
    this.#catalogue = catalogue;
    this.#entries = entries;
  }

  async perform(actions: readonly Action[]): Promise<Edited> {
    const puts = actions.filter((action) => action.kind === 'put');
    const fresh = puts.filter(({ object }) => this.#homeOf(object) === undefined);
    await this.#byFile(puts, (action, home, documents) => this.#update(action, home, documents));
    await this.#deleteAll(actions.filter((action) => action.kind === 'delete'));
    await this.#createAll(fresh);
    await this.#catalogue.sync(this.#tree);
    return this.#result;
  }

  #homeOf(object: Named): Home | undefined {
    return this.#catalogue.homeOf(nameIn(object));
  }

  /** `work` says whether it changed anything. */
  async #attempt(action: Action, count: keyof Edited['counts'], work: () => Promise<boolean> | boolean): Promise<void> {
    const { collection, namespace, name } = action.object;
    try {
      if (await work()) {
        this.#result.counts[count]++;
        this.#result.effective.push(action);
      }
      this.#result.agreed.push({ collection, namespace, name });
    } catch (error) {
      if (!(error instanceof ObjectRefused)) throw error;
      this.#result.unmirrored.push({ collection, namespace, name, outcome: error.outcome, reason: error.message });
    }
  }

  /** Opens each file that holds some of the objects once. */
  async #byFile<A extends Action>(
    actions: readonly A[],
    work: (action: A, home: Home, documents: Documents) => Promise<void>,
  ): Promise<void> {
    for (const [path, some] of groupBy(actions, ({ object }) => this.#homeOf(object)?.path)) {
      if (path === undefined) continue;
      const text = await textAtPath(this.#tree, path);
      const documents = new Documents(path, text);
      for (const action of some) await work(action, this.#homeOf(action.object) as Home, documents);
      if (documents.text !== text) this.#save(path, documents);
    }
  }

  #save(path: string, documents: Documents): void {
    const { text } = documents;
    if (text === undefined) return this.#tree.remove(path);
    this.#tree.write(path, text);
    this.#catalogue.note(this.#tree, path, factsOfManifests(documents.manifests, false));
  }

  #update({ object }: Put, home: Home, documents: Documents): Promise<void> {
    const { path, lock, written, route } = home;
    return this.#attempt({ kind: 'put', object, path }, 'updated', async () => {
      if (home.isEncrypted || this.#settings.isSensitive(object.collection)) return this.#updateEncrypted(object, home);
      this.#entries.forget(home);
      const old = documents.find(written);
      const { document, entries } = revise(old, object, route);
      const isEdited = !equal(document, old);
      if (isEdited && lock !== undefined) throw new ObjectRefused(lock);
      if (entries.length > 0) {
        for (const waited of await this.#entries.edit(this.#tree, entries, home, object))
          this.#result.agreed.push(waited);
        await this.#catalogue.sync(this.#tree);
      }
      if (isEdited) documents.replace(written, document);
      return isEdited || entries.length > 0;
    });
  }

  async #updateEncrypted(object: Upsert, home: Home): Promise<boolean> {
    const { recipients, identities } = this.#settings.encryption;
    if (!home.isEncrypted) throw new ObjectRefused(`${home.path} holds it in clear: encrypt that file, or remove it`);
    if (recipients.length + identities.length === 0) throw new ObjectRefused(NO_RECIPIENT, 'skipped');
    const text = (await textAtPath(this.#tree, home.path)) ?? '';
    const edited = await (await sealing()).reseal(text, home, object, this.#settings);
    if (edited === text) return false;
    if (home.lock !== undefined) throw new ObjectRefused(home.lock);
    this.#tree.write(home.path, edited);
    await this.keepRules({ mayCreate: false });
    return true;
  }

  async #deleteAll(actions: readonly Action[]): Promise<void> {
    const emptied = new Map<string, Set<string>>();
    for (const { object } of actions) if (this.#homeOf(object) === undefined) this.#result.agreed.push(object);
    await this.#byFile(actions, (action, home, documents) =>
      this.#attempt(action, 'deleted', async () => {
        const isLast = await this.#delete(home, documents);
        const [layer] = home.route;
        if (isLast && layer) cached(emptied, layer.file, () => new Set()).add(home.path);
        return true;
      }),
    );
    for (const [file, paths] of emptied) await unlistResources(this.#tree, file, paths);
    if (actions.length > 0) await this.#catalogue.sync(this.#tree);
  }

  /** Says whether the file has gone with it. */
  async #delete({ path, lock, written, route, isEncrypted }: Home, documents: Documents): Promise<boolean> {
    if (lock !== undefined) throw new ObjectRefused(lock);
    const { group, kind, name, namespace } = written;
    const stub = { apiVersion: `${group}/`, kind, metadata: { name, ...(namespace && { namespace }) } };
    const patch = patchesFor(stub, route).find(({ target }) => target === undefined);
    if (patch) throw new ObjectRefused(`${patch.file} patches it, and would fail without it`);
    if (isEncrypted && this.#catalogue.countIn(path) > 1)
      throw new ObjectRefused(`${path} is encrypted together with other objects`);
    if (isEncrypted) this.#tree.remove(path);
    else documents.remove(written);
    for (const layer of route) if (replicaEntry(stub, layer)) await unlistReplicas(this.#tree, layer.file, name);
    return isEncrypted || !documents.isThere;
  }

  async #createAll(actions: readonly Put[]): Promise<void> {
    const listed = new Map<string, Set<string>>();
    for (const [path, some] of groupBy(actions, (action) => action.path ?? this.#pathFor(action.object))) {
      const objection = this.#tree.obstacleTo(path) ?? this.#catalogue.objectionTo(path);
      const text = objection === undefined ? await textAtPath(this.#tree, path) : undefined;
      const documents = new Documents(path, text);
      for (const { object } of some) {
        await this.#attempt({ kind: 'put', object, path }, 'created', async () => {
          const kustomization = await this.#create(object, path, documents, objection);
          if (kustomization !== undefined) cached(listed, kustomization, () => new Set()).add(path);
          return true;
        });
      }
      if (documents.text !== text) this.#save(path, documents);
    }
    for (const [file, paths] of listed) await listResources(this.#tree, file, paths);
  }

  #pathFor(object: Upsert): string {
    const { placement, path, isSensitive } = this.#settings;
    const whole: Mirrored = { ...object, content: object.content ?? {} };
    const place = (folder: string, template: string): string =>
      join(folder, placedPath(template, whole, isSensitive(object.collection)));
    const template = declaredTemplate(placement, whole);
    const [kustomization, other] = this.#catalogue.kustomizations;
    if (template !== undefined || kustomization === undefined || other !== undefined)
      return place(path, template ?? USUAL_TEMPLATE);
    const [route = []] = this.#catalogue.routesTo(kustomization);
    const isImplied = (namespaceOf(route) ?? this.#settings.soleNamespace) !== undefined;
    return place(dirname(kustomization), `${isImplied ? '' : '{namespace}-'}{resource}-{name}.yaml`);
  }

  /** Gives the kustomization that is to list the file. */
  async #create(
    object: Upsert,
    path: string,
    documents: Documents,
    objection: string | undefined,
  ): Promise<string | undefined> {
    const { serializeNamespace, isSensitive, encryption } = this.#settings;
    const skip = (reason: string): never => {
      throw new ObjectRefused(reason, 'placement-skipped');
    };
    if (object.patch) throw new ObjectRefused(`Git has no document for its ${object.patch.label} to edit`, 'skipped');
    if (isSensitive(object.collection) && encryption.recipients.length === 0)
      throw new ObjectRefused(NO_RECIPIENT, 'skipped');
    if (objection !== undefined) skip(objection);
    const [route = [], otherRoute] = this.#catalogue.routesTo(path);
    if (otherRoute !== undefined) skip(`several overlays would share ${path}`);
    const supplied = object.namespace && namespaceOf(route);
    if (supplied !== undefined && supplied !== object.namespace)
      skip(`${route.at(-1)?.file} would put it in the namespace ${supplied}`);
    const document = withNamespace(
      object.content,
      (serializeNamespace ?? supplied === undefined) ? object.namespace : undefined,
    );
    prove(document, route, document);

    if (
      isSensitive(object.collection)
        ? this.#tree.entries.has(path) || documents.isThere
        : this.#tree.entries.has(path) && !documents.isThere
    )
      skip(`${path} holds another object, and an encrypted one has a file to itself`);
    if (isSensitive(object.collection)) {
      const { sealNew } = await sealing();
      this.#tree.write(path, await sealNew(object, document, this.#settings));
      await this.keepRules({ mayCreate: true });
    } else documents.append(document);
    return route[0]?.file;
  }

  async keepRules({ mayCreate }: { mayCreate: boolean }): Promise<void> {
    const { revisedRules, RULE_FILE } = await sealing();
    const path = join(this.#settings.path, RULE_FILE);
    if (!mayCreate && !this.#tree.entries.has(path)) return;
    const text = revisedRules(await textAtPath(this.#tree, path), this.#settings);
    if (text !== undefined) this.#tree.write(path, text);
  }
}
