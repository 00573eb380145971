import { member } from '../../../model/value.ts';
import { grantsIn, peopleIn } from '../access.ts';
import { route } from '../client/route.ts';
import { writeEntries } from '../edit.ts';
import { fold, ROLES, roleOf, slugOf, speller } from '../names.ts';
import type { Account, Look, Team } from '../org.ts';
import type { Scope } from '../scope.ts';
import { membersOf } from '../team.ts';
import { type Part, pathOf, type Repository } from './part.ts';

interface Invitation {
  readonly id: number;
  readonly invitee: Account | null;
  readonly permissions: string;
  readonly expired?: boolean;
}

const teamsOf = (
  look: Look,
  repository: Repository,
): Promise<(Team & { permission: string; access_source?: string })[]> => look.list(`${pathOf(repository)}/teams`);

export const collaboratorsOf = (look: Look, repository: Repository): Promise<(Account & { role_name: string })[]> =>
  look.list(`${pathOf(repository)}/collaborators?affiliation=direct`);

const invitationsOf = (look: Look, repository: Repository): Promise<Invitation[]> =>
  look.list(`${pathOf(repository)}/invitations`);

/** The list leaves out the teams that the credential cannot see, and their access would seem to have been taken away. */
async function requireVisible(look: Look, scope: Scope, listed: ReadonlySet<string>): Promise<void> {
  const applied = new Set(scope.memory.entries?.teams?.map(slugOf));
  for (const name of scope.declaredNames('teams')) {
    const isMissed = applied.has(slugOf(name)) && !listed.has(slugOf(name));
    if (isMissed && !(await look.seesAllTeams()) && !(await look.team(name)))
      throw new Error(`GitHub does not show the team ${name}, and would hide a secret team from this credential`);
  }
}

export const teams: Part = {
  key: 'teams',
  async read(look, repository, scope) {
    const direct = (await teamsOf(look, repository)).filter(
      ({ access_source = 'direct' }) => access_source === 'direct',
    );
    const named = new Set(scope.names('teams', slugOf).map(slugOf));
    const keyOf = async ({ name, slug }: Team): Promise<string> =>
      named.has(slug) || slug === slugOf(name) || (await look.namesakes(name)).length > 1 ? slug : slugOf(name);
    const roles = await Promise.all(direct.map(async (team) => [await keyOf(team), roleOf(team.permission)] as const));
    await requireVisible(look, scope, new Set(roles.map(([key]) => key)));
    return grantsIn(scope, 'teams', roles, slugOf);
  },
  write(repository, edit) {
    const { api, look } = edit;
    const place = async (name: string): Promise<string> =>
      look.path + route`/teams/${(await look.neededTeam(name)).slug}` + pathOf(repository);
    return writeEntries(edit, 'teams', {
      same: slugOf,
      put: async (name, permission) => api.send('PUT', await place(name), { permission }),
      remove: async (name) => api.send('DELETE', await place(name)),
    });
  },
};

/** GitHub tells only a person's highest role. Is it one that they have anyway, by the organisation or a team? */
async function hasAnyway(look: Look, repository: Repository, login: string, role: string): Promise<boolean> {
  const isAmong = (accounts: readonly Account[]): boolean => accounts.some((each) => fold(each.login) === fold(login));
  if (role === 'admin' && (await look.owners()).has(fold(login))) return true;
  const base = roleOf((await look.profile()).default_repository_permission as string);
  if (base === role && isAmong(await look.list(`${look.path}/members`))) return true;
  const granting = (await teamsOf(look, repository)).filter(({ permission }) => roleOf(permission) === role);
  return isAmong((await Promise.all(granting.map((team) => membersOf(look, team)))).flat());
}

export const collaborators: Part = {
  key: 'collaborators',
  async read(look, repository, scope) {
    const [accepted, invitations] = await Promise.all([
      collaboratorsOf(look, repository),
      invitationsOf(look, repository),
    ]);
    const spelt = speller(scope.names('collaborators'));
    const roles = new Map<string, string>();
    for (const { invitee, permissions, expired } of invitations)
      if (invitee && !expired) roles.set(invitee.login, roleOf(permissions));
    for (const { login, role_name } of accepted) {
      // A role that may be a team's is never written down as the person's own, or it would outlast their place in that.
      const [role, declared = 'pull'] = [roleOf(role_name), scope.declared('collaborators', spelt(login))];
      const isAbove = typeof declared === 'string' && ROLES.indexOf(role) > ROLES.indexOf(declared);
      const isHidden = isAbove && (await hasAnyway(look, repository, login, role));
      const own = member(scope.memory.roles ?? {}, fold(login)) as string | undefined;
      // What was last known of it cannot hold any more if it is higher than what shows.
      roles.set(login, isHidden ? (own && ROLES.indexOf(own) <= ROLES.indexOf(role) ? own : declared) : role);
    }
    const people = await peopleIn(look, scope, 'collaborators', accepted);
    const known = Object.fromEntries(Array.from(roles, ([login, role]) => [fold(login), role]));
    return { ...grantsIn(scope, 'collaborators', roles), memory: { ...people, roles: known } };
  },
  write(repository, edit) {
    const { api, look } = edit;
    const place = (login: string): string => pathOf(repository) + route`/collaborators/${login}`;
    const invitationFor = async (login: string): Promise<(Invitation & { path: string }) | undefined> => {
      const found = (await invitationsOf(look, repository)).find(
        ({ invitee }) => fold(invitee?.login ?? '') === fold(login),
      );
      return found && { ...found, path: pathOf(repository) + route`/invitations/${found.id}` };
    };
    return writeEntries<string>(edit, 'collaborators', {
      async put(login, permission) {
        const invitation = await invitationFor(login);
        if (invitation && !invitation.expired)
          return api.send('PATCH', invitation.path, {
            permissions: { pull: 'read', push: 'write' }[permission] ?? permission,
          });
        if (invitation) await api.send('DELETE', invitation.path);
        return api.send('PUT', place(login), { permission });
      },
      remove: async (login) => api.send('DELETE', (await invitationFor(login))?.path ?? place(login)),
    });
  },
};
