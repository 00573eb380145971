import type { Context } from '../model/context.ts';
import { git } from './git.ts';

async function answer(context: Context, folder: string, ...args: string[]): Promise<string[]> {
  const { status, stdout } = await git(context, folder, args);
  return status === 0 ? stdout.toString().split('\n').filter(Boolean) : [];
}

/** Undefined if this clone does not have it. */
export async function commitNamed(context: Context, folder: string, ref: string): Promise<string | undefined> {
  return (await answer(context, folder, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`))[0];
}

export async function isShallow(context: Context, folder: string): Promise<boolean> {
  return (await answer(context, folder, 'rev-parse', '--is-shallow-repository'))[0] === 'true';
}

/**
 * What `commit`'s branch held just before a time or, if it is all younger, when the folder first came into it.
 * Undefined if a shallow clone cannot tell.
 */
export async function commitBefore(
  context: Context,
  folder: string,
  commit: string,
  time: string,
): Promise<string | undefined> {
  const before = `--before=${new Date(Date.parse(time) - 1000).toISOString()}`;
  const [found] = await answer(context, folder, 'rev-list', '-1', '--first-parent', before, commit);
  const changes = await answer(context, folder, 'rev-list', '--first-parent', found ?? commit, '--', '.');
  if (found !== undefined && changes.length > 0) return found;
  return (await isShallow(context, folder))
    ? undefined
    : (await answer(context, folder, 'rev-list', '--first-parent', commit, '--', '.')).at(-1);
}
