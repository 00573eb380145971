import { didYouMean, fail, messageOf } from '../../model/diagnostic.ts';
import type { Discovered, Found, LeftOut, Search } from '../../model/platform.ts';
import type { StackFacts } from '../../model/resource-type.ts';
import { asMap, equal, type PlainMap } from '../../model/value.ts';
import { membership } from './membership.ts';
import { fold } from './names.ts';
import { identityOf, sight, type Thing } from './object-type.ts';
import { type Account, Look, type Org } from './org.ts';
import { organization } from './organization.ts';
import { pathOf, type Repository } from './repository/part.ts';
import { repository } from './repository/repository.ts';
import { BARE_PROTECTION } from './repository/spec.ts';
import { Scope } from './scope.ts';
import { team } from './team.ts';
import { variable, variablesOf } from './variable.ts';
import { hooksOf, webhook } from './webhook.ts';

interface Kind {
  readonly thing: Thing<object>;
  /** For each object, the part of its spec that names it. */
  list(look: Look): Promise<PlainMap[]>;
  /** The fields to read besides its plain settings. */
  outline?(look: Look, found: object): Promise<PlainMap>;
}

const KINDS: Readonly<Record<string, Kind>> = {
  membership: {
    thing: membership,
    list: async (look) => (await look.list<Account>(`${look.path}/members`)).map(({ login }) => ({ login })),
  },
  team: {
    thing: team,
    list: async (look) =>
      (await look.teams()).filter(({ type }) => type !== 'enterprise').map(({ name }) => ({ name })),
    outline: async () => ({ members: {} }),
  },
  repository: {
    thing: repository,
    list: async (look) => (await look.repositories()).map(({ name }) => ({ name })),
    async outline(look, found) {
      const guarded = await look.list<{ name: string }>(`${pathOf(found as Repository)}/branches?protected=true`);
      const protections = Object.fromEntries(guarded.map(({ name }) => [name, {}]));
      return { teams: {}, collaborators: {}, protections, pages: {}, codeowners: '' };
    },
  },
  organization: { thing: organization, list: async () => [{}] },
  variable: { thing: variable, list: async (look) => (await variablesOf(look)).map(({ name }) => ({ name })) },
  webhook: { thing: webhook, list: async (look) => (await hooksOf(look)).map(({ config: { url = '' } }) => ({ url })) },
};

const USUAL = ['membership', 'team', 'repository'];
const ALIASES: Readonly<Record<string, string>> = {
  user: 'membership',
  member: 'membership',
  group: 'team',
  repo: 'repository',
  repositorie: 'repository',
  org: 'organization',
  organisation: 'organization',
};

function kindNamed(typed: string): Kind {
  const name = fold(typed)
    .replace(/^github\./, '')
    .replace(/s$/, '');
  const kind = Object.entries(KINDS).find(([key]) => key === name || key === ALIASES[name])?.[1];
  const names = Object.keys(KINDS);
  return kind ?? fail(`GitHub has no kind "${typed}"`, didYouMean(typed, names) ?? `Use one of: ${names.join(', ')}.`);
}

function matcherOf(typed: string): (name: string) => boolean {
  const pattern = /^\/(.*)\/$/.exec(typed)?.[1];
  if (pattern === undefined) return (name) => fold(name) === fold(typed);
  try {
    const expression = new RegExp(pattern, 'i');
    return (name) => expression.test(name);
  } catch (error) {
    return fail(`--name ${typed}: ${messageOf(error)}`, 'Correct it.');
  }
}

/** Access that nobody has is still worth saying. */
function withoutTheObvious(spec: PlainMap): PlainMap {
  const saying = (map: PlainMap, obvious: PlainMap): PlainMap =>
    Object.fromEntries(Object.entries(map).filter(([key, value]) => !equal(value, obvious[key])));
  const rules = Object.entries(asMap(spec.protections)).map(([branch, each]) => [
    branch,
    saying(each as PlainMap, BARE_PROTECTION),
  ]);
  const obvious = {
    description: '',
    homepage: '',
    topics: [],
    parent: null,
    archived: false,
    isTemplate: false,
    protections: {},
    repositories: [],
    insecureSsl: false,
  };
  return saying({ ...spec, protections: Object.fromEntries(rules) as PlainMap }, obvious);
}

export async function discoverObjects(org: Org, search: Search, stack: StackFacts): Promise<Discovered> {
  if (search.allNamespaces || search.namespaces.length + search.labels.length > 0)
    fail('GitHub has neither namespaces nor such labels', 'Choose with --kind and --name.');
  const look = new Look(org);
  const matchers = search.names.map(matcherOf);
  const [leftOut, unread]: [LeftOut[], LeftOut[]] = [[], []];
  const failing =
    (what: string) =>
    (error: unknown): never[] => {
      unread.push({ what, reason: messageOf(error) });
      return [];
    };

  async function describe(kind: Kind, name: string, identity: string): Promise<Found[]> {
    const { thing } = kind;
    const found = await thing.find(look, {
      name,
      id: undefined,
      isDeclared: false,
      isKnown: false,
      isTaken: () => false,
    });
    if (found === undefined) return [];
    const { settings, value } = await sight(thing, look, found, new Scope((await kind.outline?.(look, found)) ?? {}));
    const visible = Object.entries(settings).filter(
      ([, each]) => each !== undefined && (each !== '' || thing === variable),
    );
    return [
      {
        type: `github.${thing.noun}`,
        identity,
        spec: withoutTheObvious({ ...(Object.fromEntries(visible) as PlainMap), ...value }),
      },
    ];
  }

  const kinds = new Set((search.kinds.length > 0 ? search.kinds : USUAL).map(kindNamed));
  const found: Found[][] = [];
  for (const kind of kinds) {
    const listed = await kind.list(look).catch(failing(`each ${kind.thing.noun}`));
    const described = listed.map(async (naming) => {
      const name = kind.thing.nameIn(naming) ?? '';
      const identity = identityOf(kind.thing, name);
      if (
        matchers.length > 0 &&
        !matchers.some((matches) => [name, ...Object.values(naming)].some((each) => matches(each as string)))
      )
        return [];
      if (!stack.names(identity)) return describe(kind, name, identity).catch(failing(identity));
      leftOut.push({ what: identity, reason: 'declared already' });
      return [];
    });
    found.push(...(await Promise.all(described)));
  }
  return { found: found.flat(), leftOut, unread };
}
