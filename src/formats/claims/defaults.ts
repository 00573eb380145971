import { basename, dirname, join } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import { problem } from '../../model/diagnostic.ts';
import { isList, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { homeOf } from '../../support/home.ts';
import type { Problems } from '../../support/problems.ts';
import { type Document, readDocuments } from './document.ts';

const FILES = {
  claims: ['claims_defaults'],
  repository: ['defaults_github_repository'],
  strategies: ['branch_strategies', 'expander_branch_strategies'],
} as const;

const STEMS: ReadonlySet<string> = new Set(Object.values(FILES).flat());

export const isDefaultsFile = (path: string): boolean => STEMS.has(basename(path).replace(/\.ya?ml$/, ''));

/** The files that all claims share. Capture never edits them. */
export interface Shared {
  /** A partial claim for each kind. */
  readonly claims: Document | undefined;
  /** What a repository has where neither its claim nor that says. */
  readonly repository: PlainMap;
  /** By name: a `defaultBranch` and `branchProtections`. */
  readonly strategies: ReadonlyMap<string, PlainMap>;
}

/** Firestartr's own for a new organisation. */
const STARTER: PlainMap = {
  allowMergeCommit: true,
  allowSquashMerge: true,
  allowRebaseMerge: true,
  allowAutoMerge: false,
  deleteBranchOnMerge: false,
  autoInit: true,
  hasIssues: true,
};

/** Each is the nearest of its name: in the folder or its `.config`, and so on up to the repository's root. */
export async function readShared(
  folder: string,
  listed: readonly string[],
  files: SourceFiles,
  problems: Problems,
): Promise<Shared> {
  const top = homeOf(folder, dirname(folder));
  const folders = [folder];
  for (let each = folder; each !== top && dirname(each) !== each; ) folders.push((each = dirname(each)));

  async function nearest(stems: readonly string[]): Promise<Document | undefined> {
    const names = stems.flatMap((stem) => [`${stem}.yaml`, `${stem}.yml`]);
    const inside = listed.filter((path) => names.includes(basename(path)));
    const [first, second] = inside;
    if (second)
      problems.add([
        problem(`${first} is there too, and only one can count`, 'Keep one.', { file: second, line: 1, column: 1 }),
      ]);
    for (const path of [
      ...inside,
      ...folders.flatMap((each) => names.flatMap((name) => [join(each, name), join(each, '.config', name)])),
    ]) {
      if ((await files.kind(path)) !== 'file') continue;
      const { documents, diagnostics } = await readDocuments(path, files);
      problems.add(diagnostics);
      return documents[0];
    }
    return undefined;
  }
  const valuesOf = (document: Document | undefined): PlainMap =>
    mapAt(document?.data.defaultValues ?? document?.data.expanderValues);
  const { strategies } = valuesOf(await nearest(FILES.strategies));
  return {
    claims: await nearest(FILES.claims),
    repository: filledIn(valuesOf(await nearest(FILES.repository)), { repo: STARTER }),
    strategies: new Map(
      (isList(strategies) ? strategies : []).map(mapAt).map(({ name, values }) => [name as string, mapAt(values)]),
    ),
  };
}

export const mapAt = (value: Plain | undefined): PlainMap => (isMap(value) ? value : {});

/** What is written stays. A `sync` is taken whole from one side. */
export function filledIn(written: PlainMap, defaults: PlainMap, depth = 0): PlainMap {
  const filled = Object.entries(defaults).map(([key, value]): [string, Plain] => {
    const own = member(written, key);
    if (own === undefined) return [key, value];
    return [
      key,
      isMap(own) && isMap(value) && !(key === 'sync' && depth === 2) ? filledIn(own, value, depth + 1) : own,
    ];
  });
  return { ...written, ...Object.fromEntries(filled) };
}
