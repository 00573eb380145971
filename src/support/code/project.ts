import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import { cached } from '../collections.ts';
import { realPath } from '../source-files.ts';
import { CODE, isEditable, projectOf } from './edited-copy.ts';
import { Module } from './module.ts';

const ENDINGS = ['.ts', '.js', '.json', '/index.ts', '/index.js'];
const COMPILER_MARKS = /^\/\/# sourceMappingURL=|^Object\.defineProperty\(exports, "__esModule"/m;
const projects = new WeakMap<SourceFiles, Map<string, Project>>();

/** The code that may be edited, parsed as it is asked for. */
export class Project {
  readonly folder: string;
  readonly #files: SourceFiles;
  readonly #root: string;
  readonly #modules = new Map<string, Promise<Module | undefined>>();

  private constructor(files: SourceFiles, folder: string) {
    this.#files = files;
    this.folder = folder;
    this.#root = projectOf(folder);
  }

  static of(files: SourceFiles, folder: string): Project {
    const byFolder = cached(projects, files, () => new Map<string, Project>());
    return cached(byFolder, folder, () => new Project(files, folder));
  }

  /** Undefined for a package's file, one outside the project, a compiler's output, and what is not code. */
  module(file: string): Promise<Module | undefined> {
    return cached(this.#modules, realPath(file), async () => {
      if (!CODE.test(file) || !isEditable(this.#root, file)) return undefined;
      try {
        const text = await this.#files.text(file);
        return file.endsWith('js') && COMPILER_MARKS.test(text) ? undefined : new Module(realPath(file), text);
      } catch {
        return undefined;
      }
    });
  }

  async imported(specifier: string, by: Module): Promise<Module | undefined> {
    const paths = specifier.startsWith('.') ? [resolve(dirname(by.file), specifier)] : await this.#named(specifier, by);
    const written = (path: string): string[] => [path.replace(/\.([cm]?)js$/, '.$1ts'), path];
    for (const file of paths.flatMap((path) => [...written(path), ...ENDINGS.map((ending) => path + ending)]))
      if ((await this.#files.kind(file)) === 'file') return this.module(file);
    return undefined;
  }

  /** Where a name may lead that is not a path: to one of `paths` in tsconfig.json, or to a package of the workspace. */
  async #named(specifier: string, by: Module): Promise<string[]> {
    const config = await this.#files.text(join(this.folder, 'tsconfig.json')).catch(() => '');
    const base = resolve(this.folder, /"baseUrl"\s*:\s*"(.*?)"/.exec(config)?.[1] ?? '.');
    const aliases = [...config.matchAll(/"([^"*]+)(\*?)"\s*:\s*\[\s*"([^"]+)"/g)].flatMap(
      ([, name = '', star, to = '']) =>
        (star ? specifier.startsWith(name) : specifier === name)
          ? resolve(base, to.split('*').join(specifier.slice(name.length)))
          : [],
    );
    try {
      return [...aliases, createRequire(by.file).resolve(specifier)];
    } catch {
      return aliases;
    }
  }
}
