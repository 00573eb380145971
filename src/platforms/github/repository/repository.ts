import { Untouched } from '../../../model/resource-type.ts';
import type { Plain, PlainMap } from '../../../model/value.ts';
import { Refusal, unless } from '../client/api.ts';
import { route } from '../client/route.ts';
import { fold, speller } from '../names.ts';
import type { Sought, Thing } from '../object-type.ts';
import type { Look } from '../org.ts';
import { textIn } from '../spec.ts';
import { oidc, secrets, variables } from './actions.ts';
import { branches, setDefaultBranch } from './branches.ts';
import { codeowners, files } from './files.ts';
import { collaborators, collaboratorsOf, teams } from './grants.ts';
import { labels } from './labels.ts';
import { pages } from './pages.ts';
import { type Part, pathOf, type Repository } from './part.ts';
import { protections } from './protections.ts';
import { FLAGS, prepare, SPEC, traitsOf } from './spec.ts';

/** In the order in which they are written: files before the branches that start from them, and protections after both. */
const PARTS: readonly Part[] = [
  teams,
  collaborators,
  files,
  codeowners,
  branches,
  protections,
  labels,
  pages,
  variables,
  ...secrets,
  oidc,
];

const SWITCHES = [...Object.keys(FLAGS), 'hasProjects', 'isTemplate', 'archived'];
const NEED_A_COMMIT = ['defaultBranch', 'branches', 'protections', 'pages'];
const ARCHIVED = 'it is archived, so nothing in it can change; declare "archived: false" to reopen it, or capture it';

const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${fold(letter)}`);

/** A name that has been given up leads to the repository's id, until another takes it. */
async function named(look: Look, name: string): Promise<Repository | number | undefined> {
  return look.get<Repository>(route`/repos/${look.org.login}/${name}`).catch((error: unknown) => {
    const id = error instanceof Refusal && /\/repositories\/(\d+)/.exec(error.location ?? '')?.[1];
    return id ? Number(id) : unless(404)(error);
  });
}

async function numbered(look: Look, id: number): Promise<Repository | undefined> {
  const index = await look.once(
    'repositories',
    async () => new Map((await look.repositories()).map((each) => [each.id, each.name])),
  );
  const name = index.get(id);
  return name === undefined ? undefined : look.get(route`/repos/${look.org.login}/${name}`);
}

async function find(look: Look, { name, id, isKnown, isTaken }: Sought): Promise<Repository | undefined> {
  const answer = name === undefined ? undefined : await named(look, name);
  const [found, movedTo] = typeof answer === 'number' ? [undefined, answer] : [answer, undefined];
  const number = id ?? movedTo;
  const own = number === undefined || found?.id === number ? found : await numbered(look, number);
  if (own && (id !== undefined || own === found || !isTaken(fold(own.name)))) return own;
  if (found) return found;
  if (id !== undefined && movedTo === id) throw new Error('it has been transferred out of the organisation');
  if (isKnown && !(await look.seesAllRepositories()))
    throw new Error('GitHub does not show it, and would hide a private repository from this credential');
  return undefined;
}

export const repository: Thing<Repository> = {
  noun: 'repository',
  description: 'A repository, with its access, branches, labels, secrets and files. See [GitHub](github.md).',
  example: `name: api
topics: [payments]
defaultBranch: main
teams: { platform: admin, developers: push }
protections:
  main: { requiredReviewersCount: 1, statusChecks: [test] }`,
  schema: SPEC,
  outputs: {
    id: { description: 'Its number, which a rename leaves.', stable: true },
    fullName: { description: 'As `org/name`.', onDemand: true },
    url: { description: 'Of its web page.', onDemand: true },
  },
  traits: traitsOf,
  prepare,
  watched: ['description', 'visibility', 'topics', 'archived', ...Object.keys(FLAGS)],
  ranks: { visibility: ['private', 'internal', 'public'] },
  empty: { description: '', homepage: '', topics: [] },
  nameIn: (spec) => textIn(spec, 'name'),
  find,

  async view(look, found, scope) {
    const { spec, memory, isDeclared } = scope;
    const parts = await Promise.all(
      PARTS.filter(({ key }) => scope.covers(key)).map((part) => part.read(look, found, scope)),
    );
    const name = speller(typeof spec.name === 'string' ? [spec.name] : [])(found.name);
    const archiveOnDestroy = (isDeclared ? spec : memory).archiveOnDestroy === false ? false : undefined;
    const isShut = found.archived && spec.archived !== false && archiveOnDestroy === memory.archiveOnDestroy;
    const isStranger = memory.entries === undefined && name !== spec.name;
    return {
      settings: {
        name,
        description: found.description ?? '',
        homepage: found.homepage ?? '',
        visibility: found.visibility,
        topics: ((found.topics ?? []) as string[]).toSorted(),
        defaultBranch: found.default_branch,
        ...Object.fromEntries(SWITCHES.map((key) => [key, found[snakeCase(key)]])),
      },
      value: Object.assign({}, ...parts.map(({ value }) => value)) as PlainMap,
      added: parts.flatMap(({ added = [] }) => added),
      outdated: found.archived ? undefined : parts.find(({ outdated }) => outdated)?.outdated,
      outputs: { id: found.id, fullName: found.full_name as Plain, url: found.html_url as Plain },
      memory: { ...parts.find((part) => part.memory)?.memory, archiveOnDestroy },
      ...(archiveOnDestroy === false
        ? { takesAlong: 'its code, issues and pull requests' }
        : { staysAs: 'an archive' }),
      refusal: isStranger
        ? `it has been renamed to ${name}, and no record says that it is this stack's; write that name`
        : isShut
          ? ARCHIVED
          : undefined,
    };
  },

  make(look, spec) {
    const { name, description, visibility = 'private', autoInit = NEED_A_COMMIT.some((key) => key in spec) } = spec;
    const body = { name, description, visibility, private: visibility !== 'public', auto_init: autoInit };
    return look.org.api.send('POST', `${look.path}/repos`, body);
  },
  inborn: async (look, found) => (await collaboratorsOf(look, found)).map(({ login }) => fold(login)),

  async change(found, edit) {
    const { api, changed, wanted } = edit;
    const { topics, defaultBranch, archived, ...plain } = edit.settings;
    if (found.archived && wanted.archived !== false) {
      if (changed.every(([key]) => key === 'archiveOnDestroy')) return;
      throw new Untouched(ARCHIVED);
    }
    let now = found;
    if (archived === false) await api.send('PATCH', pathOf(now), { archived });
    if (Object.keys(plain).length > 0)
      now = await api.send(
        'PATCH',
        pathOf(now),
        Object.fromEntries(Object.entries(plain).map(([key, value]) => [snakeCase(key), value])),
      );
    if (topics) await api.send('PUT', `${pathOf(now)}/topics`, { names: topics });
    if (typeof defaultBranch === 'string') {
      await setDefaultBranch(now, defaultBranch, edit);
      now = Object.assign({}, now, { default_branch: defaultBranch });
    }
    for (const part of PARTS) await part.write(now, edit);
    if (archived === true) await api.send('PATCH', pathOf(now), { archived });
  },

  async remove({ org: { api } }, found, memory, lastSpec) {
    if ([memory, lastSpec ?? memory].every(({ archiveOnDestroy }) => archiveOnDestroy === false))
      await api.send('DELETE', pathOf(found)).catch(unless(404));
    else if (!found.archived) await api.send('PATCH', pathOf(found), { archived: true });
  },
};
