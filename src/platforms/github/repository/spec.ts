import * as z from 'zod';
import type { FieldPath } from '../../../model/field-path.ts';
import { type FieldTraits, InvalidSpec } from '../../../model/resource-type.ts';
import { isMap, mapValues, type PlainMap, type Value, type ValueMap } from '../../../model/value.ts';
import { LOGIN } from '../client/settings.ts';
import { fold, roleOf, slugOf } from '../names.ts';
import { asText, EXCLUSIVE, flag, refuseNamesakes, SCALAR, TEXT, VARIABLE_NAME } from '../spec.ts';
import { CODEOWNERS, rulesText } from './codeowners.ts';

/** What each says, by our name. GitHub's is that in snake case. */
export const FLAGS: Readonly<Record<string, string>> = {
  allowMergeCommit: 'Pull requests may be merged with a merge commit.',
  allowSquashMerge: 'They may be squashed.',
  allowRebaseMerge: 'They may be rebased.',
  allowAutoMerge: 'They may be set to merge by themselves.',
  allowUpdateBranch: 'GitHub offers to update their branches.',
  deleteBranchOnMerge: 'Their branches go once they are merged.',
  hasIssues: 'It has issues.',
  hasWiki: 'It has a wiki.',
  hasDiscussions: 'It has discussions.',
};

/** By the field that holds them. */
export const SECRET_STORES: Readonly<Record<string, string>> = {
  secrets: 'actions',
  codespacesSecrets: 'codespaces',
  dependabotSecrets: 'dependabot',
};

export const REPOSITORY_NAME: z.ZodString = z
  .string()
  .regex(
    /^(?!\.\.?$|.*\.git$)[\w.-]{1,100}$/i,
    'must be at most 100 letters, digits, dots, hyphens and _, and not end in .git',
  );

export const TOPICS: z.ZodType = z
  .array(z.string().regex(/^[a-z\d][a-z\d-]{0,49}$/, 'must be at most 50 lower-case letters, digits and hyphens'))
  .max(20);

export const BRANCH: z.ZodString = z
  .string()
  .regex(/^(?![/.]|.*(?:\.\.|\/[/.]|[/.]$))[^\s*?[\\~^:]+$/, 'must be the name of one branch, and no pattern');

export const COLOUR: z.ZodString = z
  .string('must be six hex digits, in quotes')
  .regex(/^#?[\da-f]{6}$/i, 'must be six hex digits');

export const PROTECTION: Readonly<Record<string, z.ZodType>> = {
  statusChecks: z.array(TEXT).optional(),
  requiredReviewersCount: z.int().min(0).max(6).optional(),
  requiredCodeownersReviewers: z.boolean().optional(),
  enforceAdmins: z.boolean().optional(),
  requireSignedCommits: z.boolean().optional(),
  requireConversationResolution: z.boolean().optional(),
};

export const BARE_PROTECTION: PlainMap = {
  ...mapValues(PROTECTION, () => false),
  statusChecks: [],
  requiredReviewersCount: 0,
};

export const PAGES: z.ZodType = z.strictObject({
  buildType: z.enum(['legacy', 'workflow']).optional(),
  cname: z.string().optional(),
  source: z.strictObject({ branch: BRANCH, path: z.enum(['/', '/docs']).optional() }).optional(),
});

export const OIDC: z.ZodType = z.strictObject({
  useDefault: z.boolean().optional(),
  includeClaimKeys: z.array(TEXT).optional(),
});

const FILE = z.string().regex(/^(?!(?:.*\/)?\.{0,2}(?:\/|$))/, 'must be a path inside the repository');

export const SPEC: z.ZodType = z.strictObject({
  name: REPOSITORY_NAME.describe('A new name renames it.'),
  description: z.string().optional().describe('Its description.'),
  homepage: z.string().optional().describe('The address that is shown with it.'),
  visibility: z.enum(['private', 'public', 'internal']).optional().describe('A new repository is private by default.'),
  topics: TOPICS.optional().describe('All of them.'),
  ...mapValues(FLAGS, flag),
  hasProjects: flag('It has projects.'),
  isTemplate: flag('Others can be made from it.'),
  archived: flag('An archived repository is changed only if this is `false`.'),
  autoInit: flag('A new repository gets a first commit. By default it does if a branch is declared.'),
  archiveOnDestroy: flag('`false`, once it is applied, lets the repository be deleted. Otherwise it is archived.'),
  defaultBranch: BRANCH.optional().describe('If there is no such branch, it starts from the present default.'),
  branches: z
    .record(BRANCH, z.enum(['default', 'orphan']))
    .optional()
    .describe('Branches that must exist, each started from the `default` one or as an `orphan`. None is ever deleted.'),
  protections: z
    .record(BRANCH, z.strictObject(PROTECTION).nullable())
    .optional()
    .describe(
      `By branch: ${Object.keys(PROTECTION)
        .map((key) => `\`${key}\``)
        .join(', ')}. Its other rules stay.`,
    ),
  teams: z
    .record(TEXT, TEXT)
    .optional()
    .describe(
      "Each team's role, by its name or slug: `pull`, `triage`, `push`, `maintain`, `admin` or one of your own.",
    ),
  collaborators: z.record(LOGIN, TEXT).optional().describe("Each person's role, by login."),
  exclusive: EXCLUSIVE,
  labels: z
    .record(TEXT, z.strictObject({ color: COLOUR, description: z.string().optional() }))
    .optional()
    .describe('By name: its `color` and `description`.'),
  pages: PAGES.optional().describe(
    'Its site: `buildType` (`legacy` or `workflow`), `cname`, and `source` with `branch` and `path`.',
  ),
  variables: z.record(VARIABLE_NAME, SCALAR).optional().describe('For Actions, by name.'),
  ...mapValues(SECRET_STORES, (store) =>
    z
      .record(VARIABLE_NAME, SCALAR)
      .optional()
      .describe(`For ${store[0]?.toUpperCase()}${store.slice(1)}, by name. They are never read back.`),
  ),
  oidc: OIDC.optional().describe('The subject of its OIDC tokens: `useDefault` and `includeClaimKeys`.'),
  files: z
    .record(FILE, z.string())
    .optional()
    .describe('The text of each, by path. They are committed to the default branch.'),
  codeowners: z.string().optional().describe(`The text of \`${CODEOWNERS}\`. Only its rules are compared.`),
});

