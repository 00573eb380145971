import { dirname, resolve } from 'node:path';
import type { ArrayExpression, Function as FunctionNode, Node, ObjectExpression } from '@babel/types';
import { ANY, type Binding, bindingOf, type Key, requiredBy } from './bindings.ts';
import { exportsOf, membersOfThis, ownMembers, returnsOf } from './members.ts';
import { bare, type Call, calleeName, isCall, isFunction, keyOf, type Module, objectOf } from './module.ts';
import type { Project } from './project.ts';

/** An expression, in one run of the functions around it. */
export interface Spot<N extends Node = Node> {
  readonly module: Module;
  readonly node: N;
  readonly callers: ReadonlyMap<Node, Spot<Call>>;
}

/** One way by which a value may come to a spot. */
export interface Route {
  /** From where it is used to where it is spelt out. */
  readonly spots: readonly Spot[];
  /** How many of the last ones always stand for that value. Before them is a parameter, a loop or a condition. */
  readonly fixed: number;
  /** How many of the last ones lie past a choice, such as of a stage. The other choices never run, so no proof sees them. */
  readonly chosen?: number | undefined;
  /** The outermost object that has the value from a spread. */
  readonly heir?: { readonly spot: Spot; readonly key: string } | undefined;
  /** The last spot is then an object that lacks this key, or a call that lacks that object. */
  readonly absent?: string | undefined;
}

/** Where the value of a call to a library is written, as that of `tryGetContext` is in cdk.json. */
export type Settings = (call: Call) => readonly { readonly file: string; readonly keys: readonly string[] }[];

export const originOf = ({ spots }: Route): Spot => spots.at(-1) as Spot;
export const at = <N extends Node>(spot: Spot, node: N): Spot<N> => ({ ...spot, node });

const varying = (routes: readonly Route[]): Route[] =>
  routes.map((route) => ({ ...route, fixed: Math.min(route.fixed, route.spots.length) }));

const choices = (routes: readonly Route[]): Route[] =>
  varying(routes).map((route) => ({ ...route, chosen: route.chosen ?? route.spots.length }));

const SAME_VALUE = new Set(['Number', 'String', 'parseInt', 'parseFloat', 'freeze', 'values', 'structuredClone']);
const SAME_ITEMS = new Set(['filter', 'slice', 'sort', 'toSorted', 'reverse', 'toString']);
const DEEPEST = 40;
const MOST_STEPS = 100_000;

/** Finds where values come from, without running anything. It may offer too much, as every edit is proven. */
export class Flow {
  readonly #project: Project;
  readonly #settings: Settings | undefined;
  #steps = 0;

  constructor(project: Project, settings?: Settings) {
    this.#project = project;
    this.#settings = settings;
  }

  /** With `keys`, those of a part of the value. What cannot be followed is its own origin. */
  async routes(given: Spot, keys: readonly Key[] = [], depth = 0): Promise<Route[]> {
    if (depth > DEEPEST || ++this.#steps > MOST_STEPS) return [];
    const spot = at(given, bare(given.node));
    const found = await this.#follow(spot, keys, depth + 1);
    if (keys.length > 0) return found;
    const own = found.every(({ absent }) => absent !== undefined) ? [{ spots: [spot], fixed: Infinity }] : [];
    return [...found.map((route) => ({ ...route, spots: [spot, ...route.spots] })), ...own];
  }

  async #all(spot: Spot, nodes: readonly Node[], keys: readonly Key[], depth: number): Promise<Route[]> {
    return (await Promise.all(nodes.map((node) => this.routes(at(spot, node), keys, depth)))).flat();
  }

