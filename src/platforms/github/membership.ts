import * as z from 'zod';
import { givenUp, newLoginOf } from './access.ts';
import { unless } from './client/api.ts';
import { route } from './client/route.ts';
import { LOGIN } from './client/settings.ts';
import type { Thing } from './object-type.ts';
import type { Account, Look } from './org.ts';
import { textIn } from './spec.ts';

interface Membership extends Account {
  readonly role: string;
  readonly state: string;
}

type Answer = Pick<Membership, 'role' | 'state'> & { readonly user: Account };

const pathOf = (look: Look, login: string): string => look.path + route`/memberships/${login}`;
const flattened = ({ user: { id, login }, role, state }: Answer): Membership => ({ id, login, role, state });

async function membershipOf(look: Look, login: string): Promise<Membership | undefined> {
  const answer = await look.get<Answer>(pathOf(look, login)).catch(unless(404));
  // Only who is inside the organisation can list its teams, and so would have been shown a member.
  if (answer === undefined) await look.teams();
  return answer && flattened(answer);
}

export const membership: Thing<Membership> = {
  noun: 'membership',
  description:
    "A person's membership of the organisation. Whoever is invited and has yet to accept counts as a member.",
  example: 'login: octocat\nrole: member',
  schema: z.strictObject({
    login: LOGIN.describe('In any letter case.'),
    role: z
      .enum(['member', 'admin'])
      .optional()
      .describe('`admin` is an owner. A new member gets `member` by default.'),
  }),
  outputs: { state: { description: '`active`, or `pending` until the invitation is accepted.', onDemand: true } },
  namedBy: [['login']],
  watched: ['role'],
  ranks: { role: ['member', 'admin'] },
  nameIn: (spec) => textIn(spec, 'login'),

  async find(look, { name = '', id, isDeclared }) {
    const found = await membershipOf(look, name);
    if (id === undefined || found?.id === id) return found;
    const login = await newLoginOf(look, id, name);
    if (login === undefined) return found;
    if (isDeclared) throw givenUp(name, login);
    return membershipOf(look, login);
  },

  view: async (_, { login, role, state }) => ({
    settings: { login, role },
    outputs: { state },
    takesAlong: 'their places in teams and their private forks',
  }),
  make: async (look, { login, role = 'member' }) =>
    flattened(await look.org.api.send<Answer>('PUT', pathOf(look, login as string), { role })),
  async change({ login }, { api, look, settings: { role } }) {
    if (role) await api.send('PUT', pathOf(look, login), { role });
  },
  async remove(look, { login }) {
    await look.org.api.send('DELETE', pathOf(look, login)).catch(unless(404));
  },
};
