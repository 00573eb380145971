import { relative } from 'node:path';
import { warning } from '../../model/diagnostic.ts';
import type { Declaration, Obstacle } from '../../model/format.ts';
import type { Refusal } from './inventory/host.ts';
import type { Module } from './module.ts';
import { layersOf } from './target-layers.ts';

/** What the inventory says of a host that cannot be honoured, and that no entry under `targets` makes up for. */
function refusalsOf(module: Module, name: string): Refusal[] {
  const isMadeUpFor = ({ setting }: Refusal): boolean =>
    layersOf(module, name).some((layer) => module.file.at([...layer, setting]) !== undefined);
  return module.inventory.get(name)?.refusals.filter((refusal) => !isMadeUpFor(refusal)) ?? [];
}

export function obstacleOf(module: Module, name: string): Obstacle | undefined {
  const reasons = refusalsOf(module, name).map(({ message, locate }) => {
    const { file, line } = locate();
    return `${message} (${relative(module.request.context.cwd, file)}:${line})`;
  });
  return reasons.length === 0 ? undefined : { reason: 'refused', detail: reasons.join('; ') };
}

/** Says what is refused or passed over, for the hosts that have something declared. */
export function warnOfHosts(module: Module, declarations: readonly Declaration[]): void {
  if (module.inventory.size === 0) return;
  for (const name of new Set(declarations.map(({ address }) => address.target))) {
    module.problems.add(module.inventory.get(name)?.warnings ?? []);
    for (const { message, hint, locate } of refusalsOf(module, name)) {
      module.problems.add([warning(`hosts are refused: ${message}`, hint, locate())]);
    }
  }
}
