import type { Json } from './description.ts';
import { Answer, CREATOR, nextId, type Organisation, type Repository, refuse, same, type Team } from './model.ts';

export interface Call {
  readonly org: Organisation;
  readonly path: Record<string, string>;
  readonly query: URLSearchParams;
  readonly body: Json;
  readonly quirks: Quirks;
}

export interface Quirks {
  /** The token is a plain member's, who sees no private repository. */
  isOutsider?: boolean;
  /** As an older Enterprise server, it does not tell who is in a team only through a child. */
  isOld?: boolean;
  /** Settings that the organisation's plan lacks, which are dropped without a word. */
  ignored?: string[];
}

/** A list, or one that is `counted`, is cut into pages. Nothing is a 204. */
export type Routes = Record<string, (call: Call) => Json>;

export const done = (_effect: unknown) => undefined;
export const created = (body: Json = {}) => new Answer(201, body);
export const counted = (key: string, items: Json[]) => ({ total_count: items.length, [key]: items });

export const teamJson = (team: Team): Json => {
  const { id, name, slug, description, privacy, parent } = team;
  return { id, name, slug, description, privacy, type: 'organization', parent: parent ? teamJson(parent) : null };
};

export function repositoryJson(org: Organisation, { id, settings, pages }: Repository) {
  const full_name = `${org.login}/${settings.name}`;
  const place = { full_name, html_url: `https://github.example/${full_name}`, owner: { login: org.login, id: org.id } };
  return { id, ...settings, ...place, private: settings.visibility !== 'public', has_pages: pages !== undefined };
}

export const isHidden = ({ settings }: Repository, { isOutsider }: Quirks) =>
  isOutsider && settings.visibility !== 'public';

function profile({ org, quirks }: Call) {
  const count = org.repositories.filter(({ settings }) => settings.visibility !== 'public').length;
  return {
    id: org.id,
    login: org.login,
    ...(!quirks.isOutsider && { ...org.settings, total_private_repos: count, owned_private_repos: count }),
  };
}

const membershipJson = (org: Organisation, login: string) => ({
  ...(org.members.get(login) ?? refuse(404)),
  user: org.account(login),
});
const roleIn = (org: Organisation, team: Team, login: string) =>
  org.members.get(login)?.role === 'admin' ? 'maintainer' : (team.members.get(login) ?? 'member');
const hookJson = ({ config, ...hook }: Json) => ({
  ...hook,
  config: { ...config, secret: config.secret && '********' },
});
const hookAt = ({ org, path }: Call) => org.hooks.find(({ id }) => id === Number(path.hook_id)) ?? refuse(404);

function setTeam(org: Organisation, team: Team, { parent_team_id, ...rest }: Json) {
  if (org.teams.some((other) => other !== team && same(other.name, rest.name ?? '')))
    refuse(422, 'Name must be unique for this org');
  Object.assign(
    team,
    rest,
    parent_team_id !== undefined && { parent: org.teams.find(({ id }) => id === parent_team_id) },
  );
  return teamJson(team);
}

