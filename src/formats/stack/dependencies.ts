import { type Address, type AddressParts, parseAddress } from '../../model/address.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { addTo, cached, groupBy } from '../../support/collections.ts';
import { suggest } from '../../support/expressions/namespace.ts';
import type { Module } from './module.ts';

/** What a name under `dependsOn` or `triggers` picks from one declaration. */
interface Picked {
  readonly all: readonly string[];
  readonly byTarget: ReadonlyMap<string, readonly Address[]>;
}

/** What the stack holds, as far as a file can name it. */
export interface Holdings {
  readonly addresses: readonly Address[];
  /** Switched off or broken. A name that may mean one of these is dropped, not refused. */
  readonly missing: readonly AddressParts[];
  /** Includes and resources that exist though they may have no instance, as `outer/inner`. */
  readonly containers: ReadonlySet<string>;
}

const NONE: readonly string[] = [];

const namesOf = ({ scope, id }: AddressParts): string[] => [...scope, id];

/** Turns the names under `dependsOn` and `triggers` into addresses. */
export class Dependencies {
  readonly #module: Module;
  readonly #holdings: Holdings;
  readonly #picked = new Map<string, readonly Picked[]>();
  readonly #sharing = new WeakMap<ReadonlySet<string>, Map<Picked['byTarget'], boolean>>();
  #index: Map<string, Address[]> | undefined;
  #missing: Map<string, AddressParts[]> | undefined;

  constructor(module: Module, holdings: Holdings) {
    this.#module = module;
    this.#holdings = holdings;
  }

  /** For an instance on `target` of a declaration that is on `targets`. `path` is where the names are written. */
  resolve(path: FieldPath, names: readonly string[], target: string, targets: ReadonlySet<string>): readonly string[] {
    if (names.length === 0) return NONE;
    const lists = names.flatMap((name, position) => {
      const picked = cached(this.#picked, name, () => this.#pick(name, [...path, position]));
      return picked.map(({ all, byTarget }) => {
        const alongside = byTarget.get(target);
        return alongside && this.#sharesSeveral(targets, byTarget) ? alongside.map(({ text }) => text) : all;
      });
    });
    return lists.length === 1 ? (lists[0] ?? NONE) : [...new Set(lists.flat())];
  }

  #sharesSeveral(targets: ReadonlySet<string>, theirs: Picked['byTarget']): boolean {
    if (targets.size < 2) return false;
    const known = cached(this.#sharing, targets, () => new Map<Picked['byTarget'], boolean>());
    return cached(known, theirs, () => [...targets].filter((target) => theirs.has(target)).length > 1);
  }

  #pick(name: string, path: FieldPath): Picked[] {
    const parts = parseAddress(name);
    if (parts === undefined) {
      this.#module.fail(path, `"${name}" is not an address`, 'Write id, id[key], id@target or include/id.');
    }
    const selector = this.#module.scoped(parts);
    const found = this.#lookUp(selector, selector.key).filter((address) => address.matches(selector));
    if (found.length === 0 && !this.#isAccountedFor(selector)) this.#refuse(name, selector, path);
    return [...groupBy(found, ({ declaration }) => declaration).values()].map((addresses) => ({
      all: addresses.map(({ text }) => text),
      byTarget: groupBy(addresses, ({ target }) => target),
    }));
  }

  #lookUp(parts: AddressParts, key?: string): readonly Address[] {
    this.#index ??= indexOf(this.#holdings.addresses);
    return this.#index.get(indexKey(namesOf(parts), key)) ?? [];
  }

  #isAccountedFor(selector: AddressParts): boolean {
    const names = namesOf(selector);
    const isWhole = selector.key === undefined && selector.target === undefined;
    if (isWhole && this.#holdings.containers.has(names.join('/'))) return true;

    this.#missing ??= groupBy(this.#holdings.missing, (parts) => namesOf(parts).join('/'));
    const agrees = (a: string | undefined, b: string | undefined): boolean => !a || !b || a === b;
    return names.some((_, depth) =>
      this.#missing
        ?.get(names.slice(0, depth + 1).join('/'))
        ?.some(({ key, target }) => agrees(key, selector.key) && agrees(target, selector.target)),
    );
  }

  #refuse(name: string, selector: AddressParts, path: FieldPath): never {
    const module = this.#module;
    const local = (text: string): string => text.slice(module.scope.reduce((sum, id) => sum + id.length + 1, 0));
    const instances = this.#lookUp(selector).map(({ text }) => local(text));
    if (instances.length > 0) module.fail(path, `nothing matches "${name}"`, suggest(name, instances));
    const { addresses, containers } = this.#holdings;
    const known = (): Set<string> =>
      new Set([...containers, ...addresses.map(({ declaration }) => declaration)].map(local));
    const section = module.damaged.has('include') ? 'include' : 'resources';
    return module.failUnknown(section, 'resource or include', name, known, module.file.locate(path));
  }
}

function indexKey(names: readonly string[], key: string | undefined): string {
  return key === undefined ? names.join('/') : `${names.join('/')}[${key}`;
}

/** Files each address under its item, its declaration and every include around it. */
function indexOf(addresses: readonly Address[]): Map<string, Address[]> {
  const index = new Map<string, Address[]>();
  for (const address of addresses) {
    const names = namesOf(address);
    const keys = names.map((_, depth) => indexKey(names.slice(0, depth + 1), undefined));
    if (address.key !== undefined) keys.push(indexKey(names, address.key));
    for (const key of keys) addTo(index, key, address);
  }
  return index;
}
