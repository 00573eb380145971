import { extname, join } from 'node:path';
import type { SourceFiles } from '../../../model/context.ts';
import { cached } from '../../../support/collections.ts';
import { variablesAt } from './ansible-yaml.ts';
import { isVaultFile, readAnsibleData } from './data-file.ts';
import type { Variables } from './groups.ts';

/** In the order in which Ansible looks for them. */
export const YAML_ENDINGS: readonly string[] = ['', '.yml', '.yaml', '.json'];

export interface VarsFile {
  readonly path: string;
  /** Undefined if the whole file is encrypted. */
  readonly variables: Variables | undefined;
}

/** The files in `group_vars` and `host_vars` folders. Only those of hosts and their groups are read. */
export class VarsFiles {
  readonly #files: SourceFiles;
  readonly #leftOut: ReadonlySet<string>;
  readonly #listings = new Map<string, Promise<ReadonlySet<string>>>();
  readonly #read = new Map<string, Promise<VarsFile[]>>();

  constructor(files: SourceFiles, leftOut: ReadonlySet<string>) {
    this.#files = files;
    this.#leftOut = leftOut;
  }

  /** What `folder` holds for the host or group `name`, weakest first. */
  async of(folder: string, name: string): Promise<VarsFile[]> {
    const listing = await cached(this.#listings, folder, async () => {
      const isThere = !this.#leftOut.has(folder) && (await this.#files.kind(folder)) === 'folder';
      return new Set(isThere ? await this.#files.list(folder) : []);
    });
    const ending = YAML_ENDINGS.find((each) => listing.has(name + each));
    if (ending === undefined) return [];
    const path = join(folder, name + ending);
    return cached(this.#read, path, () => this.#under(path));
  }

  async #under(path: string): Promise<VarsFile[]> {
    if (this.#leftOut.has(path)) return [];
    if ((await this.#files.kind(path)) !== 'folder') {
      const text = await this.#files.text(path);
      const file = isVaultFile(text) ? undefined : readAnsibleData(path, text);
      return [{ path, variables: file && variablesAt(file, [], file.data) }];
    }
    const found: VarsFile[] = [];
    for (const name of await this.#files.list(path)) {
      if (name.startsWith('.') || name.endsWith('~') || !YAML_ENDINGS.includes(extname(name))) continue;
      found.push(...(await this.#under(join(path, name))));
    }
    return found;
  }
}
