import { type FieldPath, valueAt } from '../../../model/field-path.ts';
import type { BuiltInRule, Inspected } from '../../../model/rule.ts';
import { isList, isMap, member, type PlainMap, Unknown, type Value, type ValueMap } from '../../../model/value.ts';
import { listAt, mapAt, textAt } from '../../../support/pick.ts';
import type { Name } from '../links.ts';
import { meantBy } from '../peers.ts';
import { gvcIn } from '../spec.ts';

export const WORKLOAD: readonly string[] = ['cpln.workload'];

export interface Rule extends BuiltInRule {
  /** The fields that it would take for missing while they are unknown, and so waits for. A list stands for its items. */
  readonly needs?: readonly string[];
}

function isUnknownAt(value: Value | undefined, path: readonly string[]): boolean {
  const [key, ...rest] = path;
  if (value instanceof Unknown || key === undefined) return value instanceof Unknown;
  if (isList(value)) return value.some((item) => isUnknownAt(item, path));
  return isMap(value) && isUnknownAt(member(value, key), rest);
}

export const lacks = (spec: ValueMap, fields: readonly string[]): boolean =>
  fields.some((field) => isUnknownAt(spec, field.split('.')));

/** The server takes a number in quotes too. */
export function amountAt(root: Value | undefined, ...path: FieldPath): number | undefined {
  const value = valueAt(root, path);
  return typeof value === 'number' || (typeof value === 'string' && /^\d+(?:\.\d+)?$/.test(value))
    ? Number(value)
    : undefined;
}

/** A map, and where it is in the resource. */
export type Part = readonly [part: PlainMap, path: FieldPath];

export function itemsAt(root: Value, path: FieldPath, base: FieldPath = []): Part[] {
  return listAt(root, ...path).map((item, index) => [mapAt(item), [...base, ...path, index]]);
}

export const containersOf = (workload: ValueMap): Part[] => itemsAt(workload, ['spec', 'containers']);

/** The items of that list in all containers. */
export const inContainers = (workload: ValueMap, list: string): Part[] =>
  containersOf(workload).flatMap(([container, path]) => itemsAt(container, [list], path));

/** Its default options, and those of each location. */
export const optionsOf = (workload: ValueMap): Part[] => [
  [mapAt(workload, 'spec', 'defaultOptions'), ['spec', 'defaultOptions']],
  ...itemsAt(workload, ['spec', 'localOptions']),
];

export const typeIn = (workload: ValueMap): string => textAt(workload, 'spec', 'type') ?? 'serverless';

/** Undefined if only the environment will tell. */
export const homeOf = ({ spec, settings }: Inspected): string | undefined => gvcIn(spec) ?? textAt(settings, 'gvc');

/** The spec of what a link leads to, if that is declared. */
export function declared(resource: Inspected, link: Name): ValueMap | undefined {
  const usual = textAt(resource.settings, 'gvc');
  const candidates = meantBy(resource.peers, link);
  return candidates.find(({ gvc = usual }) => !gvc || !link.gvc || gvc === link.gvc)?.peer.spec;
}
