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

/** Blocks what is declared on refused hosts, and says why. An inventory's hosts that have nothing declared pass in silence. */
export function withRefusedHosts(module: Module, declarations: readonly Declaration[]): readonly Declaration[] {
  if (module.inventory.size === 0) return declarations;
  const obstacles = new Map<string, Obstacle | undefined>();
  for (const name of new Set(declarations.map(({ address }) => address.target))) {
    obstacles.set(name, obstacleOf(module, name));
    module.problems.add(module.inventory.get(name)?.warnings ?? []);
    for (const { message, hint, locate } of refusalsOf(module, name)) {
      module.problems.add([warning(`hosts are refused: ${message}`, hint, locate())]);
    }
  }
  return declarations.map((declaration) => {
    const obstacle = obstacles.get(declaration.address.target);
    return obstacle === undefined ? declaration : { ...declaration, obstacle };
  });
}
