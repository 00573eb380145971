import { resolve } from 'node:path';
import type { FieldPath } from '../../model/field-path.ts';
import { located } from '../../support/expressions/derive.ts';
import type { Inventory } from './inventory/host.ts';
import type { Module } from './module.ts';
import { abandon } from '../../support/problems.ts';
import { ENVIRONMENT } from './schema.ts';
import { HOST_PLATFORM } from './targets.ts';
import { holdsExpression, listOf } from './written.ts';

const LEAVE_OUT = '!';

/** The hosts of the chosen environment's inventory, or else of the file's. Problems are reported here. */
export async function inventoryOf(module: Module): Promise<Inventory> {
  const { file, request, problems } = module;
  const own = ['environments', request.environment ?? ''];
  const place = file.at([...own, 'inventory']) === undefined ? [] : own;
  const hosts =
    file.at([...place, 'inventory']) === undefined ? new Map() : await problems.attempt(() => hostsAt(module, place));
  if (hosts === undefined || module.damaged.has('inventory')) module.damaged.add('targets');
  return hosts ?? new Map();
}

/** Whether another environment, or other params, may bring other hosts. */
export function inventoryVaries({ file }: Module): boolean {
  const hasOwn = (environment: string): boolean => file.at(['environments', environment, 'inventory']) !== undefined;
  return holdsExpression(file.data.inventory) || Object.keys(file.section('environments')).some(hasOwn);
}

async function hostsAt(module: Module, place: FieldPath): Promise<Inventory> {
  const { file, request } = module;
  const { files } = request.context;
  const path = [...place, 'inventory'];
  const entry = { inventory: file.at(path) ?? null };
  // The check of the outline has said what is wrong.
  if (!ENVIRONMENT.schema.safeParse(entry).success) abandon();
  const { inventory } = await module.settle(ENVIRONMENT, place, entry, ['inventory']);

  const paths: string[] = [];
  const leftOut = new Set<string>();
  for (const [index, written] of listOf(inventory).entries()) {
    const isLeftOut = written.startsWith(LEAVE_OUT);
    const absolute = resolve(file.folder, isLeftOut ? written.slice(LEAVE_OUT.length) : written);
    if (isLeftOut) leftOut.add(absolute);
    else if ((await files.kind(absolute)) !== undefined) paths.push(absolute);
    else module.fail([...path, index], `there is nothing at ${absolute}`, 'A relative path starts at this file.');
  }
  const platform =
    (await request.registry.platform(HOST_PLATFORM)) ??
    module.fail(path, 'an inventory lists hosts, and there is no such platform', 'Remove it.');
  const { readInventory } = await import('./inventory/read.ts');
  try {
    const read = await readInventory({ paths, leftOut, folder: file.folder, files, schema: platform.targetSchema });
    module.problems.add(read.warnings);
    return read.hosts;
  } catch (error) {
    throw located(error, () => file.locate(path));
  }
}
