import type { Obstacle } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import { cached } from '../../support/collections.ts';
import { abandon } from '../../support/problems.ts';
import type { Config } from './config.ts';
import type { Entry } from './entry.ts';
import { Fields } from './fields.ts';
import { checkArch, type Machine, type Machines } from './machines.ts';
import { inputsOf, Recipes } from './recipes.ts';
import { LINK_KEYS } from './shapes.ts';
import { evaluateWhen } from './templates/condition.ts';
import { type Names, type Rendered, withNames } from './templates/render.ts';
import { checkResource } from './types/catalogue.ts';

/** One resource, after recipes, `count` and `for_each`. */
export interface Resource {
  /** As forjar spells it, such as `web/vhost-api`. */
  readonly id: string;
  /** The recipe uses that lead to it, and then its own id. */
  readonly path: readonly string[];
  readonly entry: Entry;
  /** Its place among the copies that `count` or `for_each` makes. */
  readonly position: number | undefined;
  readonly names: Names;
  readonly placements: readonly Placement[];
  readonly tags: readonly string[];
  readonly links: readonly Link[];
}

export interface Placement {
  readonly machine: Machine;
  /** False if `when` or `arch` leaves it out there. */
  readonly isOn: boolean;
  readonly obstacle: Obstacle | undefined;
}

/** A name in `depends_on`, `triggers` or `restart_on`. */
export interface Link {
  readonly key: (typeof LINK_KEYS)[number];
  readonly name: string;
  /** The recipe uses that lead to where it is written. */
  readonly within: readonly string[];
  readonly entry: Entry;
}

export interface Expansion {
  readonly resources: readonly Resource[];
  /** What each id stands for: itself, its copies or a recipe's children. One that did not load stands for nothing. */
  readonly groups: ReadonlyMap<string, readonly Resource[]>;
}

/** What a recipe use hands down to its children. */
interface Setting {
  readonly path: readonly string[];
  readonly recipes: readonly string[];
  readonly names: Names;
  readonly placements: readonly Placement[] | undefined;
  readonly tags: readonly string[];
  readonly links: readonly Link[];
}

const PLACING_KEYS = ['machine', 'arch', 'tags', 'resource_group', 'recipe', ...LINK_KEYS];

export async function expand(config: Config, machines: Machines, names: Names): Promise<Expansion> {
  const expander = new Expander(config, machines, names);
  const top = { path: [], recipes: [], names, placements: undefined, tags: [], links: [] };
  return { resources: await expander.expandAll([...config.resources.values()], top), groups: expander.groups };
}

class Expander {
  readonly groups = new Map<string, readonly Resource[]>();
  readonly #config: Config;
  readonly #machines: Machines;
  readonly #names: Names;
  readonly #recipes: Recipes;
  readonly #checked = new Map<unknown, boolean>();
  #count = 0;

  constructor(config: Config, machines: Machines, names: Names) {
    this.#config = config;
    this.#machines = machines;
    this.#names = names;
    this.#recipes = new Recipes(config);
  }

