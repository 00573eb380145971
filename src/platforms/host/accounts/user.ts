import * as z from 'zod';
import { notObserved } from '../../../model/platform.ts';
import type { FieldTraits, ObjectType, Observation, ReadRequest } from '../../../model/resource-type.ts';
import { isList, type PlainMap, UNKNOWN, type Value } from '../../../model/value.ts';
import type { Host } from '../host.ts';
import { asId, idSchema, isId } from '../ids.ts';
import { ACCOUNT_LOCKS, refusalIn } from './change.ts';
import { type Accounts, isAccountName, nameSchema, readAccounts } from './database.ts';
import { inDeclaredOrder } from './declared-order.ts';
import { deleteRefusal, updateRefusal } from './user-guards.ts';
import { groupsIn, nameIn, userIdentity, userOutputs, userValue } from './user-view.ts';
import { createUser, deleteUser, MAKES_HOME, updateUser, userData } from './user-writes.ts';

const DIRECTIVES = new Set<unknown>(['createGroups', 'system', 'removeHome']);

const entryText = (): z.ZodString => z.string().regex(/^[^:\p{Cc}]*$/u, 'must be one line with no ":"');
const entryPath = (): z.ZodString => entryText().regex(/^\//, 'must be an absolute path');

export const userType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.user',
  description: `A local user. Only the declared fields are looked after, and passwords never are.

It stays when its declaration goes. Root and the login in use are never deleted or locked out.`,
  example: `name: deploy
groups: [adm, docker]
shell: /bin/bash`,
  schema: z.lazy(() =>
    z.strictObject({
      name: nameSchema().describe('The login name.'),
      uid: idSchema().optional().describe('Left out, the host picks one.'),
      group: z
        .union([z.string(), z.number()])
        .refine(
          (group) => isId(group) || (typeof group === 'string' && isAccountName(group)),
          'must be one name or one numeric id',
        )
        .optional()
        .describe("The primary group, by name or id. Left out, a new user's is the group of its own name."),
      groups: z.array(nameSchema()).optional().describe('All its other groups. It leaves those that are not listed.'),
      createGroups: z.boolean().optional().describe('Make the groups in `group` and `groups` that are missing.'),
      shell: entryPath().optional().describe('The login shell.'),
      home: entryPath()
        .optional()
        .describe('Made if it is missing. When it changes, the files in the old one stay there.'),
      comment: entryText().optional().describe('The full name, or what the account is for.'),
      system: z.boolean().optional().describe('A new user gets a low uid, and no home unless `home` is declared.'),
      removeHome: z.boolean().optional().describe('Deleting the user deletes its home and its mail too.'),
    }),
  ),
  outputs: {
    name: { description: 'The login name.', stable: true, derivedFrom: ['name'] },
    uid: { description: 'The user id.' },
    gid: { description: 'The id of its primary group.' },
    home: { description: 'The home folder.' },
  },
  onRemove: 'keep',
  spreads: true,
  identity: { fields: [['name']], of: ({ name }) => userIdentity(name as string) },
  // All of an account is in a file that anybody may read.
  traits: ([field]): FieldTraits =>
    DIRECTIVES.has(field) ? { directive: true } : { exposed: true, unordered: field === 'groups' },
  prepare: (spec) => ({
    ...spec,
    ...(spec.uid !== undefined && { uid: asId(spec.uid) }),
    ...(spec.group !== undefined && { group: asId(spec.group) }),
    ...(isList(spec.groups) && { groups: [...new Set(spec.groups)] }),
  }),
  predict: ({ name = null, uid, home }) => ({
    name,
    ...(uid !== undefined && { uid }),
    ...(home !== undefined && { home }),
  }),
  locks: () => ACCOUNT_LOCKS,
  review: refusalIn,
  read,
  create: createUser,
  update: updateUser,
  delete: deleteUser,
};

async function read(host: Host, requests: readonly ReadRequest[]): Promise<readonly Observation[]> {
  const names = requests.map(({ identity }) => nameIn(identity));
  const groups = requests.flatMap((request) => groupsIn({ group: spelling(request) ?? null }));
  try {
    const accounts = await readAccounts(host, names, groups);
    return await Promise.all(requests.map((request) => observe(host, accounts, request).catch(notObserved)));
  } catch (error) {
    return requests.map(() => notObserved(error));
  }
}

/** What tells whether the primary group is to be reported by name or by number. */
function spelling(request: ReadRequest): Value | undefined {
  const { spec } = request;
  return spec === undefined || spec.group === UNKNOWN ? request.recorded().group : spec.group;
}

async function observe(host: Host, accounts: Accounts, request: ReadRequest): Promise<Observation> {
  const { identity, spec, absentSpec, pending } = request;
  const user = accounts.users.get(nameIn(identity));
  if (user === undefined) return { status: 'absent' };

  const data = userData(spec ?? absentSpec ?? (request.data as PlainMap | undefined) ?? {});
  const refusals = {
    update: updateRefusal(user, spec ?? {}, accounts) ?? null,
    delete: deleteRefusal(user, data.removeHome === true, accounts) ?? null,
  };
  const value = userValue(user, accounts, spelling(request));
  const lacksHome = pending?.checkpoint === MAKES_HOME && (await host.inspect(user.home)).entry === undefined;
  return {
    status: 'present',
    value: { ...value, groups: inDeclaredOrder(value.groups as string[], spec?.groups), refusals },
    outputs: userOutputs(user),
    data,
    takesAlong: data.removeHome === true ? `its home, ${user.home}` : undefined,
    attempt: lacksHome ? 'unfinished' : undefined,
  };
}
