import { Address } from '../../model/address.ts';
import { didYouMean } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import { isMap, type Plain, type PlainMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { suggest } from '../../support/expressions/namespace.ts';
import { isTemplate } from '../../support/expressions/scan.ts';
import { abandon, diagnosticsOf, together } from '../../support/problems.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import { reserve } from './for-each.ts';
import type { Module } from './module.ts';
import { instancesOf, type Placed } from './instances.ts';
import { RESOURCE } from './schema.ts';
import { without, withUnknownExpressions } from './written.ts';

/** An entry under `resources`, worked out as far as references to it need: what it is, and which instances it has. */
export interface Resource extends Placed {
  readonly id: string;
  readonly path: FieldPath;
  readonly entry: PlainMap;
  readonly type: ResourceType;
  /** Equal for resources that differ in their specs alone, as most do. The rest is worked out once for all of them. */
  readonly header: string | undefined;
}

const SHAPING_KEYS = ['type', 'spec', 'target', 'forEach', 'when', 'overrides'];

export function resourceIds(module: Module): string[] {
  return Object.keys(module.file.section('resources'));
}

export function resourceNamed(module: Module, id: string): Promise<Resource> {
  return module.once('resources', id, async () => {
    const path = ['resources', id];
    const written = module.file.at(path);
    const header = headerOf(written);
    const twins = cached(byHeader, module, () => new Map<string | undefined, Resource>());
    const twin = twins.get(header);
    if (twin !== undefined) return likeTwin(module, twin, id, written as PlainMap);

    const [entry, type] = await together([() => checkEntry(module, id), () => typeOf(module, path)]);
    const shared = entry === written ? header : undefined;
    const resource = { id, path, entry, type, header: shared, ...(await instancesOf(module, id, path, entry)) };
    if (shared !== undefined) twins.set(shared, resource);
    return resource;
  });
}

const byHeader = new WeakMap<Module, Map<string | undefined, Resource>>();

function headerOf(written: Plain | undefined): string | undefined {
  if (!isMap(written) || !isMap(written.spec) || written.forEach !== undefined) return undefined;
  const header = JSON.stringify({ ...written, spec: 0 });
  return isTemplate(header) ? undefined : header;
}

function likeTwin(module: Module, twin: Resource, id: string, entry: PlainMap): Resource {
  const path = ['resources', id];
  checkId(module, id);
  reserve(module, path, twin.instances.length);
  const instances = twin.instances.map(({ item, target, isOn, doubt }) => ({
    address: new Address({ scope: module.scope, id, target }),
    item,
    target,
    isOn,
    doubt,
  }));
  return { ...twin, id, path, entry, instances, unplaced: twin.unplaced.map((parts) => ({ ...parts, id })) };
}

function checkId(module: Module, id: string): void {
  module.checkName('resources', id);
  if (module.file.has('include', id)) {
    module.fail(['resources', id], `"${id}" is the id of both a resource and an include`, 'Rename one of them.');
  }
}

function checkEntry(module: Module, id: string): PlainMap {
  const path = ['resources', id];
  checkId(module, id);
  const written = module.file.at(path);
  try {
    return module.check(RESOURCE, path, `resource "${id}"`, written);
  } catch (error) {
    const rest = isMap(written) ? lessFlawedKeys(written) : undefined;
    if (rest === undefined) throw error;
    module.problems.add(diagnosticsOf(error));
    return rest;
  }
}

/** The entry without its mistakes, so that its spec gets checked too. Undefined if the spec rests on one of them. */
function lessFlawedKeys(written: PlainMap): PlainMap | undefined {
  const flawed = schemaProblems(RESOURCE.schema, withUnknownExpressions(written), '').map(({ path }) =>
    typeof path[0] === 'string' ? path[0] : '',
  );
  return flawed.some((key) => didYouMean(key, SHAPING_KEYS)) ? undefined : without(written, flawed);
}

async function typeOf(module: Module, path: FieldPath): Promise<ResourceType> {
  const entry = module.file.at(path);
  // The check of the entry says what is wrong with a type that is not text.
  if (!isMap(entry) || typeof entry.type !== 'string' || entry.type === '') abandon();
  const { type: name } = await module.settle(RESOURCE, path, entry, ['type']);
  const type = module.stack.types.get(name) ?? (await findType(module, path, name));
  module.stack.types.set(name, type);
  return type;
}

async function findType(module: Module, path: FieldPath, name: string): Promise<ResourceType> {
  const { registry } = module.request;
  const owner = registry.platformOf(name);
  const platforms = await Promise.all(
    (owner === undefined ? registry.platformNames : [owner]).map((platform) => registry.platform(platform)),
  );
  const types = platforms.flatMap((platform) => platform?.types ?? []);
  const more = platforms.find((platform) => platform?.moreTypes?.pattern.test(name))?.moreTypes;
  const found = types.find((type) => type.name === name) ?? (await more?.load(name, module.request.options ?? {}));
  if (found !== undefined) return found;
  const names = types.map((type) => type.name);
  const hint = suggest(name, names, 'This version of trueup does not have that platform.');
  return module.fail([...path, 'type'], `there is no type "${name}"`, hint);
}
