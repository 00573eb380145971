import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { stackFileIn } from '../formats/stack/detect.ts';
import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import type { Format, Registry } from '../model/format.ts';
import type { Defaults } from '../model/lifecycle.ts';
import type { Store } from '../model/store.ts';
import type { ValueMap } from '../model/value.ts';
import { homeOf } from '../support/home.ts';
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
      (await files.kind(join(folder, 'forjar.yaml'))) === 'file'
        ? 'To use the forjar.yaml that is there, give -f forjar.yaml.'
        : 'Start one with `trueup init`, or point to one with -C DIR or -f PATH.',
    );
  }
  const named =
    kind === 'file' ? join(folder, basename(given)) : ((formatName ?? 'stack') === 'stack' && usual) || folder;
  const suffix = environment === undefined ? '' : `@${encodeURIComponent(environment)}`;
  const stateOf = (prefix: string, home: string, path: string): string =>
    join(
      home,
      '.trueup',
      (path === usual && prefix === 'file' ? 'default' : `${prefix}-${encodeURIComponent(relative(home, path))}`) +
        suffix,
    );

  // Manifests that have all been taken out leave nothing to detect, and their objects are still to be pruned.
  const hadManifests = named !== usual && existsSync(stateOf('manifests', homeOf(folder, cwd), named));
  const format = await registry.format(named, files, formatName ?? (hadManifests ? 'manifests' : undefined));
  const path = format.stackPath?.(named) ?? named;
  const stateFolder =
    format.name === 'stack' ? stateOf('file', folder, path) : stateOf(format.name, homeOf(folder, cwd), path);
  return { path, format, root: folder, stateFolder };
}
