import { posix, relative } from 'node:path';
import type { Context } from '../model/context.ts';
import { homeOf } from '../support/home.ts';
import { git } from './git.ts';
import { parseRepositoryUrl } from './url.ts';

/** What some forges put into the path for only one of SSH and HTTPS. */
const BY_TRANSPORT = /^(?:v3|scm)\/|(?<=\/)_git\//g;

/** Where a folder is in every clone, as `host/owner/name[/folder]`. Undefined unless `origin` is on a server. */
export async function originOfFolder(folder: string, context: Context): Promise<string | undefined> {
  try {
    const { stdout } = await git(context, folder, ['config', '--get', 'remote.origin.url']);
    const { scheme, hostname, path } = parseRepositoryUrl(stdout.toString(), folder);
    const inside = relative(homeOf(folder, context.cwd), folder);
    return scheme === 'file' ? undefined : posix.join(hostname, path.replace(BY_TRANSPORT, '').toLowerCase(), inside);
  } catch {
    return undefined;
  }
}
