import { basename, join } from 'node:path/posix';
import { Bytes, type Content, contentOf, MAX_TEXT_BYTES } from '../../../model/bytes.ts';
import { messageOf } from '../../../model/diagnostic.ts';
import type { Discovered, Found, LeftOut } from '../../../model/platform.ts';
import type { StackFacts } from '../../../model/resource-type.ts';
import { reportAttributes } from '../attributes.ts';
import { quote } from '../command.ts';
import type { Entry, Host, Inspection } from '../host.ts';
import { ancestorsOf, asPrefix, isAtOrBelow, isTrueupsOwn, pathFrom, relativeIdentity } from '../paths.ts';

/** For each path that is named. */
const MOST_ENTRIES = 1000;
const MOST_MIB = 256;
const LONGEST_PATH_BYTES = 4096;

const KEEPS_CREDENTIALS =
  /^(?:g?shadow-?|opasswd|\.(?:netrc|pgpass|git-credentials)|\.?htpasswd|secring\.gpg|.*\.(?:key|p12|pfx|jks|keystore|keytab|kdbx))$/i;

interface Place {
  /** As a spec has it. */
  readonly identity: string;
  readonly path: string;
}

interface Seen extends Place {
  readonly entry: Entry;
  readonly canonical: string;
}

/** Each name is a file, a symlink, which is never followed, or a folder with all that it holds. */
export async function findPaths(host: Host, names: readonly string[], stack: StackFacts): Promise<Discovered> {
  const [leftOut, unread]: [LeftOut[], LeftOut[]] = [[], []];
  const orUnread = <T>(what: string, work: Promise<T>): Promise<T | []> =>
    work.catch((error: unknown) => {
      unread.push({ what, reason: messageOf(error) });
      return [];
    });
  const trees = await Promise.all(names.map((name) => orUnread(name, treeAt(host, name, unread))));

  const wanted = [...new Map(trees.flat().map((seen) => [seen.canonical, seen])).values()].filter((seen) => {
    const reason = reasonToLeave(host, seen, stack);
    if (reason !== undefined) leftOut.push({ what: seen.identity, reason });
    return reason === undefined;
  });
  const closed = await closedFolders(host, wanted);
  const found = await Promise.all(wanted.map((seen) => orUnread(seen.identity, foundOf(host, seen, closed))));
  return { found: found.flat(), leftOut, unread };
}

/** Throws if it cannot be read, or is too large. Parts that cannot be read go to `unread`. */
async function treeAt(host: Host, name: string, unread: LeftOut[]): Promise<Seen[]> {
  const path = pathFrom(host.root, name);
  const top = await see(host, { identity: name, path });
  if (top.entry.kind !== 'directory') return withinLimit([top]);

  // Cut short, it still shows that there are too many.
  const most = (MOST_ENTRIES + 2) * LONGEST_PATH_BYTES;
  const { stdout, stderr } = await host.query(`find ${quote(asPrefix(path))} -print0 | head -c ${most}`);
  const paths = stdout.toString().split('\0').slice(1, -1);
  const inside = paths.map((each) => each.slice(asPrefix(path).length)).filter((each) => !isTrueupsOwn(each));
  if (inside.length > MOST_ENTRIES || stdout.length >= most)
    throw new Error(`it holds more than ${MOST_ENTRIES} entries; name the parts that you want`);
  for (const line of stderr.split('\n').filter(Boolean)) unread.push({ what: name, reason: line });

  const seen = await Promise.all(
    inside.toSorted().map(async (below) => {
      const inner = join(path, below);
      const identity = name.startsWith('/') ? inner : relativeIdentity(host.root, inner);
      return see(host, { identity, path: inner }).catch((error: unknown) => {
        unread.push({ what: identity, reason: below.includes('\uFFFD') ? 'its name is not UTF-8' : messageOf(error) });
        return [];
      });
    }),
  );
  return withinLimit([top, ...seen.flat()]);
}

async function see(host: Host, place: Place): Promise<Seen> {
  const { entry, canonical } = await host.inspect(place.path);
  if (entry === undefined) throw new Error('it does not exist');
  return { ...place, entry, canonical };
}

function withinLimit(tree: Seen[]): Seen[] {
  const bytes = tree.reduce((sum, { entry }) => sum + (entry.kind === 'file' ? entry.size : 0), 0);
  if (bytes > MOST_MIB * 2 ** 20) throw new Error(`it holds more than ${MOST_MIB} MiB`);
  return tree;
}

function reasonToLeave(host: Host, { identity, path, canonical, entry }: Seen, stack: StackFacts): string | undefined {
  const spellings = [path, canonical].flatMap((each) => [each, relativeIdentity(host.root, each)]);
  if (spellings.some(stack.names)) return 'declared already';
  if (isTrueupsOwn(identity)) return "trueup's own";
  return entry.kind === 'special' ? 'a device, socket or pipe' : undefined;
}

/** The folders around the files that others cannot enter. One that the stack lies in too guards the copy as well. */
async function closedFolders(host: Host, seen: readonly Seen[]): Promise<Set<string>> {
  const files = seen.filter(({ entry }) => entry.kind === 'file');
  const folders = [...new Set(files.flatMap(({ canonical }) => [...ancestorsOf(canonical)]))].filter(
    (folder) => host.route !== undefined || !isAtOrBelow(host.root, folder),
  );
  const inspections = await Promise.all(folders.map((folder) => host.inspect(folder)));
  const isClosed = (inspection?: Inspection): boolean => ((inspection?.entry?.mode ?? 0) & 0o001) === 0;
  return new Set(folders.filter((_, index) => isClosed(inspections[index])));
}

async function foundOf(host: Host, seen: Seen, closed: ReadonlySet<string>): Promise<Found> {
  const { identity, path, canonical, entry } = seen;
  const { mode = null, ...accounts } = reportAttributes(entry, {});
  if (entry.kind === 'symlink') {
    const spec = { path: identity, target: entry.linkText ?? '', ...(entry.uid !== host.uid && accounts) };
    return { type: 'host.symlink', identity, spec };
  }
  const spec = { path: identity, ...accounts, mode };
  if (entry.kind === 'directory') return { type: 'host.directory', identity, spec };
  return {
    type: 'host.file',
    identity,
    spec: { ...spec, content: await contentAt(host, path, entry) },
    suspicion: suspicionOf(path, entry),
    isPrivate: (entry.mode & 0o004) === 0 || [...ancestorsOf(canonical)].some((folder) => closed.has(folder)),
  };
}

async function contentAt(host: Host, path: string, { digest, size, unreadable }: Entry): Promise<Content> {
  if (digest === undefined) throw new Error(`it cannot be read: ${unreadable}`);
  if (size > MAX_TEXT_BYTES) return new Bytes(digest, size, () => host.stream(path));
  return contentOf(await host.read(path, size, digest));
}

/** A bare token or a binary key looks like any other content. */
function suspicionOf(path: string, { mode, size }: Entry): string | undefined {
  if (size === 0) return undefined;
  if (KEEPS_CREDENTIALS.test(basename(path))) return 'a file of this name holds credentials';
  return (mode & 0o044) === 0 ? 'only its owner may read it, so it may hold a credential' : undefined;
}
