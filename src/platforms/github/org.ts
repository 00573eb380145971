import type { Context } from '../../model/context.ts';
import { type Connection, type Target, Unreachable } from '../../model/platform.ts';
import type { PlainMap } from '../../model/value.ts';
import { cached, groupBy } from '../../support/collections.ts';
import { Api, unless } from './client/api.ts';
import { route } from './client/route.ts';
import { type Settings, webUrlOf } from './client/settings.ts';
import { fold, slugOf } from './names.ts';

export interface Org extends Connection {
  readonly api: Api;
  readonly login: string;
}

export interface Account {
  readonly id: number;
  readonly login: string;
}

export interface Team {
  readonly id: number;
  readonly name: string;
  readonly slug: string;
  readonly description: string | null;
  readonly privacy?: string;
  readonly parent?: Pick<Team, 'id' | 'name' | 'slug'> | null;
  readonly type?: string;
}

export interface ListedRepository {
  readonly id: number;
  readonly name: string;
  readonly private: boolean;
}

/** Owners alone are told the counts. */
type Profile = Account & PlainMap & { readonly total_private_repos?: number; readonly owned_private_repos?: number };

export async function connectOrg(target: Target, context: Context): Promise<Org> {
  const settings = target.settings as unknown as Settings;
  const api = await Api.open(settings, context);
  const found = await api.get<Account>(route`/orgs/${settings.org}`).catch(unless(404));
  if (found === undefined) throw new Unreachable('no-binding', `${api.url} shows no organisation ${settings.org}`);
  const pin = `organisation ${found.id} of ${new URL(webUrlOf(api.url)).hostname}`;
  return { api, login: settings.org, pin, close: () => api.close() };
}

/** The organisation at one moment: each question is asked once, however many objects need its answer. */
export class Look {
  readonly org: Org;
  /** The start of the organisation's paths. */
  readonly path: string;
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(org: Org) {
    this.org = org;
    this.path = route`/orgs/${org.login}`;
  }

  get<T>(path: string): Promise<T> {
    return this.once(path, () => this.org.api.get<T>(path));
  }

  list<T>(path: string, key?: string): Promise<T[]> {
    return this.once(`all ${path}`, () => this.org.api.list<T>(path, key));
  }

  once<T>(key: string, compute: () => Promise<T>): Promise<T> {
    return cached(this.#answers, key, compute) as Promise<T>;
  }

  profile(): Promise<Profile> {
    return this.get(this.path);
  }

  /** Oldest first, so that a new one leaves the earlier pages as they are. */
  repositories(): Promise<ListedRepository[]> {
    return this.list(`${this.path}/repos?type=all&sort=created&direction=asc`);
  }

  teams(): Promise<Team[]> {
    return this.list(`${this.path}/teams`);
  }

  /** The teams whose names differ from this one only in their signs, such as `C#` and `C++`. */
  async namesakes(name: string): Promise<readonly Team[]> {
    const index = await this.once('teams', async () => groupBy(await this.teams(), (team) => slugOf(team.name)));
    return index.get(slugOf(name)) ?? [];
  }

  /** By its name or its slug. */
  async team(name: string): Promise<Team | undefined> {
    const [first, second] = await this.namesakes(name);
    if (first && second)
      throw new Error(`the teams "${first.name}" and "${second.name}" cannot be told apart by name; rename one`);
    return (await this.teams()).find(({ slug }) => slug === fold(name)) ?? first;
  }

  async neededTeam(name: string): Promise<Team> {
    const team = await this.team(name);
    if (team === undefined) throw new Error(`${this.org.login} has no team ${name}`);
    return team;
  }

  /** Their logins, folded. */
  owners(): Promise<ReadonlySet<string>> {
    return this.once('owners', async () => {
      const owners = await this.list<Account>(`${this.path}/members?role=admin`);
      return new Set(owners.map(({ login }) => fold(login)));
    });
  }

  /** Whether a repository that is not in the list is sure not to exist. */
  async seesAllRepositories(): Promise<boolean> {
    const { owned_private_repos, total_private_repos } = await this.profile();
    const seen = (await this.repositories()).filter((each) => each.private).length;
    return seen >= (owned_private_repos ?? total_private_repos ?? Infinity) || (await this.#selection()) === 'all';
  }

  /** A secret team shows only to its members, to owners and to Apps. */
  async seesAllTeams(): Promise<boolean> {
    return (await this.profile()).total_private_repos !== undefined || (await this.#selection()) !== undefined;
  }

  /** Undefined unless the token is an App's. */
  async #selection(): Promise<string | undefined> {
    const asking = this.get<{ repository_selection?: string }>('/installation/repositories?per_page=1');
    return (await asking.catch(unless(403, 404)))?.repository_selection;
  }
}
