import { basename, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { SourceFiles } from '../../model/context.ts';
import { type Diagnostic, problem, UserError, warning } from '../../model/diagnostic.ts';
import { LIMITS } from '../../model/limits.ts';
import { realPath } from '../../support/source-files.ts';
import { OWN_NAME } from '../stack/detect.ts';

const IGNORE_FILE = '.trueupignore';
const KUSTOMIZATION_NAMES: readonly string[] = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

export function isKustomizationFile(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(basename(path));
}

export async function holdsKustomization(folder: string, files: SourceFiles): Promise<boolean> {
  const kinds = await Promise.all(KUSTOMIZATION_NAMES.map((name) => files.kind(join(folder, name))));
  return kinds.includes('file');
}

export function leaveOutHint(root: string, path: string): string {
  const pattern = `/${relative(root, path).split(sep).join('/')}`.replaceAll(/[\\*?[\]]/g, '\\$&');
  return `To leave it out, add the line "${pattern}" to ${join(basename(root), IGNORE_FILE)}.`;
}

export interface Listing {
  /** By name, each folder's in its place. */
  readonly paths: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
  /** Why there may be more, as `Guard.doubt`. */
  readonly doubt?: string | undefined;
}

/** The files under a folder that should hold manifests. */
export async function listManifests(root: string, files: SourceFiles): Promise<Listing> {
  const walk = new Walk(root, files);
  await walk.enter(root, [], 0);
  return walk;
}

/** The file itself, or those under a folder. */
export async function listingAt(path: string, files: SourceFiles): Promise<Listing> {
  return (await files.kind(path)) === 'folder' ? listManifests(path, files) : { paths: [path], diagnostics: [] };
}

/** The file itself, or those under a folder. A kustomization has none. */
export async function plainFilesAt(path: string, files: SourceFiles): Promise<readonly string[]> {
  if ((await files.kind(path)) !== 'folder') return [path];
  return (await holdsKustomization(path, files)) ? [] : (await listManifests(path, files)).paths;
}

/** An ignore file's patterns start at its own folder. */
interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

class Walk implements Listing {
  readonly paths: string[] = [];
  readonly diagnostics: Diagnostic[] = [];
  doubt: string | undefined;
  readonly #root: string;
  readonly #files: SourceFiles;
  readonly #entered = new Set<string>();

  constructor(root: string, files: SourceFiles) {
    this.#root = root;
    this.#files = files;
  }

  async enter(folder: string, outer: readonly Rules[], depth: number): Promise<void> {
    const real = realPath(folder);
    // A link that leads back to a folder adds nothing to it.
    if (this.#entered.has(real)) return;
    this.#entered.add(real);
    if (depth > LIMITS.nesting) {
      this.#refuse(folder, `folders nest deeper than the limit of ${LIMITS.nesting} at ${folder}`, 'Flatten them.');
      return;
    }
    try {
      await this.#read(folder, outer, depth);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.diagnostics.push(...error.diagnostics);
    }
  }

  async #read(folder: string, outer: readonly Rules[], depth: number): Promise<void> {
    const names = await this.#files.list(folder);
    const rules = names.includes(IGNORE_FILE) ? [await this.#rulesIn(folder), ...outer] : outer;
    const paths = names
      .filter((name) => !name.startsWith('.') && name !== 'node_modules' && !OWN_NAME.test(name))
      .map((name) => join(folder, name))
      // What is left out whichever it is need not be looked at, which may be forbidden.
      .filter((path) => rules.length === 0 || !isIgnored(rules, path) || !isIgnored(rules, path + sep));
    const kinds = await Promise.all(paths.map((path) => this.#files.kind(path)));
    const entries = paths
      .map((path, index) => ({ path, kind: kinds[index] }))
      .filter(({ path, kind }) => !isIgnored(rules, kind === 'folder' ? path + sep : path));
    if (
      depth > 0 &&
      this.#refusesAsAWhole(
        folder,
        entries.map(({ path }) => path),
      )
    )
      return;
    for (const { path, kind } of entries) {
      if (kind === 'folder') await this.enter(path, rules, depth + 1);
      else if (MANIFEST_NAME.test(path)) this.paths.push(path);
      else if (kind === undefined) this.#warnOfLink(path);
    }
  }

  /** It may have led to a folder, whose objects now look undeclared. */
  #warnOfLink(path: string): void {
    const doubt = `the link ${relative(this.#root, path)} leads nowhere`;
    this.doubt ??= doubt;
    const message = `${doubt}, so nothing behind it is declared`;
    this.diagnostics.push(warning(message, `Mend it or remove it. ${leaveOutHint(this.#root, path)}`));
  }

  async #rulesIn(folder: string): Promise<Rules> {
    const text = await this.#files.text(join(folder, IGNORE_FILE));
    return { folder, patterns: ignore({ ignorecase: false }).add(text) };
  }

  /** Read one by one, the files of a kustomization or a chart would mean something else. */
  #refusesAsAWhole(folder: string, paths: readonly string[]): boolean {
    const index = paths.find((path) => isKustomizationFile(path) || basename(path) === 'Chart.yaml');
    if (index === undefined) return false;
    const [what, advice] = isKustomizationFile(index)
      ? ['a kustomization', 'Give that folder to -f or to an include of its own.']
      : ['a Helm chart', 'Render it first, as with `helm template`.'];
    this.#refuse(folder, `the folder ${relative(this.#root, folder)} is ${what}, not plain manifests`, advice, index);
    return true;
  }

  #refuse(folder: string, message: string, advice: string, file?: string): void {
    const origin = file === undefined ? undefined : { file, line: 1, column: 1 };
    this.diagnostics.push(problem(message, `${advice} ${leaveOutHint(this.#root, folder)}`, origin));
  }
}

/** The nearest file that has a say decides. */
function isIgnored(rules: readonly Rules[], path: string): boolean {
  for (const { folder, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(join(folder, sep).length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
