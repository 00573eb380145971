import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { stackFileIn } from '../formats/stack/detect.ts';
import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import type { Format, Registry } from '../model/format.ts';
import type { Defaults } from '../model/lifecycle.ts';
import type { RunOptions } from '../model/options.ts';
import { defaultStackName } from '../model/stack-name.ts';
import type { Store } from '../model/store.ts';
import type { ValueMap } from '../model/value.ts';
import { homeOf } from '../support/home.ts';
import { realPath, refuseHidden } from '../support/source-files.ts';
import { missingStackHint } from './missing-stack.ts';

/** Which stack a command is about. */
export interface StackRequest {
  readonly context: Context;
  readonly registry: Registry;
  /** Opens the state that belongs in a folder. */
  readonly openStore: (folder: string) => Store;
  /** Where the state is, as a URL. It overrides the stack file's `state`. */
  readonly state?: string | undefined;
  /** The state is the one that `openStore` gives, whatever the stack file's `state` says. */
  readonly ownsStore?: boolean | undefined;
  /** Writes even if the checkout lacks the commit that was last applied to a shared state. */
  readonly allowStale?: boolean | undefined;
  /** In place of the folder under `.trueup/`, for a source whose checkout does not last. */
  readonly stateFolder?: string | undefined;
  /** Left out, the stack file of the working directory. */
  readonly file?: string | undefined;
  readonly format?: string | undefined;
  readonly environment?: string | undefined;
  readonly params: ValueMap;
  readonly defaults: Defaults;
  readonly options?: RunOptions | undefined;
}

export interface Location {
  /** Absolute, like the rest. */
  readonly path: string;
  readonly format: Format;
  /** Where relative identities start. */
  readonly root: string;
  readonly stateFolder: string;
  /** What a shared place calls the state. It is the same in every checkout. */
  readonly stateName: string;
}

/** Each path is its own stack with its own state, however it is typed. */
export async function locate({
  context,
  registry,
  file,
  format: formatName,
  environment,
  options = {},
  stateFolder: elsewhere,
}: StackRequest): Promise<Location> {
  const { cwd, files } = context;
  const given = resolve(cwd, file ?? '.');
  const kind = await files.kind(given);
  if (kind !== 'file') refuseHidden(given);
  if (kind === undefined) fail(`${given} does not exist`, 'Check the path.');
  const folder = realPath(kind === 'folder' ? given : dirname(given));
  const usual = await stackFileIn(folder, files);
  if (usual === undefined && file === undefined) {
    fail(`there is no trueup.yaml in ${folder}`, await missingStackHint(folder, context));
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

  // Files that have all been taken out leave nothing to detect, and their objects are still to be pruned.
  const had = FOLDER_FORMATS.find((name) => named !== usual && existsSync(stateOf(name, homeOf(folder, cwd), named)));
  const format = await registry.format(named, files, formatName ?? had);
  const path = format.stackPath?.(named) ?? named;
  for (const [option, flag] of FORMAT_OPTIONS) {
    if (options[option] !== undefined && !format.options?.includes(option))
      fail(`${flag} means nothing to the ${format.name} format`, 'Leave it out, or set it on an include.');
  }
  const own = format.name === 'stack' ? stateOf('file', folder, path) : stateOf(format.name, homeOf(folder, cwd), path);
  // One template may make several stacks.
  const { stackName = defaultStackName(path) } = options;
  const stateFolder = stackName === defaultStackName(path) ? own : `${own}+${encodeURIComponent(stackName)}`;
  return {
    path,
    format,
    root: folder,
    stateName: basename(stateFolder),
    stateFolder: elsewhere === undefined ? stateFolder : elsewhere + suffix,
  };
}

const FOLDER_FORMATS = ['manifests', 'claims', 'cpln'];

const FORMAT_OPTIONS = [
  ['stackName', '--stack-name'],
  ['cdkContext', '--cdk-context'],
  ['org', '--org'],
  ['gvc', '--gvc'],
] as const;
