/** What the stand-in for GitHub knows. Tests change it as a person would in the web pages. */
import type { Json } from './description.ts';

export const CREATOR = 'creator';

export class Answer extends Error {
  readonly status: number;
  readonly body: Json;
  readonly headers: Record<string, string>;

  constructor(status: number, body?: Json, headers: Record<string, string> = {}) {
    super(String(status));
    this.status = status;
    this.body = typeof body === 'string' ? { message: body } : body;
    this.headers = headers;
  }
}

export function refuse(status: number, message = 'Not Found'): never {
  throw new Answer(status, message);
}

export const same = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

/** A map whose keys ignore case, and keep it. */
export class Named<T> extends Map<string, T> {
  spelt(name: string) {
    return [...this.keys()].find((key) => same(key, name)) ?? name;
  }
  override get(name: string) {
    return super.get(this.spelt(name));
  }
  override has(name: string) {
    return super.has(this.spelt(name));
  }
  override set(name: string, value: T) {
    return super.set(this.spelt(name), value);
  }
  override delete(name: string) {
    return super.delete(this.spelt(name));
  }
}

let lastId = 100;
export const nextId = () => ++lastId;

export class Team {
  readonly id = nextId();
  name: string;
  description: string | null = null;
  privacy = 'secret';
  parent: Team | undefined;
  /** Each one's role. Whoever is not yet in the organisation is pending. */
  readonly members = new Named<string>();

  constructor(name: string) {
    this.name = name;
  }

  get slug() {
    return this.name.toLowerCase().replace(/\W+/g, '-');
  }
}

export class Repository {
  readonly id = nextId();
  settings: Json;
  readonly formerNames: string[] = [];
  /** The files of each, by path. */
  readonly branches = new Map<string, Map<string, string>>();
  /** As they were put. */
  readonly protections = new Map<string, Json>();
  readonly teams = new Map<Team, string>();
  readonly collaborators = new Named<string>();
  readonly invitations = new Named<{ id: number; permissions: string; expired?: boolean }>();
  readonly labels = new Named<Json>([['bug', { color: 'd73a4a', description: "Something isn't working" }]]);
  readonly variables = new Named<string>();
  /** Opened, by store. */
  readonly secrets: Record<string, Named<string>> = {
    actions: new Named(),
    codespaces: new Named(),
    dependabot: new Named(),
  };
  oidc: Json = { use_default: true };
  pages: Json;

  constructor(name: string, { auto_init = true, ...settings }: Json = {}) {
    const merging = {
      allow_merge_commit: true,
      allow_squash_merge: true,
      allow_rebase_merge: true,
      allow_auto_merge: false,
      allow_update_branch: false,
      delete_branch_on_merge: false,
    };
    const features = {
      has_issues: true,
      has_wiki: true,
      has_projects: true,
      has_discussions: false,
      is_template: false,
    };
    this.settings = {
      name,
      visibility: 'private',
      description: null,
      topics: [],
      default_branch: 'main',
      archived: false,
      ...merging,
      ...features,
      ...settings,
    };
    if (auto_init) this.branches.set(this.settings.default_branch, new Map([['README.md', `# ${name}`]]));
  }

  get name(): string {
    return this.settings.name;
  }

  get files() {
    return this.branches.get(this.settings.default_branch) ?? new Map<string, string>();
  }

  rename(name: string) {
    this.formerNames.push(this.name);
    this.settings.name = name;
  }

  /** Each team's role, by slug. */
  get access() {
    return Object.fromEntries(Array.from(this.teams, ([{ slug }, role]) => [slug, role]));
  }
}

export class Organisation {
  readonly id = nextId();
  readonly login: string;
  readonly settings: Json = {
    billing_email: 'billing@example.com',
    default_repository_permission: 'none',
    members_can_create_public_repositories: true,
  };
  /** Every account on GitHub, which is any login that is asked for. */
  readonly accounts = new Named<number>();
  readonly members = new Named<{ role: string; state: string }>([[CREATOR, { role: 'admin', state: 'active' }]]);
  teams: Team[] = [];
  repositories: Repository[] = [];
  readonly variables = new Named<Json>();
  hooks: Json[] = [];

  constructor(login: string) {
    this.login = login;
  }

  account(login: string) {
    if (!this.accounts.has(login)) this.accounts.set(login, nextId());
    return { login: this.accounts.spelt(login), id: this.accounts.get(login) };
  }

  join(...logins: string[]) {
    for (const login of logins)
      this.members.set(this.account(login).login, { role: this.members.get(login)?.role ?? 'member', state: 'active' });
  }

  isActive(login: string) {
    return this.members.get(login)?.state === 'active';
  }

  team(slug: string) {
    return this.teams.find((team) => team.slug === slug) ?? refuse(404);
  }

  addTeam(name: string, settings: Partial<Pick<Team, 'parent' | 'description' | 'privacy'>> = {}, ...logins: string[]) {
    const team = Object.assign(new Team(name), { privacy: 'closed' }, settings);
    this.join(...logins);
    for (const login of logins) team.members.set(login, 'member');
    this.teams.push(team);
    return team;
  }

  removeTeam(team: Team) {
    for (const child of this.teams.filter(({ parent }) => parent === team)) this.removeTeam(child);
    for (const repository of this.repositories) repository.teams.delete(team);
    this.teams = this.teams.filter((each) => each !== team);
  }

  /** With those of its child teams. */
  membersOf(team: Team): string[] {
    const below = this.teams.filter(({ parent }) => parent === team).flatMap((child) => this.membersOf(child));
    return [...new Set([...team.members.keys(), ...below].map((login) => this.account(login).login))].filter((login) =>
      this.isActive(login),
    );
  }

  repository(name: string) {
    return this.repositories.find((each) => same(each.name, name)) ?? refuse(404);
  }

  addRepository(name: string, settings: Json = {}) {
    const repository = new Repository(name, settings);
    this.repositories.push(repository);
    return repository;
  }

  removeRepository(name: string) {
    this.repositories = this.repositories.filter((each) => each.name !== name);
  }
}
