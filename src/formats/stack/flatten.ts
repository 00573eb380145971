import type { AddressParts } from '../../model/address.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Declaration, Guard, Source } from '../../model/format.ts';
import { ON_DRIFT, ON_REMOVE, POLICIES } from '../../model/lifecycle.ts';
import { asMap } from '../../model/value.ts';
import { wholeInclude } from '../../support/whole-include.ts';
import { type Declared, declareInclude, declareResource } from './declarations.ts';
import { Dependencies } from './dependencies.ts';
import { type Include, includeIds, includeNamed } from './includes.ts';
import { fileDefaults } from './lifecycle.ts';
import type { Module } from './module.ts';
import { type Resource, resourceIds, resourceNamed } from './resources.ts';

export type Contents = Pick<
  Source,
  'declarations' | 'moves' | 'includes' | 'switchedOff' | 'incomplete' | 'guards' | 'catalog'
>;

/** The file's resources and those of its includes. Every address is settled before any name of one is resolved. */
export async function flatten(module: Module): Promise<Contents> {
  const { scope, file } = module;
  const fullName = (id: string): string => [...scope, id].join('/');
  const incomplete: AddressParts[] = [];
  async function loadEach<T>(
    ids: string[],
    named: (module: Module, id: string) => Promise<T>,
  ): Promise<Map<string, T>> {
    const loaded = new Map<string, T>();
    for (const id of ids) {
      const entry = await module.problems.attempt(() => named(module, id));
      if (entry === undefined) incomplete.push({ scope, id });
      else loaded.set(id, entry);
    }
    return loaded;
  }

  const { defaults } = await fileDefaults(module);
  const includes = await loadEach<Include>(includeIds(module), includeNamed);
  // The targets that a broken include would have declared are no second mistake.
  if (incomplete.length > 0) module.damaged.add('targets');
  const resources = await loadEach<Resource>(resourceIds(module), resourceNamed);

  const sources = [...includes.values()].flatMap(({ source }) => source ?? []);
  const instances = [...resources.values()].flatMap((resource) => resource.instances);
  const inEffect = [...includes].flatMap(([id, { source }]) => (source ? [fullName(id), ...source.includes] : []));
  const switchedOff = [
    ...[...includes].flatMap(([id, { source }]) => source?.switchedOff ?? { scope, id }),
    ...[...resources.values()].flatMap(offParts),
  ];
  const incompleteWithin = sources.flatMap((source) => source.incomplete);
  const dependencies = new Dependencies(module, {
    addresses: [...sources.flatMap((source) => source.declarations), ...instances.filter(({ isOn }) => isOn)].map(
      ({ address }) => address,
    ),
    missing: [...switchedOff, ...incomplete, ...incompleteWithin],
    containers: new Set([...inEffect, ...resourceIds(module).map(fullName)]),
  });

  const lists: (readonly Declaration[])[] = [];
  const add = (id: string, { declarations, isComplete }: Declared): void => {
    lists.push(declarations);
    if (!isComplete) incomplete.push({ scope, id });
  };
  // The two sections come in the order in which the file has them.
  for (const section of Object.keys(file.data)) {
    if (section === 'include') {
      for (const [id, include] of includes) add(id, await declareInclude(module, include, dependencies));
    } else if (section === 'resources') {
      for (const [id, resource] of resources) add(id, await declareResource(module, resource, dependencies));
    }
  }
  return {
    declarations: lists.flat(),
    moves: sources.flatMap(({ moves }) => moves),
    includes: inEffect,
    catalog: () => sources.flatMap((source) => source.catalog?.() ?? []),
    switchedOff,
    guards: [
      { ...defaults, under: wholeInclude(module.request)[0] },
      ...Array.from(includes, ([id, { path }]) => guardAt(module, path, { scope, id })),
      ...sources.flatMap((source) => source.guards ?? []),
      ...[...resources.values()].flatMap((resource) =>
        offParts(resource).map((parts) => guardAt(module, resource.path, parts)),
      ),
    ],
    incomplete: [...incomplete, ...incompleteWithin],
  };
}

function offParts({ instances, unplaced }: Resource): AddressParts[] {
  return [...instances.filter(({ isOn }) => !isOn).map(({ address }) => address), ...unplaced];
}

/** The expressions of an entry that is switched off are not evaluated, so one under `protect` is taken to protect. */
function guardAt({ file }: Module, path: FieldPath, under: AddressParts): Guard {
  const entry = file.at(path);
  const { policy, protect, onRemove, onDrift } = asMap(entry);
  return {
    under,
    protect: Boolean(protect),
    policy: POLICIES.find((name) => name === policy),
    onDrift: ON_DRIFT.find((name) => name === onDrift),
    onRemove: ON_REMOVE.find((name) => name === onRemove),
  };
}
