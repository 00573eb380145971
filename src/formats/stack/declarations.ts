import type { Declaration } from '../../model/format.ts';
import { DEFAULT_LIFECYCLE } from '../../model/lifecycle.ts';
import { isMap } from '../../model/value.ts';
import { cached, groupBy } from '../../support/collections.ts';
import { suggest } from '../../support/expressions/namespace.ts';
import { diagnosticsOf, placeOf, together } from '../../support/problems.ts';
import type { Dependencies } from './dependencies.ts';
import type { Include } from './includes.ts';
import { DEFAULT_KEYS, fileDefaults, lifecycleOf } from './lifecycle.ts';
import type { Module } from './module.ts';
import { checkTarget, type Instance, type Resource } from './resources.ts';
import { RESOURCE } from './schema.ts';
import { StackSite } from './site.ts';
import { plainPartsOf, specAsWritten, specOf } from './spec.ts';
import { someEnvironmentDeclares } from './targets.ts';
import { holdsExpression, listOf } from './written.ts';

export interface Declared {
  readonly declarations: readonly Declaration[];
  readonly isComplete: boolean;
}

interface Surroundings {
  readonly module: Module;
  readonly resource: Resource;
  readonly dependencies: Dependencies;
  readonly targets: ReadonlySet<string>;
}

const KEYS = ['dependsOn', 'triggers', 'absent', 'protect', 'ignore', ...DEFAULT_KEYS] as const;

type Controls = Pick<Declaration, 'lifecycle' | 'absent' | 'dependsOn' | 'triggers'>;

const NO_CONTROLS: Controls = { lifecycle: DEFAULT_LIFECYCLE, absent: false, dependsOn: [], triggers: [] };

/** By target and header. */
const soundControls = new WeakMap<Module, Map<string | undefined, Controls>>();

/** A declaration for each instance that is switched on. A flawed one keeps its sound parts, so that those get checked. */
export async function declareResource(
  module: Module,
  resource: Resource,
  dependencies: Dependencies,
): Promise<Declared> {
  const instances = resource.instances.filter(({ isOn }) => isOn);
  const around = { module, resource, dependencies, targets: new Set(instances.map(({ target }) => target)) };
  const overridesFit =
    !resource.entry.overrides || (await module.problems.attempt(() => checkOverrides(module, resource)));
  if (!overridesFit) return { declarations: [], isComplete: false };

  // One mistake may read differently for each item, so a place is reported for the first item only.
  let reported: Set<string> | undefined;
  const report = (error: unknown): undefined => {
    const places = (reported ??= new Set());
    const fresh = diagnosticsOf(error).filter((diagnostic) => !places.has(placeOf(diagnostic)));
    for (const diagnostic of fresh) places.add(placeOf(diagnostic));
    module.problems.add(fresh);
  };

  const sound = cached(soundControls, module, () => new Map<string | undefined, Controls>());
  const declarations: Declaration[] = [];
  for (const instance of instances) {
    const key = resource.header && `${instance.target} ${resource.header}`;
    let controls = sound.get(key);
    if (controls === undefined) {
      await checkTarget(module, resource.path, instance.target).catch(report);
      controls = (await controlsOf(around, instance).catch(report)) ?? NO_CONTROLS;
      if (key !== undefined && reported === undefined) sound.set(key, controls);
    }
    const { lifecycle, absent, dependsOn, triggers } = controls;
    const spec =
      specAsWritten(resource) ?? (await specOf(module, resource, instance).catch(report)) ?? plainPartsOf(resource);
    if (spec === undefined) continue;
    declarations.push({
      address: instance.address,
      type: resource.type.name,
      spec: spec.value,
      folder: module.file.folder,
      dependsOn,
      triggers,
      absent,
      lifecycle,
      site: new StackSite(module, resource, instance, spec),
    });
  }
  return { declarations, isComplete: reported === undefined };
}

async function controlsOf(
  { module, resource, dependencies, targets }: Surroundings,
  instance: Instance,
): Promise<Controls> {
  const { path, entry } = resource;
  const keys = await module.settle(RESOURCE, path, entry, KEYS, instance);
  const [lifecycle, dependsOn, triggers] = await together([
    async () => lifecycleOf(module, path, await fileDefaults(module), keys),
    () => dependencies.resolve([...path, 'dependsOn'], listOf(keys.dependsOn), instance.target, targets),
    () => dependencies.resolve([...path, 'triggers'], listOf(keys.triggers), instance.target, targets),
  ]);
  return { lifecycle, absent: keys.absent ?? false, dependsOn, triggers };
}

/** An override for a target that the resource is never on is a slip, unless its targets vary from load to load. */
async function checkOverrides(module: Module, { id, path, entry, instances }: Resource): Promise<true> {
  const varies = entry.target === undefined ? module.request.parent !== undefined : holdsExpression(entry.target);
  if (!isMap(entry.overrides) || varies || instances.length === 0) return true;
  const targets = new Set(instances.map(({ target }) => target));
  const stray = Object.keys(entry.overrides).filter((name) => !targets.has(name));
  await together(
    stray.map((name) => async () => {
      if (someEnvironmentDeclares(module, name)) return;
      // If the slip is in the list of targets, that is the one mistake.
      for (const target of targets) await checkTarget(module, path, target);
      module.fail([...path, 'overrides', name], `resource "${id}" is not on target "${name}"`, suggest(name, targets));
    }),
  );
  return true;
}

/** An include's declarations, each of which waits for what the entry depends on. */
export async function declareInclude(module: Module, include: Include, dependencies: Dependencies): Promise<Declared> {
  const loaded = include.source?.declarations ?? [];
  if (include.dependsOn.length === 0) return { declarations: loaded, isComplete: true };

  const path = [...include.path, 'dependsOn'];
  const groups = groupBy(loaded, ({ address }) => address.declaration);
  const targetsOf = new Map(
    [...groups].map(([id, group]) => [id, new Set(group.map(({ address }) => address.target))]),
  );
  const declarations = await module.problems.attempt(() =>
    loaded.map((declaration) => {
      const { address } = declaration;
      const targets = targetsOf.get(address.declaration) ?? new Set();
      const added = dependencies.resolve(path, include.dependsOn, address.target, targets);
      return { ...declaration, dependsOn: [...new Set([...declaration.dependsOn, ...added])] };
    }),
  );
  return { declarations: declarations ?? loaded, isComplete: declarations !== undefined };
}
