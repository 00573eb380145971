import type { Catalog } from '../engine/catalog.ts';
import { buildStack, type Stack } from '../engine/stack.ts';
import type { SourceFiles } from '../model/context.ts';
import type { LoadRequest } from '../model/format.ts';
import type { LookUps } from './facts.ts';
import type { Location, StackRequest } from './locate.ts';

export interface Loading {
  readonly secrets: LoadRequest['secrets'];
  /** In place of the disk. */
  readonly files?: SourceFiles | undefined;
  readonly lookUps?: LookUps | undefined;
}

/** Throws a `UserError` with every problem of the source. */
export async function loadStack(
  request: StackRequest,
  location: Location,
  catalog: Catalog,
  loading: Loading,
): Promise<Stack> {
  const { registry, environment, params, defaults, options } = request;
  const { secrets, lookUps, files = request.context.files } = loading;
  const context = { ...request.context, files };
  const source = await location.format.load({
    path: location.path,
    context,
    registry,
    environment,
    params,
    secrets,
    defaults,
    options,
    ...lookUps,
  });
  const guards = [defaults, ...(source.guards ?? [])];
  const stack = await buildStack({ ...source, guards, environment }, location.root, catalog, registry);
  for (const { kind, resolved } of stack.resources.values())
    if (kind.type.secretsIn) context.secrets.add(kind.type.secretsIn(resolved.spec));
  return stack;
}
