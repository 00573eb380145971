import { type FieldPath, indexIn, itemKey } from '../../../model/field-path.ts';
import { asMap, canonical, equal, isList, isMap, member, type Plain, type PlainMap } from '../../../model/value.ts';
import { plainAt } from './settings.ts';

const REPLACE = { $patch: 'replace' };
const CONTAINER_LISTS: ReadonlySet<unknown> = new Set(['containers', 'initContainers', 'ephemeralContainers']);

/** The lists that kustomize merges item by item. It replaces every other as a whole. */
const MERGE_KEYS: ReadonlyMap<unknown, readonly string[]> = new Map([
  ...[...CONTAINER_LISTS, 'env', 'volumes', 'imagePullSecrets', 'secrets', 'webhooks'].map(
    (list): [unknown, string[]] => [list, ['name']],
  ),
  ['volumeMounts', ['mountPath']],
  ['volumeDevices', ['devicePath']],
  ['hostAliases', ['ip']],
  ['topologySpreadConstraints', ['topologyKey', 'whenUnsatisfiable']],
  ['ownerReferences', ['uid']],
]);

/** The fields that tell items apart. The first is in every item. */
export function mergeKeysOf(list: FieldPath): readonly string[] | undefined {
  const name = list.at(-1);
  if (name === 'imagePullSecrets' && list.length === 1) return undefined;
  if (name !== 'ports') return MERGE_KEYS.get(name);
  if (CONTAINER_LISTS.has(list.at(-3))) return ['containerPort', 'protocol'];
  return list.length === 2 && list[0] === 'spec' ? ['port', 'protocol'] : undefined;
}

export interface MergeRules {
  /** Undefined for a list that is replaced as a whole. */
  keysOf(list: FieldPath): readonly string[] | undefined;
  /** Lists at least this deep are written whole even so, with `$patch: replace`. */
  readonly replacesFrom: number;
  /** How to write a value in full. `written` is what the patch has there now. */
  spell(part: { written: Plain | undefined; built: Plain | undefined; wanted: Plain }, path: FieldPath): Plain;
}

/** The patch, changed so that what it builds to `built` now comes out as `wanted`. */
export function amend(
  patch: Plain | undefined,
  built: Plain | undefined,
  wanted: Plain | undefined,
  path: FieldPath,
  rules: MergeRules,
): Plain | undefined {
  if (equal(built, wanted)) return patch;
  if (wanted === undefined) return null;
  const whole = (written: Plain | undefined): Plain => rules.spell({ written, built, wanted }, path);
  if (isMap(wanted)) {
    // Without the null, what it hid would come back.
    if (patch === null || isReplacing(patch)) return { ...REPLACE, ...(whole(withoutDirective(patch)) as PlainMap) };
    return isMap(built) ? amendMap(asMap(patch), built, wanted, path, rules) : whole(undefined);
  }
  const keys = isList(wanted) ? rules.keysOf(path) : undefined;
  if (!isList(wanted) || keys === undefined) return whole(patch ?? undefined);
  const items = isList(built) ? built : [];
  const canMerge = path.length < rules.replacesFrom && patch !== null && isKeyed(items, keys) && isKeyed(wanted, keys);
  if (canMerge && !isReplacing(patch)) return amendItems(isList(patch) ? patch : [], items, wanted, path, keys, rules);
  return [...(whole(isReplacing(patch) ? withoutDirective(patch) : undefined) as Plain[]), REPLACE];
}

function amendMap(patch: PlainMap, built: PlainMap, wanted: PlainMap, path: FieldPath, rules: MergeRules): PlainMap {
  const changes = Object.keys({ ...wanted, ...built }).flatMap((key) => {
    const part = amend(member(patch, key), member(built, key), member(wanted, key), [...path, key], rules);
    return part === undefined ? [] : [[key, part] as const];
  });
  return { ...patch, ...Object.fromEntries(changes) };
}

/**
 * Kustomize puts a patch's items first, in the patch's order. So the items ahead of one that changes are named too,
 * or else a sidecar would become the first container, and a variable would come before those that it refers to.
 */
