import type { FieldPath } from '../../../model/field-path.ts';
import type { Plain, PlainMap, Value } from '../../../model/value.ts';
import { fold } from '../../../platforms/github/names.ts';
import type { Claim } from '../claim.ts';
import { defined, type Drafting } from '../drafting.ts';
import { parentsIn } from '../references.ts';
import { type Change, placing } from '../site.ts';
import { accountFor, accountOf, referenceTo } from './accounts.ts';

const inBlock = (key: string): FieldPath => ['providers', 'github', key];

export function declareUser(drafting: Drafting, claim: Claim, { name, org, role }: PlainMap): void {
  drafting.declare(claim, {
    target: drafting.org(org as string, claim),
    type: 'github.membership',
    spec: { login: name as string, role: role as string },
    extent: [],
    place: placing(() => ({ login: inBlock('name'), role: inBlock('role') })),
  });
}

export function declareGroup(drafting: Drafting, claim: Claim, block: PlainMap): void {
  const { collection } = drafting;
  const org = block.org as string;
  const members = claim.texts(['members']);
  const logins = members.flatMap((text) => accountOf(collection, text)?.name ?? []);
  const parent = parentsIn(collection).get(claim);
  const description =
    block.description === undefined && claim.data.description !== undefined ? ['description'] : inBlock('description');

  function rewrite([field, login]: FieldPath, value: Plain | undefined): Change[][] | string | undefined {
    if (field === 'parent') {
      const reference =
        typeof value === 'string' ? referenceTo(collection, org, { field: 'teams', name: value }) : undefined;
      return value && !reference ? 'its new parent has no GroupClaim; import that first' : [[[['parent'], reference]]];
    }
    if (field !== 'members' || typeof login !== 'string') return undefined;
    if (value === undefined)
      return [[[['members'], members.filter((text) => fold(accountOf(collection, text)?.name ?? '') !== fold(login))]]];
    const reference = referenceTo(collection, org, { field: 'collaborators', name: login });
    return reference?.startsWith('user:')
      ? [[[['members'], [...members, reference]]]]
      : `${login} has no UserClaim; import that first`;
  }

  drafting.declare(claim, {
    target: drafting.org(org, claim),
    type: 'github.team',
    spec: defined<Value>({
      name: block.name,
      description: claim.at(description),
      privacy: block.privacy,
      parent: (parent && accountFor(drafting, claim, ['parent'], parent)?.name) ?? null,
      members: Object.fromEntries(logins.map((login) => [login, 'member'])),
      ignoreRoles: true,
    }),
    extent: [],
    place: placing(() => ({
      name: inBlock('name'),
      privacy: inBlock('privacy'),
      description,
      parent: ['parent'],
      members: ['members'],
    })),
    rewrite,
  });
}
