import { didYouMean, fail, messageOf, UserError } from '../../model/diagnostic.ts';
import type { Discovered, Found, Search } from '../../model/platform.ts';
import type { StackFacts } from '../../model/resource-type.ts';
import { contains } from '../../model/value.ts';
import { groupBy } from '../../support/collections.ts';
import type { Family, Finder } from './family.ts';
import type { Host } from './host.ts';
import { pathFrom, relativeIdentity } from './paths.ts';
import { findPaths } from './types/find-paths.ts';

const LITERAL = String.raw`["']?(?![$\`"'<(/-])[^\s"']{4}`;
/** How commands take credentials, which is not how configuration files spell them. */
const ARGUMENTS = new RegExp(
  [
    String.raw`\s--?[a-z-]{0,20}(?:pass(?:word|phrase)?|token|secret|api-?key)[ \t]{1,8}${LITERAL}`,
    String.raw`\bcurl\b[^\n|;]{0,200}\s(?:-u|--user)[ =]?["']?[^\s:]{1,80}:${LITERAL}`,
    String.raw`\b(?:mysql|mariadb)[\w-]{0,10}\b[^\n|;]{0,200}\s-p${LITERAL}`,
    String.raw`\b(?:sshpass -p|redis-cli\b[^\n|;]{0,200}\s-a) ?${LITERAL}`,
    String.raw`[?&](?:key|auth|sig|signature)=${LITERAL}`,
    String.raw`\bhooks\.slack\.com/services/\w|\bdiscord\.com/api/webhooks/\d`,
  ].join('|'),
);

/** A host has too much to list, so each object is asked for by its kind and name. */
export async function discoverOnHost(
  families: readonly Family[],
  host: Host,
  search: Search,
  stack: StackFacts,
): Promise<Discovered> {
  const finders = new Map<string, Finder>([
    ['path', findPaths],
    ...families.flatMap((family) => Object.entries(family.finders)),
  ]);
  const kinds = [...finders.keys()];
  const asked = Array.from(
    groupBy(namedIn(search, kinds), ({ kind }) => kind),
    ([kind, objects]) => ({
      kind,
      find:
        finders.get(kind) ??
        fail(`a host has no kind "${kind}"`, didYouMean(kind, kinds) ?? `Use one of: ${kinds.join(', ')}.`),
      names: [...new Set(objects.map(({ name }) => (kind === 'path' ? pathNamed(name, host, search) : name)))],
    }),
  );
  const results = await Promise.all(
    asked.map(({ kind, find, names }) =>
      find(host, names, stack).catch((error: unknown): Discovered => {
        if (error instanceof UserError) throw error;
        const unread = names.map((name) => ({ what: `${kind} ${name}`, reason: messageOf(error) }));
        return { found: [], leftOut: [], unread };
      }),
    ),
  );
  const found = new Map(results.flatMap((result) => result.found).map((object) => [object.identity, object]));
  return {
    found: Array.from(found.values(), withSuspicion),
    leftOut: results.flatMap(({ leftOut }) => leftOut),
    unread: results.flatMap(({ unread }) => unread),
  };
}

function namedIn({ named, kinds, names, namespaces, allNamespaces, labels }: Search, known: string[]): Search['named'] {
  if (allNamespaces || namespaces.length + labels.length > 0)
    fail('a host has no namespaces or labels', 'Give --target a cluster, or -f a folder for manifests.');
  const hint = `Give --path, --package, --service, --user or --cron; or --name with a --kind of: ${known.join(', ')}.`;
  if ((kinds.length === 0) !== (names.length === 0)) fail('on a host, --kind and --name go together', hint);
  const all = [...named, ...kinds.flatMap((kind) => names.map((name) => ({ kind, name })))];
  if (all.length === 0) fail('import needs to be told which objects of a host to declare', hint);
  const empty = all.find(({ name }) => name === '');
  return empty ? fail(`the name of a ${empty.kind} cannot be empty`, 'Give it one.') : all;
}

/** As a spec would have it. */
function pathNamed(name: string, host: Host, { cwd }: Search): string {
  if (name.startsWith('/')) return pathFrom('/', name);
  if (cwd === undefined)
    fail(`the path "${name}" is not absolute`, 'Start it with "/". Only the target "local" takes relative paths.');
  return relativeIdentity(host.root, pathFrom(cwd, name));
}

function withSuspicion(object: Found): Found {
  const isSuspect = contains(object.spec, (part) => typeof part === 'string' && ARGUMENTS.test(part));
  return isSuspect ? { ...object, suspicion: 'a command or address in it seems to carry a credential' } : object;
}