  /** As in forjar, what a recipe use depends on holds back its first child alone. */
  async expandAll(entries: readonly Entry[], setting: Setting): Promise<Resource[]> {
    const lists: Resource[][] = [];
    for (const entry of entries) {
      if (this.#count > LIMITS.resources) break;
      const own = lists.length === 0 ? setting : { ...setting, links: [] };
      const members = (await this.#config.report.attempt(() => this.#expandEntry(entry, own))) ?? [];
      this.#name([...setting.path, entry.name], members, entry);
      lists.push(members);
    }
    return lists.flat();
  }

  async #expandEntry(entry: Entry, setting: Setting): Promise<Resource[]> {
    const { report } = this.#config;
    if (!cached(this.#checked, entry.written, () => checkResource(entry, report))) abandon();
    if (!entry.at('count').isSet && entry.at('for_each').written === undefined) {
      return this.#expandCopy(entry, entry.name, undefined, setting);
    }
    const fields = (await Fields.render(entry, ['count', 'for_each'], setting.names, report)) ?? abandon();
    const copies = this.#copiesOf(fields);
    if (copies === undefined) return this.#expandCopy(entry, entry.name, undefined, setting);

    const lists: Resource[][] = [];
    for (const [position, value] of copies.entries()) {
      const own = new Map<string, Rendered>([
        [fields.has('count') ? 'index' : 'item', { value, obstacle: fields.obstacle }],
      ]);
      const id = `${entry.name}-${value}`;
      const members = await this.#expandCopy(entry, id, position, { ...setting, names: withNames(setting.names, own) });
      this.#name([...setting.path, id], members, entry);
      lists.push(members);
    }
    return lists.flat();
  }

  #copiesOf(fields: Fields): string[] | undefined {
    if (!fields.has('count')) {
      // Read as unset, an empty list would make one resource of none.
      if (!fields.has('for_each') && JSON.stringify(fields.entry.written).includes('{{item}}')) {
        fields.fail('for_each', '"for_each" is empty', 'Give it an item, or remove the resource.');
      }
      return fields.has('for_each') ? fields.texts('for_each') : undefined;
    }
    if (fields.has('for_each')) fields.fail('count', '"count" and "for_each" cannot be combined', 'Keep one of them.');
    const count = fields.number('count') ?? 1;
    if (count < 1) fields.fail('count', '"count" must be at least 1', 'To leave a resource out, use "when: false".');
    if (this.#count + count > LIMITS.resources) this.#reserve(fields.entry.at('count'), count);
    return Array.from({ length: count }, (_, index) => String(index));
  }

  async #expandCopy(entry: Entry, id: string, position: number | undefined, setting: Setting): Promise<Resource[]> {
    const { names } = setting;
    const fields = (await Fields.render(entry, PLACING_KEYS, names, this.#config.report)) ?? abandon();
    const placements = await this.#place(fields, setting);
    this.#reserve(entry, placements.length);
    const path = [...setting.path, id];
    const tags = [...setting.tags, ...fields.texts('tags'), ...fields.texts('resource_group')];
    const links = [...setting.links, ...linksOf(fields, setting.path)];
    if (entry.at('type').text !== 'recipe') {
      return [{ id: path.join('/'), path, entry, position, names, placements, tags, links }];
    }

    fields.need('recipe');
    const name = fields.texts('recipe').join();
    const recipes = [...setting.recipes, name];
    if (setting.recipes.includes(name)) {
      fields.fail('recipe', `recipes use one another in a circle: ${recipes.join(' -> ')}`, 'Remove one of the uses.');
    }
    if (recipes.length > LIMITS.includeDepth) {
      fields.fail('recipe', `recipes nest deeper than the limit of ${LIMITS.includeDepth}`, 'Use it from higher up.');
    }
    const recipe = await this.#recipes.named(name, entry.at('recipe'));
    const inputs = await inputsOf(this.#config, recipe, entry, { caller: names, shared: this.#names });
    const inner = { path, recipes, names: withNames(this.#names, inputs), placements, tags, links };
    return this.expandAll(recipe.at('resources').members, inner);
  }

  async #place(fields: Fields, { placements: inherited, names }: Setting): Promise<Placement[]> {
    const [when, arches] = [fields.entry.at('when'), fields.texts('arch')];
    for (const arch of arches) checkArch(fields.entry.at('arch'), arch);
    const placements: Placement[] = [];
    for (const { machine, isOn, obstacle } of inherited ?? this.#machinesOf(fields)) {
      const fits = isOn && (arches.length === 0 || machine.arch === undefined || arches.includes(machine.arch));
      const verdict = fits && when.isSet ? await evaluateWhen(when, names, machine) : { holds: fits };
      placements.push({ machine, isOn: verdict.holds, obstacle: obstacle ?? fields.obstacle ?? verdict.obstacle });
    }
    return placements;
  }

  #machinesOf(fields: Fields): Placement[] {
    const reader = fields.entry.at('machine');
    const named = [...new Set(fields.texts('machine'))].map((id) => this.#machines.named(id, reader));
    const machines = named.length > 0 ? named : this.#machines.byDefault(reader);
    return machines.map((machine) => ({ machine, isOn: true, obstacle: machine.obstacle }));
  }

  #reserve(entry: Entry, count: number): void {
    if (this.#count > LIMITS.resources) abandon();
    this.#count += count;
    if (this.#count <= LIMITS.resources) return;
    entry.fail(`the config would pass the limit of ${LIMITS.resources} resources`, 'Split it into several.');
  }

  #name(path: readonly string[], members: readonly Resource[], entry: Entry): void {
    const id = path.join('/');
    if (this.groups.has(id)) this.#config.report.error(entry, `two resources get the id "${id}"`, 'Rename one.');
    this.groups.set(id, members);
  }
}

function linksOf(fields: Fields, within: readonly string[]): Link[] {
  return LINK_KEYS.flatMap((key) => {
    const items = fields.has(key) ? fields.entry.at(key).items : [];
    const names = fields.texts(key);
    return items.map((entry, index) => ({ key, name: names[index] ?? '', within, entry }));
  });
}
