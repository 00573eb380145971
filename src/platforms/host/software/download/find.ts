import type { Found } from '../../../../model/platform.ts';
import { reportAttributes } from '../../attributes.ts';
import type { Finder } from '../../family.ts';
import type { Host } from '../../host.ts';
import { pathFrom } from '../../paths.ts';
import { discoverEach } from '../finding.ts';

const NAME = /^(\/.*?)=((?:https?|file):\/\/.+)$/s;

/**
 * Nothing on a host says where a file came from, so a name is `PATH=URL`. The URL is taken on trust, and the file's
 * checksum sees to it that nothing else is ever put in its place.
 */
export const findDownloads: Finder = (host, names, stack) => {
  const sought = names.map((name) => {
    const [, path, url = ''] = NAME.exec(name) ?? [];
    // What follows the path may hold credentials, so it is never shown.
    const identity = path === undefined ? name.replace(/(?:=|:\/\/).*/s, '') : pathFrom('/', path);
    return { identity, look: () => declarationOf(host, identity, url) };
  });
  return discoverEach(sought, stack);
};

async function declarationOf(host: Host, path: string, url: string): Promise<Found> {
  if (!URL.canParse(url)) throw new Error('name a download as /PATH=URL, as a host does not know where it came from');
  const { username, password } = new URL(url);
  if (username || password) throw new Error('its URL holds credentials: leave them out, and add them from a secret');
  const { entry } = await host.inspect(path);
  if (entry?.kind !== 'file') throw new Error(entry ? 'it is not a regular file' : 'it does not exist');
  if (entry.digest === undefined) throw new Error(`it cannot be read: ${entry.unreadable}`);
  const spec = { path, url, checksum: `sha256:${entry.digest}`, ...reportAttributes(entry, {}) };
  return { type: 'host.download', identity: path, spec };
}
