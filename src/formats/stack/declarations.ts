import { type Diagnostic, UserError } from '../../model/diagnostic.ts';
import type { Declaration } from '../../model/format.ts';
import { DEFAULT_LIFECYCLE } from '../../model/lifecycle.ts';
import { isMap } from '../../model/value.ts';
import { cached, groupBy } from '../../support/collections.ts';
import { suggest } from '../../support/expressions/namespace.ts';
import { diagnosticsOf, placeOf, together } from '../../support/problems.ts';
import type { Dependencies } from './dependencies.ts';
import type { Include } from './includes.ts';
import { inventoryVaries } from './inventory.ts';
import { DEFAULT_KEYS, defaultsAt, lifecycleOf } from './lifecycle.ts';
import type { Module } from './module.ts';
import { checkTarget } from './placement.ts';
import type { Resource } from './resources.ts';
import { RESOURCE } from './schema.ts';
import { StackSite } from './site.ts';
import { type OnTarget, plainPartsOf, unknownSpec } from './spec.ts';
import { Specs } from './specs.ts';
import { someEnvironmentDeclares, visibleTargetNames } from './targets.ts';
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

/** By header, and then by target. */
const soundControls = new WeakMap<Module, Map<string, Map<string, Controls>>>();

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
  // A spec may make no sense on a target where an undecided `when` would turn out false.
  const doubtful: (readonly Diagnostic[])[] = [];
  const doubt = (error: unknown): undefined => void doubtful.push(diagnosticsOf(error));

  const byHeader = cached(soundControls, module, () => new Map<string, Map<string, Controls>>());
  const sound =
    resource.header === undefined ? undefined : cached(byHeader, resource.header, () => new Map<string, Controls>());
  const specs = new Specs(module, resource);
  const declarations: Declaration[] = [];
  for (const instance of instances) {
    const { address, item, target } = instance;
    const subject: OnTarget = { item, target, peers: around.targets };
    const fault = instance.doubt ? doubt : report;
    let controls = sound?.get(target);
    if (controls === undefined) {
      await checkTarget(module, resource.path, target).catch(report);
      controls = await controlsOf(around, subject).catch(fault);
      if (controls !== undefined && reported === undefined) sound?.set(target, controls);
    }
    const spec =
      specs.shared(subject) ??
      (await specs.workOut(subject).catch(fault)) ??
      plainPartsOf(resource) ??
      (instance.doubt && unknownSpec('undecided'));
    if (spec === undefined) continue;
    const { lifecycle, absent, dependsOn, triggers } = controls ?? NO_CONTROLS;
    declarations.push({
      address,
      type: resource.type.name,
      spec: spec.value,
      folder: module.file.folder,
      dependsOn,
      triggers,
      absent,
      lifecycle,
      site: new StackSite(module, resource, instance, spec),
      obstacle: instance.doubt ?? subject.unread,
    });
  }
  // Offline every `when` on a fact is undecided, and what is wrong for all targets is a mistake.
  const [first] = doubtful;
  if (first && !module.request.factsOf && doubtful.length >= instances.length) report(new UserError(first));
  return { declarations, isComplete: reported === undefined };
}

async function controlsOf(
  { module, resource, dependencies, targets }: Surroundings,
  instance: OnTarget,
): Promise<Controls> {
  const { path, entry } = resource;
  const keys = await module.settle(RESOURCE, path, entry, KEYS, instance);
  const [lifecycle, dependsOn, triggers] = await together([
    async () => lifecycleOf(module, path, await defaultsAt(module, path, keys), keys),
    () => dependencies.resolve([...path, 'dependsOn'], listOf(keys.dependsOn), instance.target, targets),
    () => dependencies.resolve([...path, 'triggers'], listOf(keys.triggers), instance.target, targets),
  ]);
  return { lifecycle, absent: keys.absent ?? false, dependsOn, triggers };
}

/** An override for a target that the resource is never on is a slip, unless its targets vary from load to load. */
async function checkOverrides(module: Module, resource: Resource): Promise<true> {
  const { id, path, entry, instances, isSelected } = resource;
  const isGiven = module.request.parent !== undefined && (entry.target === undefined || isSelected);
  const varies = isGiven || holdsExpression(entry.target) || (isSelected && inventoryVaries(module));
  if (!isMap(entry.overrides) || varies || instances.length === 0) return true;
  const targets = new Set(instances.map(({ target }) => target));
  // A host may lose a label for a while.
  const allowed = isSelected ? visibleTargetNames(module) : targets;
  const stray = Object.keys(entry.overrides).filter((name) => !allowed.has(name));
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
