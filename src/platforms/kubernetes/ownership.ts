import { type FieldPath, valueAt } from '../../model/field-path.ts';
import { canonical, isList, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { type Role, roleOf } from './managers.ts';
import { listAt, mapAt, textAt } from '../../support/pick.ts';

/** An entry of `managedFields`. */
export interface Manager {
  readonly name: string;
  readonly role: Role;
  readonly at: string | undefined;
}

/** One manager's part of the tree: `f:NAME` for a field, `k:KEYS` or `v:VALUE` for an item, and `.` for itself. */
interface Claim {
  readonly manager: Manager;
  readonly tree: PlainMap;
}

/** Who has set the value at one place of an object, or anything in it. */
export class Ownership {
  readonly #claims: readonly Claim[];
  /** The server keeps no account of this place, only of a map or list around it that is always written whole. */
  readonly isInherited: boolean;

  private constructor(claims: readonly Claim[], isInherited: boolean) {
    this.#claims = claims;
    this.isInherited = isInherited;
  }

  static of(object: PlainMap, controllers: readonly string[]): Ownership {
    const claims = listAt(object, 'metadata', 'managedFields').map((entry) => {
      const name = textAt(entry, 'manager') ?? '';
      const role = roleOf(name, textAt(entry, 'subresource'), controllers);
      return { manager: { name, role, at: textAt(entry, 'time') }, tree: mapAt(entry, 'fieldsV1') };
    });
    return new Ownership(claims, claims.length === 0);
  }

  get managers(): Manager[] {
    return this.#claims.map(({ manager }) => manager);
  }

  /** The server or a webhook put it there, or controllers alone did. */
  get isAutomatic(): boolean {
    return !this.isInherited && this.#claims.every(({ manager }) => manager.role === 'controller');
  }

  field(key: string): Ownership {
    return this.#narrow((tree) => tree[`f:${key}`]);
  }

  item(item: Plain): Ownership {
    return this.#narrow((tree) => {
      const { keys, trees } = cached(itemIndexes, tree, () => indexItems(tree));
      return trees.get(canonical(isMap(item) ? keys.map((key) => member(item, key) ?? null) : item));
    });
  }

  /** Undefined if `object` has nothing there, and no record is kept of what holds it as a whole. */
  at(path: FieldPath, object: Plain): Ownership | undefined {
    const [segment, ...rest] = path;
    if (segment === undefined) return this;
    const value = valueAt(object, [segment]) as Plain | undefined;
    if (value === undefined)
      return this.#isWhole && (!isMap(object) || Object.keys(object).length > 0) ? this : undefined;
    return (isList(object) ? this.item(value) : this.field(segment as string)).at(rest, value);
  }

  get #isWhole(): boolean {
    return this.isInherited || (this.#claims.length > 0 && this.#claims.every(({ tree }) => isLeaf(tree)));
  }

  #narrow(pick: (tree: PlainMap) => Plain | undefined): Ownership {
    if (this.isInherited) return this;
    if (this.#isWhole) return new Ownership(this.#claims, true);
    const claims: Claim[] = [];
    for (const { manager, tree } of this.#claims) {
      const inner = pick(tree);
      if (isMap(inner)) claims.push({ manager, tree: inner });
    }
    return new Ownership(claims, false);
  }
}

function isLeaf(tree: PlainMap): boolean {
  for (const key in tree) if (key !== '.') return false;
  return true;
}

interface ItemIndex {
  readonly keys: readonly string[];
  readonly trees: ReadonlyMap<string, Plain>;
}

const itemIndexes = new WeakMap<PlainMap, ItemIndex>();

function indexItems(tree: PlainMap): ItemIndex {
  const items = Object.entries(tree).flatMap(([step, inner]) => {
    const named = itemNamedBy(step);
    return named === undefined ? [] : [{ named, inner }];
  });
  const keys = [...new Set(items.flatMap(({ named }) => (isMap(named) ? Object.keys(named) : [])))];
  const textOf = (named: Plain): string =>
    canonical(isMap(named) ? keys.map((key) => member(named, key) ?? null) : named);
  return { keys, trees: new Map(items.map(({ named, inner }) => [textOf(named), inner])) };
}

/** The keys or the value by which a step of the tree names a list item. */
export function itemNamedBy(step: string): Plain | undefined {
  return /^[kv]:/.test(step) ? (JSON.parse(step.slice(2)) as Plain) : undefined;
}
