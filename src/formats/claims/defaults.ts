import { basename, dirname, join, sep } from 'node:path';
import type { ZodType } from 'zod';
import type { SourceFiles } from '../../model/context.ts';
import { type Diagnostic, didYouMean, problem, warning } from '../../model/diagnostic.ts';
import { asMap, isList, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { homeOf } from '../../support/home.ts';
import type { Problems } from '../../support/problems.ts';
import { type Document, readDocuments } from './document.ts';
import { CLAIMS, SHARED } from './schema.ts';
import { unknownKeys } from './unknown-keys.ts';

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
  top: string = homeOf(folder, dirname(folder)),
): Promise<Shared> {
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
      if (documents[1])
        problems.add([problem('a shared file holds one document', 'Join them.', documents[1].locate([]))]);
      return documents[0];
    }
    return undefined;
  }
  const { strategies } = valuesIn(await nearest(FILES.strategies), SHARED.strategies, problems);
  const claims = await nearest(FILES.claims);
  for (const kind of Object.keys(claims?.data ?? {}).filter((key) => !Object.hasOwn(CLAIMS, key))) {
    const hint = didYouMean(kind, Object.keys(CLAIMS));
    const report = hint ? problem : warning;
    problems.add([report(`there is no kind of claim called "${kind}"`, hint ?? 'Remove it.', claims?.locate([kind]))]);
  }
  return {
    claims,
    repository: filledIn(valuesIn(await nearest(FILES.repository), SHARED.repository, problems), { repo: STARTER }),
    strategies: new Map(
      (isList(strategies) ? strategies : []).map(asMap).map(({ name, values }) => [name as string, asMap(values)]),
    ),
  };
}

/** A slip here would change every repository, so it is an error. */
function valuesIn(document: Document | undefined, schema: ZodType, problems: Problems): PlainMap {
  if (document === undefined) return {};
  const section = ['defaultValues', 'expanderValues'].find((key) => key in document.data);
  if (section === undefined) {
    problems.add([problem('it needs "defaultValues"', 'Put the defaults under that key.', document.locate([]))]);
    return {};
  }
  for (const { path, key, suggestion } of unknownKeys(schema, document.data[section], [section])) {
    const [origin, value] = [document.locate(path), document.at(path)];
    const isEmpty = typeof value === 'object' && Object.keys(value ?? {}).length === 0;
    if (suggestion) problems.add([problem(`there is no key "${key}"`, suggestion, origin)]);
    else if (!isEmpty) problems.add([warning(`"${key}" is not applied`, 'Say it in the claims.', origin)]);
  }
  return asMap(document.data[section]);
}

/** A shared file holds for all claims, which one that lies beside only some of them does not seem to. */
export function checkReach(file: string, claimFiles: readonly string[]): Diagnostic[] {
  const beside = claimFiles.filter((path) => path.startsWith(dirname(file) + sep)).length;
  if (beside === 0 || beside === claimFiles.length) return [];
  const hint = 'Move it up, or give -f each folder by itself.';
  return [problem('it would hold for the claims outside its folder too', hint, { file, line: 1, column: 1 })];
}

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
