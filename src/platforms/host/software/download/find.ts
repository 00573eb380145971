import { messageOf } from '../../../../model/diagnostic.ts';
import type { Found, LeftOut } from '../../../../model/platform.ts';
import { reportAttributes } from '../../attributes.ts';
import type { Finder } from '../../family.ts';
import type { Host } from '../../host.ts';
import { pathFrom } from '../../paths.ts';

const NAME = /^(\/.*?)=((?:https?|file):\/\/.+)$/s;

/**
 * Nothing on a host says where a file came from, so a name is `PATH=URL`. The URL is taken on trust, and the file's
 * checksum sees to it that nothing else is ever put in its place.
 */
export const findDownloads: Finder = async (host, names, stack) => {
  const [found, leftOut, unread]: [Found[], LeftOut[], LeftOut[]] = [[], [], []];
  const outcomes = names.map(async (name): Promise<() => unknown> => {
    const [, given, url = ''] = NAME.exec(name) ?? [];
    const path = given && pathFrom('/', given);
    // What follows the path may hold credentials.
    const what = path ?? name.replace(/(?:=|:\/\/).*/s, '');
    if (path === undefined || !URL.canParse(url))
      return () => unread.push({ what, reason: 'name a download as /PATH=URL, as a host does not know its origin' });
    if (stack.names(path)) return () => leftOut.push({ what, reason: 'the stack already declares it' });
    const { username, password } = new URL(url);
    if (username + password !== '')
      return () =>
        unread.push({ what, reason: 'its URL holds credentials: leave them out, and add them from a secret' });
    return declarationOf(host, path, url).then(
      (declaration) => () => found.push(declaration),
      (error: unknown) => () => unread.push({ what, reason: messageOf(error) }),
    );
  });
  for (const note of await Promise.all(outcomes)) note();
  return { found, leftOut, unread };
};

async function declarationOf(host: Host, path: string, url: string): Promise<Found> {
  const { entry } = await host.inspect(path);
  if (entry?.kind !== 'file') throw new Error(entry ? 'it is not a regular file' : 'it does not exist');
  if (entry.digest === undefined) throw new Error(`it cannot be read: ${entry.unreadable}`);
  const spec = { path, url, checksum: `sha256:${entry.digest}`, ...reportAttributes(entry, {}) };
  return { type: 'host.download', identity: path, spec };
}
