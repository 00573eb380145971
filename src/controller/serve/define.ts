/** From the keys of one stack to its definition. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { credentialsIn, credentialsOfEnvironment } from '../../git/credentials.ts';
import { checkBranchName } from '../../git/repository.ts';
import { parseRepositoryUrl } from '../../git/url.ts';
import type { Environment } from '../../model/context.ts';
import { fail, problem, UserError } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Locate } from '../../support/config-file.ts';
import { stringifyJson } from '../../support/json.ts';
import { diagnosticsOf, together } from '../../support/problems.ts';
import { bareValue, decodeText, realPath, systemReason } from '../../support/source-files.ts';
import { normalised } from '../../workflows/stores/choose.ts';
import type { FolderSource, GitSource, StackDefinition } from '../definition.ts';
import { pollMsOf, requestOf, settingsOf, timingProblems } from '../settings.ts';
import type { ServedKeys } from './schema.ts';

export interface Surroundings {
  /** Where paths start. */
  readonly folder: string;
  /** With none of the server's secrets. */
  readonly env: Environment;
  readonly locate: Locate;
}

const LEAVES_REPOSITORY = /^\/|(?:^|\/)\.(?:\.|git)(?:\/|$)|[\\\p{Cc}]/iu;

/** The keys must have passed the schema. Throws a `UserError` with every problem. */
export async function defineStack(name: string, keys: ServedKeys, around: Surroundings): Promise<StackDefinition> {
  const { folder, env, locate } = around;
  const { repo, signingKey, variables = {} } = keys;
  const [source, state] = await together([
    () => (repo === undefined ? folderSource(keys, around) : gitSource(repo, keys, around)),
    placed(['state'], locate, () => keys.state && normalised(keys.state)),
    async () => {
      const found = await timingProblems(keys);
      if (found.length > 0)
        throw new UserError(found.map(({ message, hint, path }) => problem(message, hint, locate(path))));
    },
    () => {
      const odd = Object.keys(variables).find((each) => !/^[a-z_]\w*$/i.test(each));
      if (odd !== undefined)
        fail(`"${odd}" cannot be the name of a variable`, 'Use letters, digits and "_".', locate(['variables', odd]));
    },
  ]);
  const plain = {
    ...settingsOf(keys),
    signingKey: signingKey && resolve(folder, signingKey),
    name,
    source,
    request: requestOf({ ...keys, state }),
  };
  return {
    ...plain,
    version: createHash('sha256')
      .update(stringifyJson([plain, variables]))
      .digest('hex')
      .slice(0, 12),
    variables() {
      const own = Object.entries(variables).map(
        ([variable, value]) =>
          [
            variable,
            typeof value === 'string' ? value : value === null ? undefined : textIn(resolve(folder, value.file)),
          ] as const,
      );
      return { ...env, ...Object.fromEntries(own) };
    },
  };
}

function folderSource(keys: ServedKeys, { folder, locate }: Surroundings): FolderSource {
  const stray = (['branch', 'credentials'] as const).find((key) => keys[key] !== undefined);
  if (stray) fail(`"${stray}" needs "repo"`, 'Add the one, or remove the other.', locate([stray]));
  return { kind: 'folder', folder: realPath(resolve(folder, keys.path ?? '.')), pollMs: pollMsOf(keys, 'folder') };
}

async function gitSource(repo: string, keys: ServedKeys, { folder, env, locate }: Surroundings): Promise<GitSource> {
  const { branch, path = '.', file = '.', captures } = keys;
  const given = keys.credentials && resolve(folder, keys.credentials);
  const at = <T>(key: string, work: () => T): (() => Promise<T>) => placed([key], locate, work);
  const inside = (key: string, written: string): (() => unknown) =>
    at(
      key,
      () =>
        LEAVES_REPOSITORY.test(written) && fail(`"${key}" must be inside the repository`, 'Write it like stacks/prod.'),
    );
  const [url] = await together([
    at('repo', () => parseRepositoryUrl(repo, folder)),
    at('branch', () => checkBranchName(branch ?? 'main')),
    at('credentials', () => given && credentialsIn(given)),
    inside('path', path),
    inside('file', file.startsWith('/') ? file : posix.join(LEAVES_REPOSITORY.test(path) ? '.' : path, file)),
    at('captures', () => {
      if (captures === 'commit' || captures === 'files')
        fail(
          "captures would be lost in a repository's temporary checkout",
          'Have them pushed, or proposed in a pull request.',
        );
    }),
  ]);
  return {
    kind: 'git',
    url,
    branch,
    path: posix.normalize(path).replace(/\/$/, ''),
    pollMs: pollMsOf(keys, 'git'),
    credentials: () => (given ? credentialsIn(given) : credentialsOfEnvironment(env)),
    credentialsKey: createHash('sha256')
      .update(JSON.stringify([given, url.user, url.password]))
      .digest('hex'),
  };
}

/** For work whose problems have no place of their own. */
function placed<T>(path: FieldPath, locate: Locate, work: () => T | Promise<T>): () => Promise<T> {
  return async () => {
    try {
      return await work();
    } catch (error) {
      throw new UserError(diagnosticsOf(error).map((found) => ({ ...found, origin: locate(path) })));
    }
  };
}

function textIn(path: string): string {
  try {
    return bareValue(decodeText(path, readFileSync(path)));
  } catch (error) {
    if (error instanceof UserError) throw error;
    return fail(`cannot read a variable from ${path}: ${systemReason(error)}`, 'Check the path and its mode.');
  }
}
