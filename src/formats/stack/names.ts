import { parseAddress } from '../../model/address.ts';
import { fail, problem } from '../../model/diagnostic.ts';
import { Deferred, isMap, member, UNKNOWN, type Value, type ValueMap } from '../../model/value.ts';
import { cached, groupBy } from '../../support/collections.ts';
import { memberOf, Namespace, suggest, Unavailable } from '../../support/expressions/namespace.ts';
import { factNames, factOf } from './facts.ts';
import { includeIds, includeNamed } from './includes.ts';
import type { Module, Subject } from './module.ts';
import { paramNames, paramValue } from './params.ts';
import type { Instance } from './instances.ts';
import { type Resource, resourceIds, resourceNamed } from './resources.ts';
import { secretNames, secretValue } from './secrets.ts';
import { labelsOf, refuseWithheld } from './selector.ts';
import { targetNamed } from './targets.ts';

type Found = Value | Namespace;

const ROOTS = ['params', 'secrets', 'each', 'target', 'resources', 'include'];
const ANY_OUTPUT = '*';
const itemIndexes = new WeakMap<Resource, Map<string, Instance[]>>();
const targetIndexes = new WeakMap<readonly Instance[], Map<string | undefined, Instance[]>>();

/** All that an expression can name. */
export function namesIn(module: Module, subject: Subject): Namespace {
  return new Namespace(
    () => ROOTS,
    (root) => rootNamed(module, subject, root),
  );
}

function rootNamed(module: Module, subject: Subject, root: string): Found {
  const { item, target } = subject;
  if (root === 'target' || root === 'resources') subject.isTargetRead = true;
  const section = (keys: (module: Module) => string[], get: (module: Module, key: string) => Promise<Found>): Found =>
    new Namespace(
      () => keys(module),
      (key) => get(module, key),
    );
  switch (root) {
    case 'params':
      return section(paramNames, paramValue);
    case 'secrets':
      return section(secretNames, secretValue);
    case 'resources':
      return section(resourceIds, (_, id) => resourceNames(module, id, target));
    case 'include':
      return section(includeIds, includeNames);
    case 'each':
      if (item !== undefined) return Namespace.of('each', { key: item.key, value: item.value });
      return fail('"each" has no value here', 'It stands for the item of a resource that has "forEach".');
    case 'target':
      if (target !== undefined) return targetNames(module, subject, target);
      return fail('"target" has no value here', 'It can be used in a resource, but not in "forEach" or "target".');
    default:
      return fail(`an expression cannot use the name "${root}"`, rootHint(module, root));
  }
}

function rootHint(module: Module, root: string): string {
  const section = ['params', 'secrets', 'resources', 'include'].find((name) => module.file.has(name, root));
  return section === undefined ? suggest(root, ROOTS) : `Did you mean "${section}.${root}"?`;
}

/** The name is at hand without the settings, which may be waiting for the very resource that asks. */
function targetNames(module: Module, subject: Subject, name: string): Namespace {
  const members = async (): Promise<Record<string, Value>> => {
    const { platform, settings } = await targetNamed(module, name);
    return { ...settings, name, type: platform };
  };
  async function get(key: string): Promise<Found> {
    if (key === 'name') return name;
    const target = await targetNamed(module, name);
    if (key === 'labels' && isMap(target.settings.labels)) return labelNames(module, name, target.settings.labels);
    const facts = await factNames(module, target);
    if (facts.includes(key)) return factOf(module, subject, target, key);
    // The facts are there for the suggestion.
    return memberOf({ ...Object.fromEntries(facts.map((fact) => [fact, null])), ...(await members()) }, key, [
      'target',
    ]);
  }
  // A fact is asked for only by its name, as that takes a login.
  return new Namespace(async () => Object.keys(await members()), get);
}

function labelNames(module: Module, target: string, labels: ValueMap): Namespace {
  return new Namespace(
    () => Object.keys(labels),
    async (key) => {
      if (member(labels, key) === undefined) refuseWithheld(await labelsOf(module, target), key);
      return memberOf(labels, key, ['target', 'labels']);
    },
  );
}

