import { resolve } from 'node:path';
import type { Context } from '../../model/context.ts';
import type { Registry } from '../../model/format.ts';
import { localStore } from '../../state/local-store.ts';
import { type ContextOptions, createContext } from '../../support/context.ts';
import type { StackRequest } from '../../workflows/locate.ts';
import type { DataPaths } from '../data-folder.ts';
import type { StackDefinition } from '../definition.ts';
import type { Files } from '../source/sources.ts';

export interface RequestMeans extends Pick<ContextOptions, 'signal' | 'now' | 'notice'> {
  readonly data: DataPaths;
  readonly registry: Registry;
  /** Told of each program that the run starts. */
  readonly started?: (child: ReturnType<Context['spawn']>, leadsGroup: boolean) => void;
}

/** What a command line in `files.folder` would ask for. End it with `closeSpawner`. */
export async function requestOf(
  definition: StackDefinition,
  { root, folder }: Pick<Files, 'root' | 'folder'>,
  { data, registry, started, ...means }: RequestMeans,
): Promise<StackRequest> {
  const { name, source, allowStale } = definition;
  const plain = createContext({
    ...means,
    cwd: resolve(folder),
    env: await definition.variables(),
    isUnattended: true,
  });
  const spawn: Context['spawn'] = (command, args, options) => {
    const child = plain.spawn(command, args, options);
    started?.(child, options?.detached === true);
    return child;
  };
  const request: StackRequest = {
    ...definition.request,
    context: { ...plain, spawn, sharesConnections: true },
    registry,
    openStore: localStore,
    allowStale,
    ...(source.kind === 'git' && { stateFolder: data.stateOf(name) }),
  };
  return (await definition.adapt?.(request, root)) ?? request;
}
