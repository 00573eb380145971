import { didYouMean, fail } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { asMap, isList, isPlain, member, type Value, type ValueMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { suggest } from '../../support/expressions/namespace.ts';
import type { Shortfall } from './inventory/host.ts';
import type { Module } from './module.ts';
import { abandon } from '../../support/problems.ts';
import type { Placement, Selector } from './schema.ts';
import { layersOf } from './target-layers.ts';
import { visibleTargetNames } from './targets.ts';
import { layOver } from './written.ts';

export interface Labels {
  readonly values: ValueMap;
  /** The variables of an inventory that did not become labels, by name. */
  readonly withheld?: ReadonlyMap<string, Shortfall> | undefined;
}

const selections = new WeakMap<Module, Map<string, readonly string[]>>();

export function isSelector(placement: Placement | undefined): placement is Selector {
  return typeof placement === 'object' && 'labels' in placement;
}

/** They are at hand without the other settings, which may be waiting for the very resource that asks. */
export async function labelsOf(module: Module, name: string): Promise<Labels> {
  const host = module.inventory.get(name);
  const layers = layersOf(module, name);
  if (host === undefined && layers.length === 0) {
    const joined = module.joinedTargets.get(name);
    if (joined === undefined && module.includer !== undefined) return module.includer.labels(name);
    return { values: asMap(joined?.settings.labels) };
  }
  return module.once('labels', name, async () => {
    let values: ValueMap = asMap(host?.settings.labels);
    for (const path of layers.map((layer) => [...layer, 'labels'])) {
      const written = module.file.at(path);
      if (written === null) values = {};
      else if (written !== undefined) values = layOver(values, asMap(await module.evaluate(path, written)));
    }
    return { values, withheld: host?.withheld };
  });
}

/** To take a variable that is no label for one that is missing would give a wrong answer, so that is an error. */
export function refuseWithheld({ values, withheld }: Labels, key: string): void {
  const shortfall = member(values, key) === undefined ? withheld?.get(key) : undefined;
  if (shortfall === undefined) return;
  const { file, line } = shortfall.locate();
  fail(shortfall.message, `It is set at ${file}:${line}. ${shortfall.hint}`);
}

/** The targets that have all the labels, in the order in which they are declared. `path` is that of the selector. */
export async function select(module: Module, path: FieldPath, { labels }: Selector): Promise<readonly string[]> {
  const known = cached(selections, module, () => new Map<string, readonly string[]>());
  // Each include may bring more targets.
  const key = JSON.stringify([labels, module.joinedTargets.size]);
  const before = known.get(key);
  if (before !== undefined) return before;

  const wanted = Object.entries(labels).map(([label, value]) => ({ label, texts: new Set(textsOf(value)) }));
  const selected: string[] = [];
  for (const name of visibleTargetNames(module)) {
    const own = await labelsOf(module, name);
    const lacking = wanted.filter(({ label }) => !Object.hasOwn(own.values, label));
    const mayFit = wanted.every(({ label, texts }) => {
      const value = member(own.values, label);
      if (value === undefined) return true;
      if (isPlain(value)) return textsOf(value).some((text) => texts.has(text));
      const message = `label "${label}" of target "${name}" must be known at plan time, and not secret`;
      return module.fail(path, message, 'Use a param there.');
    });
    if (!mayFit) continue;
    for (const { label } of lacking) refuseWithheld(own, label);
    if (lacking.length === 0) selected.push(name);
  }
  known.set(key, selected);
  return selected;
}

/** For a selector that matches nothing. */
export async function refuseSelector(module: Module, path: FieldPath, { labels }: Selector): Promise<never> {
  if (module.damaged.has('targets')) abandon();
  const all: ValueMap[] = [];
  for (const name of visibleTargetNames(module)) all.push((await labelsOf(module, name)).values);
  for (const [label, value] of Object.entries(labels)) {
    const at = [...path, 'labels', label];
    const present = new Set(all.flatMap((values) => textsOf(member(values, label))));
    if (present.size === 0) {
      const keys = new Set(all.flatMap((values) => Object.keys(values)));
      module.fail(at, `no target has the label "${label}"`, suggest(label, keys, 'No target has labels yet.'));
    }
    const texts = textsOf(value);
    if (texts.some((text) => present.has(text))) continue;
    const [first = ''] = texts;
    const hint = didYouMean(first, present) ?? `${suggest(first, present)} If none is meant here, use "when".`;
    module.fail(at, `no target has the label ${label}=${texts.join(' or ')}`, hint);
  }
  return module.fail(path, 'no target has all of these labels', 'Leave one out. If none is meant here, use "when".');
}

/** Labels are compared as text, as an INI file cannot tell `"80"` from `80`. */
function textsOf(value: Value | undefined): string[] {
  return (isList(value) ? value : [value]).flatMap((item) =>
    item === undefined || typeof item === 'object' ? [] : String(item),
  );
}
