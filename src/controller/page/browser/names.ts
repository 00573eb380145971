import type { ResourceStatus } from './types.ts';

/** `declaration[key]@target`, where only the first is always there. */
const ADDRESS = /^([^[@]*)(?:\[(.*)\])?/s;

/** What the items and targets of one entry in the source share, such as `Deployment`. */
function declarationOf({ address }: ResourceStatus): string {
  return ADDRESS.exec(address)?.[1] ?? address;
}

/** An address in two short lines, with what tells it from its like in the first. */
export function namesOf({ address, type, target }: ResourceStatus): { title: string; note: string } {
  const [, declaration = address, key] = ADDRESS.exec(address) ?? [];
  const kind = key === undefined ? type : declaration;
  return { title: key ?? declaration, note: target === 'local' ? kind : `${kind} · ${target}` };
}

export type Grouping = 'type' | 'declaration' | 'target';

export const GROUP_OF: Readonly<Record<Grouping, (resource: ResourceStatus) => string>> = {
  type: ({ type }) => type,
  declaration: declarationOf,
  target: ({ target }) => target,
};

/** A search for it finds the group's members. */
export function groupWord(by: Grouping, name: string): string {
  return `${by}:${name}`;
}
