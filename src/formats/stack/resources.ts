import { Address, LOCAL_TARGET } from '../../model/address.ts';
import { didYouMean } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import { isMap, type Plain, type PlainMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { suggest } from '../../support/expressions/namespace.ts';
import { isTemplate } from '../../support/expressions/scan.ts';
import { abandon, diagnosticsOf, together } from '../../support/problems.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import { itemsOf, reserve } from './for-each.ts';
import type { Item, Module, Subject } from './module.ts';
import { type Names, RESOURCE } from './schema.ts';
import { targetNamed } from './targets.ts';
import { listOf, without, withUnknownExpressions } from './written.ts';

/** One item of a resource on one target. */
export interface Instance extends Subject {
  readonly address: Address;
  readonly target: string;
  /** Its `when` holds. */
  readonly isOn: boolean;
}

/** An entry under `resources`, worked out as far as references to it need: what it is, and which instances it has. */
export interface Resource {
  readonly id: string;
  readonly path: FieldPath;
  readonly entry: PlainMap;
  readonly type: ResourceType;
  /** Equal for resources that differ in their specs alone, as most do. The rest is worked out once for all of them. */
  readonly header: string | undefined;
  readonly instances: readonly Instance[];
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
    const resource = { id, path, entry, type, header: shared, instances: await instancesOf(module, id, path, entry) };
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

function likeTwin(module: Module, { type, header, instances }: Resource, id: string, entry: PlainMap): Resource {
  const path = ['resources', id];
  checkId(module, id);
  reserve(module, path, instances.length);
  const own = instances.map(({ item, target, isOn }) => ({
    address: new Address({ scope: module.scope, id, target }),
    item,
    target,
    isOn,
  }));
  return { id, path, entry, type, header, instances: own };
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
  refuseSelector(module, path);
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

export function refuseSelector(module: Module, path: FieldPath): void {
  if (module.file.at([...path, 'target', 'labels']) === undefined) return;
  module.fail([...path, 'target'], 'choosing targets by "labels" is not supported', 'List the targets by name.');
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
  const found = types.find((type) => type.name === name);
  if (found !== undefined) return found;
  const names = types.map((type) => type.name);
  const hint = suggest(name, names, 'This version of trueup does not have that platform.');
  return module.fail([...path, 'type'], `there is no type "${name}"`, hint);
}

async function instancesOf(module: Module, id: string, path: FieldPath, entry: PlainMap): Promise<Instance[]> {
  const items: readonly (Item | undefined)[] =
    entry.forEach === undefined ? [undefined] : await itemsOf(module, path, entry.forEach);
  const reserved = entry.forEach === undefined ? 0 : 1;

  const placed: { item: Item | undefined; targets: readonly string[] }[] = [];
  for (const item of items) {
    const { target } = await module.settle(RESOURCE, path, entry, ['target'], { item });
    const targets = targetsOf(module, path, target) ?? [LOCAL_TARGET];
    reserve(module, path, targets.length - reserved);
    placed.push({ item, targets });
  }

  const instances: Instance[] = [];
  for (const { item, targets } of placed) {
    for (const target of targets) {
      const { when = true } = await module.settle(RESOURCE, path, entry, ['when'], { item, target });
      const address = new Address({ scope: module.scope, id, key: item && String(item.key), target });
      instances.push({ address, item, target, isOn: when });
    }
  }
  return instances;
}

/** The targets of the resource or include at `path`: those that it names, or else those that the includer gave. */
export function targetsOf(module: Module, path: FieldPath, named: Names | undefined): readonly string[] | undefined {
  const inherited = module.request.parent?.targets ?? [];
  if (named === undefined) return inherited.length > 0 ? inherited : undefined;
  const targets = listOf(named);
  if (new Set(targets).size === targets.length) return targets;
  const twice = targets.findIndex((target, index) => targets.indexOf(target) < index);
  return module.fail([...path, 'target', twice], `target "${targets[twice]}" is listed twice`, 'Remove one of them.');
}

/** Throws unless the target exists and is sound. `path` is that of the resource or include that names it. */
export async function checkTarget(module: Module, path: FieldPath, name: string): Promise<void> {
  await targetNamed(module, name, () => {
    const written = module.file.at([...path, 'target']);
    const index = Array.isArray(written) ? written.indexOf(name) : -1;
    return module.file.locate(index < 0 ? [...path, 'target'] : [...path, 'target', index]);
  });
}