export function traitsOf([key, ...rest]: FieldPath): FieldTraits | undefined {
  if (key === 'codeowners') return { normalize: (text) => (typeof text === 'string' ? rulesText(text) : text) };
  if (key === 'topics' || (rest.length === 2 && rest[1] === 'statusChecks')) return { unordered: true };
  if (key === 'autoInit' || key === 'exclusive') return { directive: true };
  if (key === 'archiveOnDestroy') return { writeOnly: true };
  return (key as string) in SECRET_STORES ? { secret: true, writeOnly: true } : undefined;
}

const ofMap =
  (convert: (map: ValueMap) => Value) =>
  (value: Value): Value =>
    isMap(value) ? convert(value) : value;
const ofText =
  (convert: (text: string) => Value) =>
  (value: Value): Value =>
    typeof value === 'string' ? convert(value) : value;
const ofEach = (convert: (entry: Value) => Value): ((value: Value) => Value) => ofMap((map) => mapValues(map, convert));

const NORMAL_FORMS: Readonly<Record<string, (value: Value) => Value>> = {
  protections: ofEach((entry) => ofMap((rules) => ({ ...BARE_PROTECTION, ...rules }))(entry ?? {})),
  teams: ofEach(ofText(roleOf)),
  collaborators: ofEach(ofText(roleOf)),
  labels: ofEach(
    ofMap((label) => ({
      description: '',
      ...label,
      color: ofText((text) => fold(text).replace('#', ''))(label.color ?? ''),
    })),
  ),
  variables: ofEach(asText),
  ...mapValues(SECRET_STORES, () => ofEach(asText)),
  pages: ofMap((pages) => ({
    buildType: pages.source ? 'legacy' : 'workflow',
    cname: '',
    ...pages,
    ...(pages.source && { source: ofMap((source) => ({ path: '/', ...source }))(pages.source) }),
  })),
  oidc: ofMap((oidc) => ({
    useDefault: oidc.includeClaimKeys === undefined,
    ...oidc,
    includeClaimKeys: oidc.useDefault === true ? [] : (oidc.includeClaimKeys ?? []),
  })),
};

export function prepare(spec: ValueMap): ValueMap {
  refuseNamesakes(spec, 'teams', slugOf);
  for (const key of ['collaborators', 'labels', 'variables', ...Object.keys(SECRET_STORES)]) refuseNamesakes(spec, key);
  if (spec.codeowners !== undefined && isMap(spec.files) && CODEOWNERS in spec.files)
    throw new InvalidSpec(['files', CODEOWNERS], '"codeowners" is that same file', 'Keep one.');
  if (isMap(spec.pages) && spec.pages.buildType === 'legacy' && !spec.pages.source)
    throw new InvalidSpec(['pages'], 'a site that is built from a branch needs "source"', 'Add it.');
  return mapValues(spec, (value, key) => NORMAL_FORMS[key]?.(value) ?? value);
}
