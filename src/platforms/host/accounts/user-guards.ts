import { resolve } from 'node:path/posix';
import { isList, type ValueMap } from '../../../model/value.ts';
import { quote } from '../command.ts';
import { isAtOrBelow } from '../paths.ts';
import { demand, foreignRefusal } from './change.ts';
import { type Accounts, ADMIN_GROUPS, type User } from './database.ts';

const NO_HOME = new Set(['', '/nonexistent', '/dev/null']);
const NO_LOGIN = /\/(?:nologin|false|true)$/;
/** The top two levels, and what holds the data of many programs. A folder in `/home`, `/srv` and the like is no such. */
const SYSTEM_FOLDER =
  /^\/(?:[^/]*|(?:bin|boot|dev|etc|lib\w*|proc|sbin|sys)\/.*|(?:usr|var)\/[^/]+|usr\/local\/(?:bin|etc|lib|sbin|share|src))$/;

/** Whether a path stands for a home at all. */
export function isHome(path: string): boolean {
  return !NO_HOME.has(path);
}

/** Says what the user is, if trueup must not lock it out. */
function vitalRole({ uid }: User, { loginUid }: Accounts): string | undefined {
  return uid === 0 ? 'the superuser' : uid === loginUid ? 'the login that trueup uses' : undefined;
}

export function updateRefusal(user: User, spec: ValueMap, accounts: Accounts): string | undefined {
  const role = vitalRole(user, accounts);
  const harm = role && lockOut(user, spec, accounts);
  return foreignRefusal(user) ?? (harm && `${user.name} is ${role}, and ${harm} could lock it out`);
}

function lockOut(user: User, { uid, home, shell, groups }: ValueMap, accounts: Accounts): string | undefined {
  if (typeof uid === 'number' && uid !== user.uid) return 'another uid';
  if (typeof home === 'string' && home !== user.home) return 'another home';
  if (typeof shell === 'string' && shell !== user.shell && NO_LOGIN.test(shell)) return 'that shell';
  if (!isList(groups) || user.uid === 0) return undefined;
  const admin = accounts.memberships.get(user.name)?.filter((name) => ADMIN_GROUPS.includes(name)) ?? [];
  const staysAdmin = groups.some((name) => typeof name !== 'string' || admin.includes(name));
  return admin.length === 0 || staysAdmin ? undefined : `leaving the group ${admin[0]}`;
}

/** What only the host can tell of a new shell. */
export function shellChecks(user: User, shell: string, accounts: Accounts): string[] {
  const role = vitalRole(user, accounts);
  const refusal = `${user.name} is ${role}, and its new shell is no program on this host`;
  return role === undefined ? [] : [demand(`[ -f ${quote(shell)} ] && [ -x ${quote(shell)} ]`, refusal)];
}

export function deleteRefusal(user: User, takesHome: boolean, accounts: Accounts): string | undefined {
  const role = vitalRole(user, accounts);
  if (role !== undefined) return `${user.name} is ${role}, which trueup never deletes`;
  const doubt = takesHome && isHome(user.home) ? doubtAboutHome(user, accounts) : undefined;
  return foreignRefusal(user) ?? (doubt && homeRefusal(user, doubt));
}

function doubtAboutHome(user: User, { users }: Accounts): string | undefined {
  const home = resolve('/', user.home);
  if (SYSTEM_FOLDER.test(home) || !user.home.startsWith('/')) return 'is a folder of the system';
  const other = [...users.values()].find((one) => one !== user && isAtOrBelow(resolve('/', one.home), home));
  return other && `holds that of ${other.name}`;
}

function homeRefusal({ home }: User, doubt: string): string {
  return `its home ${home} ${doubt}, so trueup does not remove it; take out "removeHome"`;
}

/** What only the host can tell of a home that is to go, if it exists. `userdel` would empty what is mounted in it. */
export function homeChecks(user: User): string[] {
  // The kernel writes a space or a backslash in a mount point as an octal escape.
  const folder = String.raw`$(cd -P "$home" && pwd | sed 's/\\/\\134/g; s/ /\\040/g')`;
  const hasNoMounts = `real=${folder} && ! grep -qF -e " $real " -e " $real/" /proc/self/mounts`;
  return [
    `home=${quote(resolve(user.home))}`,
    demand('[ ! -L "$home" ]', homeRefusal(user, 'is a symlink')),
    'if [ -e "$home" ]; then',
    demand(`[ "$(stat -c %u "$home")" = ${user.uid} ]`, homeRefusal(user, 'belongs to another user')),
    demand(hasNoMounts, homeRefusal(user, 'has a file system mounted in it')),
    'fi',
  ];
}