function amendItems(
  patch: readonly Plain[],
  built: readonly Plain[],
  wanted: readonly Plain[],
  path: FieldPath,
  keys: readonly string[],
  rules: MergeRules,
): Plain[] {
  const stubOf = (item: Plain): PlainMap =>
    Object.fromEntries(Object.entries(item as PlainMap).filter(([key]) => keys.includes(key)));
  const find = (list: readonly Plain[], item: Plain): Plain | undefined =>
    list.find((other) => isMap(other) && equal(stubOf(other), stubOf(item)));
  const spelled = (item: Plain): PlainMap =>
    rules.spell({ written: undefined, built: undefined, wanted: stubOf(item) }, [...path, 0]) as PlainMap;
  const inPatch = (item: Plain): Plain | undefined => {
    const found = find(patch, item) ?? find(patch, spelled(item));
    return isDeleting(found) ? undefined : found;
  };

  const kept = built.filter((item) => find(wanted, item) !== undefined);
  const isUndisturbed = (from: number): boolean => {
    const rest = wanted.slice(from);
    const left = kept.filter((item) => find(rest, item) !== undefined);
    return equal(rest, left) && rest.every((item) => inPatch(item) === undefined);
  };
  const count = [...wanted.keys(), wanted.length].find(isUndisturbed);
  const items = wanted.slice(0, count).map((item, index) => {
    const was = find(built, item);
    const amended = amend(inPatch(item) ?? spelled(item), was, item, [...path, index], rules) as PlainMap;
    return { ...spelled(item), ...amended };
  });

  const deletions = patch.filter((item) => isDeleting(item) && find(wanted, item) === undefined);
  const gone = built.filter((item) => find(wanted, item) === undefined);
  return [
    ...deletions.reduce<Plain[]>((list, item) => list.toSpliced(patch.indexOf(item), 0, item), items),
    ...gone.map((item) => ({ ...spelled(item), $patch: 'delete' })),
  ];
}

/** Whether the patch decides the field: it has it, or has a null or a whole list around it. */
export function decides(patch: Plain, path: FieldPath, keysOf: MergeRules['keysOf']): boolean {
  return path.some((_, index) => {
    const outer = path.slice(0, index + 1);
    const part = plainAt(patch, outer);
    if (part === undefined) return false;
    if (index === path.length - 1 || part === null || isReplacing(part)) return true;
    return isList(part) && keysOf(outer) === undefined;
  });
}

/** The patch less what it says at `path`, and less what was only there to lead to that. */
export function retract(patch: Plain, path: FieldPath, keysOf: MergeRules['keysOf'], outer: FieldPath = []): Plain {
  const [segment, ...rest] = path;
  const part = segment === undefined ? undefined : plainAt(patch, [segment]);
  if (segment === undefined || part === undefined) return patch;
  const here = [...outer, segment];
  const left = rest.length === 0 ? undefined : retract(part, rest, keysOf, here);
  if (isList(patch) && typeof segment !== 'string') {
    const items = patch.toSpliced(indexIn(patch, segment), 1, ...(left === undefined ? [] : [left]));
    const keys = isReplacing(patch) ? undefined : keysOf(outer);
    if (keys === undefined) return items;
    return items.slice(
      0,
      items.findLastIndex((item) => Object.keys(item ?? {}).some((key) => !keys.includes(key))) + 1,
    );
  }
  const isIdle = left === undefined || equal(left, {}) || (equal(left, []) && keysOf(here) !== undefined);
  const entries = Object.entries(patch as PlainMap).filter(([key]) => key !== segment || !isIdle);
  return Object.fromEntries(entries.map(([key, item]) => [key, key === segment ? (left as Plain) : item]));
}

function isKeyed(items: readonly Plain[], keys: readonly string[]): boolean {
  const ids = items.map((item) => canonical(keys.map((key) => plainAt(item, [key]) ?? null)));
  return items.every((item) => itemKey(item, keys.slice(0, 1)) !== undefined) && new Set(ids).size === items.length;
}

function isDeleting(item: Plain | undefined): boolean {
  return plainAt(item, ['$patch']) === 'delete';
}

function isReplacing(part: Plain | undefined): boolean {
  return isList(part) ? part.some((item) => equal(item, REPLACE)) : plainAt(part, ['$patch']) === 'replace';
}

function withoutDirective(part: Plain | undefined): Plain | undefined {
  if (isList(part)) return part.filter((item) => !equal(item, REPLACE));
  return isMap(part) ? Object.fromEntries(Object.entries(part).filter(([key]) => key !== '$patch')) : undefined;
}
