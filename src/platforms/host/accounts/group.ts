import * as z from 'zod';
import { notObserved } from '../../../model/platform.ts';
import type {
  CreateRequest,
  DeleteRequest,
  ObjectType,
  Observation,
  Operation,
  ReadRequest,
  UpdateRequest,
  Written,
} from '../../../model/resource-type.ts';
import { quote } from '../command.ts';
import type { Host } from '../host.ts';
import { asId, idSchema } from '../ids.ts';
import { appearedSinceRead, changedSinceRead } from '../untouched.ts';
import { ACCOUNT_LOCKS, changeAccounts, foreignRefusal, readBeforeWriting, refusalIn, refuse } from './change.ts';
import { type Accounts, ADMIN_GROUPS, type Group, nameSchema, readAccounts } from './database.ts';
import { groupIdentity, nameIn } from './user-view.ts';

export const groupType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.group',
  description: `A local group. Its members are declared with each \`host.user\`.

When its declaration goes, a group that still has users stays, with a notice.`,
  example: `name: app
gid: 1500`,
  schema: z.lazy(() =>
    z.strictObject({
      name: nameSchema().describe('Its name.'),
      gid: idSchema().optional().describe('Left out, the host picks one. When it changes, files keep the old one.'),
      system: z.boolean().optional().describe('A new group gets a low gid.'),
    }),
  ),
  outputs: {
    name: { description: 'Its name.', stable: true, derivedFrom: ['name'] },
    gid: { description: 'The group id.' },
  },
  identity: { fields: [['name']], of: ({ name }) => groupIdentity(name as string) },
  traits: ([field]) => (field === 'system' ? { directive: true } : { exposed: true }),
  prepare: (spec) => (spec.gid === undefined ? spec : { ...spec, gid: asId(spec.gid) }),
  predict: ({ name = null, gid }) => ({ name, ...(gid !== undefined && { gid }) }),
  locks: () => ACCOUNT_LOCKS,
  review: refusalIn,
  read,
  create,
  update,
  delete: remove,
};

function updateRefusal(group: Group): string | undefined {
  return group.gid === 0 ? `${group.name} is the superuser's group, which trueup leaves alone` : foreignRefusal(group);
}

function deleteRefusal(group: Group, { users, loginUid }: Accounts): string | undefined {
  const grantsSudo =
    ADMIN_GROUPS.includes(group.name) &&
    loginUid !== 0 &&
    group.members.some((name) => users.get(name)?.uid === loginUid);
  return grantsSudo ? `the login that trueup uses could be locked out without ${group.name}` : updateRefusal(group);
}

async function read(host: Host, requests: readonly ReadRequest[]): Promise<readonly Observation[]> {
  const names = requests.map(({ identity }) => nameIn(identity));
  try {
    const accounts = await readAccounts(host, [], names);
    return names.map((name): Observation => {
      const group = accounts.groups.get(name);
      if (group === undefined) return { status: 'absent' };
      const refusals = { update: updateRefusal(group) ?? null, delete: deleteRefusal(group, accounts) ?? null };
      return { status: 'present', value: { name, gid: group.gid, refusals }, outputs: { name, gid: group.gid } };
    });
  } catch (error) {
    return requests.map(() => notObserved(error));
  }
}

async function written(host: Host, name: string): Promise<Written> {
  const group = (await readAccounts(host, [], [])).groups.get(name);
  if (group === undefined) throw new Error(`${name} is not in /etc/group, though the tool reported success`);
  return { value: { name, gid: group.gid }, outputs: { name, gid: group.gid } };
}

async function create(host: Host, { identity, spec: { gid, system } }: CreateRequest): Promise<Written> {
  const name = nameIn(identity);
  const subject = groupIdentity(name);
  if ((await readBeforeWriting(host, [], [name])).groups.has(name)) throw appearedSinceRead(subject);
  const flags = `${system === true ? '-r ' : ''}${typeof gid === 'number' ? `-g ${gid} ` : ''}`;
  await changeAccounts(host, { subject, tool: 'groupadd', steps: [`groupadd ${flags}${quote(name)}`] });
  return written(host, name);
}

async function update(host: Host, { identity, spec: { gid }, live }: UpdateRequest): Promise<Written> {
  const name = nameIn(identity);
  const subject = groupIdentity(name);
  const group = (await readBeforeWriting(host, [], [name])).groups.get(name);
  if (group === undefined || group.gid !== live.value.gid) throw changedSinceRead(subject);
  refuse(updateRefusal(group));
  if (typeof gid === 'number' && gid !== group.gid)
    await changeAccounts(host, {
      subject,
      tool: 'groupmod',
      seen: group,
      steps: [`groupmod -g ${gid} ${quote(name)}`],
    });
  return written(host, name);
}

async function remove(
  host: Host,
  { identity, live, declaredAbsent }: DeleteRequest,
  operation: Operation,
): Promise<void> {
  const name = nameIn(identity);
  const subject = groupIdentity(name);
  const accounts = await readBeforeWriting(host, [], [name]);
  const group = accounts.groups.get(name);
  if (group === undefined) return;
  if (group.gid !== live.value.gid) throw changedSinceRead(subject);
  refuse(deleteRefusal(group, accounts));

  const founder = [...accounts.users.values()].find(({ gid }) => gid === group.gid)?.name;
  const user = founder ?? group.members[0];
  if (!declaredAbsent && user !== undefined) return operation.notice(`${user} is still in ${subject}, so it stays`);
  refuse(founder && `${name} is the primary group of ${founder}: give that user another first`);
  await changeAccounts(host, { subject, tool: 'groupdel', seen: group, steps: [`groupdel ${quote(name)}`] });
}
