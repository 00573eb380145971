/** Keeps a snapshot from undoing the commits that the folder's stack has yet to apply. */
import type { Tree } from '../../git/writer/tree.ts';
import { equal, type PlainMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { textAt } from '../../support/pick.ts';
import type { Mirrored, Named } from '../model.ts';
import { Catalogue, type Home } from './catalogue.ts';
import { Documents } from './documents.ts';
import { textAtPath } from './file-facts.ts';
import { nameIn } from './pass.ts';
import { render } from './render.ts';
import { spelledAs, withNamespace } from './revise.ts';
import { FolderRefused, type FolderSettings } from './settings.ts';

interface Version {
  readonly tree: Tree;
  readonly catalogue: Catalogue;
}

/** The folder as its stack last applied it, beside the folder as it is. */
export class Applied {
  readonly #then: Version | undefined;
  readonly #now: Version;
  readonly #documents = new Map<string, Promise<Documents>>();

  private constructor(then: Version | undefined, now: Version) {
    [this.#then, this.#now] = [then, now];
  }

  /** With no tree, nothing is known to have been applied. */
  static async open(tree: Tree | undefined, now: Version, settings: FolderSettings): Promise<Applied> {
    if (tree === undefined) return new Applied(undefined, now);
    const catalogue = new Catalogue(settings);
    await catalogue.sync(tree).catch((error: unknown) => {
      if (!(error instanceof FolderRefused)) throw error;
    });
    return new Applied({ tree, catalogue }, now);
  }

  /** Whether the cluster has had its document as it is now, so that its absence is somebody's deletion. */
  isDeployed(object: Named): boolean {
    return this.#then !== undefined && inputsOf(this.#then, object) === inputsOf(this.#now, object);
  }

  /** What is to be written of it: only how it differs from what was applied. Undefined if that is nothing. */
  async editOf(object: Mirrored): Promise<(Mirrored & { readonly before?: PlainMap }) | undefined> {
    const home = this.#then?.catalogue.homeOf(nameIn(object));
    if (home === undefined || this.isDeployed(object)) return object;
    const [then, now] = [this.#then?.tree, this.#now.tree].map((tree) => tree?.entries.get(home.path)?.id);
    if (home.isEncrypted) return then === now ? object : undefined;
    const before = render((await this.#documentsOf(home)).find(home.written), home.route);
    const live = withNamespace(object.content, textAt(before, 'metadata', 'namespace'));
    const content = spelledAs(before, live, object.collection.group);
    return equal(content, before) ? undefined : { ...object, content, before };
  }

  #documentsOf({ path }: Home): Promise<Documents> {
    const { tree } = this.#then as Version;
    return cached(this.#documents, path, async () => new Documents(path, await textAtPath(tree, path)));
  }
}

/** Equal while all the files that make an object are. */
function inputsOf({ tree, catalogue }: Version, object: Named): string | undefined {
  const home = catalogue.homeOf(nameIn(object));
  const layers = home?.route.flatMap(({ file, patches }) => [file, ...patches.map((patch) => patch.file)]) ?? [];
  return home && [home.path, ...layers].map((path) => tree.entries.get(path)?.id).join();
}
