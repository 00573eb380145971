import { join } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt, withValueAt } from '../../model/field-path.ts';
import type { Addition, WholeFile } from '../../model/format.ts';
import { asMap, mapValues, type Plain, type PlainMap } from '../../model/value.ts';
import { slugOf } from '../../platforms/github/names.ts';
import { rulesText } from '../../platforms/github/repository/codeowners.ts';
import { FLAGS } from '../../platforms/github/repository/spec.ts';
import { newDocument } from '../../support/yaml/new-document.ts';
import { Collection } from './collection.ts';
import { defined } from './drafting.ts';
import { LISTS, OVERRIDES, PERMISSIONS, permissionOf } from './github/access.ts';
import { type Account, indexKey, referencesIn, referenceTo } from './github/accounts.ts';
import { mentionOf, VERBATIM } from './github/codeowners.ts';
import { NOBODY } from './references.ts';

const USUAL_LAYOUT = {};

/** A claim less its kind and name. */
type Writer = (collection: Collection, org: string, spec: PlainMap) => PlainMap;

const user: Writer = (_, org, { login, role }) => ({ providers: { github: defined({ name: login, org, role }) } });

/** Whoever has no claim is left out, and the proof then says that the team would differ. */
const group: Writer = (collection, org, { name, description, privacy, parent, members }) =>
  defined<Plain>({
    description,
    parent: typeof parent === 'string' ? referenceTo(collection, org, { field: 'teams', name: parent }) : undefined,
    members: Object.keys(asMap(members)).flatMap(
      (login) => referencesIn(collection).get(indexKey('UserClaim', org, login)) ?? [],
    ),
    providers: { github: defined({ name, org, privacy }) },
  });

const component: Writer = (collection, org, spec) => {
  const { name, visibility, description, topics, defaultBranch, archived, pages, codeowners = '' } = spec;
  const grants = (['teams', 'collaborators'] as const).flatMap((field) =>
    Object.entries(asMap(spec[field])).map(([each, role]) => {
      const account: Account = { field, name: each };
      return { account, role: role as string, reference: referenceTo(collection, org, account) };
    }),
  );
  const owner = grants.find(({ role, reference = '' }) => role === 'admin' && /^(?:group|user):/.test(reference));
  const protections = Object.entries(asMap(spec.protections)).map(([branch, rules]) => ({ branch, ...asMap(rules) }));
  const branchStrategy = defined({ name: protections.length > 0 ? 'custom' : 'none', defaultBranch });
  const github = defined<Plain>({
    name,
    org,
    visibility,
    description,
    topics,
    ...mapValues(FLAGS, (_, key) => spec[key]),
    archived,
    branchStrategy,
    pages,
  });

  let claim: PlainMap = { owner: owner?.reference ?? NOBODY, providers: { github } };
  const set = (path: FieldPath, value: Plain): void => {
    claim = withValueAt(claim, path, value) as PlainMap;
  };
  const append = (path: FieldPath, item: Plain): void =>
    set(path, [...((valueAt(claim, path) as Plain[] | undefined) ?? []), item]);
  for (const { account, role, reference } of grants.filter((grant) => grant !== owner)) {
    const list = LISTS.find(([each]) => each === role)?.[1];
    if (reference && list) append(list, reference);
    else append(PERMISSIONS, permissionOf(account, role));
  }
  if (protections.length > 0) set([...OVERRIDES, 'spec', 'branchProtections'], protections);
  const generated = owner ? `* ${mentionOf(org, owner.account)}` : '';
  if (rulesText(codeowners as string) !== rulesText(generated)) set(VERBATIM, codeowners);
  const { providers, ...rest } = claim;
  return { ...rest, providers: providers as Plain };
};

const settings: Writer = (_, org, { name, ...rest }) => ({ providers: { github: { name: org, org, ...rest } } });

const KINDS: Readonly<Record<string, readonly [kind: string, folder: string, write: Writer]>> = {
  'github.membership': ['UserClaim', 'users', user],
  'github.team': ['GroupClaim', 'groups', group],
  'github.repository': ['ComponentClaim', 'components', component],
  'github.organization': ['OrgSettingsClaim', 'settings', settings],
};

/** A file for each, in a folder for its kind. */
export async function addClaims(
  path: string,
  additions: readonly Addition[],
  files: SourceFiles,
): Promise<Map<string, WholeFile>> {
  if ((await files.kind(path)) !== 'folder')
    fail(`import cannot add to the file ${path}`, 'Give -f the folder of the claims.');
  const collection = await Collection.read(path, files);
  const taken = new Set<string>();
  const named = [];
  // All get their names first, as they refer to each other.
  for (const {
    type,
    spec,
    targets: [target = ''],
  } of additions) {
    const [kind, folder, write] =
      KINDS[type] ??
      fail(`import cannot write a claim for a ${type}`, 'Write it by hand, or import into a trueup.yaml.');
    const org = target.replace(/^github-(?=local$|cluster$)/, '');
    const own = (kind === 'OrgSettingsClaim' ? org : (spec.login ?? spec.name)) as string;
    const stem =
      (/^[\w.-]+$/.test(own) ? own.toLowerCase() : slugOf(own))
        .replace(/[^\w.-]/g, '')
        .slice(0, 58)
        .replace(/^[._-]+|[._-]+$/g, '') || 'unnamed';
    const fileOf = (name: string): string => join(path, folder, `${name}.yaml`);
    let name = stem;
    for (
      let copy = 2;
      taken.has(fileOf(name)) || collection.find(kind, name) || name === 'nobody' || (await files.kind(fileOf(name)));
      copy++
    )
      name = `${stem}-${copy}`;
    taken.add(fileOf(name));
    referencesIn(collection).set(indexKey(kind, org, own), `${kind.replace('Claim', '').toLowerCase()}:${name}`);
    named.push({ file: fileOf(name), claim: () => ({ kind, name, ...write(collection, org, spec) }) });
  }
  return new Map(named.map(({ file, claim }) => [file, { content: newDocument(claim(), USUAL_LAYOUT) }]));
}
