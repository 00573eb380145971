import { once } from 'node:events';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { createController } from '../../controller/controller.ts';
import type { StackDefinition } from '../../controller/definition.ts';
import { followPullRequests } from '../../controller/pull-requests/follow.ts';
import { readServeConfig } from '../../controller/serve/config.ts';
import { defineStack } from '../../controller/serve/define.ts';
import { reload } from '../../controller/serve/reload.ts';
import { SERVED_SCHEMA, type ServedKeys } from '../../controller/serve/schema.ts';
import { withoutServerSecrets } from '../../controller/server/secrets.ts';
import { serveController } from '../../controller/server/server.ts';
import { parseRepositoryUrl } from '../../git/url.ts';
import type { Environment } from '../../model/context.ts';
import { fail, UserError } from '../../model/diagnostic.ts';
import type { Plain, PlainMap } from '../../model/value.ts';
import { checkShape } from '../../support/config-file.ts';
import { FollowedFile } from '../../support/followed-file.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import { locate } from '../../workflows/locate.ts';
import { flagOf, SYNC_FLAGS } from '../flags.ts';
import type { Invocation } from '../invocation.ts';
import { logOf, servingOf, USUAL_SLOTS } from './serving.ts';

/** Each is a flag and a key of one name. */
const VERBATIM = [
  'repo',
  'branch',
  'credentials',
  'signingKey',
  'file',
  'format',
  'env',
  'state',
  'onDrift',
  'onRemove',
  'policy',
  ...SYNC_FLAGS,
  'pullRequests',
  'forge',
  'forgeUrl',
] as const;

export async function serve(invocation: Invocation): Promise<number> {
  const { flags, context, terminal } = invocation;
  const { cwd, signal } = context;
  const log = logOf(invocation);
  const serving = servingOf(invocation, log);
  const env = withoutServerSecrets(context.env);
  const keys = keysOf(invocation);
  const file = flags.config === undefined ? undefined : resolve(cwd, flags.config);
  const [stray] = Object.keys(keys);
  if (file !== undefined && stray !== undefined) {
    const flag = { params: '--param', captures: '--commit, --push or --pr' }[stray] ?? flagOf(stray);
    fail(`${flag} cannot go with --config`, `Set "${stray}" in the file, under "defaults" for all its stacks.`);
  }
  const followed = file === undefined ? undefined : new FollowedFile(file);
  const read = async (): Promise<StackDefinition[]> =>
    file === undefined ? [await stackOfFlags(invocation, keys, env)] : readServeConfig(file, env);
  const definitions = await read();

  const folder = resolve(cwd, flags.data ?? join(file === undefined ? '.' : dirname(file), '.trueup', 'serve'));
  const controller = createController({ folder, env, slots: flags.slots ?? USUAL_SLOTS });
  const pullRequests = followPullRequests(controller, { folder, env, warn: log.warn });
  const stop = (): Promise<unknown> => Promise.all([pullRequests.stop(), controller.stop()]);
  const stopped = once(signal, 'abort');
  const run = async (): Promise<void> => {
    const onWebhook = (repositories?: readonly string[]): Promise<void> => pullRequests.poll(repositories);
    const served = await serveController(controller, { ...serving, folder, onWebhook }).catch(
      async (error: unknown) => {
        await stop();
        throw error;
      },
    );
    const release = followed && invocation.onHangup(() => followed.touch());
    const following = followed?.follow(signal, () => reload(controller, read, log, signal));
    try {
      if (terminal.isLive && !flags.json)
        terminal.note(['', `The page is at ${terminal.paintNote('bold', served.pageUrl)}`, '']);
      for (const definition of signal.aborted ? [] : definitions) controller.set(definition);
      await Promise.race([stopped, following ?? stopped]);
    } finally {
      await stop();
      await served.close();
      release?.();
    }
  };
  await invocation.gently(run, () =>
    log.info('stopping: what is under way is finished and recorded, unless a second signal comes'),
  );
  log.info('stopped');
  return 0;
}

/** Only those that were given. */
function keysOf({ flags, request }: Invocation): ServedKeys {
  const { path: [path, otherPath] = [], commit, push, pr } = flags;
  if (otherPath !== undefined) fail('serve takes one --path', 'For several stacks, give --config.');
  if (flags.parallel !== undefined) fail('serve takes no --parallel', '--slots says how many stacks run at a time.');
  const all = {
    ...Object.fromEntries(VERBATIM.map((name) => [name, flags[name]])),
    ...request.options,
    path,
    params: flags.param && (request.params as PlainMap),
    captures: pr ? 'pull-request' : push ? 'push' : commit && 'commit',
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

async function stackOfFlags(
  { context, request }: Invocation,
  keys: ServedKeys,
  env: Environment,
): Promise<StackDefinition> {
  const { cwd } = context;
  if (keys.repo === undefined) {
    if (keys.path !== undefined) fail('--path needs --repo', 'For a folder, give -C DIR or -f PATH.');
    // A stack that is broken may be mended while it is served. One that is not there is a slip.
    if (keys.file === undefined && keys.format === undefined) await locate(request);
    else if (!(await context.files.kind(resolve(cwd, keys.file ?? '.')))) await locate(request);
  }
  try {
    checkShape(SERVED_SCHEMA, keys as Plain, () => undefined);
    return await defineStack(nameOf(keys, cwd), keys, { folder: cwd, env, locate: () => undefined });
  } catch (error) {
    const asFlags = (message: string): string =>
      message.replace(/"(\w+)"/g, (whole, key: string) =>
        key === 'path' || VERBATIM.some((each) => each === key) ? flagOf(key) : whole,
      );
    throw new UserError(diagnosticsOf(error).map((found) => ({ ...found, message: asFlags(found.message) })));
  }
}

/** What is kept of a stack goes by its name, so two that are started in one folder must not get the same. */
function nameOf({ repo, branch, path = '.', file = '.', env, stackName }: ServedKeys, cwd: string): string {
  const place =
    repo === undefined
      ? join(basename(cwd) || 'stack', relative(cwd, resolve(cwd, file)))
      : posix.join(parseRepositoryUrl(repo, cwd).path, path, file);
  const marked = Object.entries({ '+': stackName, '@': env, ':': branch }).filter(([, text]) => text !== undefined);
  return place.replace(/\/(?:trueup\.(?:ya?ml|ts))?$/, '') + marked.flat().join('');
}
