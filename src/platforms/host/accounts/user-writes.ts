import {
  type CreateRequest,
  type DeleteRequest,
  type Operation,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../../model/resource-type.ts';
import type { PlainMap } from '../../../model/value.ts';
import { quote, quoteAll } from '../command.ts';
import type { Host } from '../host.ts';
import { appearedSinceRead, changedSinceRead } from '../untouched.ts';
import { changeAccounts, foreignRefusal, readBeforeWriting, refuse } from './change.ts';
import { type Accounts, readAccounts, type User } from './database.ts';
import { deleteRefusal, homeChecks, isHome, shellChecks, updateRefusal } from './user-guards.ts';
import {
  groupIdentity,
  groupsIn,
  isAsRead,
  nameIn,
  type UserSpec,
  userIdentity,
  userOutputs,
  userValue,
} from './user-view.ts';

const FLAGS = { uid: '-u', group: '-g', groups: '-G', shell: '-s', home: '-d', comment: '-c' } as const;

/** The checkpoint of a create that also makes a home, which `useradd` does last. */
export const MAKES_HOME = 'makes a home';

function flagsFor(spec: UserSpec): string[] {
  return Object.entries(FLAGS).flatMap(([field, flag]) => {
    const value = spec[field as keyof typeof FLAGS];
    return value === undefined ? [] : [flag, String(value)];
  });
}

/** The steps that make the groups that are missing. Throws if one cannot be had. */
function groupSteps({ name, group, groups = [], createGroups, system }: UserSpec, accounts: Accounts): string[] {
  for (const other of groups.flatMap((one) => accounts.groups.get(one) ?? [])) refuse(foreignRefusal(other));
  const named = new Set(typeof group === 'string' ? [group, ...groups] : groups);
  const missing = [...named].filter((one) => !accounts.groups.has(one));
  const unasked = missing.find((one) => one !== name && !createGroups);
  if (unasked !== undefined)
    throw new Untouched(`there is no group ${unasked}: declare a host.group, or give "createGroups: true"`);
  return missing.map((one) => `groupadd ${system && one === group ? '-r ' : ''}${quote(one)}`);
}

/** Makes the home from the skeleton, out of sight, unless something is there. */
function homeStep(name: string, home: string): string {
  return `home=${quote(home.replace(/\/+$/, '') || '/')}
if [ ! -e "$home" ] && [ ! -L "$home" ]; then
  draft=\${home%/*}/.trueup-home
  mkdir -p "\${home%/*}/" && rm -rf "$draft" && mkdir -m 700 "$draft"
  [ ! -d /etc/skel ] || cp -RP /etc/skel/. "$draft"
  chown -hR "$(id -u ${quote(name)}):$(id -g ${quote(name)})" "$draft"
  mv -T "$draft" "$home"
fi`;
}

async function written(host: Host, spec: UserSpec & PlainMap): Promise<Written> {
  const accounts = await readAccounts(host, [], groupsIn(spec));
  const user = accounts.users.get(spec.name);
  if (user === undefined) throw new Error(`${spec.name} is not in /etc/passwd, though the tool reported success`);
  return { value: userValue(user, accounts, spec.group), outputs: userOutputs(user), data: userData(spec) };
}

/** A delete has no spec, so this is kept for it. */
export function userData({ removeHome }: { readonly removeHome?: unknown }): PlainMap {
  return { removeHome: removeHome === true };
}

export async function createUser(host: Host, request: CreateRequest, operation: Operation): Promise<Written> {
  const spec = request.spec as UserSpec & PlainMap;
  const { name, system, home } = spec;
  const subject = userIdentity(name);
  const accounts = await readBeforeWriting(host, [name], [name, ...groupsIn(spec)]);
  const existing = accounts.users.get(name);
  if (existing !== undefined) {
    if (request.checkpoint !== MAKES_HOME) throw appearedSinceRead(subject);
    await changeAccounts(host, { subject, tool: 'useradd', seen: existing, steps: [homeStep(name, existing.home)] });
    return written(host, spec);
  }

  // useradd makes a group of the user's name, and fails if there is one.
  const hasOwnGroup = accounts.groups.has(name) || spec.groups?.includes(name);
  const whole = spec.group === undefined && hasOwnGroup ? { ...spec, group: name } : spec;
  const makesHome = home === undefined ? !system : isHome(home);
  const flags = [...(system ? ['-r'] : []), makesHome ? '-m' : '-M', ...flagsFor(whole)];
  const steps = [...groupSteps(whole, accounts), `useradd ${quoteAll([...flags, name])}`];
  if (makesHome) await operation.checkpoint(MAKES_HOME);
  await changeAccounts(host, { subject, tool: 'useradd', steps });
  return written(host, spec);
}

export async function updateUser(host: Host, request: UpdateRequest, operation: Operation): Promise<Written> {
  const spec = request.spec as UserSpec & PlainMap;
  const { name } = spec;
  const subject = userIdentity(name);
  const accounts = await readBeforeWriting(host, [name], groupsIn(spec));
  const user = accounts.users.get(name);
  if (user === undefined || !isAsRead(user, accounts, request.live)) throw changedSinceRead(subject);
  const fields = Object.entries(spec).filter(([key]) => !(key in FLAGS) || request.changed.some(([at]) => at === key));
  const changes = Object.fromEntries(fields) as UserSpec & PlainMap;
  refuse(updateRefusal(user, changes, accounts));

  const { shell, home } = changes;
  const flags = flagsFor(changes);
  const steps = [
    ...(shell === undefined ? [] : shellChecks(user, shell, accounts)),
    ...groupSteps(changes, accounts),
    // The home comes first, so that no later run finds the user finished without it.
    ...(home !== undefined && isHome(home) ? [homeStep(name, home)] : []),
    `usermod ${quoteAll([...flags, name])}`,
  ];
  if (flags.length > 0) await changeAccounts(host, { subject, tool: 'usermod', seen: user, steps });
  if (home !== undefined && isHome(user.home)) operation.notice(`the files of ${name} in ${user.home} stay there`);
  return written(host, spec);
}

export async function deleteUser(host: Host, request: DeleteRequest, operation: Operation): Promise<void> {
  const name = nameIn(request.identity);
  const subject = userIdentity(name);
  const accounts = await readBeforeWriting(host, [name], []);
  const user = accounts.users.get(name);
  if (user === undefined) return;
  if (!isAsRead(user, accounts, request.live)) throw changedSinceRead(subject);
  const takesHome = (request.data as PlainMap | undefined)?.removeHome === true && isHome(user.home);
  refuse(deleteRefusal(user, takesHome, accounts));

  const steps = [
    ...(takesHome ? homeChecks(user) : []),
    `userdel ${takesHome ? '-r ' : ''}${quote(name)}`,
    ...(operation.names(groupIdentity(name)) ? keepOwnGroup(user, accounts) : []),
  ];
  await changeAccounts(host, { subject, tool: 'userdel', seen: user, steps });
}

/** `userdel` takes along the group of the user's name, which is not its to take if it is a resource of its own. */
function keepOwnGroup({ name }: User, { groups }: Accounts): string[] {
  const group = groups.get(name);
  return group?.isLocal ? [`groupadd -f -g ${group.gid} ${quote(name)}`] : [];
}
