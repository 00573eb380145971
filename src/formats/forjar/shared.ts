import type { Declaration } from '../../model/format.ts';
import { canonical, equal, hasUnknown, member } from '../../model/value.ts';

/**
 * Collects declarations. forjar lets two resources declare one object, as when two recipes both need `curl`, and trueup
 * has one declaration for each. Where the two agree, the first stands for both; otherwise the engine reports them.
 */
export class Shared {
  readonly declarations: Declaration[] = [];
  readonly #positions = new Map<string, number>();

  /** Gives the declaration that stands for this one. `identity` lists the fields that name its object. */
  add(declaration: Declaration, identity: readonly string[] | undefined): Declaration {
    const { address, type, spec, obstacle } = declaration;
    const name = identity?.map((field) => spec[field] ?? null);
    const isNamed = name !== undefined && obstacle === undefined && !hasUnknown(name);
    // A build that several machines get the result of comes here once for each.
    const key = isNamed ? canonical([address.target, type, name]) : address.text;
    const position = this.#positions.get(key);
    const first = position === undefined ? undefined : this.declarations[position];
    if (position === undefined || first === undefined || (isNamed && !agree(first, declaration))) {
      this.#positions.set(key, this.declarations.push(declaration) - 1);
      return declaration;
    }
    const { lifecycle } = first;
    const tags = [...new Set([...lifecycle.tags, ...declaration.lifecycle.tags])];
    this.declarations[position] = { ...first, spec: { ...spec, ...first.spec }, lifecycle: { ...lifecycle, tags } };
    return first;
  }
}

function agree(first: Declaration, second: Declaration): boolean {
  const treatment = ({ absent, lifecycle }: Declaration): string =>
    JSON.stringify([absent, { ...lifecycle, tags: [] }]);
  return (
    (second.before ?? second.after ?? second.triggers[0]) === undefined &&
    treatment(first) === treatment(second) &&
    Object.entries(second.spec).every(([field, value]) => equal(member(first.spec, field) ?? value, value))
  );
}
