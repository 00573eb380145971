import { join } from 'node:path';
import type { Context, Environment } from '../../../model/context.ts';
import { runProgram } from '../../../support/process.ts';
import type { Spec } from '../spec.ts';
import { exists, type Workshop } from './workshop.ts';

export interface GitSource {
  readonly url: string;
  readonly ref: string;
  /** The module's folder in the repository. */
  readonly folder: string;
}

/** Undefined for an address of another kind, or with options that only the binary knows. */
export function gitSourceOf(address: string): GitSource | undefined {
  const [location = '', query] = address.split('?');
  const options = new URLSearchParams(query);
  if ([...options.keys()].some((key) => key !== 'ref' && key !== 'depth')) return undefined;
  const [, repository = '', folder = ''] = /^((?:git::)?(?:\w+:\/\/)?.+?)(?:\/\/(.*))?$/.exec(location) ?? [];
  const [, onGitHub, inside = ''] = /^(github\.com\/[^/]+\/[^/]+?)(?:\.git)?(?:\/(.*))?$/.exec(repository) ?? [];
  const url = onGitHub
    ? `https://${onGitHub}.git`
    : /^git::|^git@/.test(repository)
      ? repository.replace(/^git::/, '')
      : undefined;
  return url === undefined ? undefined : { url, ref: options.get('ref') || 'HEAD', folder: join(inside, folder) };
}

/** Git takes these for one process and its children, so no file of the user's is touched. */
export async function withGitTokens(env: Environment, spec: Spec, context: Context): Promise<Environment> {
  const { GITHUB_TOKEN, GH_TOKEN, GITHUB_APP_ID } = context.env;
  const isAmbient = spec.gitTokens === undefined && (GITHUB_TOKEN || GH_TOKEN || GITHUB_APP_ID);
  const sources = `${spec.module} ${spec.inline}`;
  const gitTokens = isAmbient
    ? await (await import('../../github/client/git.ts')).gitTokensFor(sources, context)
    : (spec.gitTokens ?? {});
  const given = Number(env.GIT_CONFIG_COUNT ?? 0);
  const settings = Object.entries(gitTokens).flatMap(([host, token], index) => [
    [`GIT_CONFIG_KEY_${given + index}`, `http.${host.includes('://') ? host : `https://${host}`}.extraHeader`],
    [
      `GIT_CONFIG_VALUE_${given + index}`,
      `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`,
    ],
  ]);
  return {
    ...env,
    ...(Object.fromEntries(settings) as Environment),
    GIT_CONFIG_COUNT: String(given + settings.length / 2),
    GIT_TERMINAL_PROMPT: '0',
  };
}

/** The repository's files at that commit, by way of a mirror that is refreshed once a run. */
export async function checkedOut(workshop: Workshop, { url, ref }: GitSource, env: Environment): Promise<string> {
  async function git(cwd: string, ...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await runProgram(workshop.context, 'git', args, { cwd, env });
    if (status !== 0)
      throw new Error(`cannot get ${url.replace(/\/\/[^/@]*@/, '//')}: ${stderr.trim() || `it has no "${ref}"`}`);
    return stdout.toString().trim();
  }
  const mirror = await workshop.cachedFolder('mirrors', url, (draft) => git(draft, 'init', '--quiet', '--bare'));
  // With `safe.bareRepository=explicit`, Git does not find a bare repository by itself.
  const inMirror = (...args: string[]): Promise<string> => git(mirror, '--git-dir=.', ...args);
  const commitOf = (name: string): Promise<string> =>
    inMirror('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
  const isAtHand =
    /^[\da-f]{40}$/.test(ref) &&
    (await commitOf(ref).then(
      () => true,
      () => false,
    ));
  const refs = ref === 'HEAD' ? ['+HEAD:refs/default'] : ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];
  if (!isAtHand)
    await workshop.context.once(`mirror ${url} ${refs.join()}`, () =>
      workshop.alone('mirrors', () => inMirror('fetch', '--quiet', '--prune', '--', url, ...refs)),
    );
  const commit = await commitOf(ref === 'HEAD' ? 'refs/default' : ref);
  return workshop.cachedFolder('trees', `${url} ${commit}`, async (draft) => {
    await git(draft, 'clone', '--quiet', '--shared', '--no-checkout', '--', mirror, '.');
    await git(draft, 'checkout', '--quiet', '--detach', commit);
    if (await exists(join(draft, '.gitmodules')))
      await git(draft, '-c', `remote.origin.url=${url}`, 'submodule', '--quiet', 'update', '--init', '--recursive');
  });
}
