import type { FieldPath } from '../../../model/field-path.ts';
import type { Plain, PlainMap, ValueMap } from '../../../model/value.ts';
import { fold, ROLES } from '../../../platforms/github/names.ts';
import type { Claim } from '../claim.ts';
import type { Collection } from '../collection.ts';
import type { Drafting } from '../drafting.ts';
import { orgOf } from '../references.ts';
import type { Change } from '../site.ts';
import { type Account, accountFor, accountOf, keyOf, referenceTo } from './accounts.ts';

export const OVERRIDES: readonly string[] = ['providers', 'github', 'overrides'];

/** Grants by GitHub's own names. Each overrules what the rest of the claim gives that account. */
export const PERMISSIONS: FieldPath = [...OVERRIDES, 'spec', 'permissions'];

const ORG_PERMISSIONS = ['providers', 'github', 'orgPermissions'];
const EVERYBODY: Readonly<Record<string, string>> = { view: 'pull', contribute: 'maintain' };
const OWNERS = ['owner', 'platformOwner'];

/** The first for each role is where a new grant is written. */
export const LISTS: readonly (readonly [role: string, path: FieldPath])[] = [
  ['admin', [...OVERRIDES, 'additionalAdmins']],
  ['maintain', ['maintainedBy']],
  ['maintain', [...OVERRIDES, 'additionalMaintainers']],
  ['push', [...OVERRIDES, 'additionalWriters']],
  ['pull', [...OVERRIDES, 'additionalReaders']],
];

const accountIn = ({ team, collaborator }: PlainMap): Account =>
  typeof team === 'string' ? { field: 'teams', name: team } : { field: 'collaborators', name: collaborator as string };

export const permissionOf = ({ field, name }: Account, role: string): PlainMap => ({
  role,
  [field === 'teams' ? 'team' : 'collaborator']: name,
});

/** `teams` and `collaborators`. Whoever is named twice gets the higher role. */
export function accessOf(drafting: Drafting, claim: Claim): ValueMap {
  const grants = new Map<string, readonly [Account, string]>();
  function grant(path: FieldPath, text: Plain | undefined, role: string | undefined): void {
    const account = typeof text === 'string' && role ? accountFor(drafting, claim, path, text) : undefined;
    if (account && role && ROLES.indexOf(role) > ROLES.indexOf(grants.get(keyOf(account))?.[1] ?? ''))
      grants.set(keyOf(account), [account, role]);
  }
  for (const key of OWNERS) grant([key], claim.data[key], 'admin');
  for (const [role, path] of LISTS)
    for (const [index, text] of claim.texts(path).entries()) grant([...path, index], text, role);
  grant(ORG_PERMISSIONS, `group:${fold(orgOf(claim) as string)}-all`, EVERYBODY[claim.block?.orgPermissions as string]);
  for (const entry of claim.maps(PERMISSIONS))
    grants.set(keyOf(accountIn(entry)), [accountIn(entry), entry.role as string]);

  const listed = (field: Account['field']): ValueMap =>
    Object.fromEntries(
      [...grants.values()].flatMap(([account, role]) => (account.field === field ? [[account.name, role]] : [])),
    );
  return { teams: listed('teams'), collaborators: listed('collaborators') };
}

/** The ways to give an account that role, or none. */
export function regranted(
  collection: Collection,
  claim: Claim,
  account: Account,
  role: string | undefined,
): Change[][] | string {
  const org = orgOf(claim) as string;
  const isIt = (other: Account | undefined): boolean => other !== undefined && keyOf(other) === keyOf(account);
  const names = (text: Plain | undefined): boolean => typeof text === 'string' && isIt(accountOf(collection, text));
  const owning = OWNERS.find((key) => names(claim.data[key]));
  if (owning && role === undefined) return `it is the claim's "${owning}", and so has access`;

  const without = <T extends Plain>(path: FieldPath, items: T[], isGone: (item: T) => boolean): Change[] =>
    items.some(isGone) ? [[path, items.filter((item) => !isGone(item))]] : [];
  const isEverybody = isIt({ field: 'teams', name: `${org}-all` });
  const isPermission = (entry: PlainMap): boolean => isIt(accountIn(entry));
  const revoked: Change[] = [
    ...LISTS.flatMap(([, path]) => without(path, claim.texts(path), names)),
    ...without(PERMISSIONS, claim.maps(PERMISSIONS), isPermission),
    ...(isEverybody && (claim.block?.orgPermissions as string) in EVERYBODY
      ? [[ORG_PERMISSIONS, 'none'] as const]
      : []),
  ];
  if (role === undefined) return [revoked];

  const level = isEverybody ? Object.keys(EVERYBODY).find((key) => EVERYBODY[key] === role) : undefined;
  const [reference, list] = [referenceTo(collection, org, account), LISTS.find(([each]) => each === role)?.[1]];
  const ways: (Change[] | undefined)[] = [
    owning && role === 'admin' ? revoked : undefined,
    level ? [...revoked, [ORG_PERMISSIONS, level]] : undefined,
    reference && list && !owning
      ? [...revoked, [list, [...claim.texts(list).filter((text) => !names(text)), reference]]]
      : undefined,
    [[PERMISSIONS, [...claim.maps(PERMISSIONS).filter((entry) => !isPermission(entry)), permissionOf(account, role)]]],
  ];
  return ways.filter((way) => way !== undefined);
}
