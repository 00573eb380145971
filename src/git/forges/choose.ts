import type { Context, Environment } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { ownContext } from '../../support/confinement.ts';
import { isLoopback } from '../../support/loopback.ts';
import type { Credentials } from '../credentials.ts';
import type { Remote } from '../repository.ts';
import type { RepositoryUrl } from '../url.ts';
import type { Discussions, Forge, ForgeKind } from './forge.ts';
import { gitea, giteaDiscussions, github, githubDiscussions } from './github.ts';
import { gitlab, gitlabDiscussions } from './gitlab.ts';
import { Rest } from './rest.ts';

export interface ForgeChoice {
  readonly forge?: ForgeKind | undefined;
  /** The root of its API. */
  readonly forgeUrl?: string | undefined;
}

const PUBLIC_HOSTS = new Map<string, ForgeKind>([
  ['github.com', 'github'],
  ['ssh.github.com', 'github'],
  ['gitlab.com', 'gitlab'],
  ['gitea.com', 'gitea'],
  ['codeberg.org', 'gitea'],
]);

const FORGES = {
  github: { api: '/api/v3', tokens: ['GH_TOKEN', 'GITHUB_TOKEN'] },
  gitlab: { api: '/api/v4', tokens: ['GITLAB_TOKEN'] },
  gitea: { api: '/api/v1', tokens: ['GITEA_TOKEN'] },
};

export function isForgeKnown({ hostname }: RepositoryUrl, { forge }: ForgeChoice = {}): boolean {
  return forge !== undefined || PUBLIC_HOSTS.has(hostname);
}

/** No other host is taken for a forge unasked, as it would be sent that forge's token. */
export function locateForge(url: RepositoryUrl, { forge, forgeUrl }: ForgeChoice): { kind: ForgeKind; root: string } {
  const kind =
    forge ??
    PUBLIC_HOSTS.get(url.hostname) ??
    fail(`cannot tell what kind of forge hosts ${url.shown}`, 'Give --forge github, gitlab or gitea.');
  const segments = url.path.split('/').filter(Boolean);
  const names = kind === 'gitlab' ? segments : segments.slice(-2);
  const site = [url.origin ?? `https://${url.hostname}`, ...segments.slice(0, -names.length)].join('/');
  const usual = PUBLIC_HOSTS.get(url.hostname) === 'github' ? 'https://api.github.com' : site + FORGES[kind].api;
  const api = URL.parse(forgeUrl ?? (url.scheme === 'file' ? '' : usual));
  if (api === null || api.username || api.password)
    fail("the forge's API has no usable address", 'Give it with --forge-url, such as https://example.com/api/v4.');
  if (api.protocol !== 'https:' && !isLoopback(api.hostname))
    fail(`a token is not sent in clear to ${api.origin}`, 'Give an https:// address with --forge-url.');

  const root = api.href.replace(/\/$/, '');
  if (kind !== 'gitlab') return { kind, root: `${root}/repos/${names.join('/')}` };
  // An instance may live below a path of its own, which is no part of a project's name.
  const prefix = api.pathname.replace(/^\/|api\/v4\/?$/g, '');
  const project = url.path.startsWith(prefix) ? url.path.slice(prefix.length) : url.path;
  return { kind, root: `${root}/projects/${encodeURIComponent(project)}` };
}

export function forgeToken(kind: ForgeKind, url: RepositoryUrl, given: Credentials, env: Environment): string {
  const variables = FORGES[kind].tokens;
  const token = [given.password, given.bearer, ...variables.map((name) => env[name]?.trim()), url.password].find(
    Boolean,
  );
  if (!token || !/^[!-~]+$/.test(token))
    fail('a pull request needs a token', `Put one in TRUEUP_GIT_TOKEN or ${variables.join(' or ')}.`);
  return token;
}

export function chooseForge({ url, credentials }: Remote, choice: ForgeChoice, context: Context): Forge {
  const { kind, root } = locateForge(url, choice);
  const token = forgeToken(kind, url, credentials(), context.env);
  context.secrets.add(token);
  const rest = new Rest(root, token, ownContext(context).env);
  return kind === 'github' ? github(rest, url.path.split('/').at(-2) ?? '') : { gitlab, gitea }[kind](rest);
}

export function discussionsOn(
  { kind, root }: ReturnType<typeof locateForge>,
  token: string,
  { env, signal }: Context,
): Discussions {
  const rest = new Rest(root, token, env, signal);
  return { github: githubDiscussions, gitlab: gitlabDiscussions, gitea: giteaDiscussions }[kind](rest);
}
