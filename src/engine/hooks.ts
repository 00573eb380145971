import { Address } from '../model/address.ts';
import { type Diagnostic, fail, messageOf, UserError } from '../model/diagnostic.ts';
import type { Source } from '../model/format.ts';
import type { Connection } from '../model/platform.ts';
import type { Hook } from '../model/procedure.ts';
import type { Operation, TaskType } from '../model/resource-type.ts';
import { type PlainMap, UNKNOWN } from '../model/value.ts';
import type { Catalog, Kind } from './catalog.ts';
import { type Resolved, resolveSpec } from './resolve.ts';

/** Each with its target. */
export function hooksIn({ declarations, procedure }: Source): (readonly [Hook, string])[] {
  const found = (procedure?.hooks ?? []).map((hook): readonly [Hook, string] => [hook, hook.target]);
  for (const { before, after, address } of declarations) {
    if (before) found.push([before, address.target]);
    if (after) found.push([after, address.target]);
  }
  return found;
}

export function hookProblems(hook: Hook, target: string, catalog: Catalog, root: string): readonly Diagnostic[] {
  try {
    resolveHook(hook, target, catalog, root);
    return [];
  } catch (error) {
    if (error instanceof UserError) return error.diagnostics;
    throw error;
  }
}

export interface ResolvedHook extends Resolved {
  readonly name: string;
  readonly kind: Kind;
}

export function resolveHook(hook: Hook, target: string, catalog: Catalog, root: string): ResolvedHook {
  const { name, spec, folder } = hook;
  const kind = catalog.kind(hook);
  if (kind?.type.kind !== 'task')
    return fail(`${name}: there is no task type "${hook.type}"`, undefined, hook.locate());
  const address = new Address({ scope: [], id: name, target });
  const declared = { address, spec, folder, absent: false, site: { locate: () => hook.locate() } };
  return { ...resolveSpec(declared, kind, root, () => UNKNOWN), name, kind };
}

/** What it prints becomes a notice. */
export async function runHook(
  { name, kind, spec, isKnown }: ResolvedHook,
  link: Connection,
  operation: Omit<Operation, 'checkpoint'>,
): Promise<void> {
  try {
    if (!isKnown) throw new Error('a value that it needs is not known');
    const type = kind.type as TaskType;
    const { outputs } = await type.run(link, spec as PlainMap, { ...operation, checkpoint: async () => undefined });
    if (typeof outputs.stdout === 'string' && outputs.stdout !== '') operation.notice(`${name}: ${outputs.stdout}`);
  } catch (error) {
    throw new Error(`${name}: ${messageOf(error)}`, { cause: error });
  }
}
