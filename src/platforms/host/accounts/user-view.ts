import type { Present } from '../../../model/resource-type.ts';
import { equal, type PlainMap, type Value, type ValueMap } from '../../../model/value.ts';
import type { Accounts, User } from './database.ts';

/** A prepared spec with nothing unknown. */
export interface UserSpec {
  readonly name: string;
  readonly uid?: number;
  readonly group?: string | number;
  readonly groups?: readonly string[];
  readonly createGroups?: boolean;
  readonly shell?: string;
  readonly home?: string;
  readonly comment?: string;
  readonly system?: boolean;
  readonly removeHome?: boolean;
}

export const userIdentity = (name: string): string => `user ${name}`;
export const groupIdentity = (name: string): string => `group ${name}`;

export function nameIn(identity = ''): string {
  return identity.slice(identity.indexOf(' ') + 1);
}

/** The groups that a spec gives by name. */
export function groupsIn({ group, groups }: ValueMap): string[] {
  return [group, groups].flat().filter((name) => typeof name === 'string');
}

/** The primary group is given by number if `like` is one, and otherwise by name if it has one. */
export function userValue(user: User, accounts: Accounts, like: Value | undefined): PlainMap {
  const { name, uid, gid, shell, home, comment } = user;
  const isAsSpelt = typeof like === 'string' && accounts.groups.get(like)?.gid === gid;
  const group = isAsSpelt ? like : typeof like === 'number' ? gid : (accounts.groupsByGid.get(gid)?.name ?? gid);
  return { name, uid, group, groups: accounts.memberships.get(name) ?? [], shell, home, comment };
}

export function userOutputs({ name, uid, gid, home }: User): PlainMap {
  return { name, uid, gid, home };
}

/**
 * Whether the user is still as `live` saw it. What a change of a group in this same run does to it is no edit: a new
 * gid takes the group's users along, and a group that is deleted loses its members.
 */
export function isAsRead(user: User, accounts: Accounts, { value: seen, outputs }: Present): boolean {
  const now = userValue(user, accounts, seen.group);
  const groups = (seen.groups as string[]).filter((name) => accounts.groups.has(name));
  return (
    ['uid', 'shell', 'home', 'comment'].every((field) => now[field] === seen[field]) &&
    (now.group === seen.group || user.gid === outputs?.gid) &&
    equal(groups.toSorted(), (now.groups as string[]).toSorted())
  );
}
