import * as z from 'zod';
import { addTo } from '../../../support/collections.ts';
import { quoteAll } from '../command.ts';
import type { Host } from '../host.ts';
import { queryText } from '../tools.ts';

/** Lower ids are the system's. */
export const FIRST_ORDINARY_ID = 1000;
/** The groups that let their members use `sudo`. */
export const ADMIN_GROUPS: readonly string[] = ['sudo', 'wheel', 'admin'];

export function isAccountName(name: string): boolean {
  return /^(?!\d+$|\.\.?$)[^-+~\s:,/\p{Cc}][^\s:,/\p{Cc}]*$/u.test(name);
}

export const nameSchema = (): z.ZodString =>
  z.string().refine(isAccountName, 'must be one name: no number, no "-" at its start, and no space, ":", "," or "/"');

export interface Account {
  readonly name: string;
  /** As `getent` prints it. */
  readonly line: string;
  /** It is in the host's own files, and does not come from LDAP or the like. */
  readonly isLocal: boolean;
}

export interface User extends Account {
  readonly uid: number;
  readonly gid: number;
  readonly comment: string;
  readonly home: string;
  readonly shell: string;
}

export interface Group extends Account {
  readonly gid: number;
  readonly members: readonly string[];
}

/** All local accounts, and those of the others that were asked for. */
export interface Accounts {
  readonly users: ReadonlyMap<string, User>;
  readonly groups: ReadonlyMap<string, Group>;
  readonly groupsByGid: ReadonlyMap<number, Group>;
  /** For each user, the local groups that list it. */
  readonly memberships: ReadonlyMap<string, readonly string[]>;
  /** Who trueup logged in as, before any `sudo`. */
  readonly loginUid: number;
}

export async function readAccounts(host: Host, users: readonly string[], groups: readonly string[]): Promise<Accounts> {
  // For a name that it does not know, getent exits with 2. A host without it has only its files.
  const lookUp = (database: string, names: readonly string[]): string =>
    names.length === 0
      ? 'true'
      : `{ ! command -v getent >/dev/null || getent ${database} ${quoteAll(new Set(names))} || [ $? = 2 ]; }`;
  const steps = ['cat /etc/passwd', lookUp('passwd', users), 'cat /etc/group', lookUp('group', groups)];
  const text = await queryText(host, [...steps, 'printf %s "${SUDO_UID:-}"'].join(" && printf '\\0' &&\n"));
  const [localUsers = '', otherUsers = '', localGroups = '', otherGroups = '', sudoUid] = text.split('\0');

  const allGroups = index(localGroups, otherGroups, parseGroup);
  const memberships = new Map<string, string[]>();
  for (const { name, members, isLocal } of allGroups.values())
    for (const member of isLocal ? new Set(members) : []) addTo(memberships, member, name);
  return {
    users: index(localUsers, otherUsers, parseUser),
    groups: allGroups,
    groupsByGid: new Map([...allGroups.values()].toReversed().map((group) => [group.gid, group])),
    memberships,
    loginUid: loginUidOf(host, sudoUid),
  };
}

/** `sudoUid` is the host's variable `SUDO_UID`. */
export function loginUidOf({ uid }: Host, sudoUid: string | undefined): number {
  return sudoUid && uid === 0 ? Number(sudoUid) : uid;
}

/** The first entry of a name counts, as it does for the system. */
function index<Entry extends Account>(
  local: string,
  others: string,
  parse: (line: string, isLocal: boolean) => Entry,
): Map<string, Entry> {
  const parseAll = (text: string, isLocal: boolean): Entry[] =>
    text.split('\n').flatMap((line) => (/^[^-+#:][^:]*:[^:]*:\d+:/.test(line) ? [parse(line, isLocal)] : []));
  const entries = new Map<string, Entry>();
  for (const entry of [...parseAll(local, true), ...parseAll(others, false)])
    if (!entries.has(entry.name)) entries.set(entry.name, entry);
  return entries;
}

export function parseUser(line: string, isLocal = true): User {
  const [name = '', , uid, gid, comment = '', home = '', shell = ''] = line.split(':');
  return { name, line, isLocal, uid: Number(uid), gid: Number(gid), comment, home, shell };
}

function parseGroup(line: string, isLocal: boolean): Group {
  const [name = '', , gid, members = ''] = line.split(':');
  return { name, line, isLocal, gid: Number(gid), members: members.split(',').filter(Boolean) };
}
