import { LOCAL_TARGET } from '../../model/address.ts';
import { type Origin, problem } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { TargetDeclaration } from '../../model/format.ts';
import { canonical, isMap, member, type PlainMap, type ValueMap } from '../../model/value.ts';
import { suggest } from '../../support/expressions/namespace.ts';
import { together } from '../../support/problems.ts';
import type { Module } from './module.ts';
import { obstacleOf } from './refused-hosts.ts';
import { TARGET } from './schema.ts';
import { environmentPath, layersOf } from './target-layers.ts';
import { layOver, without } from './written.ts';

/** That of `local`, and of all that an inventory lists. */
export const HOST_PLATFORM = 'host';

/** The targets that the file itself declares or its inventory lists, in the chosen environment. */
function ownTargetNames(module: Module): string[] {
  const { file } = module;
  const declared = Object.keys({ ...file.section('targets'), ...file.section(...environmentPath(module)) });
  return [...new Set([...module.inventory.keys(), ...declared])];
}

export function visibleTargetNames(module: Module): Set<string> {
  const inherited = module.includer?.targetNames ?? module.request.parent?.targets ?? [];
  return new Set([LOCAL_TARGET, ...ownTargetNames(module), ...inherited, ...module.joinedTargets.keys()]);
}

/** The target that a name means in this file. `locate` says where the name is written. */
export async function targetNamed(module: Module, name: string, locate?: () => Origin): Promise<TargetDeclaration> {
  if (layersOf(module, name).length > 0) return module.once('targets', name, () => declareTarget(module, name));
  const listed = module.inventory.get(name);
  if (listed !== undefined) return module.once('targets', name, async () => listedTarget(module, name, listed));
  const joined = module.joinedTargets.get(name);
  if (joined !== undefined) return joined;
  if (module.includer?.targetNames.has(name)) return module.includer.target(name);
  if (name !== LOCAL_TARGET && !module.request.parent?.targets.includes(name)) {
    module.failUnknown('targets', 'target', name, () => visibleTargetNames(module), locate?.());
  }
  const { folder } = module.file;
  return { name, platform: HOST_PLATFORM, settings: {}, folder, locate: () => module.file.locate([]) };
}

function listedTarget(
  module: Module,
  name: string,
  { settings, locate }: Pick<TargetDeclaration, 'settings' | 'locate'>,
): TargetDeclaration {
  const obstacle = obstacleOf(module, name);
  return { name, platform: HOST_PLATFORM, settings, folder: module.file.folder, locate, ...(obstacle && { obstacle }) };
}

async function declareTarget(module: Module, name: string): Promise<TargetDeclaration> {
  const { file, request } = module;
  module.checkName('targets', name);
  const all = layersOf(module, name);
  // Settings for one platform mean nothing to another.
  const types = new Set(all.map((path) => file.at([...path, 'type'])).filter((type) => type !== undefined));
  const layers = types.size > 1 ? all.slice(-1) : all;
  const layerOf = (inner: FieldPath): FieldPath =>
    layers.findLast((path) => file.at([...path, ...inner]) !== undefined) ?? layers.at(-1) ?? [];

  const written = layers.map((path) => {
    const entry = file.at(path) ?? {};
    return isMap(entry) ? entry : module.check(TARGET, path, `target "${name}"`, entry);
  });
  const listed = module.inventory.get(name);
  const implied: PlainMap = name === LOCAL_TARGET || listed ? { type: HOST_PLATFORM } : {};
  const typed = written.reduce((base, over) => ({ ...base, ...over }), implied);
  const typePath = layerOf(['type']);
  module.check(TARGET, typePath, `target "${name}"`, typed);
  const { type: platform } = await module.settle(TARGET, typePath, typed, ['type']);
  if (!request.registry.platformNames.includes(platform)) {
    const hint = suggest(platform, request.registry.platformNames);
    module.fail([...typePath, 'type'], `there is no kind of target "${platform}"`, hint);
  }
  if (listed !== undefined && platform !== HOST_PLATFORM) {
    module.fail([...typePath, 'type'], `target "${name}" is a host in the inventory`, 'Rename one of the two.');
  }

  const evaluated = await together(
    layers.map((path, index) => () => module.evaluate(path, without(written[index] ?? {}, ['type']))),
  );
  const stacked = [...(listed ? [listed.settings] : []), ...(evaluated as readonly ValueMap[])];
  const settings = stacked.reduce((base, over) => layOver(base, over));
  const locate = (inner: FieldPath): Origin => {
    const path = [...layerOf(inner), ...inner];
    return listed && file.at(path) === undefined ? listed.locate(inner) : file.locate(path);
  };
  if (listed !== undefined) return listedTarget(module, name, { settings, locate });
  return { name, platform, settings, folder: file.folder, locate };
}

/** The file's own targets and those of its includes. */
export async function stackTargets(module: Module): Promise<TargetDeclaration[]> {
  const targets = new Map<string, TargetDeclaration>();
  for (const name of ownTargetNames(module)) {
    const target = await module.problems.attempt(() => targetNamed(module, name));
    if (target !== undefined) targets.set(name, target);
  }
  for (const target of module.joinedTargets.values()) joinTarget(module, targets, target);
  return [...targets.values()];
}

/** A name means one target in the whole stack, so two files may declare it only alike. */
export function joinTarget(module: Module, targets: Map<string, TargetDeclaration>, target: TargetDeclaration): void {
  const first = targets.get(target.name) ?? target;
  targets.set(target.name, first);
  if (first === target || canonical([first.platform, first.settings]) === canonical([target.platform, target.settings]))
    return;
  const { file, line } = first.locate([]);
  const hint = `It is also declared at ${file}:${line}. Rename one, or declare it only in the including file.`;
  module.problems.add([problem(`target "${target.name}" is declared twice, differently`, hint, target.locate([]))]);
}

export function someEnvironmentDeclares(module: Module, target: string): boolean {
  const { file } = module;
  return Object.keys(file.section('environments')).some(
    (environment) => member(file.section('environments', environment, 'targets'), target) !== undefined,
  );
}
