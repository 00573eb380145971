import type { FieldPath } from '../../../model/field-path.ts';
import type { Inspected } from '../../../model/rule.ts';
import type { PlainMap, Value, ValueMap } from '../../../model/value.ts';
import { listAt, mapAt, textAt } from '../../../support/pick.ts';
import type { Name } from '../links.ts';
import { meantBy } from '../peers.ts';
import { gvcIn } from '../spec.ts';

export const WORKLOAD: readonly string[] = ['cpln.workload'];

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
