import { UserError } from '../../model/diagnostic.ts';
import type { Controller } from '../contract.ts';
import type { StackDefinition } from '../definition.ts';
import type { Log } from '../server/log.ts';

/** A stack that is no longer there is dropped, never destroyed. A config that cannot be read changes nothing. */
export async function reload(
  controller: Controller,
  read: () => Promise<readonly StackDefinition[]>,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  let definitions: readonly StackDefinition[];
  try {
    definitions = await read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    log.report(error.diagnostics);
    return log.warn('the stacks go on with the config that they had');
  }
  const had = new Map(controller.definitions().map(({ name, version }) => [name, version]));
  const kept = new Set(definitions.map(({ name }) => name));
  const dropped = [...had.keys()].filter((name) => !kept.has(name));
  // First, as a stack that was renamed must not run under both names.
  await Promise.all(dropped.map((name) => controller.drop(name)));
  for (const stack of dropped) log.info('it has left the config; its resources and its state stay', { stack });
  if (signal.aborted) return;
  const changed = definitions.filter(({ name, version }) => had.get(name) !== version);
  for (const definition of changed) controller.set(definition);
  log.info('the config has been read again', { stacks: kept.size, changed: changed.length, dropped: dropped.length });
}
