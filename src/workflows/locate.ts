import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { stackFileIn } from '../formats/stack/detect.ts';
import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import type { Format, Registry } from '../model/format.ts';
import type { Defaults } from '../model/lifecycle.ts';
import type { Store } from '../model/store.ts';
import type { ValueMap } from '../model/value.ts';
import { realPath } from '../support/source-files.ts';

/** Which stack a command is about. */
export interface StackRequest {
  readonly context: Context;
  readonly registry: Registry;
  /** Opens the state that belongs in a folder. */
  readonly openStore: (folder: string) => Store;
  /** Left out, the stack file of the working directory. */
  readonly file?: string | undefined;
  readonly format?: string | undefined;
  readonly environment?: string | undefined;
  readonly params: ValueMap;
  readonly defaults: Defaults;
}

export interface Location {
  /** Absolute, like the rest. */
  readonly path: string;
  readonly format: Format;
  /** Where relative identities start. */
  readonly root: string;
  readonly stateFolder: string;
}

/** Each path is its own stack with its own state, however it is typed. */
export async function locate({
  context,
  registry,
  file,
  format: formatName,
  environment,
}: StackRequest): Promise<Location> {
  const { cwd, files } = context;
  const given = resolve(cwd, file ?? '.');
  const kind = await files.kind(given);
  if (kind === undefined) fail(`${given} does not exist`, 'Check the path.');
  const folder = realPath(kind === 'folder' ? given : dirname(given));
  const usual = await stackFileIn(folder, files);
  if (usual === undefined && file === undefined) {
    fail(
      `there is no trueup.yaml in ${folder}`,
      'Start one with `trueup init`, or point to one with -C DIR or -f PATH.',
    );
  }
  const path =
    kind === 'file' ? join(folder, basename(given)) : ((formatName ?? 'stack') === 'stack' && usual) || folder;
  const format = await registry.format(path, files, formatName);

  const home = format.name === 'stack' ? folder : (repositoryAround(folder) ?? realPath(cwd));
  const name = path === usual ? 'default' : `file-${encodeURIComponent(relative(home, path))}`;
  const suffix = environment === undefined ? '' : `@${encodeURIComponent(environment)}`;
  return { path, format, root: folder, stateFolder: join(home, '.trueup', name + suffix) };
}

function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}
