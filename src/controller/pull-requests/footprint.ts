import { dirname, relative, resolve } from 'node:path';
import type { Stack } from '../../engine/stack.ts';
import type { SourceFiles } from '../../model/context.ts';
import { realPath } from '../../support/source-files.ts';

/** The paths of a repository that a stack's source rests on. */
export class Footprint {
  /** With the folders above them, any of which may be a link. */
  readonly #read: Set<string>;
  /** Where something new might come to be read. */
  readonly #searched = new Set<string>();
  /** All that is in these counts as read. */
  readonly #folders = new Set<string>();

  /** Paths start at the repository's root, as the stack's folder does. */
  constructor(folder: string) {
    this.#read = new Set(lineageOf(nameOf(folder)));
  }

  watching(files: SourceFiles, root: string): SourceFiles {
    const namesOf = (path: string): string[] => [path, realPath(path)].map((each) => relative(root, each) || '.');
    const read = (path: string): string => {
      for (const name of namesOf(path).flatMap(lineageOf)) this.#read.add(name);
      return path;
    };
    const searched = (path: string): string => {
      for (const name of namesOf(path)) this.#searched.add(name);
      return path;
    };
    return {
      text: (path) => files.text(read(path)),
      content: (path) => files.content(read(path)),
      list: (folder) => files.list(searched(folder)),
      async kind(path) {
        const kind = await files.kind(path);
        if (kind !== 'folder') searched(path);
        return kind;
      },
    };
  }

  /** For what a program reads by itself. */
  addFolder(folder: string): void {
    this.#folders.add(nameOf(folder));
  }

  addModulesOf({ source }: Stack, root: string): void {
    for (const { type, spec, folder } of source.declarations) {
      if (type !== 'terraform.workspace') continue;
      for (const path of [spec.module, spec.root, spec.varFiles].flat())
        if (typeof path === 'string') this.addFolder(relative(root, resolve(folder, path)));
    }
  }

  reads(paths: readonly string[]): boolean {
    return paths.some((path) => this.#read.has(path) || lineageOf(path).some((each) => this.#folders.has(each)));
  }

  searches(paths: readonly string[]): boolean {
    return paths.some((path) => lineageOf(path).some((each) => this.#searched.has(each)));
  }
}

const nameOf = (path: string): string => relative('/', resolve('/', path)) || '.';

/** `a/b`, `a` and `.`. */
function lineageOf(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...lineageOf(dirname(path))];
}