async function includeNames(module: Module, id: string): Promise<Found> {
  if (!module.file.has('include', id)) module.failUnknown('include', 'include', id, () => includeIds(module));
  const include = await module.problems.attempt(() => includeNamed(module, id));
  if (include === undefined) return UNKNOWN;
  const { source, hasErrors } = include;
  if (source === undefined) throw switchedOff(id, `include "${id}"`);
  const outputs = new Namespace(
    () => Object.keys(source.outputs),
    (name) => {
      const isLost = hasErrors && member(source.outputs, name) === undefined;
      return isLost ? UNKNOWN : memberOf(source.outputs, name, ['include', id, 'outputs']);
    },
  );
  return Namespace.of(`include.${id}`, { outputs });
}

/** `name` is an id, or `id@target` to choose among a resource's targets. */
async function resourceNames(module: Module, name: string, from: string | undefined): Promise<Found> {
  const parts = parseAddress(name);
  const isChoice = parts?.target !== undefined && name === `${parts.id}@${parts.target}`;
  const id = isChoice ? parts.id : name;
  if (!module.file.has('resources', id)) {
    if (module.file.has('include', id)) fail(`"${id}" is an include, not a resource`, `Use include.${id}.outputs.`);
    module.failUnknown('resources', 'resource', id, () => resourceIds(module));
  }
  // The reader of a broken resource still loads, so that its own mistakes show in the same run.
  const resource = await module.problems.attempt(() => resourceNamed(module, id));
  if (resource === undefined) return UNKNOWN;

  const outputsAmong = (instances: readonly Instance[], key: string): Namespace => {
    const offered = isChoice ? onTarget(instances, parts.target) : instances;
    return outputNames(resource, chooseInstance(offered, from, key, name));
  };
  if (resource.entry.forEach === undefined) return outputsAmong(resource.instances, name);

  const byKey = instancesByKey(resource);
  return new Namespace(
    () => [...byKey].filter(([, instances]) => instances.some(({ isOn }) => isOn)).map(([key]) => key),
    (key) => {
      const instances = byKey.get(key);
      if (instances !== undefined) return outputsAmong(instances, key);
      if (key === 'outputs') fail(`resource "${id}" has "forEach"`, `Name an item: resources.${id}[KEY].outputs.`);
      throw new Unavailable(key, problem(`resource "${id}" has no item "${key}"`, suggest(key, byKey.keys())));
    },
  );
}

function instancesByKey(resource: Resource): Map<string, Instance[]> {
  return cached(itemIndexes, resource, () => groupBy(resource.instances, ({ address }) => address.key ?? ''));
}

function onTarget(instances: readonly Instance[], name: string | undefined): readonly Instance[] {
  return cached(targetIndexes, instances, () => groupBy(instances, ({ target }) => target)).get(name) ?? [];
}

/** The instance on the reader's own target, or else the only one. `key` is the step of the expression that led here. */
function chooseInstance(instances: readonly Instance[], from: string | undefined, key: string, name: string): Instance {
  const alongside = onTarget(instances, from);
  const [chosen, another] = (alongside.length > 0 ? alongside : instances).filter(({ isOn }) => isOn);
  if (instances.length === 0) {
    throw new Unavailable(key, problem(`resource "${name}" is on no such target`, 'Check its "target".'));
  }
  if (chosen === undefined) throw switchedOff(key, `resource "${name}"`);
  if (another === undefined) return chosen;
  const hint = `Choose one, as in resources["${name}@${chosen.target}"], or put the reader on the same targets.`;
  return fail(`resource "${name}" is on several targets, so it is not clear which is meant`, hint);
}

function switchedOff(key: string, what: string): Unavailable {
  const hint = 'Give the reader the same "when", or read it only under that condition, with "? :".';
  return new Unavailable(key, problem(`${what} is switched off by its "when", so it has no outputs`, hint));
}

function outputNames({ id, type }: Resource, { address }: Instance): Namespace {
  const declared = Object.keys(type.outputs).filter((name) => name !== ANY_OUTPUT);
  const isOpen = ANY_OUTPUT in type.outputs;
  const outputs = new Namespace(
    () => (isOpen ? fail(`the outputs of "${id}" cannot be listed`, 'Name the one that you need.') : declared),
    (name) => {
      if (!isOpen && !declared.includes(name)) {
        fail(`${type.name} has no output "${name}"`, suggest(name, declared, 'This type has no outputs.'));
      }
      return new Deferred([address.text], JSON.stringify([address.text, name]), (lookUp) => lookUp(address.text, name));
    },
  );
  return Namespace.of(`resources.${id}`, { outputs });
}