export const ORG_ROUTES: Routes = {
  'GET /orgs/{org}': profile,
  'PATCH /orgs/{org}': (call) => Object.assign(call.org.settings, call.body) && profile(call),
  'GET /user/{account_id}': ({ org, path }) =>
    org.account([...org.accounts].find(([, id]) => id === Number(path.account_id))?.[0] ?? refuse(404)),

  'GET /orgs/{org}/members': ({ org, query }) =>
    [...org.members]
      .filter(([, { role, state }]) => state === 'active' && role === (query.get('role') ?? role))
      .map(([login]) => org.account(login)),
  'GET /orgs/{org}/memberships/{username}': ({ org, path }) => membershipJson(org, path.username!),
  'PUT /orgs/{org}/memberships/{username}': ({ org, path: { username = '' }, body }) => {
    org.members.set(org.account(username).login, { state: 'pending', ...org.members.get(username), role: body.role });
    return membershipJson(org, username);
  },
  'DELETE /orgs/{org}/memberships/{username}': ({ org, path: { username = '' } }) => {
    if (!org.members.delete(username)) refuse(404);
    for (const team of org.teams) team.members.delete(username);
  },

  'GET /orgs/{org}/teams': ({ org, quirks }) =>
    org.teams.filter(({ privacy }) => !quirks.isOutsider || privacy !== 'secret').map(teamJson),
  'POST /orgs/{org}/teams': ({ org, body }) => {
    if (org.teams.some(({ name }) => same(name, body.name))) refuse(422, 'Name must be unique for this org');
    const team = org.addTeam(body.name, { privacy: 'secret' });
    team.members.set(CREATOR, 'maintainer');
    return created(setTeam(org, team, body));
  },
  'PATCH /orgs/{org}/teams/{team_slug}': ({ org, path, body }) => setTeam(org, org.team(path.team_slug!), body),
  'DELETE /orgs/{org}/teams/{team_slug}': ({ org, path }) => org.removeTeam(org.team(path.team_slug!)),
  'GET /orgs/{org}/teams/{team_slug}/members': ({ org, path, query, quirks }) => {
    const team = org.team(path.team_slug!);
    const logins = org.membersOf(team).filter((login) => [null, roleIn(org, team, login)].includes(query.get('role')));
    return logins.map((login) => ({
      ...org.account(login),
      ...(!quirks.isOld && { role: roleIn(org, team, login), inherited: !team.members.has(login) }),
    }));
  },
  'GET /orgs/{org}/teams/{team_slug}/invitations': ({ org, path }) =>
    [...org.team(path.team_slug!).members.keys()]
      .filter((login) => !org.isActive(login))
      .map((login) => org.account(login)),
  'PUT /orgs/{org}/teams/{team_slug}/memberships/{username}': ({
    org,
    path: { team_slug = '', username = '' },
    body,
  }) => {
    org.team(team_slug).members.set(username, body.role);
    if (!org.members.has(username)) org.members.set(org.account(username).login, { role: 'member', state: 'pending' });
    return { role: body.role, state: org.members.get(username)!.state };
  },
  'DELETE /orgs/{org}/teams/{team_slug}/memberships/{username}': ({ org, path }) =>
    done(org.team(path.team_slug!).members.delete(path.username!)),

  'GET /orgs/{org}/repos': ({ org, quirks }) =>
    org.repositories.filter((each) => !isHidden(each, quirks)).map((each) => repositoryJson(org, each)),
  'POST /orgs/{org}/repos': ({ org, body: { name, private: _, auto_init = false, ...settings } }) => {
    if (org.repositories.some((each) => same(each.name, name))) refuse(422, 'name already exists on this account');
    const repository = org.addRepository(name, { ...settings, auto_init });
    repository.collaborators.set(CREATOR, 'admin');
    return created(repositoryJson(org, repository));
  },

  'GET /orgs/{org}/actions/variables': ({ org }) =>
    counted(
      'variables',
      Array.from(org.variables, ([name, { value, visibility }]) => ({ name, value, visibility })),
    ),
  'POST /orgs/{org}/actions/variables': ({ org, body }) =>
    org.variables.has(body.name)
      ? refuse(409, 'Already exists')
      : org.variables.set(body.name.toUpperCase(), body) && created(),
  'PATCH /orgs/{org}/actions/variables/{name}': ({ org, path, body }) =>
    done(Object.assign(org.variables.get(path.name!) ?? refuse(404), body)),
  'DELETE /orgs/{org}/actions/variables/{name}': ({ org, path }) =>
    done(org.variables.delete(path.name!) || refuse(404)),
  'GET /orgs/{org}/actions/variables/{name}/repositories': ({ org, path }) => {
    const selected = org.repositories.filter(({ id }) =>
      org.variables.get(path.name!).selected_repository_ids?.includes(id),
    );
    return counted(
      'repositories',
      selected.map((each) => repositoryJson(org, each)),
    );
  },

  'GET /orgs/{org}/hooks': ({ org, quirks }) => (quirks.isOutsider ? refuse(404) : org.hooks.map(hookJson)),
  'POST /orgs/{org}/hooks': ({ org, body }) =>
    created(hookJson(org.hooks[org.hooks.push({ id: nextId(), ...body }) - 1])),
  // A secret that the new config lacks is gone.
  'PATCH /orgs/{org}/hooks/{hook_id}': (call) => hookJson(Object.assign(hookAt(call), call.body)),
  'DELETE /orgs/{org}/hooks/{hook_id}': (call) => done(call.org.hooks.splice(call.org.hooks.indexOf(hookAt(call)), 1)),
};
