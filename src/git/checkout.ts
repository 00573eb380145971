import { resolve } from 'node:path';
import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import { realPath } from '../support/source-files.ts';
import { type Credentials, credentialsIn, credentialsOfEnvironment } from './credentials.ts';
import { git } from './git.ts';
import { committerOf, parseIdentity } from './identity.ts';
import { type Remote, Repository } from './repository.ts';
import { readSigningKey } from './signing-key.ts';
import { parseRepositoryUrl } from './url.ts';

export interface CheckoutOptions {
  /** A remote's name or URL. */
  readonly repo?: string | undefined;
  /** A folder that holds them, or they themselves. */
  readonly credentials?: string | Credentials | undefined;
  /** A file. */
  readonly signingKey?: string | undefined;
  readonly needsRemote: boolean;
}

/** The user's own clone, as it is configured. */
export interface Checkout {
  readonly root: string;
  readonly repository: Repository;
  readonly head: string;
  readonly remote: Remote | undefined;
  /** The remote's branch that the current one follows. Undefined if HEAD is detached. */
  readonly upstream: string | undefined;
}

export async function openCheckout(context: Context, folder: string, options: CheckoutOptions): Promise<Checkout> {
  const ask = async (...args: string[]): Promise<string | undefined> => {
    const { status, stdout } = await git(context, folder, args);
    return status === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
  };
  const root = realPath(
    (await ask('rev-parse', '--show-toplevel')) ??
      fail(`${folder} is not in a Git repository`, 'Run `git init`, and commit the source.'),
  );
  const head =
    (await ask('rev-parse', '--verify', '--quiet', 'HEAD')) ??
    fail('the repository has no commit yet', 'Commit the source first.');
  const branch = (await ask('symbolic-ref', '--quiet', 'HEAD'))?.replace(/^refs\/heads\//, '');
  const [followed, merge] =
    branch === undefined
      ? []
      : [await ask('config', `branch.${branch}.remote`), await ask('config', `branch.${branch}.merge`)];

  const names = (await ask('remote'))?.split('\n').filter(Boolean) ?? [];
  const chosen =
    options.repo ??
    [followed, 'origin'].find((name) => name && names.includes(name)) ??
    (names.length === 1 ? names[0] : undefined);
  if (options.needsRemote && chosen === undefined) fail('cannot tell which remote to push to', 'Name it with --repo.');
  const name = names.find((each) => each === chosen);
  const address = name === undefined ? chosen : await ask('remote', 'get-url', '--', name);
  const credentials = (): Credentials =>
    typeof options.credentials === 'string'
      ? credentialsIn(resolve(context.cwd, options.credentials))
      : (options.credentials ?? credentialsOfEnvironment(context.env));
  const remote = options.needsRemote
    ? { name, url: parseRepositoryUrl(address ?? '', name ? root : context.cwd), credentials }
    : undefined;

  const committer = committerOf(
    parseIdentity((await ask('-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT')) ?? '') ?? {},
  );
  const key =
    options.signingKey === undefined
      ? undefined
      : await readSigningKey(resolve(context.cwd, options.signingKey), context);
  const signing = key?.privateKey ?? (await ask('config', '--type=bool', 'commit.gpgSign')) === 'true';
  const upstream = merge !== undefined && followed === chosen ? merge.replace(/^refs\/heads\//, '') : branch;
  return {
    root,
    head,
    remote,
    upstream,
    repository: await Repository.open(context, { remote, committer, signing }, root),
  };
}
