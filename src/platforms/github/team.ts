import * as z from 'zod';
import type { Losses } from '../../model/resource-type.ts';
import { type Grants, grantsIn, peopleIn } from './access.ts';
import { unless } from './client/api.ts';
import { route } from './client/route.ts';
import { LOGIN } from './client/settings.ts';
import { writeEntries } from './edit.ts';
import { fold, slugOf, speller } from './names.ts';
import type { Thing } from './object-type.ts';
import type { Account, Look, Team } from './org.ts';
import type { Scope } from './scope.ts';
import { EXCLUSIVE, flag, refuseNamesakes, TEXT, textIn } from './spec.ts';

/** Older Enterprise servers tell neither. */
interface Member extends Account {
  readonly role?: string;
  readonly inherited?: boolean;
}

const pathOf = (look: Look, { slug }: Pick<Team, 'slug'>): string => look.path + route`/teams/${slug}`;

/** Those of its child teams too. */
export const membersOf = (look: Look, team: Pick<Team, 'slug'>, query = ''): Promise<Member[]> =>
  look.list(`${pathOf(look, team)}/members${query}`);

const loginsOf = (accounts: readonly Account[]): Set<string> => new Set(accounts.map(({ login }) => fold(login)));

async function childrenOf(look: Look, { id }: Team): Promise<Team[]> {
  return (await look.teams()).filter(({ parent }) => parent?.id === id);
}

async function membersIn(look: Look, team: Team, scope: Scope): Promise<Grants> {
  const members = await membersOf(look, team);
  const names = scope.names('members');
  const [named, spelt] = [new Set(names.map(fold)), speller(names)];
  const isVague = members.some(({ inherited, role }) => inherited === undefined || role === undefined);
  const children = isVague ? await childrenOf(look, team) : [];
  const below = loginsOf((await Promise.all(children.map((child) => membersOf(look, child)))).flat());
  const maintainers = loginsOf(
    isVague && !scope.spec.ignoreRoles ? await membersOf(look, team, '?role=maintainer') : [],
  );

  const roles = new Map<string, string>();
  for (const { login, inherited, role = maintainers.has(fold(login)) ? 'maintainer' : 'member' } of members) {
    if (inherited ?? (below.has(fold(login)) && !named.has(fold(login)))) continue;
    const declared = scope.declared('members', spelt(login));
    // GitHub shows an owner as a maintainer of every team that they are in.
    const isMasked =
      scope.spec.ignoreRoles ||
      (role === 'maintainer' && declared === 'member' && (await look.owners()).has(fold(login)));
    roles.set(spelt(login), isMasked ? (typeof declared === 'string' ? declared : 'member') : role);
  }
  const missing = names.filter((name) => !roles.has(name));
  if (missing.length > 0) {
    const invitations = await look.list<{ login: string | null; failed_at?: string | null }>(
      `${pathOf(look, team)}/invitations`,
    );
    const invited = new Set(invitations.flatMap(({ login, failed_at }) => (login && !failed_at ? fold(login) : [])));
    for (const name of missing)
      if (invited.has(fold(name)))
        roles.set(name, scope.declared('members', name) === 'maintainer' ? 'maintainer' : 'member');
  }
  return { ...grantsIn(scope, 'members', roles), memory: await peopleIn(look, scope, 'members', members) };
}

async function lossesOf(look: Look, team: Team): Promise<Losses> {
  const lost = await childrenOf(look, team);
  for (const each of lost) lost.push(...(await childrenOf(look, each)));
  const identities = lost.map(({ name }) => `team ${slugOf(name)}`);
  return { summary: identities.join(', '), identities, isPartial: false };
}

const parentId = async (look: Look, parent: unknown): Promise<number | null> =>
  typeof parent === 'string' ? (await look.neededTeam(parent)).id : null;

export const team: Thing<Team> = {
  noun: 'team',
  description:
    'A team. A new name renames it. Neither the members of its child teams nor whoever created it count as drift.',
  example: 'name: platform\nparent: engineering\nmembers: { octocat: maintainer, hubot: member }',
  schema: z.strictObject({
    name: TEXT.describe('As it is shown. Its slug follows from this.'),
    description: z.string().optional().describe('Its description.'),
    privacy: z
      .enum(['closed', 'secret'])
      .optional()
      .describe('A new team is `closed` by default: all members can see it.'),
    parent: TEXT.nullish().describe('The name or slug of its parent team.'),
    members: z
      .record(LOGIN, z.enum(['member', 'maintainer']))
      .optional()
      .describe("Each one's role, by login."),
    exclusive: EXCLUSIVE,
    ignoreRoles: flag('Who is a maintainer is left to people.'),
  }),
  outputs: {
    id: { description: 'Its number, which a rename leaves.', stable: true },
    slug: { description: 'As in `@org/slug`.' },
  },
  traits: ([key]) => ({ directive: key === 'exclusive' || key === 'ignoreRoles' }),
  prepare(spec) {
    refuseNamesakes(spec, 'members');
    return spec;
  },
  watched: ['description', 'privacy', 'parent'],
  ranks: { privacy: ['secret', 'closed'] },
  empty: { description: '', parent: null },
  nameIn: (spec) => textIn(spec, 'name', slugOf),

  async find(look, { name, id, isKnown }) {
    const own = id === undefined ? undefined : (await look.teams()).find((each) => each.id === id);
    const found = own ?? (name === undefined ? undefined : await look.team(name));
    if (!found && isKnown && !(await look.seesAllTeams()))
      throw new Error('GitHub does not show it, and would hide a secret team from this credential');
    return found;
  },

  async view(look, found, scope) {
    const { id, name, slug, description, privacy, parent } = found;
    const declared = scope.spec.parent;
    const isAsDeclared =
      typeof declared === 'string' && parent && [parent.slug, slugOf(parent.name)].includes(slugOf(declared));
    return {
      ...(scope.covers('members') && (await membersIn(look, found, scope))),
      settings: {
        name,
        description: description ?? '',
        privacy,
        parent: isAsDeclared ? declared : parent ? slugOf(parent.name) : null,
      },
      outputs: { id, slug },
      losses: () => lossesOf(look, found),
    };
  },

  async make(look, { name, description, privacy = 'closed', parent }) {
    const parent_team_id = (await parentId(look, parent)) ?? undefined;
    return look.org.api.send<Team>('POST', `${look.path}/teams`, { name, description, privacy, parent_team_id });
  },
  inborn: async (look, found) => [...loginsOf(await membersOf(look, found))],

  async change(found, edit) {
    const { api, look, settings } = edit;
    const place = (login: string): string => pathOf(look, found) + route`/memberships/${login}`;
    await writeEntries(edit, 'members', {
      put: (login, role) => api.send('PUT', place(login), { role }),
      remove: (login) => api.send('DELETE', place(login)),
    });
    // Last, as a new name is a new path.
    const { parent, ...rest } = settings;
    if (Object.keys(settings).length > 0)
      await api.send('PATCH', pathOf(look, found), {
        ...rest,
        ...(parent !== undefined && { parent_team_id: await parentId(look, parent) }),
      });
  },
  async remove(look, found) {
    await look.org.api.send('DELETE', pathOf(look, found)).catch(unless(404));
  },
};