  async #follow(spot: Spot, keys: readonly Key[], depth: number): Promise<Route[]> {
    const { module, node } = spot;
    const [key, ...rest] = keys;
    switch (node.type) {
      case 'Identifier':
        return this.#named(spot, node.name, keys, depth);
      case 'ConditionalExpression':
        return choices(await this.#all(spot, [node.consequent, node.alternate], keys, depth));
      case 'LogicalExpression':
        return choices(await this.#all(spot, [node.left, node.right], keys, depth));
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const name = keyOf(node);
        const parts = await this.routes(at(spot, node.object), [name ?? ANY, ...keys], depth);
        return name === undefined ? choices(parts) : parts;
      }
      case 'CallExpression':
        return this.#returned(at(spot, node), keys, depth);
      case 'ThisExpression':
        return typeof key === 'string' ? this.#all(spot, membersOfThis(module, node, key), rest, depth) : [];
      case 'ObjectExpression':
        return key === undefined ? [] : this.#property(at(spot, node), key, rest, depth);
      case 'ArrayExpression':
        return key === undefined ? [] : this.#item(at(spot, node), key, rest, depth);
      default:
        return typeof key === 'string' ? this.#all(spot, ownMembers(node, key), rest, depth) : [];
    }
  }

  async #property(spot: Spot<ObjectExpression>, key: Key, rest: readonly Key[], depth: number): Promise<Route[]> {
    const found: Route[] = [];
    for (const property of spot.node.properties.toReversed()) {
      if (property.type === 'SpreadElement') {
        const heir = key !== ANY && rest.length === 0 ? { heir: { spot, key } } : {};
        for (const route of await this.routes(at(spot, property.argument), [key, ...rest], depth))
          found.push({ ...route, ...heir });
      } else if (key === ANY || keyOf(property) === key) {
        found.push(...(await this.routes(at(spot, 'value' in property ? property.value : property), rest, depth)));
        if (key !== ANY) return found;
      }
    }
    if (key === ANY) return varying(found.toReversed());
    const isLacking = rest.length === 0 && found.every(({ absent }) => absent !== undefined);
    return isLacking ? [{ spots: [spot], fixed: Infinity, absent: key }] : found;
  }

  async #item(spot: Spot<ArrayExpression>, key: Key, rest: readonly Key[], depth: number): Promise<Route[]> {
    const items = spot.node.elements.flatMap((item, index) =>
      item && (key === ANY || key === `${index}`) ? item : [],
    );
    const found = await Promise.all(
      items.map((item) =>
        item.type === 'SpreadElement'
          ? this.routes(at(spot, item.argument), [ANY, ...rest], depth)
          : this.routes(at(spot, item), rest, depth),
      ),
    );
    return key === ANY ? varying(found.flat()) : found.flat();
  }

  async #named(spot: Spot, name: string, keys: readonly Key[], depth: number): Promise<Route[]> {
    const binding = bindingOf(spot.module, spot.node, name);
    if (binding === undefined) return [];
    const defaults = await Promise.all(
      binding.defaults.map((part) => this.routes(at(spot, part.node), [...part.keys, ...keys], depth)),
    );
    const given = await this.#bound(spot, name, binding, [...binding.keys, ...keys], depth);
    return [...given, ...varying(defaults.flat())];
  }

  async #bound(spot: Spot, name: string, binding: Binding, keys: readonly Key[], depth: number): Promise<Route[]> {
    if (binding.kind === 'import') return this.#imported(spot, binding.specifier, keys, depth);
    if (binding.kind === 'parameter')
      return varying(await this.#argument(spot, binding.owner, binding.index, keys, depth));
    const assigned = (binding.mutableIn ? spot.module.within(binding.mutableIn) : []).flatMap((node) =>
      node.type === 'AssignmentExpression' && spot.module.sourceOf(node.left) === name ? node.right : [],
    );
    const found = await this.#all(spot, [...(binding.node ? [binding.node] : []), ...assigned], keys, depth);
    return assigned.length > 0 ? varying(found) : found;
  }

  async #argument(
    spot: Spot,
    owner: FunctionNode,
    index: number,
    keys: readonly Key[],
    depth: number,
  ): Promise<Route[]> {
    const holder = spot.module.holderOf(owner);
    const list =
      holder?.type === 'CallExpression' && holder.arguments.includes(owner as never) && objectOf(holder.callee);
    if (list) return index === 0 ? this.routes(at(spot, list), [ANY, ...keys], depth) : [];
    const call = spot.callers.get(owner);
    if (call === undefined) return [];
    const [argument, [key, ...rest]] = [call.node.arguments[index], keys];
    const looped = calleeName(call.node) === 'forEach' || calleeName(call.node) === 'map';
    if (looped && index === 0)
      return this.routes(at(call, objectOf(call.node.callee) ?? call.node), [ANY, ...keys], depth);
    if (argument) return this.routes(at(call, argument), keys, depth);
    const isNext = call.node.arguments.length === index && rest.length === 0;
    return isNext && typeof key === 'string' ? [{ spots: [call], fixed: Infinity, absent: key }] : [];
  }

  async #imported(spot: Spot, specifier: string, keys: readonly Key[], depth: number): Promise<Route[]> {
    const module = await this.#project.imported(specifier, spot.module);
    if (module === undefined) return [];
    const root = { ...spot, module, node: module.root };
    if (module.isJson) return this.routes(root, keys[0] === 'default' ? keys.slice(1) : keys, depth);
    const found = exportsOf(module, keys).map((each) =>
      'specifier' in each
        ? this.#imported(root, each.specifier, each.keys, depth + 1)
        : this.routes(at(root, each.node), each.keys, depth),
    );
    return depth > DEEPEST ? [] : (await Promise.all(found)).flat();
  }

  async #inFile(spot: Spot, file: string, keys: readonly Key[], depth: number): Promise<Route[]> {
    const module = await this.#project.module(file);
    return module ? this.routes({ ...spot, module, node: module.root }, keys, depth) : [];
  }

  async #returned(spot: Spot<Call>, keys: readonly Key[], depth: number): Promise<Route[]> {
    const { module, node } = spot;
    const [name, receiver, required] = [calleeName(node), objectOf(node.callee), requiredBy(node)];
    const [first] = node.arguments;
    if (required) return this.#imported(spot, required, keys, depth);
    const settings = [...(this.#settings?.(node) ?? []), ...(name === 'parse' ? this.#jsonRead(module, node) : [])];
    if (settings.length > 0) {
      const found = settings.map((each) => this.#inFile(spot, each.file, [...each.keys, ...keys], depth));
      return (await Promise.all(found)).flat();
    }
    if (first && SAME_VALUE.has(name)) return this.routes(at(spot, first), keys, depth);
    if (first && name === 'entries')
      return keys[1] === '1' ? this.routes(at(spot, first), [ANY, ...keys.slice(2)], depth) : [];
    if (receiver && SAME_ITEMS.has(name)) return varying(await this.routes(at(spot, receiver), keys, depth));
    if (receiver && name === 'find') return this.routes(at(spot, receiver), [ANY, ...keys], depth);
    if (name === 'map' && isFunction(first))
      return keys.length > 0 ? varying(await this.#all(spot, returnsOf(module, first), keys.slice(1), depth)) : [];

    const called = (await this.routes(at(spot, node.callee), [], depth)).map(originOf);
    const results = called.map(async (callee) => {
      const inside = { ...callee, callers: new Map([...spot.callers, [callee.node, spot]]) };
      return isFunction(callee.node) ? this.#all(inside, returnsOf(callee.module, callee.node), keys, depth) : [];
    });
    return varying((await Promise.all(results)).flat());
  }

  /** The files that `JSON.parse(readFileSync(join(__dirname, 'a', 'b.json')))` may be about. */
  #jsonRead(module: Module, call: Call): ReturnType<Settings> {
    const written = module.within(call).flatMap((node) => {
      const binding = node.type === 'Identifier' ? bindingOf(module, node, node.name) : undefined;
      return binding?.kind === 'value' && binding.node && isCall(binding.node) && !requiredBy(binding.node)
        ? module.within(binding.node)
        : node;
    });
    const texts = written.flatMap((node) => (node.type === 'StringLiteral' ? node.value : []));
    const path = texts.slice(0, texts.findIndex((text) => text.endsWith('.json')) + 1).join('/');
    const folders = path === '' ? [] : [...new Set([dirname(module.file), this.#project.folder])];
    return folders.map((folder) => ({ file: resolve(folder, path), keys: [] }));
  }
}
