import { Catalog } from '../engine/catalog.ts';
import { candidatesOf, hasSelectors, type Selectors, select } from '../engine/selection.ts';
import type { Stack } from '../engine/stack.ts';
import { messageOf, UserError } from '../model/diagnostic.ts';
import { type Loading, loadStack } from './load.ts';
import { locate, type StackRequest } from './locate.ts';

/** The source alone: no target is asked, and no state is opened. */
export async function loadSource(request: StackRequest, secrets: Loading['secrets']): Promise<Stack> {
  return loadStack(request, await locate(request), new Catalog(request.registry, request.options), { secrets });
}

/** Undefined selects everything. */
export function selectedIn(stack: Stack, selectors: Selectors): Set<string> | undefined {
  return hasSelectors(selectors) ? select(candidatesOf(stack, undefined), selectors) : undefined;
}

/** Adds the plug-ins of the stack file, if there is one that can be read. The rest of it need not be sound. */
export async function usePluginsOf(request: StackRequest): Promise<void> {
  const { openStackFile } = await import('../formats/stack/stack-file.ts');
  const { usePlugins } = await import('../formats/stack/plugins.ts');
  const told = (error: unknown): never => {
    request.context.notice?.(`The stack does not load, so its plug-ins are left out: ${messageOf(error)}`);
    throw error;
  };
  const file = await locate(request)
    .then(({ format, path }) =>
      format.name === 'stack' ? openStackFile(path, request.context).catch(told) : undefined,
    )
    .catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
    });
  if (file) await usePlugins(file, request.registry);
}
